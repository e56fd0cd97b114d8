"""The attributes that rules/native/ gives to a rule, and that some releases of Bazel do not.

Loading takes them all. They were found by giving each attribute to each rule in Bazel 7.7 and 9.
"""

from __future__ import annotations

from enum import Enum, auto
from functools import cache

from buildgraph.loading.model.attributes import RuleClass
from buildgraph.loading.releases.table import RULE_SETS, Release

_EXECUTION = "exec_compatible_with exec_group_compatible_with exec_properties toolchains"
_LIMITS = "compatible_with restricted_to target_compatible_with"

_NEVER = {
    "alias": f"{_EXECUTION} distribs licenses",
    "config_setting": _EXECUTION,
    "constraint_setting": f"{_EXECUTION} {_LIMITS}",
    "constraint_value": f"{_EXECUTION} {_LIMITS}",
    "filegroup": _EXECUTION,
    "platform": f"{_LIMITS} exec_compatible_with exec_group_compatible_with toolchains",
    "test_suite": _EXECUTION,
    "toolchain": "compatible_with exec_group_compatible_with exec_properties restricted_to"
    " toolchains",
    "toolchain_type": f"{_EXECUTION} distribs licenses",
}
_NOT_IN_7 = {
    "cc_binary": "additional_compiler_inputs local_includes module_interfaces",
    "cc_import": "defines include_prefix licenses strip_include_prefix",
    "cc_library": "local_includes module_interfaces nocopts reexport_deps",
    "cc_proto_library": "licenses",
    "cc_shared_library": "licenses",
    "cc_test": "additional_compiler_inputs local_includes module_interfaces",
    "constraint_setting": "refines_constraint_value",
    "java_binary": "resource_jars",
    "java_import": "permit_exports",
    "java_library": "resource_jars",
    "java_plugin": "resource_jars",
    "java_test": "resource_jars",
    "platform": "allowed_toolchain_types check_toolchain_types flags missing_toolchain_error"
    " required_settings",
    "proto_library": "extension_declarations option_deps",
    "sh_binary": "env_inherit use_bash_launcher",
    "sh_library": "toolchains",
    "sh_test": "use_bash_launcher",
    "toolchain": "use_target_platform_constraints",
    "toolchain_type": "no_match_error",
}
_NOWHERE_IN_7 = "exec_group_compatible_with package_metadata"


class Absence(Enum):
    SURE = auto()
    IN_BAZEL_7 = auto()
    """Another release may have it, and so may the rule of that name in a rule set."""


def absent_attributes(release: Release, rule_class: RuleClass) -> dict[str, Absence]:
    return {} if rule_class.definition else _absent(release, rule_class.kind)


@cache
def _absent(release: Release, kind: str) -> dict[str, Absence]:
    found = {}
    if release.major in (0, 7):
        is_moved = any(kind in names.split() for names in RULE_SETS.values())
        absence = Absence.SURE if release.major and not is_moved else Absence.IN_BAZEL_7
        found = dict.fromkeys(f"{_NOT_IN_7.get(kind, '')} {_NOWHERE_IN_7}".split(), absence)
    return found | dict.fromkeys(_NEVER.get(kind, "").split(), Absence.SURE)
