"""Reads what the keys of a `select()` ask for. Nothing here depends on a configuration."""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple

from buildgraph.diagnostics import BuildgraphError, Diagnostic, Note, suggestion
from buildgraph.graph.config.variables import (
    COMPILER,
    BuildSetting,
    Kind,
    Requirement,
    Variable,
    native_requirement,
    unknown_requirement,
)
from buildgraph.graph.known import Unread, forwarding_attribute, past_aliases, why_unread
from buildgraph.loading.flags.native import BadValue, native_flags, parse_value
from buildgraph.loading.labels import LabelError, package_of, repository_of
from buildgraph.loading.model.attributes import Value
from buildgraph.loading.model.targets import Rule, Target, UnseenTarget

if TYPE_CHECKING:
    from buildgraph.loading.workspace import Workspace


class ConfigurationError(BuildgraphError):
    """A fault that Bazel would find while it configures a target."""


class MissingCondition(ConfigurationError):
    """The key of a `select()` names nothing, as happens in a partial checkout."""


class Setting(NamedTuple):
    """A `config_setting`, or a `constraint_value` used as one."""

    label: str
    requirements: tuple[Requirement, ...] = ()
    terms: frozenset[tuple[str, str]] = frozenset()
    """Its entries as they are spelled, by which Bazel judges which is the more specialised."""
    unknown: str = ""
    """Why its definition cannot be seen, if it cannot."""

    def refines(self, other: Setting) -> bool:
        return self.terms > other.terms


def is_alias(target: Target | None) -> bool:
    """Whether it stands for another target."""
    return isinstance(target, Rule) and forwarding_attribute(target) is not None


