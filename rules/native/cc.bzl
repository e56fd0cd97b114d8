"""C and C++."""

load(":common.bzl", "BINARY_ENV", "DATA_LOCATIONS", "TEST_ENV", "bools", "each", "label_lists", "labels", "providing", "string_lists", "strings")

# A digit ends a versioned shared library, such as libz.so.1.
_SOURCES = (
    ".c .cc .cpp .cxx .c++ .C .cu .cl .S .s .asm .h .hh .hpp .hxx .h++ .H .inc .inl .ipp .tcc .tlh .tli " +
    ".a .lib .lo .so .dylib .dll .wasm .o .obj .rlib .cppm .ixx .mpp 0 1 2 3 4 5 6 7 8 9"
).split(" ")

_LINKER_SCRIPTS = [".ld", ".lds", ".ldscript"]

_COMPILED = (
    label_lists("additional_compiler_inputs additional_linker_inputs data module_interfaces") |
    {"srcs": attr.label_list(allow_files = _SOURCES, flags = ["DISTINCT_SOURCES"])} |
    each(attr.string_list(locations = DATA_LOCATIONS + ["additional_compiler_inputs"]), "conlyopts copts cxxopts local_defines") |
    {"defines": attr.string_list(locations = DATA_LOCATIONS)} |
    {"linkopts": attr.string_list(locations = DATA_LOCATIONS + ["additional_linker_inputs"])} |
    string_lists("includes local_includes") |
    strings("hdrs_check nocopts") |
    label_lists("reexport_deps") |
    labels("win_def_file")
)

_LINKED = _COMPILED | providing("deps", "CcInfo", allow_files = _LINKER_SCRIPTS) | {
    "dynamic_deps": attr.label_list(allow_files = False, providers = ["CcSharedLibraryInfo"]),
    "link_extra_lib": attr.label(default = "@bazel_tools//tools/cpp:link_extra_lib"),
    "linkshared": attr.bool(),
    "malloc": attr.label(default = "@bazel_tools//tools/cpp:malloc", allow_files = False, providers = ["CcInfo"]),
}

_LINKED_OUTPUTS = {"stripped_binary": "%{name}.stripped", "dwp_file": "%{name}.dwp"}

cc_library = rule(
    attrs = _COMPILED |
            providing("deps", "CcInfo", allow_files = _LINKER_SCRIPTS + [".i"], allow_rules = ["genrule", "go_library", "sh_library"]) |
            providing("implementation_deps", "CcInfo") |
            label_lists("hdrs textual_hdrs") |
            strings("include_prefix strip_include_prefix") |
            bools("alwayslink linkstatic") |
            {"linkstamp": attr.label(allow_single_file = True)},
    provides = ["CcInfo"],
)

cc_binary = rule(
    attrs = _LINKED | BINARY_ENV | {
        "linkstatic": attr.bool(default = True),
        "stamp": attr.tristate(default = -1),
    },
    executable = True,
    outputs = _LINKED_OUTPUTS,
    provides = ["CcInfo"],
)

cc_test = rule(
    attrs = _LINKED | TEST_ENV | {
        "linkstatic": attr.bool(),
        "stamp": attr.tristate(default = 0),
    },
    outputs = _LINKED_OUTPUTS,
    provides = ["CcInfo"],
    test = True,
)

_IMPORTED = {
    "interface_library": attr.label(allow_single_file = [".ifso", ".tbd", ".lib", ".so", ".dylib"]),
    "pic_static_library": attr.label(allow_single_file = [".pic.a", ".pic.lib"]),
    "shared_library": attr.label(allow_single_file = True),
    "static_library": attr.label(allow_single_file = [".a", ".lib"]),
}

cc_import = rule(
    attrs = _IMPORTED |
            each(attr.label_list(allow_files = [".o"]), "objects pic_objects") |
            providing("deps", "CcInfo") |
            label_lists("data hdrs") |
            string_lists("defines includes linkopts") |
            strings("include_prefix strip_include_prefix") |
            bools("alwayslink system_provided"),
    provides = ["CcInfo"],
)

cc_shared_library = rule(
    attrs = label_lists("additional_linker_inputs") |
            providing("deps roots", "CcInfo") |
            providing("dynamic_deps", "CcSharedLibraryInfo") |
            {"user_link_flags": attr.string_list(locations = DATA_LOCATIONS + ["additional_linker_inputs"])} |
            string_lists("exports_filter static_deps") |
            bools("experimental_disable_topo_sort_do_not_use_remove_before_7_0") |
            strings("shared_lib_name") |
            labels("win_def_file"),
    provides = ["CcSharedLibraryInfo"],
)

cc_static_library = rule(attrs = providing("deps", "CcInfo"))
