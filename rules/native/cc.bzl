"""C and C++."""

load(":common.bzl", "BINARY_ENV", "TEST_ENV", "bools", "label_lists", "labels", "string_lists", "strings")

_COMPILED = (
    label_lists("additional_compiler_inputs additional_linker_inputs data deps module_interfaces srcs") |
    string_lists("conlyopts copts cxxopts defines includes linkopts local_defines local_includes") |
    strings("hdrs_check nocopts") |
    label_lists("reexport_deps") |
    labels("win_def_file")
)

_LINKED = _COMPILED | {
    "dynamic_deps": attr.label_list(),
    "link_extra_lib": attr.label(default = "@bazel_tools//tools/cpp:link_extra_lib"),
    "linkshared": attr.bool(),
    "malloc": attr.label(default = "@bazel_tools//tools/cpp:malloc"),
}

_LINKED_OUTPUTS = {"stripped_binary": "%{name}.stripped", "dwp_file": "%{name}.dwp"}

cc_library = rule(
    attrs = _COMPILED |
            label_lists("hdrs implementation_deps textual_hdrs") |
            strings("include_prefix strip_include_prefix") |
            bools("alwayslink linkstatic") |
            labels("linkstamp"),
)

cc_binary = rule(
    attrs = _LINKED | BINARY_ENV | {
        "linkstatic": attr.bool(default = True),
        "stamp": attr.tristate(default = -1),
    },
    executable = True,
    outputs = _LINKED_OUTPUTS,
)

cc_test = rule(
    attrs = _LINKED | TEST_ENV | {
        "linkstatic": attr.bool(),
        "stamp": attr.tristate(default = 0),
    },
    outputs = _LINKED_OUTPUTS,
    test = True,
)

cc_import = rule(
    attrs = labels("interface_library pic_static_library shared_library static_library") |
            label_lists("data deps hdrs objects pic_objects") |
            string_lists("defines includes linkopts") |
            strings("include_prefix strip_include_prefix") |
            bools("alwayslink system_provided"),
)

cc_shared_library = rule(
    attrs = label_lists("additional_linker_inputs deps dynamic_deps roots") |
            string_lists("exports_filter static_deps user_link_flags") |
            bools("experimental_disable_topo_sort_do_not_use_remove_before_7_0") |
            strings("shared_lib_name") |
            labels("win_def_file"),
)

cc_static_library = rule(attrs = label_lists("deps"))
