"""Android, which was built into Bazel up to version 7."""

load(":common.bzl", "TEST_ENV", "bools", "each", "label_lists", "labels", "string_lists", "strings", "tools")

_PLUGINS = attr.label_list(cfg = "exec")

_COMPILED = (
    label_lists("deps srcs") |
    string_lists("javacopts") |
    strings("custom_package") |
    bools("enable_data_binding") |
    labels("manifest") |
    {"plugins": _PLUGINS}
)

_RESOURCES = (
    label_lists("assets proguard_specs resource_files") |
    strings("assets_dir") |
    bools("inline_constants")
)

_PACKAGED = string_lists("densities nocompress_extensions resource_configuration_filters") | {
    "feature_flags": attr.label_keyed_string_dict(configurable = False),
    "manifest_values": attr.string_dict(),
}

def _library_outputs(manifest):
    outputs = {"classjar": "lib%{name}.jar", "sourcejar": "lib%{name}-src.jar", "aar": "%{name}.aar"}
    if manifest:
        outputs["srcjar"] = "%{name}.srcjar"
        outputs["symbols"] = "%{name}_symbols/R.txt"
        outputs["resources"] = "%{name}_resources.jar"
    return outputs

android_library = rule(
    attrs = _COMPILED | _RESOURCES |
            label_lists("data exports idl_parcelables idl_preprocessed idl_srcs") |
            bools("alwayslink neverlink") |
            strings("idl_import_root") |
            {"exported_plugins": _PLUGINS, "exports_manifest": attr.tristate(default = 1)},
    outputs = _library_outputs,
)

def _binary_outputs(proguard_specs, proguard_generate_mapping):
    outputs = {"apk": "%{name}.apk", "unsigned": "%{name}_unsigned.apk", "deployjar": "%{name}_deploy.jar"}
    if proguard_specs:
        outputs["proguard_jar"] = "%{name}_proguard.jar"
        outputs["proguard_config"] = "%{name}_proguard.config"
        if proguard_generate_mapping:
            outputs["proguard_map"] = "%{name}_proguard.map"
    return outputs

android_binary = rule(
    attrs = _COMPILED | _RESOURCES | _PACKAGED |
            labels("application_resources debug_signing_lineage_file instruments main_dex_list") |
            labels("proguard_apply_dictionary proguard_apply_mapping") |
            label_lists("debug_signing_keys main_dex_proguard_specs") |
            string_lists("dexopts main_dex_list_opts") |
            each(attr.tristate(default = -1), "incremental_dexing shrink_resources stamp") |
            each(attr.int(), "min_sdk_version package_id") | {
        "crunch_png": attr.bool(default = True),
        "debug_key": attr.label(default = "@bazel_tools//tools/android:debug_keystore"),
        "dex_shards": attr.int(default = 1),
        "key_rotation_min_sdk": attr.string(),
        "multidex": attr.string(default = "native"),
        "proguard_generate_mapping": attr.bool(configurable = False),
    },
    outputs = _binary_outputs,
)

android_local_test = rule(
    attrs = _COMPILED | _PACKAGED | TEST_ENV |
            label_lists("data resource_jars runtime_deps") |
            strings("resource_strip_prefix test_class") |
            string_lists("jvm_flags") |
            bools("use_launcher", default = True) |
            {"stamp": attr.tristate(default = 0)},
    outputs = {"classjar": "%{name}.jar", "sourcejar": "%{name}-src.jar", "deployjar": "%{name}_deploy.jar"},
    test = True,
)

android_instrumentation_test = rule(
    attrs = TEST_ENV | label_lists("data fixtures support_apks") |
            each(attr.label(mandatory = True), "target_device test_app"),
    test = True,
)

aar_import = rule(
    attrs = label_lists("data deps exports") | labels("srcjar") | {"aar": attr.label(mandatory = True)},
)

android_device = rule(
    attrs = each(attr.int(), "cache horizontal_resolution ram screen_density vertical_resolution vm_heap") |
            labels("default_properties system_image") |
            label_lists("platform_apks") |
            bools("pregenerate_oat_files_for_tests"),
)

_FIXTURE = label_lists("data deps support_apks") | bools("daemon")

android_device_script_fixture = rule(
    attrs = _FIXTURE | strings("cmd") | labels("script") | bools("strict_exit", default = True),
)

android_host_service_fixture = rule(
    attrs = _FIXTURE | tools("executable") | bools("provides_test_args") | string_lists("service_names"),
)

android_sdk = rule(
    attrs = tools("aapt aapt2 adb aidl aidl_lib android_jar annotations_jar apkbuilder apksigner dexdump") |
            tools("dx framework_aidl legacy_main_dex_list_generator main_dex_classes main_dex_list_creator") |
            tools("proguard shrinked_android_jar source_properties system zipalign") |
            strings("build_tools_version"),
)

android_tools_defaults_jar = rule()
