"""The proof of edits that leave calls their arguments, and change what is called.

What the graph becomes is up to the other definition, so the intent says what each name will mean.
Two things are proved. The edited files use exactly those names, and say the same otherwise. And
the graph loses nothing that the workspace wrote: it differs in defaults and, where the step allows
it, in kinds, further values and helper targets.
"""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING

from buildgraph.diagnostics import Diagnostic, Span, some_of
from buildgraph.edit.attributes.facts import Fact, facts_of
from buildgraph.edit.deviations import Comparison, Deviation, Kind
from buildgraph.edit.intent import Redefinition
from buildgraph.edit.proposal import Proposal
from buildgraph.edit.starlark.meanings import bound_meanings, used_meanings
from buildgraph.graph.diff import (
    KIND,
    Subject,
    ValueChange,
    is_implied,
    value_of,
)
from buildgraph.loading.labels import package_of
from buildgraph.loading.model.attributes import Unknown, Value
from buildgraph.loading.model.targets import Package, Rule
from buildgraph.loading.repositories.root import MODULE_FILE
from buildgraph.starlark.errors import StarlarkError
from buildgraph.validate.unchecked import Unchecked

if TYPE_CHECKING:
    from buildgraph.loading.workspace import Workspace

_is_marker_tag = re.compile(r"__\w+_MIGRATION_DO_NOT_USE_WILL_BREAK__").fullmatch
"""What some rule sets' thin wrappers of the built-in rules add to `tags`."""


def wrong_names(
    before: Workspace, after: Workspace, redefinition: Redefinition
) -> Iterator[Diagnostic]:
    """One for each file whose names and keywords do not mean what they should."""
    if module := redefinition.module:
        name = str(module["name"])
        if after.repositories.modules != {**before.repositories.modules, name: [module]}:
            yield Diagnostic(f"this would not declare {name} as asked", Span(MODULE_FILE, 0, 0))
    names, intended = redefinition.names, set(redefinition.names.values())
    for path in sorted({span.path for span in names}):
        try:
            found = Counter(used_meanings(after, path).values())
        except StarlarkError:  # A new fault, which is reported as such.
            continue
        old = used_meanings(before, path)
        expected = Counter(names.get(span, meaning) for span, meaning in old.items())
        bound = set(bound_meanings(after, path).values()) - intended
        extra = {*(found - expected), *bound.difference(bound_meanings(before, path).values())}
        for verb, meanings in (("also", extra), ("not", expected - found)):
            if meanings:
                message = f"the edits would {verb} use {some_of(sorted(meanings))} here"
                yield Diagnostic(message, Span(path, 0, 0))


def unexplained(
    comparison: Comparison, redefinition: Redefinition, report: Proposal
) -> list[Deviation]:
    """The deviations that the other definitions do not account for. The rest are reported."""
    old, new, may_grow = comparison.old, comparison.new, redefinition.may_grow
    growing = {s.span for name, s in old.items() if isinstance(s, Rule) and name in may_grow}
    packages = {package_of(name) for name in may_grow}
    remaining = {s.span for name, s in old.items() if isinstance(s, Rule) and name in new}
    with_helpers = growing & remaining
    new_kinds = [(KIND, f"{was} rule", f"{now} rule") for was, now in redefinition.kinds.items()]
    renamed = redefinition.attributes
    gains: Counter[str] = Counter()

    def is_explained(deviation: Deviation) -> bool:
        name, attribute, kind, was, now = deviation
        if kind is Kind.DECLARED:
            return package_of(name) in packages or _is_opaque(old.get(package_of(name)))
        if kind is Kind.REMOVED:
            is_helper = getattr(old[name], "span", None) in with_helpers
            return is_helper or _is_opaque(new.get(package_of(name)))
        if kind is not Kind.CHANGED:
            return False
        change = ValueChange(name, attribute, was, now)
        if _is_neutral(change, old[name], new[name]) or change[1:] in new_kinds:
            return True
        if _is_guessed(change):
            if any(_is_plain(fact) for fact in _entries(was) - _entries(now)):
                report.unchecked.append(Unchecked(name, f"'{attribute}' may lose values"))
            return True
        gains[attribute] += attribute not in (KIND, *renamed, *renamed.values())
        return name in may_grow and _loses_nothing(change, old[name], new[name], renamed)

    if left := [each for each in comparison.deviations if not is_explained(each)]:
        return left
    report.redefined = {each.subject for each in comparison.deviations}
    report.notes += (f"'{name}' gains values in {n} of the targets" for name, n in (+gains).items())
    for verb, kind in (("come", Kind.DECLARED), ("go", Kind.REMOVED)):
        if targets := sorted(each.subject for each in comparison.deviations if each.kind is kind):
            report.notes.append(f"targets that {verb} with the definition: {', '.join(targets)}")
    return []


def _is_opaque(subject: Subject | None) -> bool:
    if isinstance(subject, Package):
        return subject.opaque
    return isinstance(subject, Rule) and subject.rule_class.opaque


def _definition(subject: Subject) -> tuple[str, str] | None:
    if isinstance(subject, Rule):
        return subject.rule_class.definition, subject.rule_class.kind
    return None


def _is_neutral(change: ValueChange, was: Subject, now: Subject) -> bool:
    """Whether it comes from the definitions alone, or from guessing at one that cannot be seen."""
    if isinstance(was, Package):
        return False
    is_redefined = _definition(was) != _definition(now)
    if is_implied(change.attribute, was, now):
        return True
    if is_redefined and (_is_opaque(was) or _is_opaque(now)):
        return True
    return change.attribute == "tags" and _entries(change.before) == _entries(change.after)


def _is_guessed(change: ValueChange) -> bool:
    """Whether an opaque symbol comes into a value, or leaves it."""
    old, new = _entries(change.before), _entries(change.after)
    return any(type(fact.entry) is Unknown for fact in (old - new) + (new - old))


def _is_plain(fact: Fact) -> bool:
    """Whether it is neither an opaque symbol nor what one was given."""
    return type(fact.entry) is not Unknown and "" not in fact.keys


def _loses_nothing(
    change: ValueChange, was: Subject, now: Subject, renamed: Mapping[str, str]
) -> bool:
    if change.attribute == KIND or not isinstance(was, Rule) or change.attribute not in was.attrs:
        return isinstance(was, Rule)
    kept = value_of(now, renamed.get(change.attribute, change.attribute))
    return _entries(change.before) <= _entries(kept)


def _entries(value: Value) -> Counter[Fact]:
    return Counter(fact for fact in facts_of(value) if not _is_marker_tag(str(fact.entry)))
