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
    lock = requirements_txt or name + ".txt"
    inputs = [requirements_in or src] if requirements_in or src else srcs or ["pyproject.toml"]
    native.filegroup(name = name, srcs = data + [lock], visibility = visibility)
    shared = {
        "data": [name, lock] + inputs + [kwargs[key] for key in _PLATFORM_FILES if kwargs.get(key)],
        "deps": extra_deps,
        "main": _RESOLVER,
        "srcs": [_RESOLVER],
        "tags": (tags or []) + ["requires-network", "no-remote-exec", "no-sandbox"],
        "visibility": visibility,
    }
    py_binary(name = name + ".update", **shared)
    py_test(name = name + "_test", timeout = kwargs.get("timeout", "short"), **shared)
