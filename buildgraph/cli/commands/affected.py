from __future__ import annotations

import os
from enum import StrEnum
from functools import cache
from typing import TYPE_CHECKING, Annotated

import typer

from buildgraph.cli.revisions import KeepGoing, MergeBase, old_state, require_loaded
from buildgraph.cli.session import Session
from buildgraph.diagnostics import Exit, UsageError, some_of
from buildgraph.loading.files import is_file
from buildgraph.loading.labels import in_label_order, package_of
from buildgraph.text.terminal import one_line

if TYPE_CHECKING:
    from buildgraph.graph.affected.change import RevisionChange
    from buildgraph.graph.affected.reached import Reason
    from buildgraph.loading.model.targets import Rule


class Output(StrEnum):
    LABEL = "label"
    JSON = "json"


def command(
    session: Session,
    files: Annotated[
        list[str] | None,
        typer.Argument(metavar="[FILE...]", help="Take these files as the change, with no git."),
    ] = None,
    since: Annotated[
        str | None,
        typer.Option(metavar="REV", help="The git revision to compare with; by default HEAD."),
    ] = None,
    merge_base: MergeBase = False,
    tests: Annotated[bool, typer.Option("--tests", help="Print only tests.")] = False,
    skip_manual: Annotated[
        bool,
        typer.Option("--skip-manual", help="Leave out targets tagged 'manual', as //... does."),
    ] = False,
    within: Annotated[
        str | None, typer.Option(metavar="QUERY", help="Print only targets that this query gives.")
    ] = None,
    test_tag_filters: Annotated[
        str,
        typer.Option(
            "--test_tag_filters",
            metavar="TAG,-TAG",
            help="Of the tests, print those with one of these tags and with none after a '-'.",
        ),
    ] = "",
    direct_users: Annotated[
        bool,
        typer.Option(
            "--direct-users", help="Assume that no repository that is not on disk uses another."
        ),
    ] = False,
    explain: Annotated[
        bool, typer.Option("--explain", help="Give each target's reason, as a comment.")
    ] = False,
    output: Annotated[
        Output, typer.Option(help="'json' has each target's kind, distance and reason.")
    ] = Output.LABEL,
    keep_going: KeepGoing = False,
) -> Exit:
    """Print the targets that a change can reach, uncommitted work included.

    Example: buildgraph affected --since origin/main --merge-base --tests > tests.txt
    """
    from buildgraph.loading.model.attributes import known_items
    from buildgraph.query.values import is_manual, passes_filters

    change = _change(session, files or [], since, merge_base)
    scope = None
    if within is not None:
        from buildgraph.query.answer import select

        scope = set(select(session.workspace, within, session.package))
    filters = [tag for tag in test_tag_filters.split(",") if tag]

    def is_wanted(rule: Rule) -> bool:
        if (scope is not None and rule.label not in scope) or (skip_manual and is_manual(rule)):
            return False
        if rule.stands_for_tests:
            return passes_filters(filters, known_items(rule.value("tags")))
        return not tests

    result, rules = _select(session, change, direct_users, keep_going)
    _print(session, {x.label: (x, why) for x, why in rules if is_wanted(x)}, output, explain)
    own = filter(None, map(session.workspace.package_at, change.paths))
    session.note_guesses({*own, *(package_of(rule.label) for rule, _ in rules)})
    return result


def _change(
    session: Session, files: list[str], since: str | None, merge_base: bool
) -> RevisionChange:
    from buildgraph.graph.affected.change import RevisionChange

    if not files:
        before, paths = old_state(session, "HEAD" if since is None else since, merge_base)
        return RevisionChange.since(before, session.workspace, paths)
    if since is not None or merge_base:
        raise UsageError("give either files or a revision: with files, git is not asked")
    named = {path for typed in files for path in _paths(session, typed)}
    return RevisionChange.of_files(session.workspace, named | _linked(session, named))


def _linked(session: Session, paths: set[str]) -> set[str]:
    """The other names that links give to these files."""
    real_folder = cache(os.path.realpath)

    def real(path: str) -> str:
        folder, name = os.path.split(os.path.join(session.root, path))
        location = os.path.join(real_folder(folder), name)
        return os.path.realpath(location) if os.path.islink(location) else location

    named = {os.path.join(real_folder(session.root), path) for path in paths}
    return {path for path in session.workspace.all_files() if real(path) in named}


def _paths(session: Session, typed: str) -> list[str]:
    """A folder stands for the files in it."""
    if typed.startswith(("//", "@")) and not (session.directory / typed).exists():
        raise UsageError(f"'{typed}' is a label, and not a file; see --within, or query 'rdeps'")
    path = session.path(typed) if typed else None
    if path is None:
        raise UsageError(f"'{typed}' is no path within the workspace")
    files = session.workspace.files  # They include what a sparse checkout leaves out.
    if (session.root / path).is_dir() or files.listing(path):
        prefix = path and f"{path}/"
        return [each for each in session.workspace.all_files() if each.startswith(prefix)]
    if not is_file(files, path):
        session.note(f"note: there is no file {path}, so it is taken to be deleted")
    return [path]


def _select(
    session: Session, change: RevisionChange, direct_users: bool, keep_going: bool
) -> tuple[Exit, list[tuple[Rule, Reason]]]:
    if not change.paths:
        return Exit.OK, []
    from buildgraph.graph.affected.selection import Affected

    with session.phase("compare"):
        affected = Affected(change, direct_users=direct_users)
        reached, unreached = affected.broken()
        result = require_loaded(session, reached, keep_going)
        rules = affected.rules()
    for fault in affected.faults:
        session.note(fault._replace(message=f"{fault.message}; all its users are affected"))
    if unreached:
        names = some_of([package.id for package in unreached], session.most(3))
        session.note(
            f"{names} did not load before this change either, so targets there may be missing; "
            "'buildgraph check' says why"
        )
    return result, rules


def _print(
    session: Session, found: dict[str, tuple[Rule, Reason]], output: Output, explain: bool
) -> None:
    rows = [found[label] for label in in_label_order(found)]
    if output is Output.JSON:
        import json

        targets = [
            {"label": x.label, "kind": x.kind, "distance": why.distance, "reason": why.text}
            for x, why in rows
        ]
        session.lines(json.dumps({"version": 1, "targets": targets}, indent=2).splitlines())
    elif explain:
        session.lines(one_line(f"{rule.label}  # {reason.text}") for rule, reason in rows)
    else:
        session.lines((rule.label for rule, _ in rows), exact=True)
