"""Which fixes can be proved together, and the one step that makes them all."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, NamedTuple

from buildgraph.check.removals import RemoveUnusedLoads
from buildgraph.edit.attributes.dependencies import removal_goals
from buildgraph.edit.attributes.field import Fields
from buildgraph.edit.attributes.lists import list_goal
from buildgraph.migrate.attribute_step import AttributeStep
from buildgraph.migrate.context import Context
from buildgraph.migrate.fields import report_broken
from buildgraph.migrate.step import Step
from buildgraph.migrate.steps.add_dep import AddDep
from buildgraph.migrate.steps.remove_dep import RemoveDep

if TYPE_CHECKING:
    from buildgraph.edit.planner.goals import Goal
    from buildgraph.edit.proposal import Proposal


class Task(NamedTuple):
    """One fix, for all who need it: targets that share a list can only be fixed together."""

    title: str
    steps: Sequence[Step]
    subjects: set[str]
    is_whole: bool = False


def batches(tasks: Iterable[Task]) -> list[list[Task]]:
    """Only changes of its dependencies can be many for one target."""
    alone: list[list[Task]] = []
    groups: dict[tuple[type, int], list[Task]] = defaultdict(list)
    taken: dict[str, int] = defaultdict(int)
    for task in tasks:
        step, *others = task.steps
        if others or step.where or not isinstance(step, AttributeStep | RemoveUnusedLoads):
            alone.append([task])
        elif isinstance(step, AddDep | RemoveDep | RemoveUnusedLoads):
            groups[type(step), 0].append(task)
        else:
            number = max(taken[subject] for subject in task.subjects)
            taken |= dict.fromkeys(task.subjects, number + 1)
            groups[AttributeStep, number].append(task)
    return [*alone, *groups.values()]


def joined(batch: list[Task]) -> Step:
    parts = [(task.steps[0], task.subjects) for task in batch]
    if loads := [x for step, _ in parts if isinstance(step, RemoveUnusedLoads) for x in step.names]:
        return RemoveUnusedLoads(names=loads)
    if lists := [(step, its) for step, its in parts if isinstance(step, AddDep | RemoveDep)]:
        return _ChangeDeps(parts=lists)
    return _Together(parts=[(step, its) for step, its in parts if isinstance(step, AttributeStep)])


class _Together(AttributeStep, kw_only=True):
    parts: list[tuple[AttributeStep, set[str]]]

    def goals(self, context: Context, proposal: Proposal) -> Iterator[Goal | None]:
        for step, subjects in self.parts:
            yield from step.goals(Context(context.workspace, subjects), proposal)


class _ChangeDeps(AttributeStep, kw_only=True):
    """One goal for each list. The parts all add, or all remove."""

    parts: list[tuple[AddDep | RemoveDep, set[str]]]

    def goals(self, context: Context, proposal: Proposal) -> Iterator[Goal | None]:
        workspace, fields = context.workspace, Fields(context.workspace)
        wanted: dict[str, dict[str | None, set[str]]] = defaultdict(lambda: defaultdict(set))
        for step, subjects in self.parts:
            for subject in subjects:
                wanted[subject][step.attr].add(workspace.parse_label(step.label))
        context = Context(workspace, wanted.keys())
        report_broken(context, proposal, lambda broken: True)
        for rule in context.rules():
            for attribute, labels in wanted[rule.label].items():
                if attribute and isinstance(self.parts[0][0], AddDep):
                    proposal.intent.needs |= labels
                    yield list_goal(fields.of(rule, attribute), sorted(labels))
                else:
                    yield from removal_goals(fields, rule, labels, attribute)
