"""A `select()` branch that no configuration takes, where the branch is written out.

`--fix` removes it.
"""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from buildgraph.check.finding import Example, Finding, Fix
from buildgraph.check.removals import RemoveBranch
from buildgraph.check.scope import Scope
from buildgraph.loading.attributes import Branches, Select
from buildgraph.loading.labels import (
    DEFAULT_CONDITION,
)
from buildgraph.loading.model import Rule
from buildgraph.starlark.origins import origin_of

_NEVER = """
config_setting(
    name = "both",
    define_values = {"gl": "off"},
    values = {"define": "gl=on"},
)

cc_library(
    name = "a",
    defines = select({%s
        "//conditions:default": [],
    }),
)
"""

EXAMPLES = [
    Example(
        "A setting asks for two values of one flag",
        {"a/BUILD": _NEVER % '\n        ":both": ["GL"],'},
        ["a/BUILD:10 //a:both"],
        {"a/BUILD": _NEVER % ""},
    ),
    Example(
        "A default is never reported, nor a setting that cannot be seen",
        {
            "BUILD": """
                MODES = ["dbg", "opt", "fastbuild"]
                [config_setting(name = n, values = {"compilation_mode": n}) for n in MODES]
                filegroup(name = "a", srcs = select(
                    {":dbg": [], ":opt": [], ":fastbuild": [], "//conditions:default": ["BUILD"]}
                ))
                filegroup(name = "b", srcs = select({"@absent//:x": [], "@absent//:y": ["BUILD"]}))
                """
        },
    ),
]


def find(scope: Scope) -> Iterator[Finding]:
    conditions = scope.faults.conditions
    for rule in scope.rules():
        for attribute, key, index in _keys(rule):
            if conditions.can_take(rule.attrs[attribute].parts[index], key):
                continue
            # A macro that makes branches for any settings cannot leave out the idle ones.
            branches = scope.places.rule(rule.label).attrs[attribute].parts[index]
            text = next(each for each in branches.choices if each == key)
            if _is_written_in(text, branches):
                never = conditions.decided(key) is False
                why = "it can never hold" if never else "another branch always matches with it"
                message = f"{rule.label} never takes the branch {key} in '{attribute}': {why}"
                step = RemoveBranch(attribute=attribute, key=key)
                fix = Fix(f"remove the branch {key} from '{attribute}'", partial(list, [step]))
                sighting = scope.places.of_text(rule.label, text, message)
                yield Finding(rule.label, key, partial(list, [sighting]), fix)


def _keys(rule: Rule) -> Iterator[tuple[str, str, int]]:
    for attribute, value in rule.attrs.items():
        for index, part in enumerate(value.parts if type(value) is Select else ()):
            if type(part) is Branches:
                yield from ((attribute, k, index) for k in part.choices if k != DEFAULT_CONDITION)


def _is_written_in(key: str, branches: Branches) -> bool:
    origin = origin_of(key)
    return bool(origin and branches.span and branches.span.contains(origin.span))
