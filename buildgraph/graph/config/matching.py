"""Which settings hold in one configuration, and which branch of a `select()` is taken."""

from __future__ import annotations

from typing import NamedTuple

from buildgraph.diagnostics import Diagnostic, Note, Span
from buildgraph.graph.config.configuration import Configuration
from buildgraph.graph.config.definitions import ConfigurationError, Setting, is_alias
from buildgraph.graph.config.memo import Steps, answer_for
from buildgraph.graph.config.platforms import is_unseen_constraint
from buildgraph.graph.config.variables import BuildSetting, Kind, Requirement
from buildgraph.loading.labels import DEFAULT_CONDITION, package_of
from buildgraph.loading.model.attributes import Branches, selects_in
from buildgraph.loading.model.targets import Rule


class SelectError(ConfigurationError):
    """No branch matches, or several do."""


class Doubt(NamedTuple):
    """Something that had to be assumed."""

    assumption: str
    subject: str


class Actual(NamedTuple):
    label: str
    doubts: tuple[Doubt, ...] = ()


class Match(NamedTuple):
    setting: Setting
    holds: bool
    doubts: tuple[Doubt, ...]


class Choice(NamedTuple):
    rule: Rule
    attribute: str
    branches: Branches
    key: str
    matches: dict[str, Match]
    """For every key but the default."""

    @property
    def doubts(self) -> tuple[Doubt, ...]:
        found = [doubt for match in self.matches.values() for doubt in match.doubts]
        if self.key in self.matches and not self.matches[self.key].holds:
            found = [Doubt("taken to hold where no other branch does", self.key), *found]
        return tuple(dict.fromkeys(found))


