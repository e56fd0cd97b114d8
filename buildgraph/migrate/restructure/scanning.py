"""Finding the files that may spell a name, and the arguments that may hold one."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from buildgraph.starlark import syntax

if TYPE_CHECKING:
    from buildgraph.loading.workspace import Workspace

_is_definition = re.compile(
    r"(?:^|/)(?:WORKSPACE(?:\.bazel|\.bzlmod)?|(?:[^/]*\.)?MODULE\.bazel|REPO\.bazel"
    r"|(?:[^/]*\.)?BUILD(?:\.[^/]*)?|[^/]*\.bzl)$"
).search


def definition_files(workspace: Workspace) -> list[str]:
    """Whatever Bazel may read as Starlark, BUILD files for other repositories included."""
    return list(filter(_is_definition, workspace.all_files()))


def argument(call: syntax.Call, keyword: str) -> syntax.Argument | None:
    return next((each for each in call.arguments if each.keyword == keyword), None)


def string_argument(call: syntax.Call, keyword: str) -> str | None:
    found = argument(call, keyword)
    return found.value.value if found and isinstance(found.value, syntax.String) else None
