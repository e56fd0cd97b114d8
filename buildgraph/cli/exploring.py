"""Gathers what `explore` shows: the query's rules, a change, the hotspots, and what is missing."""

from __future__ import annotations

import shlex
from collections.abc import Collection
from typing import TYPE_CHECKING

from buildgraph.cli.hotspot_output import Hotspots
from buildgraph.cli.revisions import old_state
from buildgraph.diagnostics import BuildgraphError, Diagnostic, UsageError, some_of
from buildgraph.explore.document import document
from buildgraph.explore.view import GraphView, mark_change, rules_among
from buildgraph.graph.config.invocation import read_invocation
from buildgraph.loading.git.history import USUAL_PERIOD
from buildgraph.query.answer import Answer, evaluate
from buildgraph.query.configured import SIGNATURES, ConfiguredGraph
from buildgraph.query.graph import Flags, Graph
from buildgraph.query.parser import parse

if TYPE_CHECKING:
    from buildgraph.cli.session import Session
    from buildgraph.loading.workspace import Workspace

MOST_RULES = 250_000
_FLAGS = Flags(implicit_deps=False, keep_going=True)


class Exploration:
    def __init__(self, session: Session, arguments: list[str]) -> None:
        self._session, self._arguments = session, arguments
        words = read_invocation(session.workspace, arguments, "cquery").residue
        self._flags = [word for word in arguments if word not in (*words, "--")]
        self._query = " ".join(words) or "//..."
        self.errors: list[Diagnostic] = []
        self.gaps: list[str] = []

    def page(self, since: str | None, merge_base: bool, migration: str | None) -> str:
        session = self._session
        affected = self._affected(since, merge_base) if since is not None else {}
        views = {"now": (view := self._first_view())}
        view.marks = affected
        moved: dict[str, str] = {}
        if migration is not None:
            views = {"before": view}
            views["after"], moved = self._migrated(view, migration)
        hotspots = self._hotspots(view)
        guessed = sorted(f"@{name}" for name in session.workspace.guessed_repositories)
        guesses = [f"not on disk, so their macros were guessed at: {', '.join(guessed)}"]
        with session.phase("write the page"):
            return document(
                views,
                [each for each in hotspots if each["label"] not in moved],
                name=session.root.name,
                query=" ".join([self._query, shlex.join(self._flags)]).strip(),
                change=f"since {since}" if since is not None else migration or "",
                moved=list(moved.items()),
                errors=[x.render(session.read_text, excerpt=False) for x in self.errors],
                gaps=self.gaps + (guesses if guessed else []),
            )

    def _hotspots(self, view: GraphView) -> list[dict[str, object]]:
        """Their users count in the whole workspace, and in every configuration."""
        graph = Graph(self._session.workspace, Flags(keep_going=True))
        labels = [label for label, node in view.nodes.items() if node.is_selected]
        hotspots = Hotspots(self._session, graph, labels, USUAL_PERIOD)
        if any(error not in self.errors for error in graph.lookup.errors):
            self.gaps.append("the hotspots' counts lack the packages that do not load")
        if hotspots.is_cut_short:
            self.gaps += hotspots.notes
        return hotspots.for_page()

    def _first_view(self) -> GraphView:
        answer = self._answer(self._session.workspace)
        self.errors += (error for error in answer.errors if error not in self.errors)
        self.gaps += (f"{cause}: {some_of(names)}" for cause, names in answer.gaps().items())
        if not (labels := rules_among(answer.graph, answer.nodes)):
            raise BuildgraphError(*self.errors, f"'{self._query}' gives no rule to show")
        return self._view(answer.graph, labels)

    def _answer(self, workspace: Workspace) -> Answer:
        package = self._session.package
        with self._session.phase("query"):
            if not self._flags:
                return evaluate(Graph(workspace, _FLAGS), parse(self._query), package)
            configuration = read_invocation(workspace, self._arguments, "cquery").configuration
            graph = ConfiguredGraph(configuration, _FLAGS)
            return graph.answer(parse(self._query, SIGNATURES), package)

    def _view(self, graph: Graph, labels: Collection[str]) -> GraphView:
        if len(labels) > MOST_RULES:
            raise UsageError(
                f"'{self._query}' gives {len(labels):,} rules, and a page holds {MOST_RULES:,}:"
                " give a narrower query, such as //FOLDER/..."
            )
        with self._session.phase("find where the labels are written"):
            return GraphView(graph, labels)

    def _affected(self, revision: str, merge_base: bool) -> dict[str, str]:
        from buildgraph.graph.affected.change import RevisionChange
        from buildgraph.graph.affected.selection import Affected

        before, paths = old_state(self._session, revision, merge_base)
        if not paths:
            return {}
        affected = Affected(RevisionChange.since(before, self._session.workspace, paths))
        broken, _ = affected.broken()
        self.errors += dict.fromkeys(error for package in broken for error in package.errors)
        return {rule.label: reason.text for rule, reason in affected.rules()}

    def _migrated(self, before: GraphView, name: str) -> tuple[GraphView, dict[str, str]]:
        from buildgraph.cli.migration import migration_named
        from buildgraph.migrate.engine import plan_migration

        session = self._session
        with session.phase("plan and prove"):
            outcome = plan_migration(session.workspace, migration_named(session, name))
        if outcome.blocked:
            problems = (each.render() for each in (*outcome.refusals, *outcome.faults))
            raise BuildgraphError(*problems, f"{name} is refused, so there is no graph after it")
        renamed = outcome.draft.renamed
        moved = {label: renamed(label) for label in before.nodes if renamed(label) != label}
        # The query may name a rule or a folder that has moved away, or gone.
        answer = self._answer(outcome.draft.workspace)
        kept = (renamed(label) for label, node in before.nodes.items() if node.is_selected)
        labels = {*answer.nodes, *filter(answer.graph.lookup.peek, kept)}
        after = self._view(answer.graph, rules_among(answer.graph, labels))
        mark_change(before, after, moved)
        return after, moved
