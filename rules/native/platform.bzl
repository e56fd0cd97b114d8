"""Conditions, constraints, platforms, toolchains and flags."""

load(":common.bzl", "MANUAL", "constraints", "each")

_NO_LICENSES = ["applicable_licenses", "package_metadata"]

config_setting = rule(
    attrs = MANUAL | {
        "constraint_values": constraints(configurable = False, flags = ["DISTINCT_SETTINGS", "ONE_NEEDED"]),
        "define_values": attr.string_dict(configurable = False, flags = ["ONE_NEEDED"]),
        "flag_values": attr.label_keyed_string_dict(configurable = False, allow_files = False, flags = ["BUILD_SETTINGS", "ONE_NEEDED"]),
        "values": attr.string_dict(configurable = False, flags = ["ONE_NEEDED"]),
    },
    provides = [],
    without = ["compatible_with", "restricted_to", "target_compatible_with"],
)

config_feature_flag = rule(
    attrs = MANUAL | {
        "allowed_values": attr.string_list(mandatory = True, configurable = False),
        "default_value": attr.string(configurable = False),
    },
)

constraint_setting = rule(
    attrs = MANUAL | {
        "default_constraint_value": attr.nodep_label(configurable = False, flags = ["SAME_PACKAGE"]),
        "refines_constraint_value": attr.label(configurable = False),
    },
    provides = ["ConstraintSettingInfo"],
    without = _NO_LICENSES,
)

constraint_value = rule(
    attrs = MANUAL | {"constraint_setting": attr.label(mandatory = True, configurable = False, providers = ["ConstraintSettingInfo"])},
    provides = ["ConstraintValueInfo"],
    without = _NO_LICENSES,
)

environment = rule(attrs = MANUAL | {"fulfills": attr.label_list(configurable = False)})

platform = rule(
    attrs = MANUAL | each(
        attr.label_list(configurable = False),
        "allowed_toolchain_types required_settings",
    ) | {
        "constraint_values": constraints(configurable = False, flags = ["DISTINCT_SETTINGS"]),
        "parents": attr.label_list(configurable = False, allow_files = False, providers = ["PlatformInfo"], flags = ["AT_MOST_ONE"]),
        "check_toolchain_types": attr.bool(configurable = False),
        "exec_properties": attr.string_dict(configurable = False),
        "flags": attr.string_list(configurable = False),
        "missing_toolchain_error": attr.string(configurable = False),
        "remote_execution_properties": attr.string(configurable = False),
    },
    provides = ["PlatformInfo"],
    without = _NO_LICENSES,
)

toolchain = rule(
    attrs = MANUAL | {
        "target_compatible_with": constraints(configurable = False),
        "target_settings": attr.label_list(),
        "toolchain": attr.nodep_label(mandatory = True, allow_files = False, providers = ["ToolchainInfo"]),
        "toolchain_type": attr.label(mandatory = True, configurable = False, allow_files = False, providers = ["ToolchainTypeInfo"]),
        "use_target_platform_constraints": attr.bool(configurable = False),
    },
    provides = [],
)

toolchain_type = rule(attrs = {"no_match_error": attr.string(configurable = False)}, provides = ["ToolchainTypeInfo"])

_LABEL_SETTING = {
    "build_setting_default": attr.nodep_label(mandatory = True, configurable = False),
    "help": attr.string(configurable = False),
    "scope": attr.string(configurable = False),
}

label_flag = rule(attrs = _LABEL_SETTING)

label_setting = rule(attrs = _LABEL_SETTING)
