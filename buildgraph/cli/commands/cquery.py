from typing import Annotated

import typer

from buildgraph.cli.completion import complete_label
from buildgraph.cli.query_flags import QueryFlags
from buildgraph.cli.query_output import print_answer, query_text
from buildgraph.cli.session import Session
from buildgraph.diagnostics import Exit, UsageError
from buildgraph.graph.config.invocation import read_invocation
from buildgraph.query.configured import SIGNATURES, ConfiguredGraph
from buildgraph.query.graph import Flags
from buildgraph.query.parser import parse

PASSES_FLAGS = True


def command(
    session: Session,
    arguments: Annotated[
        list[str] | None, typer.Argument(metavar="EXPR [FLAG...]", autocompletion=complete_label)
    ] = None,
    explain: Annotated[
        bool,
        typer.Option("--explain", help="List each select(), its branch, and what decided that."),
    ] = False,
) -> Exit:
    """Answer a query for one configuration, with every select() resolved.

    Example: buildgraph cquery 'deps(//delegates/gpu/cl:api)' --config=no_gl --explain

    It takes the language and the flags of 'query', and Bazel's configuration flags, also from
    .bazelrc: -c, --cpu, --copt, --define, --platforms, --config, --//package:flag and the rest.
    Its proto, streamed_proto and jsonproto outputs hold a CqueryResult.
    """
    own = QueryFlags()
    invocation = read_invocation(session.workspace, own.take(arguments or []), "cquery")
    flags = QueryFlags()
    for flag in invocation.flags:
        flags.take_from_bazelrc(flag)
    flags.values |= own.values
    if "depth" in flags.values:
        raise UsageError("--depth goes with 'query deps'; write deps(x, N)")
    flags.format(color=False)  # A wrong combination is told before any loading.
    for note in invocation.notes:
        session.note(note)
    expression = parse(query_text(session, invocation.residue, flags), SIGNATURES)
    graph = ConfiguredGraph(invocation.configuration, flags.graph_flags(Flags()))
    try:
        with session.phase("query"):
            answer = graph.answer(expression, session.package)
    finally:
        for explanation in graph.explanations() if explain else ():
            session.note(explanation.render(session.read_text, excerpt=False))
    return print_answer(session, answer, flags)
