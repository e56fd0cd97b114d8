"""What a set of changes does to the graph, evaluated in memory."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import cache
from typing import TYPE_CHECKING, NamedTuple

from buildgraph.diagnostics import Diagnostic, Span
from buildgraph.edit.attributes.facts import strings_in
from buildgraph.edit.deviations import Comparison, Deviation, Kind
from buildgraph.edit.draft import Draft
from buildgraph.edit.intent import Intent
from buildgraph.edit.planner.goals import Change
from buildgraph.edit.planner.places import call_spans
from buildgraph.edit.proposal import Proposal
from buildgraph.edit.starlark.editors import Editors, tidy_loads
from buildgraph.graph.diff import value_of
from buildgraph.text.edits import Edit

if TYPE_CHECKING:
    from buildgraph.loading.workspace import Workspace

Completion = Callable[[Proposal], tuple["Workspace", Intent]]
"""For edits that are a part of a larger change: the state after all of it, and its intent."""


class Harm(NamedTuple):
    """A deviation from the intent, in the terms of the old workspace."""

    subject: str
    attribute: str
    """Empty where the subject comes, goes or no longer loads."""
    error: str = ""
    calls: tuple[Span, ...] = ()
    """Where an error or a new target comes from, in the edited files."""
    lost: frozenset[str] = frozenset()
    """The strings that the attribute had, and should have kept."""
    found: frozenset[str] = frozenset()
    """The strings that it has."""


class Experiments:
    def __init__(
        self,
        editors: Editors,
        fixed: Sequence[Change] = (),
        beside: Proposal | None = None,
        complete: Completion | None = None,
    ) -> None:
        """The `fixed` changes are a part of every proposal. `beside` is only evaluated with it."""
        self.workspace, self.editors = editors.workspace, editors
        self._fixed, self._beside, self._complete = fixed, beside or Proposal(), complete
        self.is_partial = bool(complete or self._beside.edits)
        self._file_edits = cache(self._edit_file)
        self.intent = Intent()
        """What the goals ask for, as they stand."""
        self.last: Draft | None = None
        """The state after the last full run, unless the edits are a part of a larger change."""

    def proposal(self, changes: Iterable[Change]) -> Proposal:
        by_path = defaultdict(list)
        for change in (*self._fixed, *changes):
            by_path[change.span.path].append(change)
        edits = [edit for each in by_path.values() for edit in self._file_edits(tuple(each))]
        untidy = {p for (p, a, b), _ in edits if _may_use_load(self.editors[p].text[a:b])}
        return Proposal(edits, afterwards=[tidy_loads(self.workspace, untidy)], intent=self.intent)

    def run(
        self, changes: Iterable[Change], package_ids: Sequence[str] | None = None
    ) -> list[Harm]:
        """With `package_ids`, nothing else is evaluated."""
        proposal, intent = self.proposal(changes), self.intent
        if self._complete:
            after, intent = self._complete(proposal)
        else:
            intent = replace(intent, texts=self._beside.intent.texts)
            like = self.last if package_ids is None else None
            draft = Draft.of(self.workspace).applied(
                Proposal([*proposal.edits, *self._beside.edits]), like
            )
            after, self.last = draft.workspace, draft if package_ids is None else self.last
        ids = package_ids and {each for old in package_ids for each in (old, intent.name(old))}
        comparison = Comparison(self.workspace, after, intent, ids)
        return [_harm(comparison, deviation) for deviation in comparison.deviations]

    def _edit_file(self, changes: tuple[Change, ...]) -> list[Edit]:
        editor = self.editors[changes[0].span.path].blank()
        for change in changes:
            change.make(editor)
        return editor.edits()


def _may_use_load(text: str) -> bool:
    """Whether some text of a file has a name that is neither in a string nor a keyword's."""
    code = re.sub(r"\w+ = ", "", " ".join(text.split('"')[::2]))
    return any(map(str.isalpha, code))


def _harm(comparison: Comparison, deviation: Deviation) -> Harm:
    name, attribute, kind, expected, found = deviation
    subject = comparison.old_name(name)
    if kind is Kind.BROKEN:
        error: Diagnostic = found
        calls = tuple(filter(None, (error.span, *(note.span for note in error.notes))))
        return Harm(subject, "", error.message, calls)
    if kind is Kind.DECLARED:
        return Harm(subject, "", calls=tuple(call_spans(comparison.new[name])))
    old, has = comparison.old.get(name), frozenset(strings_in(found))
    had = strings_in(value_of(old, attribute)) if old and attribute else ()
    lost = frozenset(strings_in(expected)).intersection(had) - has
    return Harm(subject, attribute, lost=lost, found=has)
