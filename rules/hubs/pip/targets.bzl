_HUB = this_hub()

py_library = rule(attrs = {"deps": attr.label_list(), "pin": attr.string(), "version": attr.string()})

def locked_package():
    """The targets of the package whose folder this is."""
    name = native.package_name()
    package = (_HUB.packages or {}).get(name)
    if not package:
        return
    deps = ["//" + dep for dep in package.deps] + ["//%s:no_deps" % other for other in package.cycle]
    py_library(name = name, deps = deps, pin = package.pin, version = package.version)
    if package.cycle:
        py_library(name = "no_deps", pin = package.pin, version = package.version)
    for other in ["data", "dist_info", "pkg", "whl"]:
        if other != name:
            native.alias(name = other, actual = name)
