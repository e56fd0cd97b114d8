"""C and C++ toolchains, and the profiles that optimisation reads."""

load(":common.bzl", "bools", "each", "label_lists", "labels", "strings", "tools")

_TOOLCHAIN = (
    each(
        attr.label(cfg = "exec", mandatory = True),
        "all_files compiler_files dwp_files linker_files objcopy_files strip_files",
    ) |
    tools("ar_files as_files compiler_files_without_includes coverage_files module_map") |
    labels("dynamic_runtime_lib grep_includes libc_top static_runtime_lib tool_map") |
    label_lists("args artifact_name_patterns enabled_features known_features legacy_tools make_variables") |
    strings("compiler cpu target_libc target_system_name") |
    bools("exec_transition_for_inputs supports_param_files", default = True) |
    bools("generate_modmap supports_header_parsing") | {
        "output_licenses": attr.license(),
        "toolchain_config": attr.label(mandatory = True),
        "toolchain_identifier": attr.string(),
    }
)

cc_toolchain = rule(attrs = _TOOLCHAIN)

apple_cc_toolchain = rule(attrs = _TOOLCHAIN)

cc_toolchain_suite = rule(attrs = {"toolchains": attr.string_keyed_label_dict()})

cc_toolchain_alias = rule(attrs = bools("mandatory", default = True))

cc_libc_top_alias = rule()

_PROFILE = labels("profile") | strings("absolute_path_profile")

fdo_prefetch_hints = rule(attrs = _PROFILE)

fdo_profile = rule(attrs = _PROFILE | labels("memprof_profile proto_profile"))

memprof_profile = rule(attrs = _PROFILE)

propeller_optimize = rule(
    attrs = labels("cc_profile ld_profile") | strings("absolute_cc_profile absolute_ld_profile"),
)
