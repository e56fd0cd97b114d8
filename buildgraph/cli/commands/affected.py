from typing import Annotated

import typer

from buildgraph.cli.revisions import KeepGoing, MergeBase, old_state, require_loaded
from buildgraph.cli.session import Session
from buildgraph.diagnostics import Exit
from buildgraph.loading.labels import in_label_order
from buildgraph.text.terminal import one_line


def command(
    session: Session,
    since: Annotated[
        str, typer.Option(metavar="REV", help="The git revision to compare the work tree with.")
    ] = "HEAD",
    merge_base: MergeBase = False,
    tests: Annotated[bool, typer.Option("--tests", help="Print only tests.")] = False,
    skip_manual: Annotated[
        bool,
        typer.Option("--skip-manual", help="Leave out targets tagged 'manual', as //... does."),
    ] = False,
    explain: Annotated[
        bool, typer.Option("--explain", help="Give each target's reason, as a comment.")
    ] = False,
    keep_going: KeepGoing = False,
) -> Exit:
    """Print the targets that a change can reach, uncommitted work included.

    Example: buildgraph affected --since origin/main --merge-base --tests > tests.txt
    """
    from buildgraph.graph.affected import Affected
    from buildgraph.query.values import is_manual

    before, paths = old_state(session, since, merge_base)
    if not paths:
        return Exit.OK
    with session.phase("compare"):
        affected = Affected(before, session.workspace, paths)
        reached, unreached = affected.broken()
        result = require_loaded(session, reached, keep_going)
        found = {
            rule.label: reason
            for rule, reason in affected.rules()
            if (rule.stands_for_tests or not tests) and not (skip_manual and is_manual(rule))
        }
    if unreached:
        names = ", ".join(package.id for package in unreached[:3]) + ", ..." * (len(unreached) > 3)
        session.note(
            f"{names} did not load before this change either, so targets there may be missing; "
            "'buildgraph check' says why"
        )
    labels = in_label_order(found)
    if explain:
        session.lines(one_line(f"{label}  # {found[label]}") for label in labels)
    else:
        session.lines(labels, exact=True)
    return result
