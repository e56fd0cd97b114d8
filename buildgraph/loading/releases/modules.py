"""The repositories that Bazel itself supplies to a WORKSPACE, and what modules have instead."""

from __future__ import annotations

import re
from typing import NamedTuple

from buildgraph.loading.releases.table import Release

REQUIRED_BY_BAZEL_9 = {
    "abseil-cpp": "20250814.1",
    "apple_support": "1.24.2",
    "bazel_features": "1.30.0",
    "platforms": "1.0.0",
    "protobuf": "33.4",
    "rules_apple": "4.1.0",
    "rules_cc": "0.2.14",
    "rules_java": "9.0.3",
    "rules_license": "1.0.0",
    "rules_python": "1.7.0",
    "rules_shell": "0.6.1",
    "rules_swift": "3.1.2",
    "zlib": "1.3.1.bcr.5",
}
"""The `bazel_dep`s of Bazel 9.0's own module. It raises any lower version to these."""

SHARED_WITH_BAZEL = (
    "apple_support", "platforms", "protobuf", "rules_cc", "rules_java", "rules_license",
    "rules_python", "rules_shell",
)  # fmt: skip
"""Bazel's own tools use their constraints, providers and toolchain types. A second copy under
another canonical name would match none of those, so these can only be modules."""


class Supplied(NamedTuple):
    module: str
    extension: str = ""
    """As `//package:file.bzl%name`, if one of the module's extensions makes the repository."""


_JAVA = Supplied("rules_java", "//java:extensions.bzl%toolchains")
_SUPPLIED = {
    "bazel_skylib": Supplied("bazel_skylib"),
    "com_google_protobuf": Supplied("protobuf"),
    "rules_proto": Supplied("rules_proto"),
    "local_config_cc(_toolchains)?": Supplied(
        "rules_cc", "//cc:extensions.bzl%cc_configure_extension"
    ),
    "local_config_xcode": Supplied(
        "bazel_tools", "//tools/osx:xcode_configure.bzl%xcode_configure_extension"
    ),
    r"local_jdk|remotejdk\d+_\w+|remote_java_tools\w*": _JAVA,
    "remote_coverage_tools": Supplied(
        "bazel_tools", "//tools/test:extensions.bzl%remote_coverage_tools_extension"
    ),
    **{name: Supplied(name) for name in SHARED_WITH_BAZEL if name.startswith(("rules_", "plat"))},
}
FALLBACK_VERSIONS = {
    **REQUIRED_BY_BAZEL_9,
    "bazel_skylib": "1.8.1",
    "rules_android": "0.7.1",
    "rules_proto": "7.1.0",
}
"""For the rule sets that a migration declares, where no registry gives a version."""


def is_supplied_by(release: Release, name: str) -> bool:
    """To a WORKSPACE. Bazel 8 added the rule sets that it no longer had built in."""
    is_late = name in ("com_google_protobuf", "rules_shell")
    return bool(supplied(name)) and (release.major in (0, 8) if is_late else release.major < 9)


def supplied(name: str) -> Supplied | None:
    """What stands for a repository that some release has without a declaration in WORKSPACE."""
    return next((each for names, each in _SUPPLIED.items() if re.fullmatch(names, name)), None)
