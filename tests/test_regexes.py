"""Before Python 3.11.5, so in Debian 12's, `(?:ab)*+` keeps the `a` of a failed last round.

`(?>ab)*+` means the same, and matches rightly in every version.
"""

import importlib
import pkgutil
import re
from re import _parser

import pytest

import buildgraph

_RIGHT_WHEN_REPEATED = {"ANY", "ATOMIC_GROUP", "IN", "LITERAL", "NOT_LITERAL"}


def _is_misread(node):
    match node:
        case (_parser.POSSESSIVE_REPEAT, (_, _, body)) if (
            len(body) > 1 or body[0][0].name not in _RIGHT_WHEN_REPEATED
        ):
            return True
    return isinstance(node, tuple | list | _parser.SubPattern) and any(map(_is_misread, node))


@pytest.mark.parametrize(
    ("pattern", "expected"),
    [("(?:ab)*+", True), ("x|(y(?:a|bc)++)", True), ("(?>ab)*+", False), (r"[ab]*+\s++", False)],
)
def test_the_form_is_recognised(pattern, expected):
    assert _is_misread(_parser.parse(pattern)) == expected


def test_no_pattern_has_a_form_that_early_pythons_misread():
    names = [each.name for each in pkgutil.walk_packages(buildgraph.__path__, "buildgraph.")]
    values = [value for name in names for value in vars(importlib.import_module(name)).values()]
    owners = [getattr(value, "__self__", value) for value in values]  # As of `pattern.match`.
    patterns = [each for each in owners if isinstance(each, re.Pattern)]
    assert patterns
    assert [p.pattern for p in patterns if _is_misread(_parser.parse(p.pattern, p.flags))] == []
