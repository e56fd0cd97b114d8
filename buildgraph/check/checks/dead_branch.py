"""A `select()` branch that no configuration takes, where the branch is written out.

`--fix` removes one whose setting can never hold.
"""

from __future__ import annotations

from collections.abc import Iterator

from buildgraph.check.finding import Example, Finding, Fix
from buildgraph.check.scope import Scope
from buildgraph.loading.labels import DEFAULT_CONDITION
from buildgraph.loading.model.attributes import Branches, Select
from buildgraph.loading.model.targets import Rule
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
_TWINS = """
config_setting(name = "opt", values = {"compilation_mode": "opt"})
alias(name = "fast", actual = ":opt")
filegroup(name = "a", srcs = select({":opt": [], ":fast": [%s]}))
"""

EXAMPLES = [
    Example(
        "A setting asks for two values of one flag",
        {"a/BUILD": _NEVER % '\n        ":both": ["GL"],'},
        ["a/BUILD:10 //a:both"],
        {"a/BUILD": _NEVER % ""},
    ),
    Example(
        "Two keys always match together",
        {"BUILD": _TWINS % '"BUILD"'},
        ["BUILD:3 //:opt", "BUILD:3 //:fast"],
    ),
    Example("They may, if their values are equal", {"BUILD": _TWINS % ""}),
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
            branches = scope.locator.rule(rule.label).attrs[attribute].parts[index]
            text = next(each for each in branches.choices if each == key)
            never_holds = conditions.decided(key) is False
            # Of two branches with one value, either may be said to be the one that is taken.
            has_twin = list(branches.choices.values()).count(branches.choices[key]) > 1
            if _is_written_in(text, branches) and (never_holds or not has_twin):
                why = "it can never hold" if never_holds else "another always holds with it"
                message = f"{rule.label} never takes the branch {key} in '{attribute}': {why}"
                diagnostic, anchors = scope.locator.of_text(rule.label, text, message)
                from buildgraph.check.removals import RemoveBranch

                step = RemoveBranch(attribute=attribute, key=key)
                fix = Fix.of(f"remove the branch {key} from '{attribute}'", step)
                yield Finding.at(rule.label, key, diagnostic, fix if never_holds else None, anchors)


def _keys(rule: Rule) -> Iterator[tuple[str, str, int]]:
    for attribute, value in rule.attrs.items():
        for index, part in enumerate(value.parts if type(value) is Select else ()):
            if type(part) is Branches:
                yield from ((attribute, k, index) for k in part.choices if k != DEFAULT_CONDITION)


def _is_written_in(key: str, branches: Branches) -> bool:
    """A macro that makes branches for whatever settings it is given cannot leave one out."""
    origin = origin_of(key)
    return bool(origin and branches.span and branches.span.contains(origin.span))
