"""All that differs among the releases of Bazel. No other module compares version numbers."""

from __future__ import annotations

from collections.abc import Mapping
from typing import NamedTuple


class Release(NamedTuple):
    major: int
    """0 where none is stated."""
    reads_module_file: bool | str
    """True, False, or the flag that decides."""
    reads_workspace_file: bool | str
    flags_on: str
    """Of the flags that decide what loads and what is visible, those that are on by default."""
    lacks: str
    """The names, of those that other releases have, that no rule set supplies."""
    moved_out: str
    """The keys of `RULE_SETS` whose names are not built in."""
    autoloads: str
    """Those that it loads unasked: the default of --incompatible_autoload_externally."""
    native_rules: str
    """The variants of rules/native."""
    separator: str
    """Within the canonical name of a repository."""
    names_repo_rules: bool
    """Whether that name has the rule of a `use_repo_rule` in it."""
    numbers_repo_rules: bool
    """Whether it differs for each such rule, if only by a number."""
    conditional_imports: bool
    """Whether .bazelrc may have `try-import-if-bazel-version`."""
    bazelrc_variable: bool
    """Whether $BAZELRC names more files."""
    flag_scopes: bool
    """Whether a build setting's `scope` can keep its value from tools."""


_VISIBILITY = (
    "incompatible_enforce_config_setting_visibility"
    " incompatible_visibility_private_attributes_at_definition"
)
_SINCE_9 = "materializer_rule MaterializedDepsInfo"
_UNTIL_7 = "to_json to_proto apple_cc_toolchain j2objc_library"
_MOVED_IN_8 = "protobuf rules_android rules_python rules_shell"

_SIX = Release(
    6,
    reads_module_file="enable_bzlmod",
    reads_workspace_file=True,
    flags_on="",
    lacks=f"macro set {_SINCE_9}",
    moved_out="",
    autoloads="",
    native_rules="exec_tools deploy_jar_rule",
    separator="~",
    names_repo_rules=False,
    numbers_repo_rules=False,
    conditional_imports=False,
    bazelrc_variable=False,
    flag_scopes=False,
)
_SEVEN = _SIX._replace(
    major=7,
    reads_workspace_file="enable_workspace",
    flags_on=f"enable_bzlmod enable_workspace {_VISIBILITY}",
    native_rules="deploy_jar_rule",
)
_EIGHT = _SEVEN._replace(
    major=8,
    flags_on=f"enable_bzlmod incompatible_disallow_empty_glob {_VISIBILITY}",
    lacks=f"{_UNTIL_7} {_SINCE_9}",
    moved_out=_MOVED_IN_8,
    autoloads=_MOVED_IN_8,
    native_rules="",
    separator="+",
    numbers_repo_rules=True,
    conditional_imports=True,
)
_NINE = _EIGHT._replace(
    major=9,
    reads_module_file=True,
    reads_workspace_file=False,
    flags_on="incompatible_disable_autoloads_in_main_repo incompatible_disallow_empty_glob"
    f" {_VISIBILITY}",
    lacks=_UNTIL_7,
    moved_out=f"{_MOVED_IN_8} apple_support rules_cc rules_java",
    autoloads="",
    names_repo_rules=True,
    bazelrc_variable=True,
    flag_scopes=True,
)
RELEASES = {release.major: release for release in (_SIX, _SEVEN, _EIGHT, _NINE)}
OLDEST, NEWEST = min(RELEASES), max(RELEASES)
READS_BOTH = "7"
"""The release that reads both WORKSPACE and MODULE.bazel by default."""

LENIENT = _SEVEN._replace(
    major=0,
    reads_module_file=True,
    reads_workspace_file=True,
    lacks="",
    conditional_imports=True,
    bazelrc_variable=True,
    flag_scopes=True,
)
"""Where no version is stated, whatever any release takes is taken."""

PREVIEWS = {
    "macro": "experimental_enable_first_class_macros",
    "materializer_rule": "experimental_dormant_deps",
    "MaterializedDepsInfo": "experimental_dormant_deps",
    "set": "experimental_enable_starlark_set",
}
"""The flags under which a release has a name that it otherwise lacks."""

RULE_SETS: Mapping[str, str] = {
    "apple_support": "available_xcodes xcode_config xcode_config_alias xcode_version",
    "protobuf": """ProtoInfo cc_proto_aspect cc_proto_library java_lite_proto_library
        java_proto_library proto_lang_toolchain proto_library""",
    "rules_android": """aar_import android_binary android_device android_device_script_fixture
        android_host_service_fixture android_instrumentation_test android_library
        android_local_test android_sdk android_tools_defaults_jar""",
    "rules_cc": """cc_binary cc_import cc_library cc_shared_library cc_static_library cc_test
        cc_toolchain cc_toolchain_alias fdo_prefetch_hints fdo_profile
        memprof_profile objc_import objc_library propeller_optimize""",
    "rules_java": """JavaInfo JavaPluginInfo java_binary java_import java_library
        java_package_configuration java_plugin java_runtime java_test java_toolchain""",
    "rules_python": "PyInfo PyRuntimeInfo py_binary py_library py_runtime py_test",
    "rules_shell": "sh_binary sh_library sh_test",
}
"""The names that Bazel 7 has built in, by the module that has taken them over."""

LEFT_AS_STUBS = ("rules_cc", "rules_java")
"""Their rules stay fields of `native`, which fail when they are called."""
