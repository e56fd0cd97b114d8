"""Finds, by trying, the edits that change some targets and no others.

No reading of the text can tell for sure what an edit to a variable or a macro will do, but
evaluation can. So each goal lists the ways that might work, best first, and all goals are tried
together in memory, and compared with what they expect. After each round:

- a change that broke a package, or altered anything that no goal asks for, is banned, and the
  choices that relied on it go on to their next way;
- if nothing was banned, the choices of each goal that is not met go on to their next way.

Three shortcuts keep the rounds few where hundreds of targets come through one macro. Changes that
would write different things at one place are banned untried. A broken package shows only its first
error, so once a macro has failed on several edited calls, its other callers try the macros' bodies
before their own calls. And a *rehearsal* on a few packages finds the edits that the macros will
need in any case, so that all other goals can try those first.

Choices only move forward, so this ends, usually after one round. A goal that runs out of ways is
refused. Its target must then stay as it is, which may ban a change that it shared with others.
"""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Mapping, Sequence
from typing import NamedTuple

from buildgraph.diagnostics import Diagnostic, Note, some_of
from buildgraph.edit.intent import Expected, Intent
from buildgraph.edit.planner.blame import Blame
from buildgraph.edit.planner.companions import Companions
from buildgraph.edit.planner.experiments import Experiments, Harm
from buildgraph.edit.planner.goals import Change, Choice, Goal, Rank, Way
from buildgraph.edit.proposal import Proposal
from buildgraph.edit.starlark.editors import Editors
from buildgraph.edit.starlark.tree import called_name
from buildgraph.loading.files import is_bzl_file
from buildgraph.loading.labels import package_of

_MOST_NAMED = 8
_FAILURES_BEFORE_MACRO_BODY = 3
_FEWEST_FOR_REHEARSAL = 12
"""Of the packages that have goals in one macro."""

Key = tuple[str, str]
"""A subject and one of its attributes."""


class Exemption(NamedTuple):
    """Why an attribute must keep a label that changes elsewhere."""

    reason: str
    is_final: bool
    """Whether a place that feeds it is refused, and not worked around."""


def find_edits(editors: Editors, goals: Sequence[Goal], proposal: Proposal) -> Proposal:
    """Add the edits, the intent and the refusals for these goals to a proposal."""
    chooser = Chooser(Experiments(editors), goals)
    chooser.prefer(_rehearsed(editors, goals))
    chooser.run()
    chooser.write_to(proposal)
    proposal.count += len({goal.subject or goal for goal in goals if goal not in chooser.failed})
    proposal.mentions += chooser.explain(goal for goal in chooser.failed if goal.optional)
    return proposal


def _rehearsed(editors: Editors, goals: Sequence[Goal]) -> set[Change]:
    """The changes to .bzl files that a small caller of each widely used macro ends up with."""
    callers: dict[Hashable, set[str]] = defaultdict(set)
    for goal in goals:
        if goal.macro_calls:
            callers[goal.macro_calls].add(package_of(goal.subject))
    sizes = Counter(package_of(goal.subject) for goal in goals)
    sample: set[str] = set()
    for ids in sorted(callers.values(), key=len):
        if len(ids) >= _FEWEST_FOR_REHEARSAL and sample.isdisjoint(ids):
            sample.add(min(sorted(ids), key=sizes.__getitem__))
    if not sample:
        return set()
    chooser = Chooser(Experiments(editors), [g for g in goals if package_of(g.subject) in sample])
    chooser.run(package_ids=sorted(sample))
    return {change for change in chooser.changes if is_bzl_file(change.span.path)}


