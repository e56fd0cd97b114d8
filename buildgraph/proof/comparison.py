"""The proof that edits change the graph as intended, and in no other way.

It rests on evaluation alone. A step says what the graph should become (its `Intent`), working from
the graph before it; the edited files are then evaluated in memory, and every value of every target
in the packages that may differ is compared, in all branches (`edit.deviations`). So it does not
matter how the step found its places: the proof takes nothing on the planner's word.

Faults (`proof.new_faults`) are looked for once, after the last step, because one step may
leave a fault that the next one mends.
"""

from __future__ import annotations

import sys
from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from buildgraph.diagnostics import Diagnostic, Note, some_of
from buildgraph.edit.deviations import Comparison, Deviation, Kind
from buildgraph.edit.draft import Draft
from buildgraph.edit.intent import Intent
from buildgraph.edit.labels.values import subject_span
from buildgraph.edit.proposal import Proposal
from buildgraph.loading.labels import package_of
from buildgraph.loading.model.attributes import Branches, Select, Unknown, Value, plain_values
from buildgraph.proof import repositories
from buildgraph.proof.redefinition import unexplained, wrong_names
from buildgraph.proof.references import wrong_references

if TYPE_CHECKING:
    from buildgraph.loading.workspace import Workspace

_MESSAGES = {
    Kind.DECLARED: "the edits would also declare {name}",
    Kind.REMOVED: "the edits would also remove {name}",
    Kind.CHANGED: "the edits would also change '{attribute}' of {name}",
    Kind.NOT_DECLARED: "the edits would not declare {name}",
    Kind.NOT_REMOVED: "the edits would not remove {name}",
    Kind.NOT_CHANGED: "'{attribute}' of {name} would not change as asked",
}


def attempt(
    draft: Draft, proposal: Proposal, start_proof: Callable[[Draft], None] | None = None
) -> tuple[Draft, list[Diagnostic]]:
    """The draft after a proposal, and where it is not as intended, in the edited files.

    `start_proof` is shown that draft before the comparison, unless a conclusion will change it.
    """
    is_like = proposal.like and proposal.like.original is draft.workspace
    edited = draft.applied(proposal, like=proposal.like if is_like else None)
    if start_proof and not proposal.conclusion:
        start_proof(edited)
    before, after, proposal.like = draft.workspace, edited.workspace, None
    mismatches = unintended(before, after, proposal.intent, proposal)
    mismatches = mismatches or list(wrong_references(before, after, proposal.intent))
    if proposal.conclusion and not mismatches:
        return proposal.conclusion(draft, edited)
    return edited, mismatches


def unintended(
    before: Workspace, after: Workspace, intent: Intent, report: Proposal | None = None
) -> list[Diagnostic]:
    """Where two states differ though they should not, or do not differ as they should.

    What changed without being named by the intent, and rightly so, is noted in `report`.
    """
    conversion = intent.conversion
    if conversion and (wrong := list(repositories.wrong_sources(before, after, conversion))):
        return wrong
    after = repositories.as_converted(after, conversion) if conversion else after
    comparison, report = Comparison(before, after, intent), report or Proposal()
    deviations = comparison.deviations
    if conversion:
        show = partial(_shown, width=sys.maxsize)
        deviations = [x for x in deviations if not repositories.is_expected(x, conversion, show)]
    if comparison.derived:
        changed = [f"'{attribute}' of {name}" for name, attribute in comparison.derived]
        report.notes.append(f"made from a name, so changed too: {some_of(changed)}")
    if intent.redefinition:
        deviations = unexplained(comparison, intent.redefinition, report)
        if not deviations:
            return list(wrong_names(before, after, intent.redefinition))
    return [_described(comparison, deviation) for deviation in deviations]


def _described(comparison: Comparison, deviation: Deviation) -> Diagnostic:
    name, attribute, kind, expected, found = deviation
    if kind is Kind.BROKEN:
        error: Diagnostic = found
        return error._replace(message=f"{name} would no longer load: {error.message}")
    subject = comparison.new.get(name) or comparison.new.get(package_of(name))
    notes = _how(expected, found) if kind is Kind.CHANGED else []
    if kind is Kind.NOT_CHANGED:
        notes = [f"it would be {_shown(found)}"]
    message = _MESSAGES[kind].format(name=name, attribute=attribute)
    return Diagnostic(message, subject_span(subject) if subject else None, tuple(map(Note, notes)))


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
