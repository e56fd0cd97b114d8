"""Gathers the hotspots for `hotspots` and `explore`, and prints them."""

from __future__ import annotations

import json
from collections import Counter
from collections.abc import Collection, Iterator
from typing import TYPE_CHECKING

from buildgraph.diagnostics import UsageError, counted
from buildgraph.hotspots.advice import Advice, Adviser
from buildgraph.hotspots.ranking import Commits, Hotspot, rank
from buildgraph.hotspots.reach import RuleGraph
from buildgraph.loading.git.command import NoRepository
from buildgraph.loading.git.history import first_day, read_history
from buildgraph.loading.labels import package_of
from buildgraph.text.terminal import one_line

if TYPE_CHECKING:
    from buildgraph.cli.session import Session
    from buildgraph.query.graph import Graph

FORMAT_VERSION = 1
_ON_PAGE = 10
_MOST_ON_PAGE = 200_000
"""Over the number of rules, it gives how many each folder of a huge workspace lists."""
_VERBS = {
    "unused-edge": "removing an unused edge spares",
    "split": "a split may spare",
    "edge": "removing an edge, once nothing needs it, spares",
}


class Hotspots:
    def __init__(self, session: Session, graph: Graph, labels: Collection[str], since: str) -> None:
        self._session, self._start = session, first_day(since)
        session.abridges = True
        self.notes: list[str] = []
        self.is_cut_short = False
        with session.phase("read git"):
            commits = self._commits()
        with session.phase("count what each rule reaches"):
            self._graph = RuleGraph(graph)
            self.ranked = rank(self._graph, labels, commits)
        self._adviser = Adviser(self._graph, commits)

    def _commits(self) -> Commits | None:
        try:
            history = read_history(self._session.root, self._start)
        except UsageError as error:
            cause = "this is no git repository" if isinstance(error, NoRepository) else error
            self.notes.append(f"{cause}, so the rank is by reach alone")
            return None
        if history.is_cut_short:
            self.is_cut_short = True
            self.notes.append(
                f"this is a shallow clone, in which only {counted(history.total, 'commit')} can be"
                f" counted{'' if history.commits else ', so the rank is by reach alone'}:"
                " get its history with 'git fetch --unshallow'"
            )
        elif not history.commits:
            self.notes.append(
                f"no commit has changed the workspace since {self._start}, so the rank is by reach"
                f" alone; the last commit is of {history.last_day}"
            )
        return history.commits or None

    def _advised(self, top: int) -> list[tuple[Hotspot, Advice | None]]:
        with self._session.phase("find advice"):
            return [(each, self._adviser.advise(each.label)) for each in self.ranked[:top]]

    def as_table(self, top: int) -> Iterator[str]:
        advised = self._advised(top)
        rows = [["Cost", "Commits", "Tests", "Targets"]]
        for each, _ in advised:
            numbers = (each.cost, each.commits, *each.reach)
            rows.append(["-" if number is None else f"{number:,}" for number in numbers])
        widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
        head, *starts = ("  ".join(map(str.rjust, row, widths)) for row in rows)
        yield f"{head}  Target"
        for start, (each, advice) in zip(starts, advised, strict=True):
            yield one_line(f"{start}  {each.label}")
            if advice:
                lines = (f"{_gain(advice)}:", advice.command)
                yield from (f"{'':{len(head)}}    {one_line(line)}" for line in lines)

    def as_json(self, top: int) -> Iterator[str]:
        def described(advice: Advice) -> dict[str, object]:
            return {
                "kind": advice.kind,
                "command": advice.command,
                "spares": advice.spared._asdict(),
            }

        hotspots = [
            _counts(each) | {"cost": each.cost, "advice": advice and described(advice)}
            for each, advice in self._advised(top)
        ]
        document = {"version": FORMAT_VERSION, "since": str(self._start), "hotspots": hotspots}
        yield json.dumps(document, indent=2)

    def for_page(self) -> list[dict[str, object]]:
        """The first of every folder, with advice for the first of all."""
        advice = {each.label: [_gain(x), x.command] for each, x in self._advised(_ON_PAGE) if x}
        most = max(1, min(_ON_PAGE, _MOST_ON_PAGE // max(1, len(self.ranked))))
        listed: Counter[str] = Counter()
        found = []
        for number, each in enumerate(self.ranked):
            # Whatever is among the first of a folder is among the first of its own package.
            listed[package := package_of(each.label)] += 1
            if number < _ON_PAGE or listed[package] <= most:
                found.append(_counts(each) | {"advice": advice.get(each.label)})
        return found


def _gain(advice: Advice) -> str:
    tests, targets = advice.spared
    return f"{_VERBS[advice.kind]} {counted(tests, 'test')} and {counted(targets, 'target')}"


def _counts(hotspot: Hotspot) -> dict[str, object]:
    return {"label": hotspot.label, "commits": hotspot.commits, **hotspot.reach._asdict()}
