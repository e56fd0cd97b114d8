from __future__ import annotations

import inspect
import re
import shlex
import textwrap
from typing import Annotated, Any

import typer

from buildgraph.cli.completion import complete_label
from buildgraph.cli.migration import NO_OPTIONS, EditOptions, run_migration
from buildgraph.cli.session import Session
from buildgraph.cli.shared_options import has_options
from buildgraph.diagnostics import Exit


def _complete_step(ctx: Any, incomplete: str) -> list[str]:
    from buildgraph.migrate.step import step_ops

    return [] if _step_in(ctx.args) else [op for op in step_ops() if op.startswith(incomplete)]


def _complete_key(ctx: Any, incomplete: str) -> list[str]:
    from buildgraph.migrate.manual import described_keys
    from buildgraph.migrate.step import step_class

    op = _step_in(ctx.args)
    types = {key.name: key.type for key in described_keys(step_class(op))} if op else {}
    name, equals, value = incomplete.partition("=")
    if not equals:
        offers = [f"{key}=" for key in types]
    elif types.get(name, "").startswith("boolean"):
        offers = [f"{name}=false", f"{name}=true"]
    else:
        offers = [f"{name}={each}" for each in (complete_label(ctx, value) if value else ())]
    return [each for each in offers if each.startswith(incomplete)]


def _step_in(words: list[str]) -> str:
    from buildgraph.migrate.step import step_ops

    return next(filter(step_ops().__contains__, words), "")


_Step = Annotated[
    str, typer.Argument(metavar="STEP", help="The step's op.", autocompletion=_complete_step)
]
_Keys = Annotated[
    list[str] | None,
    typer.Argument(
        metavar="[KEY=VALUE]...",
        help="Repeat a key for a list, and write KEY.NAME=VALUE for a table. TOML does for both.",
        autocompletion=_complete_key,
    ),
]


def plain_arguments(words: list[str]) -> tuple[str, list[str]] | None:
    return (words[0], words[1:]) if words and not has_options(words) else None


def command(
    session: Session,
    op: _Step,
    keys: _Keys = None,
    flags: EditOptions = NO_OPTIONS,
) -> Exit:
    """Run one step of a migration, without a file.

    It is proved like a migration. 'buildgraph edit STEP --help' gives a step's keys.

    Example: buildgraph edit add_value attr=tags value=manual where=//gemm:all
    """
    from buildgraph.migrate.words import parse_words

    migration = parse_words(op, keys or [])
    description = shlex.join(["edit", op, *(keys or ())])
    return run_migration(session, lambda: migration, flags, description)


def help_for(words: list[str]) -> str:
    """With a step among the words, its keys; otherwise the steps."""
    from buildgraph.migrate.manual import described_keys, documentation
    from buildgraph.migrate.step import step_class, step_ops
    from buildgraph.migrate.words import known_step

    if op := _step_in(words) or next((x for x in words[:1] if not x.startswith("-")), ""):
        kind = known_step(op)
        text, title = documentation(kind), "Keys"
        rows = {key.name: f"({key.type}) {key.meaning}" for key in described_keys(kind)}
    else:
        text, title = inspect.cleandoc(command.__doc__ or ""), "Steps"
        rows = {op: documentation(step_class(op)).partition("\n\n")[0] for op in step_ops()}
    width = max(map(len, rows)) + 4
    lines = (
        textwrap.fill(
            _plain(row), 96, initial_indent=f"  {x:{width - 2}}", subsequent_indent=" " * width
        )
        for x, row in rows.items()
    )
    return "\n".join([_plain(text), "", f"{title}:", *lines])


def _plain(markdown: str) -> str:
    return re.sub(r"\[([^]]+)\]\([\w.#-]+\)", r"'\1' in the manual", markdown).replace("`", "'")
