_ATTRS = {
    "content": attr.string_list(),
    "newline": attr.string(default = "auto"),
    "out": attr.output(mandatory = True),
}

_write_file = rule(attrs = _ATTRS)
_write_xfile = rule(attrs = _ATTRS, executable = True)

def write_file(name, out, content = [], is_executable = False, newline = "auto", **kwargs):
    declare = _write_xfile if is_executable else _write_file
    declare(name = name, out = out, content = content, newline = newline or "auto", **kwargs)
