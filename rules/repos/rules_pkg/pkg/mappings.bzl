_PLACED = {"attributes": attr.string(default = "{}"), "package_variables": attr.label(), "prefix": attr.string()}

pkg_files = rule(attrs = _PLACED | {
    "excludes": attr.label_list(),
    "renames": attr.label_keyed_string_dict(),
    "srcs": attr.label_list(mandatory = True),
    "strip_prefix": attr.string(default = "."),
})
pkg_filegroup = rule(attrs = _PLACED | {"srcs": attr.label_list(allow_files = False, mandatory = True)})
pkg_mkdirs = rule(attrs = {"dirs": attr.string_list(mandatory = True)})
pkg_mklink_impl = rule(attrs = {"link_name": attr.string(), "src": attr.string(), "target": attr.string()})
filter_directory = rule(attrs = {
    "excludes": attr.string_list(),
    "renames": attr.string_dict(),
    "src": attr.label(allow_single_file = True, mandatory = True),
})

def pkg_mklink(name, link_name, target = None, **kwargs):
    pkg_mklink_impl(name = name, link_name = link_name, target = target, **kwargs)

def pkg_attributes(mode = None, user = None, group = None, uid = None, gid = None, **kwargs):
    given = {"gid": gid, "group": group, "mode": mode, "uid": uid, "user": user}
    return json.encode(kwargs | {key: value for key, value in given.items() if value not in [None, ""]})

REMOVE_BASE_DIRECTORY = "\0"

strip_prefix = struct(
    files_only = lambda: ".",
    from_pkg = lambda path = "": path.removeprefix("/"),
    from_root = lambda path = "": "/" + path.removeprefix("/"),
)
