_HUB = this_hub()

jvm_import = rule(attrs = {"deps": attr.label_list(), "pin": attr.string(), "version": attr.string()})

def locked_artifacts():
    """Each artifact, and an alias whose name goes on with the version."""
    packages = _HUB.packages or {}
    for name, package in packages.items():
        deps = package.deps + [other + "__no_deps" for other in package.cycle]
        jvm_import(name = name, deps = deps, pin = package.pin, version = package.version)
        if package.cycle:
            jvm_import(name = name + "__no_deps", pin = package.pin, version = package.version)
    for name, package in packages.items():
        versioned = name + "_" + "".join([c if c.isalnum() else "_" for c in package.version.elems()])
        if not native.existing_rule(versioned):
            native.alias(name = versioned, actual = name)
