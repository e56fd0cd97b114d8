bzl_library = rule(attrs = {"deps": attr.label_list(), "srcs": attr.label_list()})

StarlarkLibraryInfo = provider()
