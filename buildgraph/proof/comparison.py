"""The proof that edits change the graph as intended, and in no other way.

It rests on evaluation alone. A step says what the graph should become (its `Intent`), working from
the graph before it; the edited files are then evaluated in memory, and every value of every target
in the packages that may differ is compared, in all branches. So it does not matter how the step
found its places, and a step may guess: a wrong guess is caught, and `Proposal.retry` gets to try
again with the packages where it went wrong.

Faults (`proof.new_faults`) are looked for once, after the last step, because one step may
leave a fault that the next one mends.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING, NamedTuple

from buildgraph.diagnostics import BuildgraphError, Diagnostic, Note, Span
from buildgraph.edit.draft import Draft
from buildgraph.edit.intent import Intent, Renaming
from buildgraph.edit.labels.values import (
    LABEL_TYPES,
    attribute_type,
    canonical_value,
    mapped_value,
    subject_name,
    subject_span,
)
from buildgraph.edit.proposal import Proposal
from buildgraph.graph.diff import (
    Subject,
    existing,
    names_to_compare,
    same_value,
    subjects_of,
    value_changes,
    value_of,
)
from buildgraph.loading.labels import package_of
from buildgraph.loading.model.attributes import Branches, Select, Unknown, Value, plain_values
from buildgraph.loading.model.targets import GeneratedFile, Package
from buildgraph.proof.new_faults import new_faults

if TYPE_CHECKING:
    from buildgraph.loading.workspace import Workspace


class Mismatch(NamedTuple):
    package: str
    """As it was called before the edits."""
    diagnostic: Diagnostic
    """Its places are those of the edited workspace."""


class Attempt(NamedTuple):
    draft: Draft
    proposal: Proposal
    """The last one that was tried."""
    mismatches: list[Mismatch]


def attempt(draft: Draft, proposal: Proposal) -> Attempt:
    """Apply a proposal, or those that it falls back on, until one does what it intends."""
    edited = draft
    while True:
        edited = draft.applied(proposal, like=edited)
        mismatches = unintended(draft.workspace, edited.workspace, proposal.intent)
        packages = {mismatch.package for mismatch in mismatches}
        another = proposal.retry(packages) if packages and proposal.retry else None
        if another is None:
            return Attempt(edited, proposal, mismatches)
        proposal = another


def prove(draft: Draft, proposal: Proposal) -> Draft:
    """The draft after a proposal. Raises unless that does what it intends, with no new fault."""
    edited, _, mismatches = attempt(draft, proposal)
    if problems := [each.diagnostic for each in mismatches] or new_faults(edited):
        raise BuildgraphError(*problems)
    return edited


def unintended(before: Workspace, after: Workspace, intent: Intent) -> list[Mismatch]:
    """Where two states differ though they should not, or do not differ as they should."""
    named = [*intent.added, *intent.removed, *(subject for subject, _ in intent.values)]
    ids = {package_of(name) for name in named}
    if after is not before:
        ids.update(after.differing(before))
        if intent.rename:  # A label that was missed leaves its package the same.
            ids.update(before.seen_package_ids())
    return list(_Comparison(before, after, intent, sorted(ids)).mismatches())


class _Comparison:
    def __init__(self, before: Workspace, after: Workspace, intent: Intent, ids: list[str]) -> None:
        self._before, self._after, self._intent = before, after, intent
        old = subjects_of(existing(before, ids))
        self._old = {intent.rename(n): s for n, s in old.items()} if intent.rename else old
        self._new = subjects_of(existing(after, ids))
        self._expected: dict[str, list[str]] = {}
        for subject, attribute in intent.values:
            self._expected.setdefault(subject, []).append(attribute)

    def mismatches(self) -> Iterator[Mismatch]:
        broken = set()
        for name, package in self._new.items():
            if isinstance(package, Package) and package.errors and not self._was_broken(name):
                broken.add(name)
                error = package.errors[0]
                message = f"{name} would no longer load: {error.message}"
                yield self._mismatch(name, error._replace(message=message))
        for name in self._old | self._new:
            if not broken or package_of(name) not in broken:
                for message, *notes in self._differences(name):
                    hints = tuple(map(Note, notes))
                    yield self._mismatch(name, Diagnostic(message, self._span(name), hints))
        for name in sorted(self._intent.added - self._new.keys()):
            if package_of(name) not in broken:
                yield self._mismatch(name, Diagnostic(f"the edits would not declare {name}"))

    def _was_broken(self, package_id: str) -> bool:
        package = self._old.get(package_id)
        return isinstance(package, Package) and bool(package.errors)

    def _mismatch(self, name: str, diagnostic: Diagnostic) -> Mismatch:
        original = subject_name(self._old[name]) if name in self._old else name
        return Mismatch(package_of(original), diagnostic)

    def _span(self, name: str) -> Span | None:
        subject = self._new.get(name) or self._new.get(package_of(name))
        return subject_span(subject) if subject else None

    def _differences(self, name: str) -> Iterator[tuple[str, ...]]:
        old, new, intent = self._old.get(name), self._new.get(name), self._intent
        if isinstance(old, GeneratedFile) or isinstance(new, GeneratedFile):
            return
        if new is None:
            if name not in intent.removed:
                yield (f"the edits would also remove {name}",)
            return
        if name in intent.removed and name not in intent.added:
            yield (f"the edits would not remove {name}",)
        if old is None and name not in intent.added and not self._was_broken(package_of(name)):
            yield (f"the edits would also declare {name}",)
        for attribute in self._expected.get(name, ()):
            found = value_of(new, attribute)
            if not intent.values[name, attribute](found):
                message = f"'{attribute}' of {name} would not change as asked"
                yield message, f"it would be {_shown(found)}"
        if old is not None and name not in intent.added:
            for attribute, was, now in self._changes(name, old, new):
                if (name, attribute) not in intent.values:
                    yield f"the edits would also change '{attribute}' of {name}", *_how(was, now)

    def _changes(self, name: str, old: Subject, new: Subject) -> Iterator[tuple[str, Value, Value]]:
        rename = self._intent.rename
        if rename is None:
            yield from (change[1:] for change in value_changes(name, old, new))
            return
        for attribute in names_to_compare(old, new):
            was, now = value_of(old, attribute), value_of(new, attribute)
            ordered = attribute_type(new, attribute) not in LABEL_TYPES
            if ordered and was == now and _is_plain_text(was, rename):
                continue
            was = self._renamed(old, attribute, rename)
            now = canonical_value(self._after, new, attribute, now)
            if not same_value(was, now, ordered=ordered):
                yield attribute, was, now

    def _renamed(self, subject: Subject, attribute: str, rename: Renaming) -> Value:
        value = value_of(subject, attribute)
        value = mapped_value(
            self._before, subject, attribute, value, lambda o: (o.label and rename(o.label),)
        )
        return _with_renamed_symbols(value, rename)


def _is_plain_text(value: Value, rename: Renaming) -> bool:
    """Whether a value of no label type surely has nothing to rename. Most are long `copts`."""
    for part in value.parts if type(value) is Select else ():
        if type(part) is Unknown:
            return False
        if type(part) is Branches and any(
            rename(key) != key or type(branch) is Select for key, branch in part.choices.items()
        ):
            return False
    return "$(" not in repr(value)


def _with_renamed_symbols(value: Value, rename: Renaming) -> Value:
    if type(value) is Select:
        return Select(tuple(_with_renamed_symbols(part, rename) for part in value.parts))
    if type(value) is Branches:
        choices = {key: _with_renamed_symbols(v, rename) for key, v in value.choices.items()}
        return value._replace(choices=choices)
    if type(value) is Unknown and "%" in value.symbol:
        file, _, symbol = value.symbol.rpartition("%")
        return value._replace(symbol=f"{rename(file)}%{symbol}")
    return value


def _how(was: Value, now: Value) -> list[str]:
    old, new = ([e for v in plain_values(s) if isinstance(v, list) for e in v] for s in (was, now))
    lost, gained = [e for e in old if e not in new], [e for e in new if e not in old]
    if not lost and not gained:
        return [f"from {_shown(was)}", f"to {_shown(now)}"]
    changes = {"lose": lost, "gain": gained}
    return [f"it would {verb} {_shown(entries)}" for verb, entries in changes.items() if entries]


def _shown(value: Value, width: int = 300) -> str:
    if type(value) is Select:
        text = " + ".join(map(_shown, value.parts))
    elif type(value) is Branches:
        text = f"select({{{', '.join(f'{k!r}: {_shown(v)}' for k, v in value.choices.items())}}})"
    else:
        text = f"<{value.symbol}>" if type(value) is Unknown else repr(value)
    return text if len(text) <= width else text[:width] + "..."
