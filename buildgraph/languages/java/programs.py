"""The classes that rules name: `main_class`, `test_class` and `processor_class`."""

from __future__ import annotations

import posixpath
from collections.abc import Iterable
from typing import TYPE_CHECKING

from buildgraph.languages.java.roots import bazel_root
from buildgraph.loading.labels import name_of, path_in_repository

if TYPE_CHECKING:
    from buildgraph.languages.rule_files import RuleFiles
    from buildgraph.loading.model.targets import Rule

_ATTRIBUTES = ("main_class", "test_class", "processor_class")


def implied_attribute(rule: Rule, stated: Iterable[str] | None = None) -> str | None:
    """The one that a program leaves out, and whose value it takes from its name."""
    kind = rule.rule_class.kind
    if kind == "java_test" and rule.value("use_testrunner") is not False:
        attribute, other = "test_class", "main_class"
    elif kind in ("java_binary", "java_test") and rule.value("create_executable") is not False:
        attribute, other = "main_class", "use_testrunner"
    else:
        return None
    given = (attribute, other) if stated is None else {attribute, other}.intersection(stated)
    return None if any(map(rule.attrs.get, given)) else attribute


def implied_class(rule: Rule, sources: Iterable[str]) -> str | None:
    """Bazel spells it from the path of the source that is named after the rule, or of the rule."""
    name = name_of(rule.label) + ".java"
    named = (x for x in sources if posixpath.basename(name_of(x)) == name)
    path = path_in_repository(next(named, rule.label)).removesuffix(".java")
    root = bazel_root(path)
    return None if root is None else path.removeprefix(root).replace("/", ".")


def default_class(files: RuleFiles, rule: Rule) -> str | None:
    return implied_class(rule, (x.label for x in files.of(rule, ("srcs",)).values()))


def named_classes(files: RuleFiles, rule: Rule) -> dict[str, str]:
    """By attribute, also where it is implied."""
    found = {x: value for x in _ATTRIBUTES if isinstance(value := rule.attrs.get(x), str) and value}
    if (attribute := implied_attribute(rule)) and (implied := default_class(files, rule)):
        found[attribute] = implied
    return found


def parts_of(name: str) -> tuple[str, ...]:
    """Of a name as the JVM has it, with `$` before a nested class."""
    return tuple(name.replace("$", ".").split("."))
