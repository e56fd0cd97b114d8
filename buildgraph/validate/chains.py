"""What the policies of buildgraph.toml share: their queries, and the chains that break them."""

from __future__ import annotations

from collections import defaultdict, deque
from collections.abc import Iterable, Iterator, Set

from buildgraph.diagnostics import BuildgraphError, Diagnostic, UsageError
from buildgraph.graph.routes import Routes
from buildgraph.loading.labels import repository_of
from buildgraph.loading.model.edges import Edge
from buildgraph.loading.settings.toml_file import Keys
from buildgraph.query.answer import Answer, Flags, evaluate
from buildgraph.query.graph import Graph
from buildgraph.query.parser import parse
from buildgraph.validate.faults import Faults


def answer_to(faults: Faults, query: str) -> Answer:
    """As far as the workspace can answer it."""
    graph = Graph(faults.workspace, Flags(implicit_deps=False, keep_going=True))
    return evaluate(graph, parse(query))


def targets_of(faults: Faults, query: str, keys: Keys) -> set[str]:
    """The answer to the query at `keys` in the settings."""
    workspace = faults.workspace
    try:
        answer = answer_to(faults, query)
        # An error with a place is the workspace's, and has a finding of its own.
        if errors := [error for error in answer.errors if error.span is None]:
            raise BuildgraphError(*errors)
    except BuildgraphError as error:
        key = [key for key in keys if isinstance(key, str)][-1]
        raise UsageError(Diagnostic(f"'{key}': {error}", workspace.settings.span(keys))) from None
    return answer.nodes


def query_of(labels: Iterable[str]) -> str:
    quoted = (f"'{label}'" if '"' in label else f'"{label}"' for label in sorted(labels))
    return f"set({' '.join(quoted)})"


def chains(
    faults: Faults,
    sources: Set[str],
    goals: Set[str],
    *,
    transitive: bool = True,
    ends: Set[str] = frozenset(),
) -> Iterator[list[Edge]]:
    """For each edge that leaves the sources for good, its shortest chain to a goal.

    A source that only reaches a goal through another source is not at fault itself. Nor does a
    chain lead through one of the `ends`.
    """
    known, routes = faults.likely, Routes(faults.workspace, faults.likely)
    sources = sources - goals
    ours = sorted(label for label in sources if not repository_of(label))
    starts = [e for label in ours for e in known.edges_from(label) if e.target not in sources]
    between = _edges_after(faults, starts, sources | goals | ends) if transitive else []
    onward = _first_edges(between, goals)
    useful = [edge for edge in between if edge.target in onward or edge.target in goals]
    for start in starts:
        if start.target in goals or start.target in onward:
            chain = [start]
            while chain[-1].target not in goals:
                chain.append(onward[chain[-1].target])
            if routes.can_hold(chain):
                yield chain
            elif detour := routes.shortest(start, useful, goals):
                yield detour


def _edges_after(faults: Faults, starts: list[Edge], ends: Set[str]) -> list[Edge]:
    edges, seen = [], set(ends)
    pending = deque(edge.target for edge in starts)
    while pending:
        if (label := pending.popleft()) not in seen:
            seen.add(label)
            for edge in faults.likely.edges_from(label):
                edges.append(edge)
                pending.append(edge.target)
    return edges


def _first_edges(edges: list[Edge], goals: Set[str]) -> dict[str, Edge]:
    """For each target that reaches a goal, the first edge of its shortest way there."""
    arriving = defaultdict(list)
    for edge in edges:
        arriving[edge.target].append(edge)
    first: dict[str, Edge] = {}
    pending = deque(sorted(goals))
    while pending:
        for edge in arriving.get(pending.popleft(), ()):
            if edge.source not in first:
                first[edge.source] = edge
                pending.append(edge.source)
    return first
