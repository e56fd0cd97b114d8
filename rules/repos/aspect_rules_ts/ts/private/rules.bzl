ts_config = rule(attrs = {"deps": attr.label_list(), "src": attr.label(allow_single_file = True, mandatory = True)})

write_tsconfig_rule = rule(attrs = {
    "content": attr.string(),
    "extends": attr.label(),
    "files": attr.label_list(),
    "out": attr.output(),
})

ts_project = rule(
    attrs = {name: attr.label_list() for name in ["assets", "data", "deps", "srcs"]} |
            {name: attr.label() for name in ["eslintconfig", "pretranspiled_dts", "pretranspiled_js", "tsconfig"]} |
            {name: attr.output_list() for name in ["js_outs", "map_outs", "typing_maps_outs", "typings_outs"]} |
            {name: attr.string() for name in ["declaration_dir", "out_dir", "root_dir", "ts_build_info_file"]} | {
        "args": attr.string_list(),
        "buildinfo_out": attr.output(),
        "transpile": attr.int(default = -1),
        "tsc": attr.label(cfg = "exec", default = "@npm_typescript//:tsc", executable = True),
        "validator": attr.label(cfg = "exec", default = "@npm_typescript//:validator", executable = True),
    },
)

_build_test = rule(attrs = {"targets": attr.label_list()}, test = True)

def typecheck(name, group, shared):
    """A group of the project's outputs, and a test that it builds."""
    native.filegroup(name = name + "_" + group, srcs = [name], output_group = group, **shared)
    _build_test(
        name = "%s_%s_test" % (name, group),
        size = "small",
        tags = shared["tags"],
        targets = [name + "_" + group],
        visibility = shared["visibility"],
    )
