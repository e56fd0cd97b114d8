from typing import Annotated

import typer

from buildgraph.cli.building import Patterns, read_command_line, status_line
from buildgraph.cli.session import Session
from buildgraph.diagnostics import BuildgraphError, counted

PASSES_FLAGS = True


def command(
    session: Session,
    arguments: Patterns = None,
    write_database: Annotated[
        bool,
        typer.Option(
            "--compile_commands", help="Write compile_commands.json at the workspace's root."
        ),
    ] = False,
) -> None:
    """Build C and C++ targets with Ninja, and print the files of those named.

    This is for samples and small workspaces; large ones build with Bazel. The variables CC and CXX
    name the compilers.

    Example: buildgraph build -c opt //gemm:benchmark
    """
    request, selection = read_command_line(session, "build", arguments)

    from buildgraph.build.builder import built

    database = session.root / "compile_commands.json" if write_database else None
    with status_line(session) as console, built(request, selection, console, database) as build:
        named = [build.products[label] for label in selection.named if label in build.products]
    paths = (str(request.root / file.path) for product in named for file in product.files)
    session.lines(paths, exact=True)
    if build.errors:
        raise BuildgraphError(*build.errors)
    work = f"ran {counted(build.actions_run, 'action')}" if build.actions_run else "nothing to do"
    skipped = f"; skipped {len(selection.skipped)} as incompatible" if selection.skipped else ""
    session.note(f"Built {counted(len(build.products), 'target')}: {work}{skipped}.")
