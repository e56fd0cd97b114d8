"""The chains of dependencies between sets of targets, and the condition under which any holds."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Collection, Iterable, Iterator
from typing import NamedTuple, TypeVar

from buildgraph.graph.config.circuit import FALSE, TRUE, Formula
from buildgraph.graph.config.conditions import Conditions, ToolConditions
from buildgraph.graph.config.resolved import NOT_BUILT
from buildgraph.graph.config.variables import BuildSetting, Requirement
from buildgraph.graph.known import KnownTargets, Unread, why_unread
from buildgraph.graph.walk import reachable
from buildgraph.loading.labels import package_of, repository_of
from buildgraph.loading.model.edges import Edge, EdgeKind
from buildgraph.loading.model.targets import LABEL_SETTINGS, GeneratedFile, Rule

N = TypeVar("N")


class Stop(NamedTuple):
    label: str
    is_tool: bool = False


class Hop(NamedTuple):
    edge: Edge
    start: Stop
    end: Stop


def shortest_chain(
    starts: Iterable[N],
    is_goal: Callable[[N], bool],
    edges: Callable[[N], Iterable[tuple[Edge, N]]],
) -> list[tuple[N, Edge]] | None:
    """Each edge with the node that it leaves."""
    reached_by: dict[N, tuple[N, Edge] | None] = dict.fromkeys(starts)
    pending = deque(reached_by)
    while pending:
        node = pending.popleft()
        if is_goal(node):
            chain = []
            while step := reached_by[node]:
                chain.append(step)
                node = step[0]
            return chain[::-1]
        for edge, following in edges(node):
            if following not in reached_by:
                reached_by[following] = node, edge
                pending.append(following)
    return None


class Chains:
    """Every chain from one of the starts to one of the goals, in any branch of any `select()`."""

    def __init__(
        self, conditions: Conditions, starts: Iterable[str], goals: Collection[str]
    ) -> None:
        self.starts, self.goals = list(map(Stop, starts)), frozenset(goals)
        self.unseen: dict[str, str] = {}
        """The repositories, packages and targets that could not be followed, with the reasons."""
        self.label_flags: set[str] = set()
        """Those that were met, and followed to their defaults."""
        self._circuit = conditions.circuit
        self._conditions = {False: conditions, True: ToolConditions(conditions)}
        self._workspace = conditions.definitions.workspace
        self._known = KnownTargets(self._workspace)
        self._hops = self._leading_to_goal(self._explore())

    @property
    def labels(self) -> set[str]:
        """The targets that are on some chain."""
        return {stop.label for stop in self._hops}

    @property
    def edges(self) -> list[Edge]:
        """Those that are on some chain."""
        return [hop.edge for hops in self._hops.values() for hop in hops]

    def is_dependency(self, edge: Edge) -> bool:
        """What Bazel adds to its own rules, such as a toolchain, is left out."""
        rule = self._workspace.target(edge.source)
        if isinstance(rule, Rule) and edge.kind in (EdgeKind.DEFAULT, EdgeKind.REFERENCE):
            return self._known.is_dependency(rule, edge)
        return True

    def shortest(self, holds: Callable[[Formula], bool]) -> list[tuple[Stop, Edge]] | None:
        """The shortest chain of hops whose conditions pass a test."""

        def edges(stop: Stop) -> list[tuple[Edge, Stop]]:
            hops = self._hops.get(stop, ())
            return [(hop.edge, hop.end) for hop in hops if holds(self._of_hop(hop))]

        return shortest_chain(self.starts, lambda stop: stop.label in self.goals, edges)

    def condition(self) -> Formula:
        order, back_edges = self._postorder()
        reaches = {stop: TRUE if stop.label in self.goals else FALSE for stop in order}
        # A chain needs no edge twice, and each pass carries it over one more edge of a cycle.
        for _ in range(back_edges + 1):
            for stop in order:
                if stop.label not in self.goals:
                    reaches[stop] = self._circuit.any_of(
                        self._circuit.all_of([self._of_hop(hop), reaches[hop.end]])
                        for hop in self._hops.get(stop, ())
                    )
        return self._circuit.any_of(reaches[start] for start in self.starts)

    def _of_hop(self, hop: Hop) -> Formula:
        rule = self._workspace.target(hop.edge.source)
        if isinstance(rule, Rule) and rule.rule_class.kind in LABEL_SETTINGS:
            setting = hop.edge.attribute == "build_setting_default" and BuildSetting.of(rule)
            if setting:
                return self._circuit.holds(Requirement(setting.variable, hop.edge.target))
        return self._conditions[hop.start.is_tool].of_edge(hop.edge)

    def _explore(self) -> list[Hop]:
        hops: list[Hop] = []
        seen, level = set(self.starts), self.starts
        while level:
            ids = {package_of(stop.label) for stop in level}
            self._workspace.packages(sorted(filter(self._workspace.has_package, ids)))
            found = [hop for x in level if x.label not in self.goals for hop in self._from(x)]
            level = [stop for stop in dict.fromkeys(hop.end for hop in found) if stop not in seen]
            seen.update(level)
            hops += found
        return hops

    def _from(self, stop: Stop) -> Iterator[Hop]:
        target = self._workspace.target(stop.label)
        self._note_if_unseen(stop.label, missing=target is None)
        if isinstance(target, GeneratedFile):
            edge = Edge(stop.label, target.rule, "", EdgeKind.VALUE)
            yield Hop(edge, stop, stop._replace(label=target.rule))
        elif isinstance(target, Rule):
            if target.rule_class.kind == "label_flag":
                self.label_flags.add(stop.label)
            for edge in filter(self.is_dependency, target.edges()):
                tool = target.rule_class.attributes[edge.attribute].tool
                is_tool = stop.is_tool or (tool and edge.kind not in NOT_BUILT)
                yield Hop(edge, stop, Stop(edge.target, is_tool))

    def _note_if_unseen(self, label: str, missing: bool) -> None:
        reason = why_unread(self._workspace, label)
        if reason is Unread.NOT_ON_DISK:
            if not isinstance(self._workspace.target(label), Rule):
                self.unseen[f"@{repository_of(label)}"] = reason
        elif reason:
            self.unseen[package_of(label)] = reason
        elif missing:
            self.unseen[label] = "missing targets"

    def _leading_to_goal(self, hops: list[Hop]) -> dict[Stop, list[Hop]]:
        arriving: dict[Stop, list[Stop]] = {}
        for hop in hops:
            arriving.setdefault(hop.end, []).append(hop.start)
        goals = [Stop(goal, is_tool) for goal in self.goals for is_tool in (False, True)]
        useful = reachable(goals, lambda stop: arriving.get(stop, ()))
        leaving: dict[Stop, list[Hop]] = {}
        for hop in hops:
            if hop.end in useful:
                leaving.setdefault(hop.start, []).append(hop)
        return leaving

    def _postorder(self) -> tuple[list[Stop], int]:
        """The stops, each after those that it leads to, and the number of edges that defy that."""
        finished: dict[Stop, None] = {}
        back_edges = 0
        for start in (start for start in self.starts if start not in finished):
            unfinished = {start: iter(self._hops.get(start, ()))}
            while unfinished:
                hop = next(unfinished[next(reversed(unfinished))], None)
                if hop is None:
                    finished[unfinished.popitem()[0]] = None
                elif hop.end in unfinished:
                    back_edges += 1
                elif hop.end not in finished:
                    unfinished[hop.end] = iter(self._hops.get(hop.end, ()))
        return list(finished), back_edges
