"""Attributes that whole groups of rules share.

The loader adds COMMON_ATTRS to every rule, TEST_ATTRS to every test and BINARY_ATTRS to every
other executable, users' rules included. A rule's own attribute of the same name wins.

An attribute is constrained only by what it states: `allow_files`, `allow_single_file` (of a list:
one file in all), `allow_rules`, `providers`, `allow_empty`, and `flags`, whose values are those of
`Constraint` in buildgraph/loading/model/attributes.py. `locations` says that a text expands
`$(location)`, and whose labels that may name. A rule's `provides` lists all that it gives of
DESCRIBED_PROVIDERS in buildgraph/loading/bazel/constraints.py.
"""

LOCATIONS = ["srcs", "deps", "implementation_deps", "tools"]

DATA_LOCATIONS = LOCATIONS + ["data"]

def constraints(**more):
    return attr.label_list(allow_files = False, providers = ["ConstraintValueInfo"], **more)

COMMON_ATTRS = {
    "applicable_licenses": attr.label_list(configurable = False),
    "aspect_hints": attr.label_list(allow_files = False),
    "compatible_with": attr.label_list(configurable = False),
    "deprecation": attr.string(configurable = False),
    "distribs": attr.string_list(configurable = False),
    "exec_compatible_with": constraints(configurable = False),
    "exec_group_compatible_with": attr.label_list_dict(configurable = False),
    "exec_properties": attr.string_dict(),
    "expect_failure": attr.string(),
    "features": attr.string_list(),
    "generator_function": attr.string(configurable = False),
    "generator_location": attr.string(configurable = False),
    "generator_name": attr.string(configurable = False),
    "licenses": attr.license(configurable = False),
    "package_metadata": attr.label_list(configurable = False),
    "restricted_to": attr.label_list(configurable = False),
    "tags": attr.string_list(configurable = False),
    "target_compatible_with": constraints(),
    "testonly": attr.bool(configurable = False),
    "toolchains": attr.label_list(),
    "transitive_configs": attr.nodep_label_list(configurable = False),
    "visibility": attr.nodep_label_list(configurable = False),
}

TEST_ATTRS = {
    "args": attr.string_list(locations = DATA_LOCATIONS),
    "flaky": attr.bool(configurable = False),
    "local": attr.bool(configurable = False),
    "shard_count": attr.int(default = -1),
    "size": attr.string(default = "medium", configurable = False, values = ["small", "medium", "large", "enormous"]),
    "testonly": attr.bool(default = True, configurable = False),
    "timeout": attr.string(configurable = False, values = ["short", "moderate", "long", "eternal"]),
}

BINARY_ATTRS = {
    "args": attr.string_list(locations = DATA_LOCATIONS),
    "output_licenses": attr.license(),
}

# The rest is for the native rules only.

BINARY_ENV = {"env": attr.string_dict(locations = DATA_LOCATIONS)}

TEST_ENV = BINARY_ENV | {"env_inherit": attr.string_list()}

MANUAL = {"tags": attr.string_list(default = ["manual"], configurable = False)}

def each(attribute, names):
    """A dict that gives the same schema to each of the space-separated names."""
    return {name: attribute for name in names.split(" ")}

def labels(names):
    return each(attr.label(), names)

def label_lists(names):
    return each(attr.label_list(), names)

def providing(names, *providers, **more):
    """Lists of rules that have one of the providers, and by default of no files."""
    return each(attr.label_list(providers = [[p] for p in providers], **({"allow_files": False} | more)), names)

def tools(names):
    return each(attr.label(cfg = "exec"), names)

def strings(names):
    return each(attr.string(), names)

def string_lists(names):
    return each(attr.string_list(), names)

def bools(names, default = False):
    return each(attr.bool(default = default), names)
