"""The rules that belong to no language."""

load(":common.bzl", "bools", "each", "label_lists", "string_lists", "strings")

alias = rule(attrs = {"actual": attr.label(mandatory = True)})

filegroup = rule(
    attrs = label_lists("data srcs") | strings("output_group path") | {
        "output_licenses": attr.license(),
    },
    provides = [],
)

genrule = rule(
    attrs = each(attr.string(locations = ["srcs", "tools", "exec_tools", "toolchains"], flags = ["ONE_NEEDED"]), "cmd cmd_bash cmd_bat cmd_ps") |
            strings("message") |
            ({"exec_tools": attr.label_list(cfg = "exec")} if "exec_tools" in VARIANTS else {}) |
            bools("heuristic_label_expansion local") | {
        "executable": attr.bool(configurable = False),
        "output_licenses": attr.license(),
        "output_to_bindir": attr.bool(configurable = False),
        "outs": attr.output_list(mandatory = True, allow_empty = False),
        "srcs": attr.label_list(),
        "stamp": attr.tristate(default = 0),
        "tools": attr.label_list(cfg = "exec"),
    },
    provides = [],
)

genquery = rule(
    attrs = label_lists("data deps") | {
        "compressed_output": attr.bool(),
        "expression": attr.string(mandatory = True),
        "opts": attr.string_list(),
        "scope": attr.label_list(mandatory = True),
        "strict": attr.bool(default = True),
    },
)

test_suite = rule(
    attrs = {
        "$implicit_tests": attr.label_list(configurable = False),
        "testonly": attr.bool(default = True, configurable = False),
        "tests": attr.label_list(configurable = False, allow_files = False, flags = ["TESTS"]),
    },
    provides = [],
)

starlark_doc_extract = rule(
    attrs = label_lists("data deps") | bools("allow_unused_doc_comments render_main_repo_name") | {
        "src": attr.label(mandatory = True),
        "symbol_names": attr.string_list(),
    },
    outputs = {"binaryproto": "%{name}.binaryproto", "textproto": "%{name}.textproto"},
)

action_listener = rule(
    attrs = {
        "extra_actions": attr.label_list(mandatory = True),
        "mnemonics": attr.string_list(mandatory = True),
    },
)

extra_action = rule(
    attrs = string_lists("out_templates") | {
        "cmd": attr.string(mandatory = True),
        "data": attr.label_list(),
        "requires_action_output": attr.bool(),
        "tools": attr.label_list(cfg = "exec"),
    },
)
