from pathlib import Path
from typing import Annotated

import typer

from buildgraph.cli.building import Patterns, read_command_line, status_line
from buildgraph.cli.session import Session
from buildgraph.diagnostics import BuildgraphError, Exit

PASSES_FLAGS = True


def command(
    session: Session,
    arguments: Patterns = None,
    report: Annotated[
        Path | None,
        typer.Option("--junit_xml", metavar="FILE", help="Write the results as JUnit XML."),
    ] = None,
) -> Exit:
    """Build targets as 'build' does, and run the tests among them.

    It takes Bazel's --test_output, --test_tag_filters, --test_size_filters, --test_timeout,
    --test_arg, --test_env, --test_filter and --nocache_test_results.

    Example: buildgraph test //... --test_tag_filters=-requires-opencl
    """
    request, selection = read_command_line(session, "test", arguments)

    from buildgraph.build.testing.junit import junit_xml
    from buildgraph.build.testing.run import build_and_test
    from buildgraph.build.testing.summary import summary

    if report:  # An earlier run's report must not pass for that of a build which then fails.
        (session.directory / report).unlink(missing_ok=True)
    with status_line(session) as console:
        outcome = build_and_test(request, selection, console)
    if outcome.build_errors:
        session.note(BuildgraphError(*outcome.build_errors))
    if not outcome.results:
        raise BuildgraphError(
            "there is no test among these targets, or none that passes the filters"
        )
    session.lines(summary(outcome.results, color=session.color))
    if report:
        (session.directory / report).parent.mkdir(parents=True, exist_ok=True)
        (session.directory / report).write_bytes(junit_xml(outcome.results))
    return Exit.FAILED if outcome.failed else Exit.OK