class Matcher:
    def __init__(self, configuration: Configuration) -> None:
        self.configuration = configuration
        self._definitions = configuration.definitions
        self._workspace = configuration.definitions.workspace
        self._actual: dict[str, Actual] = {}
        self._matches: dict[str, Match] = {}

    def actual(self, label: str) -> Actual:
        """The target at the end of any aliases and label flags."""
        return answer_for(label, self._follow, self._actual, self._refuse_cycle)

    def match(self, key: str) -> Match:
        if key not in self._matches:
            label, doubts = self.actual(key)
            self._matches[key] = self._match(self._definitions.setting(label), doubts)
        return self._matches[key]

    def choose(self, rule: Rule, attribute: str, branches: Branches) -> Choice:
        try:
            matches = {k: self.match(k) for k in branches.choices if k != DEFAULT_CONDITION}
        except ConfigurationError as error:
            place = self.place(rule, attribute, branches)
            raise _placed(error, f'in "{attribute}" of {rule.label}', place) from None
        holding = {key: match.setting for key, match in matches.items() if match.holds}
        left = [k for k in holding if not any(s.refines(holding[k]) for s in holding.values())]
        if any(branches.choices[key] != branches.choices[left[0]] for key in left[1:]):
            raise self._ambiguous(Choice(rule, attribute, branches, "", matches), left)
        if not left and DEFAULT_CONDITION in branches.choices:
            left = [DEFAULT_CONDITION]
        left = left or [key for key, match in matches.items() if match.doubts]
        if not left:
            raise self._no_match(Choice(rule, attribute, branches, "", matches))
        return Choice(rule, attribute, branches, left[0], matches)

    def place(self, rule: Rule, attribute: str, branches: Branches) -> Span:
        """Where a `select()` is written."""
        traced = self._workspace.traced(package_of(rule.label)).rules.get(rule.label, rule)
        pairs = zip(*(selects_in(each.value(attribute)) for each in (rule, traced)), strict=False)
        return next((b.span for a, b in pairs if a is branches and b.span), rule.span)

    def doubt_about(self, requirement: Requirement) -> Doubt | None:
        """What had to be assumed to tell whether it holds."""
        configuration, (variable, value) = self.configuration, requirement
        if variable.kind is Kind.CONSTRAINT and not configuration.platform.constraints.get(
            variable.name
        ):
            if reason := configuration.platform.unknown:
                return Doubt(f"taken not to be among the platform's values, as {reason}", value)
            if is_unseen_constraint(variable, value):
                return self._unseen(value, "taken not to hold")
        if configuration.source(requirement):
            return None
        if variable.kind is Kind.UNKNOWN:
            return self._unseen(variable.name, "taken to have no value that a setting asks for")
        if variable.kind is Kind.COMPILER and not configuration.compiler:
            (compiler,) = configuration.current(variable)
            return Doubt(f"taken to be {compiler} (--compiler sets it)", variable.name)
        return None

    def _unseen(self, label: str, assumption: str) -> Doubt:
        reason = self._definitions.why_unseen(label, self._workspace.target(label))
        return Doubt(f"{assumption}, as {reason or 'a rule computes it'}", label)

    def _match(self, setting: Setting, doubts: tuple[Doubt, ...]) -> Match:
        if setting.unknown:
            doubt = Doubt(f"taken not to hold, as {setting.unknown}", setting.label)
            return Match(setting, False, (*doubts, doubt))
        holds, own = True, []
        for requirement in setting.requirements:
            met = self.configuration.holds(requirement)
            if found := self.doubt_about(requirement):
                own.append(found)
            elif not met:
                return Match(setting, False, doubts)
            holds &= met
        return Match(setting, holds, (*doubts, *own))

    def _follow(self, label: str) -> Steps[str, Actual]:
        rule = self._workspace.target(label)
        if not isinstance(rule, Rule) or not is_alias(rule):
            return Actual(label)
        value, doubts = rule.value("actual"), tuple[Doubt, ...]()
        if setting := BuildSetting.of(rule):
            (value,) = self.configuration.current(setting.variable)
        elif branches := next(iter(selects_in(value)), None):
            for key in branches.choices:
                if key != DEFAULT_CONDITION:
                    yield key
            choice = self.choose(rule, "actual", branches)
            value, doubts = branches.choices[choice.key], choice.doubts
        if not value or not isinstance(value, str):
            return Actual(label, doubts)
        end = yield value
        return Actual(end.label, tuple(dict.fromkeys((*doubts, *end.doubts))))

    def _refuse_cycle(self, cycle: list[str]) -> Actual:
        first = self._workspace.target(cycle[0])
        message = f"cycle of aliases: {' -> '.join(cycle)}"
        raise ConfigurationError(Diagnostic(message, first.span if first else None))

    def _ambiguous(self, choice: Choice, keys: list[str]) -> SelectError:
        notes = [Note(f"{key} holds: {self._asks(choice, key)}") for key in keys]
        notes.append(Note("one must be more specialised than the rest, or all give the same value"))
        return self._error(choice, f"ambiguous match between {' and '.join(keys)}", notes)

    def _no_match(self, choice: Choice) -> SelectError:
        notes = [Note(f"{key} needs {self._asks(choice, key)}") for key in choice.matches]
        cause = choice.branches.no_match_error or f"there is no {DEFAULT_CONDITION}"
        return self._error(choice, f"no condition matches: {cause}", notes)

    def _asks(self, choice: Choice, key: str) -> str:
        setting = choice.matches[key].setting
        through = "" if setting.label == key else f" (by way of {setting.label})"
        return " ".join(map(str, setting.requirements)) + through

    def _error(self, choice: Choice, cause: str, notes: list[Note]) -> SelectError:
        rule, attribute, branches = choice[:3]
        place = self.place(rule, attribute, branches)
        if not rule.span.contains(place):
            notes.append(Note(f"{rule.label} is declared here", rule.span))
        if self.configuration.is_host:
            notes.append(Note("it is a tool here, and so is configured for the host"))
        message = f'"{attribute}" of {rule.label}: {cause}'
        return SelectError(Diagnostic(message, place, tuple(notes)))


def _placed(error: ConfigurationError, context: str, place: Span) -> ConfigurationError:
    """The error of a key, with the `select()` that it was met in."""
    (diagnostic,) = error.diagnostics
    if diagnostic.span is None:
        return type(error)(
            diagnostic._replace(message=f"{diagnostic.message} ({context})", span=place)
        )
    note = Note(f"needed by this select(), {context}", place)
    return type(error)(diagnostic._replace(notes=(*diagnostic.notes, note)))
