_license_kind = rule(
    attrs = {
        "canonical_text": attr.label(),
        "conditions": attr.string_list(),
        "long_name": attr.string(),
        "url": attr.string(),
    },
)

def license_kind(name, **kwargs):
    _license_kind(name = name, applicable_licenses = [], **({"long_name": name} | kwargs))
