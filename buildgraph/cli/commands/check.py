from __future__ import annotations

import os
from enum import StrEnum
from typing import TYPE_CHECKING, Annotated

from buildgraph.cli.session import Session
from buildgraph.cli.shared_options import has_options
from buildgraph.cli.split_options import UNSPLIT, Split
from buildgraph.diagnostics import Exit, UsageError

if TYPE_CHECKING:
    import typer


class Output(StrEnum):
    TEXT = "text"
    JSON = "json"
    SARIF = "sarif"
    GITHUB = "github"


_HOOK = "--pre-commit"


def plain_arguments(words: list[str]) -> tuple[list[str]] | None:
    """The hook must start quickly too, so its options may come to `command` among the files."""
    return None if has_options(_of_hook(words)[0]) else (words,)


def _of_hook(words: list[str]) -> tuple[list[str], list[str]]:
    """The other words, and the values of `--select`."""
    others, selected, rest = [], [], iter(words)
    for word in rest:
        option, _, value = word.partition("=")
        if word == "--select":
            value = next(rest, "")
        if option == "--select" and value and value[0] != "-":
            selected.append(value)
        elif word != _HOOK:
            others.append(word)
    return others, selected


def command(
    session: Session,
    files: Annotated[
        list[str] | None,
        typer.Argument(metavar="[FILE]...", help="Look only at what these files can break."),
    ] = None,
    since: Annotated[
        str | None, typer.Option(metavar="REV", help="Report what is new since a git revision.")
    ] = None,
    merge_base: Annotated[
        bool, typer.Option("--merge-base", help="Start where HEAD branched off from --since.")
    ] = False,
    select: Annotated[
        list[str] | None,
        typer.Option(
            metavar="CHECK", help="Run these checks only; 'default' and 'all' are groups."
        ),
    ] = None,
    ignore: Annotated[
        list[str] | None, typer.Option(metavar="CHECK", help="Leave these checks out.")
    ] = None,
    fix: Annotated[bool, typer.Option("--fix", help="Make the fixes that are certain.")] = False,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="With --fix: write nothing, and print a patch.")
    ] = False,
    split: Split = UNSPLIT,
    write_baseline: Annotated[
        bool, typer.Option("--write-baseline", help="Accept all present findings.")
    ] = False,
    no_baseline: Annotated[
        bool, typer.Option("--no-baseline", help="Show the findings that the baseline accepts too.")
    ] = False,
    output: Annotated[Output, typer.Option(help="How to print the findings.")] = Output.TEXT,
    pre_commit: Annotated[bool, typer.Option(_HOOK, hidden=True)] = False,
) -> Exit:
    """Report broken labels, cycles, visibility faults and breaches of the workspace's policies.

    Exits 1 if there are findings.

    \b
    Off by default: byte-order-mark, dead-branch, deprecated, missing-dep,
    unowned-source, unused-dep, unused-load and unused-repository.

    Example: buildgraph check lib/BUILD --select default,missing-dep --fix
    """
    from buildgraph.cli.checked_files import given_files, hook_files
    from buildgraph.cli.checking import Checking

    if split.is_asked and (not fix or output is not Output.TEXT):
        raise UsageError("--split-by and its options cut the change of --fix, and print text")
    if dry_run and (not fix or output is not Output.TEXT):
        raise UsageError("--dry-run prints the patch of --fix, and so takes no other --output")
    if write_baseline and (fix or no_baseline):
        raise UsageError("--write-baseline goes with neither --fix nor --no-baseline")
    if merge_base and since is None:
        raise UsageError("--merge-base goes with --since")
    named, selected = _of_hook(files or [])
    pre_commit |= _HOOK in (files or ())
    checking = Checking(session, select or selected, ignore or [], use_baseline=not no_baseline)
    with checking.lock(writes=write_baseline or (fix and not (dry_run or split.is_asked))):
        if pre_commit:
            start = os.environ.get("PRE_COMMIT_FROM_REF")
            checking.paths = hook_files(session, named, start)
            if start:
                checking.compare_with(start, merge_base=True)
        else:
            changed = None if since is None else checking.compare_with(since, merge_base)
            checking.paths = given_files(session, named, changed)
            checking.named = set(filter(None, map(session.path, named)))
        if write_baseline:
            return checking.write_baseline()
        result = checking.fix(dry_run, split) if fix else checking.look(session.workspace)
    return checking.report(result, output)
