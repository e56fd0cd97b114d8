"""Python."""

load(":common.bzl", "BINARY_ENV", "TEST_ENV", "label_lists", "labels", "string_lists", "strings")

LIBRARY_ATTRS = label_lists("data deps srcs") | string_lists("imports") | {
    "srcs_version": attr.string(default = "PY2AND3"),
}

PROGRAM_ATTRS = LIBRARY_ATTRS | {
    "legacy_create_init": attr.tristate(default = -1),
    "main": attr.label(),
    "python_version": attr.string(default = "PY3"),
    "srcs": attr.label_list(mandatory = True),
}

py_library = rule(attrs = LIBRARY_ATTRS)

py_binary = rule(
    attrs = PROGRAM_ATTRS | BINARY_ENV | {"stamp": attr.tristate(default = -1)},
    executable = True,
)

py_test = rule(attrs = PROGRAM_ATTRS | TEST_ENV | {"stamp": attr.tristate(default = 0)}, test = True)

py_runtime = rule(
    attrs = labels("bootstrap_template coverage_tool interpreter") |
            label_lists("files") |
            strings("interpreter_path python_version") |
            {"stub_shebang": attr.string(default = "#!/usr/bin/env python3")},
)
