"""Says why a `select()` took its branch, down to the flags and the .bazelrc lines."""

from __future__ import annotations

from collections.abc import Iterator

from buildgraph.diagnostics import Diagnostic, Note
from buildgraph.graph.config.configuration import Configuration
from buildgraph.graph.config.matching import Choice, Match, Matcher
from buildgraph.graph.config.variables import BuildSetting, Kind, Requirement
from buildgraph.loading.model.attributes import selects_in
from buildgraph.loading.model.targets import Rule


def explain(matcher: Matcher, choice: Choice) -> Diagnostic:
    rule, attribute, branches, key, matches = choice
    notes = []
    for candidate, match in matches.items():
        verdict = "holds" if match.holds else "does not hold"
        if match.holds and candidate != key:
            refined = matches[key].setting.refines(match.setting)
            verdict += ", but is less specialised" if refined else ", and is not needed"
        for reason in dict.fromkeys(_reasons(matcher, candidate)):
            notes.append(reason._replace(message=f"{candidate} {verdict}: {reason.message}"))
    tool = ", as a tool," if matcher.configuration.is_host else ""
    message = f'"{attribute}" of {rule.label}{tool} takes {key}'
    return Diagnostic(message, matcher.place(rule, attribute, branches), tuple(notes))


def _reasons(matcher: Matcher, key: str) -> Iterator[Note]:
    """Follows a key through its aliases, each of which may have a `select()` of its own."""
    configuration = matcher.configuration
    pending, seen = [key], set()
    while pending:
        label = pending.pop(0)
        if label in seen:
            continue
        seen.add(label)
        rule = configuration.definitions.workspace.target(label)
        if not isinstance(rule, Rule) or matcher.actual(label).label == label:
            yield from _reasons_of_setting(matcher, matcher.match(label))
        elif setting := BuildSetting.of(rule):
            (value,) = configuration.current(setting.variable)
            yield _reason(configuration, Requirement(setting.variable, value))
            pending.append(value)
        elif branches := next(iter(selects_in(rule.value("actual"))), None):
            choice = matcher.choose(rule, "actual", branches)
            pending += [*choice.matches, branches.choices[choice.key]]
        else:
            pending.append(rule.value("actual"))


def _reasons_of_setting(matcher: Matcher, match: Match) -> Iterator[Note]:
    if match.setting.unknown:
        yield Note(f"assumed, as {match.setting.unknown}")
    configuration = matcher.configuration
    for requirement in match.setting.requirements:
        if configuration.holds(requirement) == match.holds:
            doubt = matcher.doubt_about(requirement)
            reason = _reason(configuration, requirement)
            yield Note(f"{doubt.subject} is {doubt.assumption}") if doubt else reason


def _reason(configuration: Configuration, requirement: Requirement) -> Note:
    variable, holds = requirement.variable, configuration.holds(requirement)
    flag = configuration.source(requirement)
    fact = ""
    if variable.kind is Kind.CONSTRAINT:
        fact = f"{'has' if holds else 'lacks'} {requirement}"
    elif not holds:
        fact = f"needs {requirement}"
    if flag is None:
        if variable.kind is Kind.CONSTRAINT:
            return Note(f"the host platform {fact}")
        return Note(f"it {fact}" if fact else f"{requirement} is the default")
    given = f"{flag}{'' if flag.span else ' on the command line'}"
    given += "".join(f", from --config={name}" for name in reversed(flag.configs))
    if variable.kind is Kind.CONSTRAINT:
        return Note(f"the platform {fact}: {given}", flag.span)
    return Note(f"it {fact}, and has {given}" if fact else given, flag.span)
