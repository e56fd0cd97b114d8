load("@rules_go//go:def.bzl", "go_binary")

_RUNNER_ATTRS = {name: attr.string() for name in ["external", "mode", "prefix"]} | {
    "build_tags": attr.string_list(),
    "command": attr.string(default = "update"),
    "data": attr.label_list(),
    "env": attr.string_dict(),
    "extra_args": attr.string_list(),
    "gazelle": attr.label(default = "//cmd/gazelle", executable = True),
}

_gazelle_runner = rule(attrs = _RUNNER_ATTRS, executable = True)
_gazelle_test_runner = rule(
    attrs = _RUNNER_ATTRS | {"mode": attr.string(default = "diff"), "workspace": attr.label(allow_single_file = True)},
    executable = True,
)
gazelle_main = rule(attrs = {"languages": attr.label_list(allow_empty = False, mandatory = True)})

DEFAULT_LANGUAGES = [Label("//language/" + name) for name in ["bazel/visibility", "proto", "go"]]

def gazelle_binary(name, languages, version = 0, **kwargs):
    gazelle_main(
        name = name + "_main",
        languages = languages,
        testonly = kwargs.get("testonly", False),
        visibility = ["//visibility:private"],
    )
    command = Label("//%scmd/gazelle:gazelle_lib" % ("v2/" if version == 2 else ""))
    go_binary(name = name, srcs = [name + "_main"], embed = [command], deps = languages, **kwargs)

def _runner(name, declare, extra_tags, kwargs):
    """Declares the runner, and gives the arguments of the script that wraps it."""
    visibility = kwargs.pop("visibility", None)
    if "args" in kwargs:
        if "extra_args" in kwargs:
            fail("give either 'args' or 'extra_args'")
        kwargs["extra_args"] = kwargs.pop("args")
    declare(name = name + "-runner", **kwargs)
    return {
        "data": kwargs.get("data", []),
        "deps": ["@bazel_tools//tools/bash/runfiles"],
        "name": name,
        "srcs": [name + "-runner"],
        "tags": depset(kwargs.get("tags", []) + extra_tags).to_list(),
        "visibility": visibility,
    }

def gazelle(name, testonly = False, **kwargs):
    script = _runner(name, _gazelle_runner, ["manual"], kwargs | {"testonly": testonly})
    native.sh_binary(testonly = testonly, **script)

def gazelle_test(name, size = None, timeout = None, **kwargs):
    script = _runner(name, _gazelle_test_runner, ["no-sandbox", "no-cache", "external"], kwargs)
    native.sh_test(size = size, timeout = timeout, **script)