class Definitions:
    def __init__(self, workspace: Workspace) -> None:
        self.workspace = workspace
        self._settings: dict[str, Setting] = {}

    def find(self, label: str) -> Target | None:
        """The target at the end of any aliases that are the same in every configuration."""
        return self.workspace.target(past_aliases(self.workspace, label))

    def reaches_tools(self, label: str) -> bool | None:
        """Whether a build setting's `scope` hands its value to tools; None if it states none."""
        rule = self.find(label) if self.workspace.version.release.flag_scopes else None
        scope = rule.attrs.get("scope") if isinstance(rule, Rule) else None
        return scope == "universal" if scope in ("target", "project", "universal") else None

    def why_unseen(self, label: str, target: Target | None) -> str:
        """Why what a label names cannot be read; empty if it can, or if it surely names nothing."""
        if is_alias(target):
            return "it is an alias that depends on the configuration"
        if isinstance(target, Rule):
            return "an opaque macro declares it" if target.rule_class.opaque else ""
        label = target.label if target else label
        match why_unread(self.workspace, label):
            case Unread.NOT_ON_DISK:
                return f"@{repository_of(label)} is not on disk"
            case Unread.MISSING:
                return f"there is no package {package_of(label)}"
            case Unread.BROKEN if target is None:
                return f"the package {package_of(label)} has errors"
        return "an opaque macro may declare it" if isinstance(target, UnseenTarget) else ""

    def setting(self, label: str) -> Setting:
        """The setting that a label names; the caller follows aliases."""
        if label not in self._settings:
            self._settings[label] = self._read_setting(label)
        return self._settings[label]

    def _read_setting(self, label: str) -> Setting:
        target = self.workspace.target(label)
        if isinstance(target, Rule) and target.rule_class.kind == "config_setting":
            try:
                return self._config_setting(target)
            except (BadValue, LabelError) as error:
                raise ConfigurationError(Diagnostic(f"{label}: {error}", target.span)) from None
        if isinstance(target, Rule) and target.rule_class.kind == "constraint_value":
            # It has no terms: to Bazel, any config_setting is more specialised.
            return Setting(label, (self.constraint(label, target),))
        if reason := self.why_unseen(label, target):
            return Setting(label, unknown=reason)
        if target is None:
            hint = suggestion(label, self.workspace.package(package_of(label)).rules)
            raise MissingCondition(f"the select() condition {label} does not exist{hint}")
        raise ConfigurationError(
            f"{label} is not a valid select() condition: it is a {target.kind}"
        )

    def _config_setting(self, rule: Rule) -> Setting:
        entries: dict[str, Value] = {}
        for name in ("values", "define_values", "flag_values", "constraint_values"):
            entries[name] = rule.value(name) or {}
            if not isinstance(entries[name], dict | list):
                return Setting(rule.label, unknown=f"an opaque symbol gives its {name}")
        if not any(entries.values()):
            raise BadValue("one of values, flag_values and constraint_values must be given")
        native = [*entries["values"].items()]
        native += [("define", f"{key}={text}") for key, text in entries["define_values"].items()]
        requirements = [each for name, text in native for each in self._native(name, text)]
        terms = set(native)
        for label, text in entries["flag_values"].items():
            requirements.append(self._flag_value(label, text, rule))
            terms.add((requirements[-1].variable.name, text))
        constraints = self.constraints(entries["constraint_values"], rule)
        terms.update(("", constraint.value) for constraint in constraints)
        return Setting(rule.label, (*requirements, *constraints), frozenset(terms))

    def _native(self, name: str, text: str) -> list[Requirement]:
        flag = native_flags().get(name)
        if flag is None or not flag.configures:
            known = (each.name for each in native_flags().values() if each.configures)
            raise BadValue(f"unknown option '{name}' in values{suggestion(name, known)}")
        values = flag.parse(text, self.workspace.parse_label) or [""]
        return [native_requirement(flag, value) for value in values]

    def _flag_value(self, label: str, text: str, user: Rule) -> Requirement:
        target = self.find(label)
        label = target.label if target else label
        if label == COMPILER or label.endswith("rules_cc//cc/compiler:compiler"):
            return Requirement(Variable(Kind.COMPILER, COMPILER), text)
        if isinstance(target, Rule) and (setting := BuildSetting.of(target)):
            if setting.type == "label":
                text = self.workspace.parse_label(text, package_of(user.label))
            elif setting.type == "string_list" and ("," in text or not text):
                raise BadValue(f"'{text}' is not one single value of the list {label}")
            else:
                text = parse_value(setting.type, text, self.workspace.parse_label)
            return Requirement(setting.variable, text)
        computed = isinstance(target, Rule) and target.rule_class.definition
        if computed or self.why_unseen(label, target):
            return unknown_requirement(label, text)
        raise BadValue(f"{label}, in flag_values, is not a build setting")

    def constraints(self, labels: list[str], user: Rule) -> list[Requirement]:
        """The values in a list that may hold only one for each constraint setting."""
        found: dict[Variable, Requirement] = {}
        for label in labels:
            constraint = self.constraint(label, user)
            first = found.setdefault(constraint.variable, constraint)
            if first != constraint:
                both = f"{first} and {constraint} are both values of {first.variable.name}"
                raise ConfigurationError(Diagnostic(f"{user.label}: {both}", user.span))
        return list(found.values())

    def constraint(self, label: str, user: Rule) -> Requirement:
        """One that cannot be seen is taken for the only value of a setting of its own."""
        value = self.find(label)
        if not isinstance(value, Rule) or value.rule_class.kind != "constraint_value":
            if self.why_unseen(label, value):
                label = value.label if value else label
                return Requirement(Variable(Kind.CONSTRAINT, label), label)
            notes = (Note(f"it is this {value.kind}", value.span),) if value else ()
            message = f"{user.label}: {label} is not a constraint_value"
            raise ConfigurationError(Diagnostic(message, user.span, notes))
        name = str(value.value("constraint_setting"))
        default: tuple[str, ...] = ()
        if isinstance(setting := self.find(name), Rule):
            name = setting.label
            if isinstance(default_label := setting.value("default_constraint_value"), str):
                default = (default_label,)
        return Requirement(Variable(Kind.CONSTRAINT, name, default=default), value.label)
