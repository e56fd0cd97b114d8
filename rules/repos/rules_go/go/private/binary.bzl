load(":attributes.bzl", "PROGRAM_ATTRS")

_ATTRS = PROGRAM_ATTRS | {"basename": attr.string(), "out": attr.string(), "pgoprofile": attr.label()}

go_binary = rule(attrs = _ATTRS, executable = True)
go_non_executable_binary = rule(attrs = _ATTRS)
