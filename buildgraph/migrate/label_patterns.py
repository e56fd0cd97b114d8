"""A step's `pattern`, a regular expression for whole labels, and `to`, its template."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from buildgraph.loading.labels import shorten
from buildgraph.migrate.step import BadKey

if TYPE_CHECKING:
    from buildgraph.loading.workspace import Workspace

_group = re.compile(r"\\(?:\d+|g<\w+>)")


def check_pattern(pattern: str, template: str) -> None:
    key = "pattern"
    try:
        regex, key = re.compile(pattern), "to"
        regex.sub(template, "")
    except (re.error, IndexError, OverflowError, RecursionError) as error:
        raise BadKey(key, f"not a valid regular expression or replacement: {error}") from None
    if re.search(r"\$\{?\d", template):
        raise BadKey("to", r"write \1, not $1, for a group of the pattern")


def has_new_form(pattern: str, template: str, label: str) -> bool:
    """Such a label stays, or a pattern that adds a prefix would add it again on every run."""
    found = re.fullmatch(pattern, label)
    is_result = _has_form(template, label)
    return bool(found and is_result and re.fullmatch(pattern, found.expand(template)))


def fits(workspace: Workspace, pattern: str, template: str, label: str) -> bool:
    """Whether a label matches, or may be what a match has become."""
    repository, slashes, rest = template.partition("//")
    if re.fullmatch(r"@+[\w.+~-]*", repository) and slashes:
        template = workspace.parse_label(f"{repository}//:x").removesuffix(":x") + rest
    forms = (label, shorten(label))
    return bool(re.fullmatch(pattern, label)) or any(_has_form(template, x) for x in forms)


def _has_form(template: str, label: str) -> bool:
    return bool(re.fullmatch(".*".join(map(re.escape, _group.split(template))), label))
