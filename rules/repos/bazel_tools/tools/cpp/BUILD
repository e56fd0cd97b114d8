load(":compiler_flag.bzl", "compiler_flag")

package(default_visibility = ["//visibility:public"])

compiler_flag(name = "compiler")

constraint_setting(name = "cc_compiler")

[constraint_value(
    name = name,
    constraint_setting = ":cc_compiler",
) for name in "clang clang-cl gcc mingw msvc msys".split(" ")]

toolchain_type(name = "toolchain_type")

cc_toolchain_alias(name = "current_cc_toolchain")

cc_library(name = "malloc")

cc_library(name = "link_extra_lib")
