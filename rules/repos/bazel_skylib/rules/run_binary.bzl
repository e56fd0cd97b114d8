run_binary = rule(
    attrs = {
        "args": attr.string_list(),
        "env": attr.string_dict(),
        "outs": attr.output_list(mandatory = True),
        "srcs": attr.label_list(),
        "tool": attr.label(cfg = "exec", mandatory = True),
    },
)
