"""Ranks rules by the commits to their files, times what a change to them reaches."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Set
from typing import NamedTuple

from buildgraph.hotspots.reach import Reach, RuleGraph
from buildgraph.loading.labels import path_in_repository
from buildgraph.loading.model.targets import Rule

_NO_WORK = ("alias", "config_setting", "constraint_", "label_", "platform", "test_suite")

Commits = Mapping[str, Set[int]]
"""By path."""


class Hotspot(NamedTuple):
    label: str
    commits: int | None
    """None if there is no history to rank by."""
    reach: Reach

    @property
    def cost(self) -> int:
        return self.reach.weight * (1 if self.commits is None else self.commits)


def rank(graph: RuleGraph, labels: Iterable[str], commits: Commits | None) -> list[Hotspot]:
    """Settings, aliases and the like are left out, unless there is nothing else."""
    own = [label for label in labels if label in graph.rules and label[0] != "@"]
    reaches, hotspots = graph.reaches(), []
    for label in [label for label in own if _does_work(graph.rules[label])] or own:
        count = None if commits is None else len(commits_to(graph.files[label], commits))
        hotspots.append(Hotspot(label, count, reaches[label]))
    return sorted(hotspots, key=lambda x: (-x.cost, -x.reach.weight, x.label))


def commits_to(files: Iterable[str], commits: Commits) -> set[int]:
    paths = (path_in_repository(label) for label in files if label[0] != "@")
    return {commit for path in paths for commit in commits.get(path, ())}


def _does_work(rule: Rule) -> bool:
    kind, is_native = rule.rule_class.kind, not rule.rule_class.definition
    is_name = (is_native and kind.startswith(_NO_WORK)) or kind.lstrip("_") == "license"
    return not (is_name or rule.rule_class.build_setting)
