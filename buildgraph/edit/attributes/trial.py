"""Finds, by trying, the edits that change some targets and no others.

No reading of the text can tell for sure what an edit to a variable or a macro will do, but
evaluation can. So each goal lists the ways that might work, best first, and all goals are tried
together in memory. After each round:

- a change that broke a package, or altered anything that no goal asks for, is banned, and the
  goals that relied on it go on to their next way;
- if nothing was banned, each goal that is not met goes on to its next way.

Two shortcuts keep the rounds few where hundreds of targets come through one macro. Changes that
would give one call the same new argument with different values are banned untried. And a broken
package shows only its first error, so once a macro has failed on several edited calls, its other
callers try the macros' bodies before their own calls.

Goals only move forward, so this ends, usually after one round. A goal that runs out of ways is
refused. Its target must then stay as it is, which may ban a change that it shared with others.
"""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import TYPE_CHECKING

from buildgraph.diagnostics import Diagnostic, Note, Span, some_of
from buildgraph.edit.attributes.blame import Blame
from buildgraph.edit.attributes.effects import Effect, Experiment, Harm
from buildgraph.edit.attributes.goals import Change, Goal, Way
from buildgraph.edit.proposal import Proposal
from buildgraph.edit.starlark.editors import Editors, tidy_loads
from buildgraph.edit.starlark.tree import called_name
from buildgraph.graph.diff import stated_values, value_of
from buildgraph.loading.files import is_bzl_file
from buildgraph.loading.labels import package_of

if TYPE_CHECKING:
    from buildgraph.loading.workspace import Workspace

_MOST_NAMED = 8

_TELLING_FAILURES = 3


def reach(workspace: Workspace, goals: Sequence[Goal], proposal: Proposal) -> Proposal:
    """Add the edits, the intent and the refusals for these goals to a proposal."""
    trial = _Trial(workspace, goals)
    trial.run()
    changes = trial.changes()
    proposal.edits += trial.experiment.edits(changes)
    proposal.afterwards.append(tidy_loads(workspace, (c.span.path for c in changes)))
    proposal.count += len({goal.subject or goal for goal in trial.chosen})
    for goal in trial.chosen:
        proposal.intent.values |= {(goal.subject, k): v for k, v in goal.expected.items()}
        proposal.intent.needs |= goal.needs
    failed = [goal for goal in goals if goal not in trial.chosen]
    proposal.refusals += trial.explain([goal for goal in failed if not goal.optional])
    proposal.mentions += trial.explain([goal for goal in failed if goal.optional])
    return proposal


class _Trial:
    def __init__(self, workspace: Workspace, goals: Sequence[Goal]) -> None:
        self._workspace = workspace
        self._editors = Editors(workspace)
        self.experiment = Experiment(workspace)
        self.chosen = {goal: 0 for goal in goals if goal.ways}
        """The number of each goal's way, while it has one."""
        self.effects: dict[str, Effect] = {}
        self._banned: dict[Change, list[Harm]] = defaultdict(list)

    def changes(self) -> list[Change]:
        ways = (goal.ways[number] for goal, number in self.chosen.items())
        return list(dict.fromkeys(change for way in ways for change in way))

    def run(self) -> None:
        while True:
            while rivals := _rivals(self.changes()):
                self._banned |= {change: [] for change in rivals}
                for goal in [goal for goal in self.chosen if self._is_banned(goal)]:
                    self._advance(goal)
            self.effects = self.experiment.effects(self.changes())
            harms = self._harms()
            for package_id, its_harms in harms.items():
                blame = Blame(self.experiment, package_id, its_harms)
                for change, harm in blame.causes(self._banned):
                    self._banned[change].append(harm)
            stuck = [goal for goal in self.chosen if self._is_banned(goal)]
            if harms and not stuck:  # The cause is unknown: the proof will report the harm.
                return
            stuck = stuck or [goal for goal in self.chosen if not self._is_met(goal)]
            if not stuck:
                return
            for goal in stuck:
                self._advance(goal)
            self._prefer_macro_bodies()

    def _prefer_macro_bodies(self) -> None:
        failures = Counter(
            self._called(change)
            for change, harms in self._banned.items()
            if any(harm.error and harm.calls and is_bzl_file(harm.calls[0].path) for harm in harms)
        )
        failing = {name for name, count in failures.items() if name and count >= _TELLING_FAILURES}
        for goal, number in list(self.chosen.items()) if failing else ():
            if any(self._called(change) in failing for change in goal.ways[number]):
                left = sorted(goal.ways[number:], key=self._is_in_macro, reverse=True)
                goal.ways = [*goal.ways[:number], *left]
                if self._is_banned(goal):
                    self._advance(goal)

    def _called(self, change: Change) -> str:
        return called_name(self._editors.node(change.span))

    def _is_in_macro(self, way: Way) -> bool:
        return all(is_bzl_file(change.span.path) and self._called(change) for change in way)

    def _harms(self) -> dict[str, list[Harm]]:
        wanted = {(goal.subject, attribute) for goal in self.chosen for attribute in goal.expected}
        return {
            package_id: harms
            for package_id, effect in self.effects.items()
            if (harms := [harm for harm in effect.harms if harm[:2] not in wanted])
        }

    def _is_banned(self, goal: Goal) -> bool:
        return any(change in self._banned for change in goal.ways[self.chosen[goal]])

    def _is_met(self, goal: Goal) -> bool:
        effect = self.effects.get(package_of(goal.subject))
        subject = effect.subjects.get(goal.subject) if effect else None
        return not goal.subject or (
            subject is not None
            and all(each.holds(value_of(subject, k)) for k, each in goal.expected.items())
            and all(
                k in stated_values(subject)
                for k, v in goal.expected.items()
                if getattr(v, "stated", False)
            )
        )

    def _advance(self, goal: Goal) -> None:
        self.chosen[goal] += 1
        if self.chosen[goal] == len(goal.ways):
            del self.chosen[goal]
        elif self._is_banned(goal):
            self._advance(goal)

    def explain(self, failed: list[Goal]) -> list[Diagnostic]:
        """One message for each place, however many goals failed there."""
        subjects: dict[tuple[str, Span | None], list[str]] = defaultdict(list)
        for goal in failed:
            changes = (change for way in goal.ways for change in way if change in self._banned)
            banned = next(changes, None)
            cause = (_cause(self._banned[banned]), banned.span) if banned else goal.failure[:2]
            subjects[cause].append(goal.subject)
        return [Diagnostic(*cause, _left(names)) for cause, names in subjects.items()]


def _rivals(changes: list[Change]) -> list[Change]:
    claims = Counter((change.span, change.new_keyword) for change in changes if change.new_keyword)
    return [change for change in changes if claims[change.span, change.new_keyword] > 1]


def _left(subjects: list[str]) -> tuple[Note, ...]:
    names = [name for name in subjects if name]
    return (Note(f"so this is not done for {some_targets(names)}"),) if names else ()


def _cause(harms: list[Harm]) -> str:
    if not harms:
        return "the targets that come through this call would each need another value here"
    for harm in harms:
        if harm.error:
            return f"after an edit here, {harm.subject} would not load: {harm.error}"
    attribute = harms[0].attribute
    names = some_targets([harm.subject for harm in harms if harm.attribute == attribute])
    if not attribute:
        return f"an edit here would also declare or remove {names}"
    return f"an edit here would also change '{attribute}' of {names}"


def some_targets(names: list[str]) -> str:
    return some_of(sorted(set(names)), _MOST_NAMED)
