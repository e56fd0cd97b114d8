"""What the shell offers for the word being typed: commands, options and labels.

typer's own scripts split a word at its colon, as bash does, and so cannot complete a label. Those
of `buildgraph completion` hand over the whole line instead.
"""

from __future__ import annotations

import re
from typing import TYPE_CHECKING, Any

from buildgraph.cli import dispatch, shared_options
from buildgraph.cli.session import Session
from buildgraph.diagnostics import BuildgraphError

if TYPE_CHECKING:
    import typer
    from typer.core import TyperCommand

    from buildgraph.loading.workspace import Workspace


def offers(line: str) -> list[str]:
    """The words that the last one of a line may become. With none, the shell offers files."""
    import typer

    *before, word = split_line(line)[0]
    session = Session()
    try:
        session.shared, others = shared_options.split_shared_options(before[1:])
        if others in ([], ["help"]):
            names = [*dispatch.command_names(), "--help", "--version"]
            return [name for name in names if name.startswith(word) and (word or name[0] != "-")]
        parser = dispatch.typer_command(dispatch.command_module(others[0]), lambda values: None)
        context = typer.Context(parser, obj=session)
        context.args = others[1:]
        return _in_command(context, parser, others[1:], word)
    except (BuildgraphError, OSError, ValueError):
        return []  # A message would land in the middle of the user's line.


def split_line(line: str) -> tuple[list[str], str]:
    """Its words, of which the last is empty after a space, and the quote that is left open."""
    import shlex

    for closing in ("", "'", '"'):
        try:
            words = shlex.split(f"{line}.{closing}")
        except ValueError:
            continue
        return [*words[:-1], words[-1][:-1]], closing
    return [""], ""


def _in_command(
    context: typer.Context, parser: TyperCommand, before: list[str], word: str
) -> list[str]:
    takes_value = dispatch.options_taking_values(parser)
    option, equals, value = word.partition("=")
    if word.startswith("-") and not equals:
        names = [*takes_value, *shared_options.SWITCHES, *shared_options.WITH_VALUES]
        return sorted(name for name in names if name.startswith(word))
    if word.startswith("-"):
        start, parameters = f"{option}=", [p for p in parser.params if option in p.opts]
    elif before and takes_value.get(before[-1]):
        start, value, parameters = "", word, [p for p in parser.params if before[-1] in p.opts]
    else:
        start, value = "", word
        parameters = [p for p in parser.params if p.param_type_name == "argument"]
    found = (item.value for each in parameters for item in each.shell_complete(context, value))
    return list(dict.fromkeys(start + text for text in found if text.isprintable()))


def complete_label(ctx: Any, incomplete: str) -> list[str]:
    """For typer's `autocompletion`, which knows the parameters by their names.

    The label may stand at the end of a query.
    """
    from buildgraph.loading.workspace import Workspace

    session: Session = ctx.obj
    # Not the session's own: opening that may finish an interrupted migration.
    workspace = Workspace(session.root, session.options)
    text = re.split(r"""[\s(),'"]""", incomplete)[-1]
    package, colon, _ = text.partition(":")
    if colon:
        inner = workspace.parse_label(f"{package}:all", session.package).partition(":")[0]
        names = ["all", *(label.partition(":")[2] for label in workspace.package(inner).rules)]
        found = [f"{package}:{name}" for name in names]
    elif "//" in text or text in ("", "/"):
        found = _next_segments(workspace, text if "//" in text else "//")
    else:
        found = []
    start = incomplete.removesuffix(text)
    return sorted(start + each for each in found if each.startswith(text))


def _next_segments(workspace: Workspace, text: str) -> list[str]:
    """One step at a time, as for a path: `//a:` is a package, and `//a/` has more under it."""
    typed = text[: text.rindex("/") + 1]
    found = {typed + "..."}
    for package in workspace.package_ids(typed if typed.endswith("//") else typed[:-1]):
        if package.startswith(typed):
            segment, slash, _ = package.removeprefix(typed).partition("/")
            found.add(typed + segment + (slash or ":"))
    return list(found)
