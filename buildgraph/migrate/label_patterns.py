"""A step's `pattern`, a regular expression for whole labels, and `to`, its template."""

from __future__ import annotations

import re

from buildgraph.migrate.step import BadKey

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
    is_result = re.fullmatch(".*".join(map(re.escape, _group.split(template))), label)
    return bool(found and is_result and re.fullmatch(pattern, found.expand(template)))
