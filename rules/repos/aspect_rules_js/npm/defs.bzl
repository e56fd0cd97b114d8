load("//js:defs.bzl", "js_binary", "js_run_binary")

_PATTERNS = ["exclude_srcs_packages", "exclude_srcs_patterns", "include_srcs_packages", "include_srcs_patterns", "root_paths"]

_npm_package = rule(attrs = {name: attr.string_list() for name in _PATTERNS} | {
    "data": attr.label_list(),
    "out": attr.string(),
    "package": attr.string(),
    "replace_prefixes": attr.string_dict(),
    "srcs": attr.label_list(),
})
_npm_package_files = rule(attrs = {"srcs": attr.label_list()})
npm_package_store = rule(attrs = {"deps": attr.label_keyed_string_dict(), "src": attr.label(mandatory = True)})
npm_link_package_store = rule(attrs = {"src": attr.label(mandatory = True)})

def npm_package(name, srcs = [], publishable = False, packable = False, **kwargs):
    shared = {"tags": kwargs.get("tags", []) + ["manual"], "testonly": kwargs.get("testonly")}
    kinds = ["sources", "transitive_sources", "types", "transitive_types"]
    if any([kwargs.get("include_" + kind, True) for kind in kinds]) or kwargs.get("include_runfiles"):
        _npm_package_files(name = name + "_files", srcs = srcs, **shared)
        srcs = srcs + [name + "_files"]
    _npm_package(name = name, srcs = srcs, **kwargs)
    shared["visibility"] = kwargs.get("visibility")
    if publishable:
        js_binary(name = name + ".publish", data = [name], entry_point = Label("//npm/private:npm_publish_mjs"), **shared)
    if packable:
        js_run_binary(name = name + ".pack", srcs = [name], outs = [name + ".tgz"], tool = "@pnpm", use_execroot_entry_point = False, **shared)

def npm_link_package(name, src = None, auto_manual = True, tags = [], visibility = ["//visibility:public"], root_package = None, **kwargs):
    """With a `root_package`, as before version 3, the store is in that package alone."""
    tags = tags + ["manual"] if auto_manual and "manual" not in tags else tags
    store = ".aspect_rules_js/" + name
    root = native.package_name() if root_package == None else root_package
    if root == native.package_name():
        npm_package_store(name = store, src = src, tags = tags, visibility = ["//visibility:public"], **kwargs)
    npm_link_package_store(name = name, src = "//%s:%s" % (root, store), tags = tags, visibility = visibility)
    native.filegroup(name = name + "/dir", srcs = [name], tags = tags, visibility = visibility)
    return ":" + name
