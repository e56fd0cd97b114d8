_license = rule(
    attrs = {"license_kinds": attr.label_list(cfg = "exec"), "license_text": attr.label(allow_single_file = True)} | {
        name: attr.string()
        for name in ["copyright_notice", "package_name", "package_url", "package_version"]
    },
)

def license(name, license_text = "LICENSE", license_kind = None, license_kinds = None, **kwargs):
    if license_kind and license_kinds:
        fail("give either 'license_kind' or 'license_kinds'")
    kwargs.setdefault("visibility", ["//visibility:public"])
    _license(
        name = name,
        applicable_licenses = [],
        license_kinds = [license_kind] if license_kind else license_kinds,
        license_text = license_text,
        testonly = False,
        **kwargs
    )
