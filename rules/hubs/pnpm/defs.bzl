"""A project links each package that it names to the store, which is beside the lock file."""

_HUB = this_hub()
_STORE = ".aspect_rules_js/node_modules/"
_LINKED = {"tags": ["manual"], "visibility": ["//visibility:public"]}

npm_package_store = rule(attrs = {
    "deps": attr.label_list(),
    "pin": attr.string(),
    "src": attr.label(),
    "version": attr.string(),
})
npm_link_package_store = rule(attrs = {"src": attr.label()})
js_library = rule(attrs = {"srcs": attr.label_list()})

def _project_target(folder):
    name = _HUB.options.get("npm_package_target_name", "pkg")
    return "//%s:%s" % (folder, name.replace("{dirname}", folder.rpartition("/")[2]))

def _store():
    for key, package in _HUB.packages.items():
        name = _STORE + key
        own = {"pin": package.pin, "version": package.version} | _LINKED
        if package.folder != None and not package.folder.startswith(".."):
            own["src"] = _project_target(package.folder)
        deps = [_STORE + dep for dep in package.deps] + [_STORE + other + "/ref" for other in package.cycle]
        npm_package_store(name = name, deps = deps, **own)
        native.filegroup(name = name + "/dir", srcs = [name], **_LINKED)
        if package.cycle:
            npm_package_store(name = name + "/ref", **own)

def _aliases(package, prod, dev):
    links = _HUB.links.get(package, {})
    return [alias for alias in sorted(links) if (dev if links[alias][1] else prod)]

def _link_all(name = "node_modules", imported_links = [], prod = True, dev = True):
    here = native.package_name()
    if here == _HUB.root:
        _store()
    elif here not in _HUB.links:
        fail("npm_link_all_packages() is called in '%s', which is no project of the pnpm lock file" % here)
    links, scopes = [], {}
    for alias in _aliases(here, prod, dev):
        link = name + "/" + alias
        npm_link_package_store(name = link, src = "//%s:%s%s" % (_HUB.root, _STORE, _HUB.links[here][alias][0]), **_LINKED)
        native.filegroup(name = link + "/dir", srcs = [":" + link], **_LINKED)
        links.append(":" + link)
        if "/" in alias:
            scopes.setdefault(alias.partition("/")[0], []).append(":" + link)
    for link_imported in imported_links:
        link_imported(name = name)
    for scope, members in scopes.items():
        js_library(name = name + "/" + scope, srcs = members, **_LINKED)
    js_library(name = name, srcs = links, **_LINKED)

def _link_targets(name = "node_modules", package = None, prod = True, dev = True):
    here = native.package_name() if package == None else package
    return ["//%s:%s/%s" % (here, name, alias) for alias in _aliases(here, prod, dev)]

npm_link_all_packages = UNKNOWN if _HUB.packages == None else _link_all
npm_link_targets = UNKNOWN if _HUB.packages == None else _link_targets
