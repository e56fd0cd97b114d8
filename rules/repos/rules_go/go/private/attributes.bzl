LIBRARY_ATTRS = (
    {name: attr.label_list() for name in ["cdeps", "data", "embedsrcs", "srcs"]} |
    {name: attr.label_list(allow_files = False, providers = ["GoInfo"]) for name in ["deps", "embed"]} |
    {name: attr.string_list() for name in ["clinkopts", "copts", "cppopts", "cxxopts", "gc_goopts", "importpath_aliases"]} |
    {"cgo": attr.bool(), "importmap": attr.string(), "importpath": attr.string(), "x_defs": attr.string_dict()}
)

PROGRAM_ATTRS = LIBRARY_ATTRS | {
    name: attr.string(default = "auto")
    for name in ["goarch", "goos", "linkmode", "msan", "pure", "race", "static"]
} | {
    "env": attr.string_dict(locations = ["srcs", "deps", "data"]),
    "gc_linkopts": attr.string_list(),
    "gotags": attr.string_list(),
}
