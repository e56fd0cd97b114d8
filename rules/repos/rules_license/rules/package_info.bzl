_package_info = rule(
    attrs = {name: attr.string() for name in ["package_name", "package_url", "package_version", "purl"]},
)

def package_info(name, visibility = None, **kwargs):
    _package_info(
        name = name,
        applicable_licenses = [],
        testonly = False,
        visibility = visibility or ["//visibility:public"],
        **kwargs
    )
