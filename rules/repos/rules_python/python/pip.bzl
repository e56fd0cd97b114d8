load(":defs.bzl", "py_binary", "py_test")

_RESOLVER = Label("//python/private/pypi/dependency_resolver:dependency_resolver.py")
_PLATFORM_FILES = ["requirements_darwin", "requirements_linux", "requirements_windows"]

def compile_pip_requirements(
        name,
        srcs = None,
        src = None,
        requirements_in = None,
        requirements_txt = None,
        data = [],
        extra_deps = [],
        tags = None,
        visibility = ["//visibility:private"],
        **kwargs):
    """The lock file as a filegroup, a program that updates it, and a test that it is current."""
    lock = name + ".txt" if requirements_txt == None else requirements_txt
    inputs = [requirements_in or src] if requirements_in or src else srcs or ["pyproject.toml"]
    others = [kwargs[key] for key in _PLATFORM_FILES if kwargs.get(key)] + kwargs.get("constraints", [])
    native.filegroup(name = name, srcs = data + [lock], visibility = visibility)
    shared = {
        "data": depset(data + [name, lock] + inputs + others).to_list(),
        "deps": extra_deps,
        "main": _RESOLVER,
        "srcs": [_RESOLVER],
        "tags": (tags or []) + ["requires-network", "no-remote-exec", "no-sandbox"],
        "visibility": visibility,
    }
    py_binary(name = name + ".update", **shared)
    py_test(name = name + ".test", timeout = kwargs.get("timeout", "short"), **shared)
    native.alias(name = name + "_test", actual = name + ".test", tags = ["manual"])
