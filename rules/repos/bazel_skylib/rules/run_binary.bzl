_LOCATIONS = ["srcs", "tool"]

run_binary = rule(
    attrs = {
        "args": attr.string_list(locations = _LOCATIONS),
        "env": attr.string_dict(locations = _LOCATIONS),
        "outs": attr.output_list(mandatory = True),
        "srcs": attr.label_list(),
        "tool": attr.label(cfg = "exec", executable = True, mandatory = True),
    },
)