class Chooser:
    def __init__(
        self,
        experiments: Experiments,
        goals: Sequence[Goal],
        exemptions: Mapping[Key, Exemption] = {},
    ) -> None:
        self._experiments, self.exemptions = experiments, exemptions
        self._companions = Companions(experiments.editors, goals)
        self._following: dict[Key, Expected] = {}
        self._followed: set[Key] = set()
        self._banned: dict[Change, list[Harm]] = {}
        self._waiting = {goal for goal in goals if goal.later}
        self._further: dict[Choice, list[Way]] = {}
        self._left: dict[Goal, dict[Choice, list[Way]]] = {goal: {} for goal in goals}
        """The ways that each choice has left, the present one first."""
        self.failed: dict[Goal, dict[Choice, Change | None]] = {}
        """With the choices that are to blame, and the first ban that each met."""
        self.changes: list[Change] = []
        for goal in goals:
            self._begin(goal, goal.choices)

    def prefer(self, changes: set[Change]) -> None:
        """Puts first the ways that need nothing but these."""
        for choices in self._left.values() if changes else ():
            for left in choices.values():
                left.sort(key=lambda way: not (way and changes.issuperset(way)))

    def run(self, *, all_or_none: bool = False, package_ids: Sequence[str] | None = None) -> bool:
        """Whether the last experiment had the final edits, and came out as intended."""
        while True:
            self._resolve_conflicts()
            self._experiments.intent = self._intent()
            if all_or_none and not all(goal.optional for goal in self.failed):
                return False
            found = self._experiments.run(self.changes, package_ids)
            asked = {(goal.subject, name) for goal in self._left for name in goal.expected}
            harms = [harm for harm in found if harm.lost or harm[:2] not in asked]
            if not (
                self._follow_companions(harms) or self._ban(harms, asked) or self._advance(found)
            ):
                return not found

    def write_to(self, proposal: Proposal) -> None:
        made = self._experiments.proposal(self.changes)
        proposal.edits += made.edits
        proposal.afterwards += made.afterwards
        proposal.intent.values |= made.intent.values
        proposal.intent.needs |= made.intent.needs
        proposal.refusals += self.explain(goal for goal in self.failed if not goal.optional)
        proposal.like = self._experiments.last
        if following := [f"'{name}' of {subject}" for subject, name in self._following]:
            proposal.notes.append(f"derived by a macro, so changed too: {some_of(following)}")

    def _intent(self) -> Intent:
        values = {(g.subject, k): v for g in self._left for k, v in g.expected.items() if v}
        values |= {(g.subject, k): v for g in self.failed for k, v in g.if_refused.items()}
        if self._following:
            following = {key: self._companions.expected(key, self._left) for key in self._following}
            self._following = {key: value for key, value in following.items() if value}
        needs = {label for goal in self._left for label in goal.needs}
        return Intent(values | self._following, needs=needs)

    def _resolve_conflicts(self) -> None:
        while True:
            ways = (left[0] for choices in self._left.values() for left in choices.values())
            wanted = [change for way in ways for change in way]
            top: dict[Hashable, Rank] = {}
            for change in wanted:
                top[change.claim] = max(top.get(change.claim, change.rank), change.rank)
            highest = (c for c in wanted if c.claim is None or c.rank == top[c.claim])
            self.changes = list(dict.fromkeys(c for c in highest if c.rank != Rank.KEEP))
            claims = Counter(change.claim for change in self.changes if change.claim)
            if not (conflicting := [change for change in self.changes if claims[change.claim] > 1]):
                return
            self._banned |= {change: [] for change in conflicting}
            self._skip_banned_ways()

    def _follow_companions(self, harms: list[Harm]) -> bool:
        """Tries once, for each attribute, whether it changes as the companions of labels would."""
        before = set(self._following)
        for key in (harm[:2] for harm in harms if harm.attribute):
            self._following.pop(key, None)
            if key not in self._followed and (value := self._companions.expected(key, self._left)):
                self._following[key] = value
                self._followed.add(key)
        return before != self._following.keys()

    def _ban(self, harms: list[Harm], asked: set[Key]) -> bool:
        by_package, count = defaultdict(list), len(self._banned)
        by_path = defaultdict(list)
        for harm in harms:
            by_package[package_of(harm.subject)].append(harm)
        for change in self.changes if harms else ():
            by_path[change.span.path].append(change)
        for package_id, its_harms in by_package.items():
            blame = Blame(self._experiments, by_path, package_id, asked)
            for change, harm in blame.causes(its_harms, self._banned):
                self._banned.setdefault(change, []).append(harm)
        if len(self._banned) == count:
            return False
        self._prefer_macro_bodies()
        self._skip_banned_ways()
        return True

    def _advance(self, found: list[Harm]) -> bool:
        """Moves on the choices of the goals that are not met. False if there is none."""
        deviating = {harm[:2]: harm.found for harm in found}
        broken = {harm.subject for harm in found if harm.error}
        moved = False
        for goal in [goal for goal in self._left if goal.subject]:
            unmet = {
                k: deviating[goal.subject, k]
                for k in goal.expected
                if (goal.subject, k) in deviating
            }
            if unmet:
                self._load_choices(goal)
                for name, strings in unmet.items():
                    self._advance_for(goal, name, strings)
                moved = True
            elif package_of(goal.subject) in broken:  # Perhaps for want of this goal's edits.
                self._load_choices(goal)
                for left in self._left.get(goal, {}).values():
                    if not left[0] and len(left) > 1:
                        del left[0]
                        moved = True
        self._skip_banned_ways()
        return moved

    def _advance_for(self, goal: Goal, attribute: str, strings: frozenset[str]) -> None:
        if goal not in self._left:
            return
        choices = [each for each in self._left[goal] if each.attribute in ("", attribute)]
        choices = [each for each in choices if not each.gives <= strings] or choices
        for choice in (each for each in choices if len(self._left[goal][each]) == 1):
            self._left[goal][choice] += self._further_ways(choice)
        if not (movable := [each for each in choices if len(self._left[goal][each]) > 1]):
            self._fail(goal, choices)
        for choice in movable:
            del self._left[goal][choice][0]

    def _load_choices(self, goal: Goal) -> None:
        if goal.later and goal in self._waiting:
            self._waiting.remove(goal)
            self._begin(goal, goal.later())

    def _begin(self, goal: Goal, choices: Sequence[Choice]) -> None:
        left = self._left[goal] = {c: list(c.ways) or self._further_ways(c) for c in choices}
        if impossible := [choice for choice in choices if not left[choice]]:
            self._fail(goal, impossible)

    def _further_ways(self, choice: Choice) -> list[Way]:
        """Gives them only once."""
        if choice.further is None or choice in self._further:
            return []
        self._further[choice] = [way for way in choice.further() if way not in choice.ways]
        return list(self._further[choice])

    def _fail(self, goal: Goal, choices: Sequence[Choice]) -> None:
        del self._left[goal]
        self.failed[goal] = {choice: self._first_ban(choice) for choice in choices or [Choice([])]}

    def _first_ban(self, choice: Choice) -> Change | None:
        ways = [*choice.ways, *self._further.get(choice, ())]
        return next((change for way in ways for change in way if change in self._banned), None)

    def _skip_banned_ways(self) -> None:
        for goal, choices in list(self._left.items()) if self._banned else ():
            for choice, left in choices.items():
                while left and (banned := [c for c in left[0] if c in self._banned]):
                    exemptions = (self._exemption(self._banned[change]) for change in banned)
                    is_final = any(each and each.is_final for each in exemptions)
                    del left[: len(left) if is_final else 1]
                    if not (left or is_final):
                        left += self._further_ways(choice)
            if exhausted := [choice for choice, left in choices.items() if not left]:
                self._fail(goal, exhausted)

    def _prefer_macro_bodies(self) -> None:
        failures = Counter(
            self._called(change)
            for change, harms in self._banned.items()
            if any(harm.error and harm.calls and is_bzl_file(harm.calls[0].path) for harm in harms)
        )
        failing = {
            name
            for name, count in failures.items()
            if name and count >= _FAILURES_BEFORE_MACRO_BODY
        }
        for choices in self._left.values() if failing else ():
            for left in choices.values():
                if any(self._called(change) in failing for change in left[0]):
                    left.sort(key=self._is_in_macro, reverse=True)

    def _called(self, change: Change) -> str:
        return called_name(self._experiments.editors.node(change.span))

    def _is_in_macro(self, way: Way) -> bool:
        return all(is_bzl_file(change.span.path) and self._called(change) for change in way)

    def _exemption(self, harms: list[Harm]) -> Exemption | None:
        return next(filter(None, (self.exemptions.get(harm[:2]) for harm in harms)), None)

    def harms_of(self, goal: Goal) -> list[Harm]:
        """What the ways of a goal that failed would have done."""
        return [harm for ban in self.failed[goal].values() if ban for harm in self._banned[ban]]

    def explain(self, goals: Iterable[Goal]) -> list[Diagnostic]:
        """One message for each place, however many goals failed there."""
        subjects: dict[Diagnostic, list[str]] = defaultdict(list)
        for goal in goals:
            for choice, banned in self.failed[goal].items():
                cause = banned and Diagnostic(self._cause(self._banned[banned]), banned.span)
                subjects[cause or choice.failure or goal.failure] += filter(None, [goal.subject])
        left = {
            k: [Note(f"so this is not done for {some_targets(v)}")]
            for k, v in subjects.items()
            if v
        }
        return [each._replace(notes=(*left.get(each, ()), *each.notes)) for each in subjects]

    def _cause(self, harms: list[Harm]) -> str:
        if not harms:
            return "the targets that this feeds would each need another value here"
        for harm in harms:
            if harm.error:
                return f"after an edit here, {harm.subject} would not load: {harm.error}"
        first = next((harm for harm in harms if harm[:2] in self.exemptions), harms[0])
        exemption = self._exemption([first])
        alike = (
            h for h in harms if (h.attribute, self._exemption([h])) == (first.attribute, exemption)
        )
        names = some_targets([harm.subject for harm in alike])
        if not first.attribute:
            return f"an edit here would also declare or remove {names}"
        loss = f", and take away {min(first.lost)}" if first.lost else ""
        detail = f", {exemption.reason}" if exemption else loss
        return f"an edit here would also change '{first.attribute}' of {names}{detail}"


def some_targets(names: list[str]) -> str:
    return some_of(sorted(set(names)), _MOST_NAMED)
