"""Changes labels wherever they are written.

What the graph should become is worked out from the loaded packages, which is cheap. Where the
labels were written takes tracing, which is not. But most labels are plain literals, so the chooser
is first given guesses: an edit for each literal that spells one. Only a subject that these leave
wrong is traced, and each of its labels followed back to the places that it came by.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import partial
from typing import TYPE_CHECKING

from buildgraph.diagnostics import Diagnostic, Note, Span
from buildgraph.edit.attributes.field import Fields
from buildgraph.edit.attributes.removing import removal_ways
from buildgraph.edit.intent import Expected
from buildgraph.edit.labels.duplicates import Clash, Duplicates, clashes
from buildgraph.edit.labels.guesses import Guesses
from buildgraph.edit.labels.occurrences import Role, package_entry
from buildgraph.edit.labels.relabeling import Relabeling
from buildgraph.edit.labels.uses import OUT_OF_SCOPE, Dropped, Use, Uses, suspects, uses_of
from buildgraph.edit.labels.values import is_ordered, subject_name, subject_span
from buildgraph.edit.labels.words import require_readable, setup_words, starlark_words
from buildgraph.edit.planner.chooser import Chooser, Exemption
from buildgraph.edit.planner.experiments import Completion, Experiments
from buildgraph.edit.planner.goals import Choice, Goal, Way, combined, refused
from buildgraph.edit.planner.places import is_variable, spans_of
from buildgraph.edit.planner.rewriting import Rewriting
from buildgraph.edit.proposal import Proposal
from buildgraph.graph.diff import Subject, existing
from buildgraph.loading.files import is_bzl_file
from buildgraph.loading.labels import package_of
from buildgraph.loading.spelling import no_name
from buildgraph.starlark.origins import origin_of

if TYPE_CHECKING:
    from buildgraph.loading.workspace import Workspace


def relabel(
    workspace: Workspace, relabeling: Relabeling, complete: Completion | None = None
) -> tuple[Proposal, bool]:
    """The proposal, and whether its edits came out as intended when they were last tried."""
    words = starlark_words(workspace, relabeling)
    require_readable(workspace, relabeling, words)
    spelling = {workspace.package_at(w.span.path) for w in words if not is_bzl_file(w.span.path)}
    packages = existing(workspace, sorted({*relabeling.package_ids(), *spelling}))
    fields = Fields(workspace)
    planner = _Goals(fields, relabeling)
    goals = list(filter(None, map(planner.of, suspects(packages, relabeling))))
    goals += (planner.of_reference(*each) for each in relabeling.references)
    sound = {package.build_file for package in packages if not package.errors}
    guesses = Guesses(fields.editors, relabeling, words, sound)
    experiments = Experiments(fields.editors, guesses.loads, relabeling.beside, complete)
    chooser = Chooser(experiments, [*goals, *guesses.goals], planner.exemptions)
    is_as_intended = chooser.run(all_or_none=relabeling.all_or_none)
    proposal = Proposal()
    chooser.write_to(proposal)
    written = {change.claim or change.span for change in (*chooser.changes, *guesses.loads)}
    proposal.count = len(written)
    for choices in chooser.failed.values():
        for label in filter(None, map(planner.labels.get, choices)):
            relabeling.refuse(label)
    proposal.mentions += guesses.mentions(chooser, {*written, *(r.span for r in proposal.refusals)})
    edited = [*relabeling.handled, *(change.span for change in chooser.changes)]
    for word in setup_words(workspace, relabeling):
        if not any(span.contains(word.span) for span in edited):
            proposal.leave(word.span, "in a file that is no part of the graph")
    return proposal, is_as_intended


class _Goals:
    """One for each subject, which changes wholly or not at all: a `$(location)` needs its input."""

    def __init__(self, fields: Fields, relabeling: Relabeling) -> None:
        self._fields, self._relabeling = fields, relabeling
        self._workspace, self._duplicates = fields.workspace, Duplicates(fields.editors)
        self.exemptions: dict[tuple[str, str], Exemption] = {}
        self.labels: dict[Choice, str] = {}
        """The old label that each choice is about."""

    def of(self, subject: Subject) -> Goal | None:
        workspace, relabeling, name = self._workspace, self._relabeling, subject_name(subject)
        attributes = list(uses_of(workspace, subject, relabeling))
        for uses in attributes:
            if reason := next((use.skip_reason for use in uses.each if use.skip_reason), ""):
                self.exemptions[name, uses.attribute] = Exemption(reason, reason == OUT_OF_SCOPE)
        changing = [use for uses in attributes for use in uses.each if use.wanted]
        if not (changing or (attributes and relabeling.renames)):
            return None
        # A label of another package is written in full, where a guess finds it.
        near = {package_of(name), relabeling.home(name)}
        is_far = len(near) == 1 and near.isdisjoint(package_of(u.found.label) for u in changing)
        waits = (relabeling.guesses or is_far) and not any(any(clashes(u)) for u in attributes)
        failure = Diagnostic("no edit gives this target its new labels", subject_span(subject))
        expected: dict[str, Expected | None] = {}
        choices: list[Choice] = []
        for uses in attributes if waits else self._traced(subject):
            dropped = {} if waits else self._duplicates.resolve(uses)
            if isinstance(dropped, Clash):
                goal = refused(name, _duplicate(uses, dropped))
                self.labels[goal.choices[0]] = dropped.changing.found.label
                return goal
            differs = dropped or (name, uses.attribute) in self.exemptions or not relabeling.renames
            if relabeling.renames or any(use.wanted for use in uses.each):
                expected[uses.attribute] = uses.expected(workspace, dropped) if differs else None
            choices += () if waits else self._choices(uses, dropped, waited=False)
        goal = Goal(
            name, expected, choices, failure, partial(self._later, subject) if waits else None
        )
        if not relabeling.renames:
            goal.replaces = {use.found.label: use.wanted or () for use in changing}
        elif not relabeling.all_or_none:
            goal.if_refused = {u.attribute: u.expected(workspace, None) for u in attributes}
        return goal

    def of_reference(self, label: str, choice: Choice) -> Goal:
        assert choice.failure
        for change in (change for way in choice.ways for change in way):
            self._fields.editors.node(change.span)  # Its file is opened whole, and not in excerpts.
        self.labels[choice] = label
        return Goal("", {}, [choice], choice.failure)

    def _traced(self, subject: Subject) -> Iterator[Uses]:
        return uses_of(self._workspace, self._fields.traced(subject), self._relabeling)

    def _later(self, subject: Subject) -> list[Choice]:
        return [c for uses in self._traced(subject) for c in self._choices(uses, {}, waited=True)]

    def _choices(self, uses: Uses, dropped: Dropped, waited: bool) -> Iterator[Choice]:
        changing = [use for use in uses.each if use.wanted]
        if dropped:
            other = self._duplicates.resolve(uses, reverse=True)
            plans = [dropped] if isinstance(other, Clash) or other == dropped else [dropped, other]
            ways = [
                way
                for plan in plans
                for way in combined(
                    self._ways(uses, u, u.labels(plan)) for u in uses.each if u.wanted or u in plan
                )
            ]
            choice = Choice(ways, _duplicate(uses, next(clashes(uses))), uses.attribute)
            self.labels[choice] = changing[0].found.label
            yield choice
            return
        for use in changing:
            ways, origin = self._ways(uses, use, use.labels()), origin_of(use.found.string)
            # What is computed may well follow, from a name or a piece that others edit.
            is_ours = origin and origin.literal and self._workspace.may_edit_file(origin.span.path)
            if waited or (self._relabeling.renames and not is_ours):
                ways.insert(0, [])
            gives = set(use.labels()) if use.found.string == use.found.label else set()
            choice = Choice(ways, self._why_no_way(uses, use), uses.attribute, gives)
            self.labels[choice] = use.found.label
            yield choice

    def _ways(self, uses: Uses, use: Use, labels: Sequence[str]) -> list[Way]:
        found, relabeling, name = use.found, self._relabeling, subject_name(uses.subject)
        if any(span in relabeling.handled for span in spans_of(found.string)):
            return [[]]
        if not labels:
            field = self._fields.of(uses.subject, uses.attribute)
            return removal_ways(field, [found.string], tidy=False)
        if len(labels) > 1 and found.role not in (Role.ENTRY, Role.POSSIBLE):
            return []
        editors, sort = self._fields.editors, not is_ordered(uses.subject, uses.attribute)
        if found.role is Role.PACKAGES:
            new = package_entry(labels[0], found.string)
            return Rewriting(editors, found.string, found.string, [new], sort=sort).ways()
        rewriting = relabeling.rewriting(editors, found.string, found.label, labels, name)
        rewriting.sort, rewriting.word = sort, found.spelling
        return rewriting.ways()

    def _why_no_way(self, uses: Uses, use: Use) -> Diagnostic:
        workspace, found, place = self._workspace, use.found, _written_at(uses, use)
        spell, reader = partial(self._relabeling.spell, workspace), subject_name(uses.subject)
        if not workspace.may_edit_file(place.path):
            message = f"the label in '{uses.attribute}' is not written in this workspace"
            return Diagnostic(
                message, subject_span(uses.subject), (Note("it is written here", place),)
            )
        if nameless := [x for x in use.labels() if not spell(x, place.path, "", reader, False)]:
            message = no_name(nameless[0], place.path)
        elif len(use.labels()) > 1:
            is_entry = found.role in (Role.ENTRY, Role.POSSIBLE)
            what = "no entry of a list" if is_entry else found.role.value
            message = f"several labels cannot stand here, as this is {what}"
        elif found.role is Role.EXPANSION:
            message = f"the label in $(location {found.spelling}) is put together from pieces"
        elif is_variable(self._fields.editors, place):
            message = (
                f"no one literal here gives {use.labels()[0]}, and a constant would hide a variable"
            )
        else:
            message = "the label is computed here, and is not written out in the workspace"
        return Diagnostic(message, place)


def _written_at(uses: Uses, use: Use) -> Span:
    origin = origin_of(use.found.string)
    return origin.span if origin else subject_span(uses.subject)


def _duplicate(uses: Uses, clash: Clash) -> Diagnostic:
    message = f"{subject_name(uses.subject)} would have {clash.label} twice in '{uses.attribute}'"
    if clash.changing.found.role is Role.KEY:
        message += ", as a key with two different values"
    else:
        message += ", and neither duplicate can be removed safely"
    other = Note("the other one", _written_at(uses, clash.other))
    return Diagnostic(message, _written_at(uses, clash.changing), (other,))
