"""Objective-C, and the description of Xcode installations."""

load(":common.bzl", "bools", "label_lists", "labels", "string_lists", "strings")

_LIBRARY = (
    label_lists("deps hdrs textual_hdrs") |
    string_lists("includes sdk_dylibs sdk_frameworks sdk_includes weak_sdk_frameworks") |
    bools("alwayslink")
)

objc_library = rule(
    attrs = _LIBRARY |
            label_lists("data implementation_deps non_arc_srcs srcs") |
            string_lists("conlyopts copts cxxopts defines linkopts local_defines") |
            labels("module_map pch") |
            bools("enable_modules stamp") |
            strings("module_name"),
    provides = ["CcInfo"],
)

objc_import = rule(attrs = _LIBRARY | {"archives": attr.label_list(mandatory = True)})

j2objc_library = rule(attrs = label_lists("deps jre_deps") | string_lists("entry_classes"))

available_xcodes = rule(attrs = label_lists("versions") | {"default": attr.label(mandatory = True)})

xcode_config = rule(attrs = label_lists("versions") | labels("default local_versions remote_versions"))

xcode_config_alias = rule()

xcode_version = rule(
    attrs = string_lists("aliases") | {"version": attr.string(mandatory = True)} | {
        "default_%s_sdk_version" % system: attr.string()
        for system in ["ios", "macos", "tvos", "visionos", "watchos"]
    },
)
