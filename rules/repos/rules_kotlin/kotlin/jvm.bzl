load(":core.bzl", _kt_javac_options = "kt_javac_options")

# Not `resource_strip_prefix`, which is a label in some releases and a string in others.
_SHARED = {name: attr.label_list() for name in ["associates", "data", "plugins", "resource_jars", "resources"]} | {
    "deps": attr.label_list(allow_files = False, providers = ["JavaInfo"]),
    "javac_opts": attr.label(),
    "kotlinc_opts": attr.label(),
    "module_name": attr.string(),
    "runtime_deps": attr.label_list(allow_files = False),
    "srcs": attr.label_list(allow_files = [".java", ".kt", ".srcjar"]),
}
_EXPORTS = {
    "exported_compiler_plugins": attr.label_list(),
    "exports": attr.label_list(providers = ["JavaInfo"]),
    "neverlink": attr.bool(),
}
_PROGRAM = _SHARED | {"env": attr.string_dict(), "jvm_flags": attr.string_list(), "main_class": attr.string()}
_JARS = {"jar": "%{name}.jar", "srcjar": "%{name}-sources.jar"}

kt_jvm_library = rule(attrs = _SHARED | _EXPORTS, outputs = _JARS, provides = ["JavaInfo"])
kt_jvm_binary = rule(attrs = _PROGRAM | {"main_class": attr.string(mandatory = True)}, executable = True, outputs = _JARS)
kt_jvm_test = rule(attrs = _PROGRAM | {"test_class": attr.string()}, outputs = _JARS, test = True)
kt_jvm_import = rule(
    attrs = {name: attr.label_list() for name in ["deps", "jars", "runtime_deps"]} | _EXPORTS |
            {name: attr.label(allow_single_file = True) for name in ["jar", "srcjar"]},
    provides = ["JavaInfo"],
)
kt_javac_options = _kt_javac_options
