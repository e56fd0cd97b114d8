select_file = rule(attrs = {"srcs": attr.label(mandatory = True), "subpath": attr.string(mandatory = True)})
