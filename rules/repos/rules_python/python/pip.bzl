load(":defs.bzl", _py_binary = "py_binary", _py_test = "py_test")

_RESOLVER = Label("//python/private/pypi/dependency_resolver:dependency_resolver.py")
_PROXIES = ["https_proxy", "http_proxy", "no_proxy", "HTTPS_PROXY", "HTTP_PROXY", "NO_PROXY"]

def compile_pip_requirements(
        name,
        srcs = None,
        src = None,
        extra_args = [],
        extra_deps = [],
        generate_hashes = True,
        py_binary = _py_binary,
        py_test = _py_test,
        requirements_in = None,
        requirements_txt = None,
        requirements_darwin = None,
        requirements_linux = None,
        requirements_windows = None,
        visibility = ["//visibility:private"],
        tags = None,
        constraints = [],
        data = [],
        env_inherit = [],
        timeout = "short",
        **kwargs):
    """The lock file as a filegroup, a program that updates it, and a test that it is current."""
    if len([given for given in [srcs, src, requirements_in] if given != None]) > 1:
        fail("give only one of 'srcs', 'src' and 'requirements_in'")
    lock = name + ".txt" if requirements_txt == None else requirements_txt
    inputs = [requirements_in or src] if requirements_in or src else srcs or ["pyproject.toml"]
    platforms = {"linux": requirements_linux, "darwin": requirements_darwin, "windows": requirements_windows}
    platforms = {platform: file for platform, file in platforms.items() if file}
    native.filegroup(name = name, srcs = (data or []) + [lock], visibility = visibility)
    files = (data or []) + [name, lock] + inputs + platforms.values() + constraints
    args = ["--src=$(rlocationpath %s)" % file for file in inputs]
    args += ["$(rlocationpath %s)" % lock, "//%s:%s" % (native.package_name(), name)]
    args += ["--resolver=backtracking", "--allow-unsafe"] + (["--generate-hashes"] if generate_hashes else [])
    args += ["--requirements-%s=$(rlocationpath %s)" % pair for pair in platforms.items()]
    args += ["--constraint=$(location %s)" % file for file in constraints]
    shared = {
        "args": args + extra_args,
        "data": {file: None for file in files}.keys(),
        "deps": [Label("//python/runfiles")] + extra_deps,
        "main": _RESOLVER,
        "srcs": [_RESOLVER],
        "tags": (tags or []) + ["requires-network", "no-remote-exec", "no-sandbox"],
        "visibility": visibility,
    }
    of_both = {key: kwargs[key] for key in ["env", "python_version", "target_compatible_with"] if key in kwargs}
    py_binary(name = name + ".update", **(shared | of_both))
    py_test(
        name = name + ".test",
        env_inherit = env_inherit + [proxy for proxy in _PROXIES if proxy not in env_inherit],
        timeout = timeout,
        **(shared | kwargs)
    )
    native.alias(name = name + "_test", actual = name + ".test", deprecation = "Its name is %s.test" % name, tags = ["manual"])
