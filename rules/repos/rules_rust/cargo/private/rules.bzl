cargo_build_script_runfiles = rule(attrs = {"data": attr.label_list()})

cargo_build_script = rule(attrs = {name: attr.label_list() for name in ["build_script_env_files", "data", "deps", "link_deps"]} | {
    "build_script_env": attr.string_dict(),
    "data_runfiles": attr.label(),
    "script": attr.label(cfg = "exec"),
    "tools": attr.label_list(cfg = "exec"),
})
