diff_test = rule(
    attrs = {
        "failure_message": attr.string(),
        "file1": attr.label(mandatory = True),
        "file2": attr.label(mandatory = True),
    },
    test = True,
)
