_ATTRS = {
    "allow_symlink": attr.bool(),
    "is_executable": attr.bool(),
    "out": attr.output(mandatory = True),
    "src": attr.label(allow_single_file = True, mandatory = True),
}

_copy_file = rule(attrs = _ATTRS)
_copy_xfile = rule(attrs = _ATTRS, executable = True)

def copy_file(name, src, out, is_executable = False, allow_symlink = False, **kwargs):
    declare = _copy_xfile if is_executable else _copy_file
    declare(name = name, src = src, out = out, is_executable = is_executable, allow_symlink = allow_symlink, **kwargs)
