ATTRS = {
    "chdir": attr.string(),
    "data": attr.label_list(),
    "entry_point": attr.label(mandatory = True),
    "env": attr.string_dict(),
    "fixed_args": attr.string_list(),
    "no_copy_to_bin": attr.label_list(),
    "node_options": attr.string_list(),
    "node_toolchain": attr.label(),
}

js_binary = rule(attrs = ATTRS, executable = True)
js_test = rule(attrs = ATTRS | {"env_inherit": attr.string_list()}, test = True)
