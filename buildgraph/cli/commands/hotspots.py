from typing import Annotated

import typer

from buildgraph.cli.completion import complete_label
from buildgraph.cli.migration import Output, OutputOption
from buildgraph.cli.session import Session
from buildgraph.diagnostics import BuildgraphError, Exit
from buildgraph.loading.git.history import USUAL_PERIOD


def command(
    session: Session,
    patterns: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="[PATTERN]...",
            help="The targets to rank; by default //... Their users count wherever they are.",
            autocompletion=complete_label,
        ),
    ] = None,
    since: Annotated[
        str, typer.Option(metavar="PERIOD", help="Such as 12w, 6m or 1y, or a day: 2025-01-31.")
    ] = USUAL_PERIOD,
    top: Annotated[int, typer.Option(min=1, metavar="N", help="How many to list.")] = 10,
    output: OutputOption = Output.TEXT,
) -> Exit:
    """Rank targets by what their changes cost, and say what would spare most.

    The cost is the commits to a target's files, times the tests and targets that depend on it.

    Example: buildgraph hotspots //gemm/... --since 6m
    """
    from buildgraph.cli.hotspot_output import Hotspots
    from buildgraph.query.graph import Flags, Graph
    from buildgraph.query.lookup import QueryError
    from buildgraph.query.patterns import parse_pattern

    graph = Graph(session.workspace, Flags(keep_going=True))
    labels: set[str] = set()
    for text in patterns or ["//..."]:
        pattern = parse_pattern(text.removeprefix("-"), session.workspace, session.package)
        found = graph.expander.labels(pattern)
        (labels.difference_update if text.startswith("-") else labels.update)(found)
        if not found and graph.lookup.errors:
            raise QueryError(*graph.lookup.errors)
    hotspots = Hotspots(session, graph, labels, since)
    session.check_strict()
    if output is Output.JSON:
        session.lines(hotspots.as_json(top))
    elif hotspots.ranked:
        session.lines(hotspots.as_table(top))
    if not hotspots.ranked:
        session.note(f"No rule of this workspace matches {' '.join(patterns or ['//...'])}.")
    for note in hotspots.notes if hotspots.ranked else ():
        session.note(f"note: {note}")
    if errors := graph.lookup.errors:
        session.note(BuildgraphError(*errors))
        session.note("The counts may be too low: they lack the packages that do not load.")
    return Exit.PARTIAL if errors else Exit.OK
