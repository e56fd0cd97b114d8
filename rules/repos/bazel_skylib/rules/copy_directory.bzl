_copy_directory = rule(attrs = {"out": attr.string(mandatory = True), "src": attr.label(mandatory = True)})

def copy_directory(name, src, out, **kwargs):
    _copy_directory(name = name, src = src, out = out, **kwargs)
