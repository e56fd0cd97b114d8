_RUNNER_ATTRS = {name: attr.string() for name in ["external", "mode", "prefix"]} | {
    "build_tags": attr.string_list(),
    "command": attr.string(default = "update"),
    "data": attr.label_list(),
    "env": attr.string_dict(),
    "extra_args": attr.string_list(),
    "gazelle": attr.label(default = "//cmd/gazelle"),
}

_gazelle_runner = rule(attrs = _RUNNER_ATTRS, executable = True)
_gazelle_test_runner = rule(attrs = _RUNNER_ATTRS | {"workspace": attr.label()}, executable = True)

gazelle_binary = rule(attrs = {"languages": attr.label_list(mandatory = True)}, executable = True)

DEFAULT_LANGUAGES = [Label("//language/%s:go_default_library" % name) for name in ["proto", "go"]]

def _runner(name, declare, extra_tags, kwargs):
    """Declares the runner, and gives the arguments of the script that wraps it."""
    visibility = kwargs.pop("visibility", None)
    if "args" in kwargs:
        kwargs["extra_args"] = kwargs.pop("args")
    declare(name = name + "-runner", **kwargs)
    tags = kwargs.get("tags", [])
    return {
        "data": kwargs.get("data", []),
        "deps": ["@bazel_tools//tools/bash/runfiles"],
        "name": name,
        "srcs": [name + "-runner"],
        "tags": tags + [tag for tag in extra_tags if tag not in tags],
        "visibility": visibility,
    }

def gazelle(name, **kwargs):
    native.sh_binary(**_runner(name, _gazelle_runner, ["manual"], kwargs))

def gazelle_test(name, size = None, timeout = None, **kwargs):
    script = _runner(name, _gazelle_test_runner, ["no-sandbox", "no-cache", "external"], kwargs)
    native.sh_test(size = size, timeout = timeout, **script)
