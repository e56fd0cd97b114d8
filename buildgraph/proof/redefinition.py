"""The intent of edits that leave calls their arguments, and change what is called.

Such a step cannot say in advance what the graph will be, as that is up to the other definition.
So it evaluates its edits, and intends those differences that lose nothing the workspace wrote:
other defaults and, where the step allows it, another kind, more values and other helper targets.
Any other difference is left for the proof to report.
"""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING

from buildgraph.edit.attributes.facts import Fact, facts_of
from buildgraph.edit.draft import Draft
from buildgraph.edit.proposal import Proposal
from buildgraph.graph.diff import (
    KIND,
    Subject,
    ValueChange,
    diff_subjects,
    existing,
    is_implied,
    subjects_of,
    value_of,
)
from buildgraph.loading.labels import package_of
from buildgraph.loading.model.attributes import Unknown, Value
from buildgraph.loading.model.targets import GeneratedFile, Package, Rule

if TYPE_CHECKING:
    from buildgraph.loading.workspace import Workspace

_is_marker_tag = re.compile(r"__\w+_MIGRATION_DO_NOT_USE_WILL_BREAK__").fullmatch
"""What some rule sets' thin wrappers of the built-in rules add to `tags`."""


def intend_redefinition(
    before: Workspace,
    proposal: Proposal,
    may_grow: Callable[[str], bool] = lambda label: False,
    renamed: Mapping[str, str] = {},
    kinds: Mapping[str, str] = {},
) -> None:
    """`may_grow` names the targets that may get another kind, more values, and other helpers.

    `renamed` gives the attribute to which each old one's value moves in those targets, and
    `kinds` the new names of rules.
    """
    if not proposal.edits:
        return
    after = Draft.of(before).applied(proposal).workspace
    ids = after.differing(before)
    old, new = (subjects_of(existing(workspace, ids)) for workspace in (before, after))
    diff, intent = diff_subjects(old, new), proposal.intent
    growing = {s.span for name, s in old.items() if isinstance(s, Rule) and may_grow(name)}
    packages = {package_of(name) for name, s in old.items() if getattr(s, "span", None) in growing}
    remaining = {s.span for name, s in old.items() if isinstance(s, Rule) and name in new}

    for name in diff.added:
        if package_of(name) in packages or _is_opaque(old.get(package_of(name))):
            intent.added.add(name)
    for name, subject in diff.removed.items():
        is_helper = getattr(subject, "span", None) in growing & remaining
        if is_helper or _is_opaque(new.get(package_of(name))):
            intent.removed.add(name)
    new_kinds = [(KIND, f"{was} rule", f"{now} rule") for was, now in kinds.items()]
    gains: Counter[str] = Counter()
    for change in diff.changed:
        was, now = old[change.subject], new[change.subject]
        is_neutral = _is_neutral(change, was, now) or change[1:] in new_kinds
        if is_neutral or (may_grow(change.subject) and _loses_nothing(change, was, now, renamed)):
            intent.expect(change.subject, change.attribute, change.after)
            is_asked = change.attribute in (KIND, *renamed, *renamed.values())
            gains[change.attribute] += not is_neutral and not is_asked
    proposal.notes += [
        f"'{name}' gains values in {n} of the targets" for name, n in (+gains).items()
    ]
    for verb, names in (("come", intent.added), ("go", intent.removed)):
        targets = sorted(n for n in names if not isinstance(old.get(n) or new[n], GeneratedFile))
        if targets:
            proposal.notes.append(f"targets that {verb} with the definition: {', '.join(targets)}")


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
    old, new = _entries(change.before), _entries(change.after)
    is_guessed = any(type(fact.entry) is Unknown for fact in (old - new) + (new - old))
    return is_guessed or (change.attribute == "tags" and old == new)


def _loses_nothing(
    change: ValueChange, was: Subject, now: Subject, renamed: Mapping[str, str]
) -> bool:
    if change.attribute == KIND or not isinstance(was, Rule) or change.attribute not in was.attrs:
        return isinstance(was, Rule)
    kept = value_of(now, renamed.get(change.attribute, change.attribute))
    return _entries(change.before) <= _entries(kept)


def _entries(value: Value) -> Counter[Fact]:
    return Counter(fact for fact in facts_of(value) if not _is_marker_tag(str(fact.entry)))
