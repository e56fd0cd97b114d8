"""Which of the changes that were tried together is behind each harm.

A harm's *suspects* are the changes on the way to it. To tell them apart takes experiments, and each
one loads the package, in which every target may have a harm of its own. So the harms share their
experiments: the changes are dealt into *teams*, with no two suspects of one harm in the same team,
and are tried a team at a time. That takes about as many loads as one harm has suspects.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Container, Iterable, Iterator, Mapping, Sequence
from functools import cache, cached_property
from itertools import count

from buildgraph.diagnostics import Span
from buildgraph.edit.attributes.facts import strings_in
from buildgraph.edit.planner.experiments import Experiments, Harm
from buildgraph.edit.planner.goals import Change
from buildgraph.edit.planner.places import call_spans, spans_of
from buildgraph.edit.starlark.modules import files_read_by
from buildgraph.graph.diff import Subject, existing, subjects_of, value_of
from buildgraph.text.shifts import Shift


class Blame:
    """For the harms in one package, after a run with these changes."""

    def __init__(
        self,
        experiments: Experiments,
        changes: Mapping[str, list[Change]],
        package_id: str,
        asked: Container[tuple[str, str]],
    ) -> None:
        """The changes are by path. `asked` has the attributes that goals are working on."""
        self._experiments, self._package_id, self._asked = experiments, package_id, asked
        workspace = experiments.workspace
        read = files_read_by(workspace, existing(workspace, [package_id]))
        self._files = [changes[path] for path in sorted(read) if path in changes]
        self._changes = tuple(change for each in self._files for change in each)
        self._at: dict[Span, list[Change]] = defaultdict(list)
        for change in self._changes:
            self._at[change.span].append(change)
        self._teams: dict[Change, int] = {}
        self._harms_of = cache(self._try)

    def causes(self, harms: list[Harm], known: Container[Change]) -> Iterator[tuple[Change, Harm]]:
        """A suspect that is `known` to do harm takes the blame untried, unless nothing points to
        it more than to any other change. If that is wrong, the harm shows in the next round."""
        if not self._changes:
            return
        for harm in (each for each in harms if each[:2] in self._asked):
            yield from ((change, harm) for change in self._on_the_way(harm, harm.lost))
        cases = [(each, self._suspects(each)) for each in harms if each[:2] not in self._asked]
        self._teams = _dealt({suspects: None for _, suspects in cases})
        self._harms_of.cache_clear()
        unexplained = []
        for harm, suspects in cases:
            members = {self._teams[change]: change for change in suspects}
            is_new_target = harm.calls and not harm.error
            if is_new_target and harm[:2] not in self._harms_of(frozenset(members)):
                # Through `existing_rules`, an edit can make another call declare a target.
                unexplained.append(harm._replace(calls=()))
                continue
            is_anyone = suspects is self._changes
            may_be_none = self._experiments.is_partial and (is_anyone or harm.calls)
            if may_be_none and harm[:2] in self._harms_of(frozenset()):
                continue  # The larger change does it, whatever is chosen here.
            guilty = [] if is_anyone else [change for change in suspects if change in known]
            if not guilty:
                by_file = defaultdict(list)
                for team, change in sorted(members.items()):
                    by_file[change.span.path].append(team)
                guilty = [members[team] for team in self._guilty(harm, *by_file.values())]
            yield from ((change, harm) for change in guilty)
        if unexplained:
            yield from self.causes(unexplained, known)

    def _suspects(self, harm: Harm) -> tuple[Change, ...]:
        if not harm.calls:
            return tuple(self._on_the_way(harm)) or self._changes
        # The calls that are known are not all that took part, so each file has its suspects.
        starts = {self._undoing.apply(span)[:2] for span in harm.calls}
        return tuple(
            change
            for each in self._files
            for change in [change for change in each if change.span[:2] in starts] or each
        )

    def _on_the_way(self, harm: Harm, only: Container[str] | None = None) -> list[Change]:
        """The changes at the places that an attribute, or `only` some of its strings, came by."""
        subject = self._traced.get(harm.subject)
        spans = call_spans(subject) if subject and only is None else []
        for string in strings_in(value_of(subject, harm.attribute)) if subject else ():
            spans += spans_of(string) if only is None or string in only else ()
        return [change for span in dict.fromkeys(spans) for change in self._at.get(span, ())]

    @cached_property
    def _traced(self) -> dict[str, Subject]:
        return subjects_of([self._experiments.workspace.traced(self._package_id)])

    @cached_property
    def _undoing(self) -> Shift:
        return Shift(self._experiments.proposal(self._changes).edits, {}, forward=False)

    def _guilty(self, harm: Harm, *parts: list[int]) -> list[int]:
        """Divides the teams, by file and then in halves, while a part does the harm alone."""
        teams = [team for part in parts for team in part]
        if len(parts) == 1:
            middle = len(teams) // 2
            parts = (teams[:middle], teams[middle:]) if middle else ()
        doing = (part for part in parts if harm[:2] in self._harms_of(frozenset(part)))
        return [team for part in doing for team in self._guilty(harm, part)] or teams

    def _try(self, teams: frozenset[int]) -> set[tuple[str, str]]:
        changes = [change for change in self._changes if self._teams.get(change) in teams]
        return {harm[:2] for harm in self._experiments.run(changes, [self._package_id])}


def _dealt(groups: Iterable[Sequence[Change]]) -> dict[Change, int]:
    """The lowest team for each change that none of its groups has a member in yet."""
    taken_around: dict[Change, list[set[int]]] = defaultdict(list)
    for group in groups:
        taken: set[int] = set()
        for change in group:
            taken_around[change].append(taken)
    teams = {}
    for change, around in taken_around.items():
        teams[change] = next(n for n in count() if not any(n in taken for taken in around))
        for taken in around:
            taken.add(teams[change])
    return teams
