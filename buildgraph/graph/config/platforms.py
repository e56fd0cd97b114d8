"""Platforms: their constraint values and flags, and the platform_mappings file."""

from __future__ import annotations

import re
from typing import NamedTuple

from buildgraph.diagnostics import Diagnostic, Span, UsageError, file_text
from buildgraph.graph.config.definitions import ConfigurationError, Definitions
from buildgraph.graph.config.variables import Kind, Variable
from buildgraph.loading.flags.bazelrc import Word
from buildgraph.loading.flags.host import this_host
from buildgraph.loading.flags.native import BadValue
from buildgraph.loading.labels import LabelError
from buildgraph.loading.model.targets import Rule

HOST_PLATFORMS = frozenset(
    {
        "@bazel_tools//tools:host_platform",
        "@local_config_platform//:host",
        "@platforms//host:host",
    }
)

_mapping_line = re.compile(r"^[ \t]*([^#\s](?:.*\S)?)", re.MULTILINE)


class Platform(NamedTuple):
    label: str
    constraints: dict[str, str]
    """The label of each constraint setting that it has a value for, and of that value."""
    flags: list[Word]
    unknown: str = ""
    """Why it may have other constraint values as well, if it may."""

    def value(self, variable: Variable) -> tuple[str, ...]:
        value = self.constraints.get(variable.name)
        return (value,) if value else variable.default


def read_platform(definitions: Definitions, label: str) -> Platform:
    """A platform with all that it inherits. Raises BadValue if the label names none."""
    constraints: dict[str, str] = {}
    flags: list[Word] = []
    children: list[Rule] = []
    current = label
    while current not in HOST_PLATFORMS:
        rule = definitions.find(current)
        if rule and rule.label in HOST_PLATFORMS:
            break
        if not isinstance(rule, Rule) or rule.rule_class.kind != "platform":
            reason = definitions.why_unseen(current, rule)
            if reason and (rule or current.startswith("@")):
                return Platform(label, constraints, flags, f"{current} cannot be seen: {reason}")
            fault = f"{current} is not a platform: {reason or _what(rule)}"
            raise _fault(children[-1], fault) if children else BadValue(fault)
        values, parents = rule.value("constraint_values") or [], rule.value("parents") or []
        if not isinstance(values, list) or not isinstance(parents, list):
            return Platform(label, constraints, flags, f"an opaque symbol makes up {current}")
        if len(parents) > 1 or any(child is rule for child in children):
            raise _fault(rule, "a platform has at most one parent, and cannot be its own ancestor")
        for variable, value in definitions.constraints(values, rule):
            constraints.setdefault(variable.name, value)
        if isinstance(own_flags := rule.value("flags"), list):
            flags[:0] = (Word(text, rule.span) for text in own_flags)
        if not parents:
            return Platform(label, constraints, flags)
        children.append(rule)
        current = parents[0]
    return Platform(label, _host_constraints(definitions) | constraints, flags)


def _host_constraints(definitions: Definitions) -> dict[str, str]:
    found = {}
    for setting, name in this_host()._asdict().items():
        label = f"@platforms//{setting}:{name}"
        value = definitions.find(label)
        found[f"@platforms//{setting}:{setting}"] = value.label if value else label
    return found


def _what(target: object) -> str:
    return f"it is a {target.kind}" if hasattr(target, "kind") else "there is no such target"


def _fault(rule: Rule, message: str) -> ConfigurationError:
    return ConfigurationError(Diagnostic(f"{rule.label}: {message}", rule.span))


def is_unseen_constraint(variable: Variable, value: str) -> bool:
    return variable.kind is Kind.CONSTRAINT and variable.name == value


class Mappings(NamedTuple):
    flags_of: dict[str, list[Word]]
    """The flags that each platform sets."""
    platform_for: list[tuple[list[Word], Word]]
    """The platform for each set of flags; the first that fits is taken."""


def read_mappings(definitions: Definitions, path: str) -> Mappings | None:
    """None if there is no such file."""
    data = definitions.workspace.files.read(path)
    if data is None:
        return None
    mappings = Mappings({}, [])
    section = ""
    flags: list[Word] = []
    for line in _mapping_line.finditer(file_text(data)):
        word = Word(line[1], Span(path, *line.span(1)))
        if word.text in ("platforms:", "flags:"):
            section, flags = word.text, []
        elif word.text.startswith("--") and (section == "flags:" or mappings.flags_of):
            flags.append(word)
        elif section == "platforms:":
            flags = mappings.flags_of.setdefault(_platform_label(definitions, word), [])
        elif flags:
            mappings.platform_for.append(
                (flags, Word(_platform_label(definitions, word), word.span))
            )
            flags = []
        else:
            expected = "a flag" if section else "'platforms:' or 'flags:'"
            raise UsageError(Diagnostic(f"expected {expected}", word.span))
    return mappings


def _platform_label(definitions: Definitions, word: Word) -> str:
    try:
        if word.text.startswith(("//", "@")):
            return definitions.workspace.parse_label(word.text)
    except LabelError as error:
        raise UsageError(Diagnostic(str(error), word.span)) from None
    raise UsageError(Diagnostic("expected the label of a platform", word.span))
