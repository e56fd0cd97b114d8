"""Java. BUILD files reach `java_binary` through the macro in java_binary.bzl."""

load(":common.bzl", "BINARY_ENV", "DATA_LOCATIONS", "LOCATIONS", "TEST_ENV", "bools", "each", "label_lists", "labels", "providing", "string_lists", "strings", "tools")

_MODULES = string_lists("add_exports add_opens")

_PLUGINS = attr.label_list(cfg = "exec", providers = ["JavaPluginInfo"])

def _libraries(names, allow_files = [".jar"], **more):
    others = ["genrule", "proto_library", "sh_binary", "sh_library"]
    return providing(names, "JavaInfo", "CcInfo", allow_files = allow_files, allow_rules = others, **more)

_COMPILED = (
    _MODULES |
    _libraries("deps", flags = ["NEEDS_SRCS"]) |
    label_lists("data resource_jars resources") |
    {"srcs": attr.label_list(allow_files = [".java", ".srcjar", ".properties"])} |
    {"javacopts": attr.string_list(locations = LOCATIONS)} |
    strings("resource_strip_prefix") |
    {"bootclasspath": attr.label(allow_files = False, providers = ["BootClassPathInfo"])} |
    bools("neverlink") |
    {"plugins": _PLUGINS}
)

_LIBRARY = _COMPILED | label_lists("proguard_specs") | string_lists("javabuilder_jvm_flags")

_LIBRARY_OUTPUTS = {"classjar": "lib%{name}.jar", "sourcejar": "lib%{name}-src.jar"}

_PROGRAM = (
    _COMPILED |
    _libraries("runtime_deps") |
    label_lists("classpath_resources") |
    string_lists("deploy_manifest_lines") |
    {"jvm_flags": attr.string_list(locations = DATA_LOCATIONS)} |
    bools("create_executable use_launcher", default = True) |
    strings("main_class") |
    labels("launcher")
)

_PROGRAM_OUTPUTS = {
    "classjar": "%{name}.jar",
    "sourcejar": "%{name}-src.jar",
    "deploysrcjar": "%{name}_deploy-src.jar",
}

java_library = rule(
    attrs = _LIBRARY | _libraries("exports", allow_files = False) | _libraries("runtime_deps") | {"exported_plugins": _PLUGINS},
    outputs = _LIBRARY_OUTPUTS,
    provides = ["JavaInfo"],
)

java_plugin = rule(
    attrs = _LIBRARY | _libraries("deps") | bools("generates_api") | strings("processor_class") | {
        "output_licenses": attr.license(),
    },
    outputs = _LIBRARY_OUTPUTS,
    provides = ["JavaPluginInfo"],
)

java_import = rule(
    attrs = _MODULES |
            providing("deps exports", "JavaInfo", allow_rules = ["cc_binary", "cc_library"]) |
            providing("runtime_deps", "JavaInfo", "CcInfo", allow_files = [".jar"]) |
            label_lists("data proguard_specs") |
            string_lists("constraints") |
            bools("neverlink permit_exports") |
            {"srcjar": attr.label(allow_single_file = [".jar", ".srcjar"])} |
            {"jars": attr.label_list(mandatory = True, allow_files = [".jar"])},
    provides = ["JavaInfo"],
)

_DEPLOY_JARS = {"deployjar": "%{name}_deploy.jar", "unstripped": "%{name}_deploy.jar.unstripped"} if "deploy_jar_rule" not in VARIANTS else {}

java_binary = rule(
    attrs = _PROGRAM | BINARY_ENV | providing("deploy_env", "JavaRuntimeClasspathInfo") | bools("use_testrunner") | {
        "stamp": attr.tristate(default = -1),
    },
    executable = True,
    outputs = _PROGRAM_OUTPUTS | _DEPLOY_JARS,
    provides = ["JavaInfo", "JavaRuntimeClasspathInfo"],
)

java_test = rule(
    attrs = _PROGRAM | TEST_ENV | strings("test_class") | bools("use_testrunner", default = True) | {
        "stamp": attr.tristate(default = 0),
    },
    outputs = _PROGRAM_OUTPUTS | _DEPLOY_JARS,
    provides = ["JavaInfo", "JavaRuntimeClasspathInfo"],
    test = True,
)

java_package_configuration = rule(
    attrs = label_lists("data packages") | string_lists("javacopts") | labels("system") | {
        "output_licenses": attr.license(),
    },
)

java_plugins_flag_alias = rule()

java_runtime = rule(
    attrs = labels("default_cds java lib_ct_sym lib_modules") |
            label_lists("hermetic_srcs hermetic_static_libs srcs") |
            strings("java_home") |
            {"output_licenses": attr.license(), "version": attr.int()},
)

def _tool_lists(**arguments):
    # These attributes take one label or a list of one.
    return {name: [tool] for name, tool in arguments.items() if name in _LISTED_TOOLS and type(tool) in ["string", "Label"]}

_LISTED_TOOLS = each(
    attr.label_list(cfg = "exec"),
    "deps_checker genclass header_compiler header_compiler_direct ijar javabuilder resourcejar singlejar",
)

java_toolchain = rule(
    attrs = _LISTED_TOOLS |
            string_lists("header_compiler_direct_opts") |
            each(attr.label_list(cfg = "exec"), "android_lint_data javabuilder_data tools turbine_data") |
            tools("android_lint_runner jacocorunner java_runtime jspecify_implicit_deps jspecify_processor") |
            tools("oneversion proguard_allowlister timezone_data") |
            labels("oneversion_allowlist oneversion_allowlist_for_tests oneversion_whitelist") |
            label_lists("android_lint_package_configuration bootclasspath extclasspath package_configuration") |
            label_lists("jspecify_packages jspecify_stubs") |
            string_lists("android_lint_jvm_opts android_lint_opts header_compiler_builtin_processors") |
            string_lists("javabuilder_jvm_opts javacopts jspecify_javacopts jvm_opts misc") |
            string_lists("reduced_classpath_incompatible_processors turbine_jvm_opts xlint") |
            strings("jspecify_processor_class source_version target_version") |
            bools("forcibly_disable_header_compilation javac_supports_worker_multiplex_sandboxing") |
            bools("javac_supports_multiplex_workers javac_supports_worker_cancellation", default = True) |
            bools("javac_supports_workers", default = True) |
            {"compatible_javacopts": attr.string_list_dict(), "output_licenses": attr.license()},
    initializer = _tool_lists,
)
