from typing import Annotated

import typer

from buildgraph.cli.building import read_command_line, status_line
from buildgraph.cli.completion import complete_label
from buildgraph.cli.session import Session
from buildgraph.diagnostics import BuildgraphError, UsageError

PASSES_FLAGS = True


def command(
    session: Session,
    arguments: Annotated[
        list[str],
        typer.Argument(
            metavar="TARGET [-- ARGUMENT...]",
            help="The program, among the flags of 'build', and then its own arguments.",
            autocompletion=complete_label,
        ),
    ],
) -> int:
    """Build a program and run it among its runfiles. The exit code is the program's.

    Example: buildgraph run -c opt //gemm:benchmark -- 512
    """
    end = arguments.index("--") if "--" in arguments else len(arguments)
    request, selection = read_command_line(session, "run", arguments[:end])
    if len(selection.named) != 1 or len(request.patterns) != 1:
        raise UsageError("name exactly one target to run; its own arguments come after '--'")

    from buildgraph.build.builder import built
    from buildgraph.build.processes import run_in_foreground

    with status_line(session) as console, built(request, selection, console) as build:
        if build.errors:
            raise BuildgraphError(*build.errors)
        program = build.products[selection.named[0]].program
    if program is None:
        raise BuildgraphError(f"{selection.named[0]} is not a program")
    runfiles = request.root / program.runfiles_folder
    environment = {
        **program.env,
        "BUILD_WORKING_DIRECTORY": str(session.directory),
        "BUILD_WORKSPACE_DIRECTORY": str(session.root),
        "RUNFILES_DIR": str(runfiles),
    }
    words = [str(request.root / program.executable.path), *program.args, *arguments[end + 1 :]]
    return run_in_foreground(
        [*request.flags.launcher(), *words], runfiles / request.workspace_name, environment
    )
