load("//rules:common_settings.bzl", "bool_setting")

bool_setting(
    name = "always_true_setting",
    build_setting_default = True,
)

config_setting(
    name = "always_true",
    flag_values = {":always_true_setting": "True"},
    visibility = ["//visibility:public"],
)
