"""Shell scripts."""

load(":common.bzl", "TEST_ENV", "bools", "label_lists")

_SCRIPT = label_lists("data deps srcs")

_PROGRAM = _SCRIPT | TEST_ENV | bools("use_bash_launcher")

sh_library = rule(attrs = _SCRIPT)

sh_binary = rule(attrs = _PROGRAM, executable = True)

sh_test = rule(attrs = _PROGRAM, test = True)
