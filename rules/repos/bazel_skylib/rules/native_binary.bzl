_ATTRS = {
    "data": attr.label_list(),
    "env": attr.string_dict(),
    "out": attr.string(),
    "src": attr.label(mandatory = True),
}

native_binary = rule(attrs = _ATTRS, executable = True)
native_test = rule(attrs = _ATTRS, test = True)
