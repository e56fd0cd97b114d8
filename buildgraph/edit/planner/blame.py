"""Which of the changes that were tried together is behind each harm.

A harm's *suspects* are the changes at the places that feed it. Telling them apart takes
experiments, and each one loads the package, in which every target may have a harm of its own. So
the harms share their experiments: the changes are split into batches, with no two suspects of one
harm in the same batch, and each batch is tried. That takes about as many loads as one harm has
suspects.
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
        self._batches: dict[Change, int] = {}
        self._harms_of = cache(self._try)

    def causes(self, harms: list[Harm], known: Container[Change]) -> Iterator[tuple[Change, Harm]]:
        """A suspect that is `known` to do harm takes the blame untried, unless nothing points to
        it more than to any other change. If that is wrong, the harm shows in the next round."""
        if not self._changes:
            return
        for harm in (each for each in harms if each[:2] in self._asked):
            yield from ((change, harm) for change in self._changes_feeding(harm, harm.lost))
        cases = [(each, self._suspects(each)) for each in harms if each[:2] not in self._asked]
        self._batches = _batched({suspects: None for _, suspects in cases})
        self._harms_of.cache_clear()
        unexplained = []
        for harm, suspects in cases:
            members = {self._batches[change]: change for change in suspects}
            is_new_target = harm.calls and not harm.error
            if is_new_target and harm[:2] not in self._harms_of(frozenset(members)):
                # Through `existing_rules`, an edit can make another call declare a target.
                unexplained.append(harm._replace(calls=()))
                continue
            suspects_all = suspects is self._changes
            may_be_none = self._experiments.is_partial and (suspects_all or harm.calls)
            if may_be_none and harm[:2] in self._harms_of(frozenset()):
                continue  # The larger change does it, whatever is chosen here.
            causes = [] if suspects_all else [change for change in suspects if change in known]
            if not causes:
                by_file = defaultdict(list)
                for batch, change in sorted(members.items()):
                    by_file[change.span.path].append(batch)
                causes = [members[batch] for batch in self._bisect(harm, *by_file.values())]
            yield from ((change, harm) for change in causes)
        if unexplained:
            yield from self.causes(unexplained, known)

    def _suspects(self, harm: Harm) -> tuple[Change, ...]:
        if not harm.calls:
            return tuple(self._changes_feeding(harm)) or self._changes
        # The calls that are known are not all that took part, so each file has its suspects.
        starts = {self._shift_back.apply(span)[:2] for span in harm.calls}
        return tuple(
            change
            for each in self._files
            for change in [change for change in each if change.span[:2] in starts] or each
        )

    def _changes_feeding(self, harm: Harm, only: Container[str] | None = None) -> list[Change]:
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
    def _shift_back(self) -> Shift:
        return Shift(self._experiments.proposal(self._changes).edits, {}, forward=False)

    def _bisect(self, harm: Harm, *parts: list[int]) -> list[int]:
        """Divides the batches, by file and then in halves, while a part does the harm alone."""
        batches = [batch for part in parts for batch in part]
        if len(parts) == 1:
            middle = len(batches) // 2
            parts = (batches[:middle], batches[middle:]) if middle else ()
        doing = (part for part in parts if harm[:2] in self._harms_of(frozenset(part)))
        return [batch for part in doing for batch in self._bisect(harm, part)] or batches

    def _try(self, batches: frozenset[int]) -> set[tuple[str, str]]:
        changes = [change for change in self._changes if self._batches.get(change) in batches]
        return {harm[:2] for harm in self._experiments.run(changes, [self._package_id])}


def _batched(groups: Iterable[Sequence[Change]]) -> dict[Change, int]:
    """The lowest batch for each change that none of its groups has a member in yet."""
    taken_around: dict[Change, list[set[int]]] = defaultdict(list)
    for group in groups:
        taken: set[int] = set()
        for change in group:
            taken_around[change].append(taken)
    batches = {}
    for change, around in taken_around.items():
        batches[change] = next(n for n in count() if not any(n in taken for taken in around))
        for taken in around:
            taken.add(batches[change])
    return batches
