"""Shell scripts."""

load(":common.bzl", "TEST_ENV", "bools", "label_lists")

# Bazel 7 only warns of those after the first.
_LIBRARIES = ["sh_library", "filegroup", "genrule", "sh_binary", "sh_test", "test_suite"]

_SCRIPT = label_lists("data srcs") | {"deps": attr.label_list(allow_files = False, allow_rules = _LIBRARIES)}

_PROGRAM = _SCRIPT | TEST_ENV | bools("use_bash_launcher") | {"srcs": attr.label_list(allow_single_file = True, allow_empty = False)}

sh_library = rule(attrs = _SCRIPT, provides = [])

sh_binary = rule(attrs = _PROGRAM, executable = True, provides = [])

sh_test = rule(attrs = _PROGRAM, provides = [], test = True)
