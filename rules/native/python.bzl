"""Python."""

load(":common.bzl", "BINARY_ENV", "TEST_ENV", "label_lists", "labels", "providing", "string_lists", "strings")

LIBRARY_ATTRS = label_lists("data") | providing("deps", "PyInfo", "CcInfo") | string_lists("imports") | {
    "srcs": attr.label_list(allow_files = [".py", ".py3"]),
    "srcs_version": attr.string(default = "PY2AND3"),
}

PROGRAM_ATTRS = LIBRARY_ATTRS | {
    "legacy_create_init": attr.tristate(default = -1),
    "main": attr.label(allow_single_file = True),
    "python_version": attr.string(default = "PY3"),
    "srcs": attr.label_list(mandatory = True, allow_empty = False, allow_files = [".py", ".py3"]),
}

py_library = rule(attrs = LIBRARY_ATTRS, provides = ["PyInfo"])

py_binary = rule(
    attrs = PROGRAM_ATTRS | BINARY_ENV | {"stamp": attr.tristate(default = -1)},
    executable = True,
    provides = ["PyInfo"],
)

py_test = rule(attrs = PROGRAM_ATTRS | TEST_ENV | {"stamp": attr.tristate(default = 0)}, provides = ["PyInfo"], test = True)

py_runtime = rule(
    attrs = labels("bootstrap_template coverage_tool interpreter") |
            label_lists("files") |
            strings("interpreter_path python_version") |
            {"stub_shebang": attr.string(default = "#!/usr/bin/env python3")},
)
