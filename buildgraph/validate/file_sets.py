"""How many files a label stands for, and which, as far as loading can tell.

Each group of `graph.filegroups` is counted once, from the counts of its members.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

from buildgraph.graph.filegroups import group_attribute
from buildgraph.graph.known import KnownTargets
from buildgraph.loading.model.attributes import Branches, Select, Unknown, Value, plain_values
from buildgraph.loading.model.targets import GeneratedFile, Rule, SourceFile


class FileSet(NamedTuple):
    labels: tuple[str, ...]
    """The files that it is known to hold, in any configuration."""
    is_exact: bool
    """Whether it holds just these, in every configuration."""
    least: int = 1
    most: int = 1
    """How many it holds, by configuration. A target that cannot be seen through counts as one."""


_UNKNOWN = FileSet((), False)


class FileSets:
    def __init__(
        self, known: KnownTargets, gives_none: Callable[[Rule], bool] | None = None
    ) -> None:
        """`gives_none` tells of a rule in Starlark whether it is likely to give no file."""
        self._known, self._gives_none = known, gives_none
        self._sets: dict[str, FileSet] = {}

    def of(self, label: str) -> FileSet:
        # No recursion, as filegroups may nest to any depth. One in a cycle is unknown to itself.
        pending = [(label, False)]
        while pending:
            each, is_ready = pending.pop()
            if is_ready:
                self._sets[each] = self._joined(each)
            elif each not in self._sets:
                self._sets[each] = _UNKNOWN
                pending += [(each, True), *((x, False) for x in _labels(self._members(each)))]
        return self._sets[label]

    def of_value(self, value: Value) -> FileSet:
        """The files of an attribute that holds a label or a list of them."""
        sets = [self.of(label) for label in _labels(value)]
        labels = tuple(dict.fromkeys(label for each in sets for label in each.labels))
        if type(value) is not Select and all(each.is_exact for each in sets):
            return FileSet(labels, True, len(labels), len(labels))
        return FileSet(labels, False, *self._range(value))

    def _range(self, value: Value) -> tuple[int, int]:
        if type(value) is Unknown:
            return 1, 1
        if type(value) is Branches:
            least, most = zip(*map(self._range, value.choices.values()), strict=True)
            return min(least), max(most)
        if type(value) is Select:
            ranges = list(map(self._range, value.parts))
        else:
            ranges = [self.of(label)[2:] for label in _labels(value)]
        return sum(each[0] for each in ranges), sum(each[1] for each in ranges)

    def _members(self, label: str) -> Value:
        rule = self._known.target(label)
        if not isinstance(rule, Rule):
            return None
        if is_native(rule, "sh_library"):
            values = map(rule.value, ("srcs", "deps", "data"))
            return Select(tuple(p for v in values for p in (v.parts if type(v) is Select else [v])))
        attribute = members_attribute(rule)
        return attribute and rule.value(attribute)

    def _joined(self, label: str) -> FileSet:
        target = self._known.target(label)
        if isinstance(target, SourceFile | GeneratedFile):
            return FileSet((label,), True)
        if not isinstance(target, Rule):
            return FileSet((label,), False) if self._known.is_likely_source(label) else _UNKNOWN
        if members_attribute(target):
            return self.of_value(self._members(label))
        if is_native(target, "genrule") and type(target.attrs.get("outs")) is not Select:
            count = len(target.outputs)
            return FileSet(target.outputs, True, count, count)
        if is_native(
            target, "config_setting", "constraint_setting", "constraint_value", "platform"
        ):
            return FileSet((), True, 0, 0)
        if is_native(target, "py_binary", "py_test", "sh_binary", "sh_test"):
            return FileSet((), False, 2, 2)  # The program and its source.
        if is_native(target, "cc_library"):  # An archive and a shared library.
            count = bool(target.attrs.get("srcs")) * (1 if target.value("linkstatic") else 2)
            return FileSet((), False, count, count)
        if self._gives_none and not target.outputs and self._gives_none(target):
            return FileSet((), False, 0, 0)
        return _UNKNOWN


def members_attribute(rule: Rule) -> str | None:
    """The attribute whose files a rule is sure to forward as its own."""
    if rule.attrs.get("output_group") or rule.rule_class.definition:
        return None
    return "srcs" if is_native(rule, "py_library", "sh_library") else group_attribute(rule)


def is_native(rule: Rule, *kinds: str) -> bool:
    return rule.rule_class.kind in kinds and not rule.rule_class.definition


def _labels(value: Value) -> list[str]:
    parts = filter(None, plain_values(value))
    return [label for part in parts for label in ([part] if isinstance(part, str) else part)]
