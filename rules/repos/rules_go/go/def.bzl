load("//go/private:attributes.bzl", "LIBRARY_ATTRS", "PROGRAM_ATTRS")
load("//go/private:binary.bzl", "go_non_executable_binary", _go_binary = "go_binary")

go_library = rule(attrs = LIBRARY_ATTRS, provides = ["GoInfo"])
go_tool_library = rule(attrs = LIBRARY_ATTRS)
go_source = rule(attrs = LIBRARY_ATTRS)

go_test = rule(
    attrs = PROGRAM_ATTRS | {"env_inherit": attr.string_list(), "rundir": attr.string()},
    test = True,
)

go_path = rule(attrs = {"data": attr.label_list(), "deps": attr.label_list(), "mode": attr.string(default = "copy")})
go_reset_target = rule(attrs = {"dep": attr.label(mandatory = True)})

go_cross_binary = rule(
    attrs = {"platform": attr.label(), "sdk_version": attr.string(), "target": attr.label(mandatory = True)},
    executable = True,
)

def go_binary(name, **kwargs):
    mode = kwargs.get("linkmode", "normal")
    declare = _go_binary if mode in ["auto", "normal", "pie"] else go_non_executable_binary
    declare(name = name, **kwargs)

    # Older releases declare this.
    if mode in ["c-archive", "c-shared"]:
        native.alias(name = name + ".cc", actual = name, tags = ["manual"], visibility = ["//visibility:public"])

_nogo = rule(attrs = {"config": attr.label(), "debug": attr.bool(), "deps": attr.label_list()})

def nogo(name, deps = [], tags = [], vet = False, visibility = None, **kwargs):
    passes = ["atomic", "bools", "buildtag", "nilfunc", "printf"] if vet else []
    native.alias(
        name = name,
        actual = select({
            Label("//go/private:nogo_active"): name + "_actual",
            "//conditions:default": Label("//:default_nogo"),
        }),
        visibility = visibility,
    )
    _nogo(
        name = name + "_actual",
        deps = deps + ["@org_golang_x_tools//go/analysis/passes/%s:go_default_library" % check for check in passes],
        tags = tags if "manual" in tags else tags + ["manual"],
        visibility = visibility,
        **kwargs
    )

GoArchive = provider()
GoArchiveData = provider()
GoInfo = provider()
GoLibrary = GoInfo
GoPath = provider()
GoSDK = provider()
GoSource = GoInfo
go_context = for_analysis("go_context")
