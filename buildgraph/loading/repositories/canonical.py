"""Bazel's canonical names of repositories, in one form whichever version of Bazel wrote them.

A module's is `name+`, that of an extension's repository `module++extension+name`, and that of a
WORKSPACE repository its own name. The main repository's is empty, so the repositories of its
extensions are `+extension+name`. Before Bazel 8 each `+` was a `~`, and `_main` filled that gap.
"""

from __future__ import annotations

import re

BUILT_IN = ("bazel_tools", "local_config_platform")
"""Every repository sees these."""
_WITHOUT_SUFFIX = (*BUILT_IN, "platforms")
REPO_RULES = "_repo_rules"
"""The extension to which Bazel 7 and 8 ascribe the repositories of `use_repo_rule`."""


def of_module(module: str) -> str:
    return module if module in _WITHOUT_SUFFIX else module + "+"


def of_extension(owner: str, extension: str, name: str) -> str:
    """`owner` is the canonical name of the repository that holds the extension's .bzl file."""
    return f"{owner}+{extension}+{name}"


def module_of(canonical: str) -> str:
    """Empty unless it is the name of a module."""
    module, plus, rest = canonical.partition("+")
    return module if not rest and (plus or module in _WITHOUT_SUFFIX) else ""


def extension_parts(canonical: str) -> list[str]:
    """The arguments of `of_extension`; empty unless it is the name of such a repository."""
    parts = canonical.rsplit("+", 2)
    return parts if len(parts) == 3 else []


def normalised(written: str) -> str:
    """With `+`, and without a module's version."""
    name = re.sub(r"^_main(?=\+|$)", "", written.replace("~", "+"))
    return re.sub(r"^([^+]+\+)(?:\d[^+]*|override)(?=\+|$)", r"\1", name)


def with_tildes(canonical: str) -> str:
    """As Bazel 7 writes it."""
    return ("_main" * canonical.startswith("+") + canonical).replace("+", "~")
