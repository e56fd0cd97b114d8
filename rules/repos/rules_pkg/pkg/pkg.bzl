_ARCHIVE = {"out": attr.output(), "package_file_name": attr.string(), "package_variables": attr.label()}
_CONTENTS = {"package_dir": attr.string(), "srcs": attr.label_list(), "strip_prefix": attr.string()}
_CONTROL_FILES = ["changelog", "config", "md5sums", "postinst", "postrm", "preinst", "prerm", "templates", "triggers"] + [
    field + "_file"
    for field in ["architecture", "built_using", "conffiles", "depends", "description", "provides", "replaces", "version"]
]

pkg_tar_impl = rule(
    attrs = _ARCHIVE | _CONTENTS |
            {name: attr.string_dict() for name in ["modes", "ownernames", "owners", "remap_paths", "symlinks"]} | {
        "compressor": attr.label(cfg = "exec", executable = True),
        "deps": attr.label_list(),
        "empty_dirs": attr.string_list(),
        "empty_files": attr.string_list(),
        "extension": attr.string(default = "tar"),
        "files": attr.label_keyed_string_dict(),
        "package_dir_file": attr.label(allow_single_file = True),
    },
)
pkg_zip_impl = rule(attrs = _ARCHIVE | _CONTENTS)
pkg_deb_impl = rule(attrs = _ARCHIVE | {name: attr.label(allow_single_file = True) for name in _CONTROL_FILES} | {
    "data": attr.label(mandatory = True),
    "maintainer": attr.string(mandatory = True),
    "package": attr.string(mandatory = True),
})

def pkg_tar(name, out = None, **kwargs):
    if type(kwargs.get("files")) == "list" and "srcs" not in kwargs:
        kwargs["srcs"] = kwargs.pop("files")
    pkg_tar_impl(name = name, out = out or name + "." + (kwargs.get("extension") or "tar").removeprefix("."), **kwargs)

def pkg_zip(name, out = None, **kwargs):
    pkg_zip_impl(name = name, out = out or name + ".zip", **kwargs)

def pkg_deb(name, out = None, **kwargs):
    pkg_deb_impl(name = name, out = out or name + ".deb", **kwargs)
