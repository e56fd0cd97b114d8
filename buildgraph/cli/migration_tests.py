"""`migrate --test`: build and test what a migration affects, once its files are written."""

from __future__ import annotations

import sys
import tempfile
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import msgspec

from buildgraph.cli.building import build_request, status_line
from buildgraph.cli.session import Session
from buildgraph.diagnostics import BuildgraphError, counted, encode
from buildgraph.graph.affected.change import RevisionChange
from buildgraph.graph.affected.selection import Affected
from buildgraph.loading.workspace import Workspace
from buildgraph.query.values import is_manual

if TYPE_CHECKING:
    from buildgraph.migrate.engine import Outcome

_BAZEL_FOUND_NO_TEST = 4


class _Settings(msgspec.Struct, forbid_unknown_fields=True):
    test_command: list[str] = []
    """A `bazel test` to run instead of buildgraph's own."""
    test_flags: list[str] = []


def verifier(session: Session, outcome: Outcome) -> Callable[[], None]:
    """The settings and the targets are worked out at once, while the old files are there."""
    settings = session.workspace.settings.table("migrate", _Settings)
    draft, paths = outcome.draft, [change.path for change in outcome.changes]
    affected = Affected(RevisionChange(draft.original, draft.workspace, paths)).rules()
    labels = [rule.label for rule, _ in affected if not is_manual(rule)]

    def verify() -> None:
        if not labels:
            session.note("No target is affected, so there is nothing to test.")
            return
        session.note(f"Building and testing {counted(len(labels), 'affected target')}.")
        if settings.test_command:
            _run_test_command([*settings.test_command, *settings.test_flags], session.root, labels)
        else:
            after = Workspace(session.root, session.options)
            _build_and_test(session, after, settings.test_flags, labels)

    return verify


def _build_and_test(
    session: Session, workspace: Workspace, flags: Sequence[str], labels: Sequence[str]
) -> None:
    request = build_request(session, workspace, "test", flags)

    from buildgraph.build.context import NeedsBazel
    from buildgraph.build.selection import select_labels
    from buildgraph.build.testing.run import build_and_test
    from buildgraph.build.testing.summary import summary

    try:
        with status_line(session) as console:
            outcome = build_and_test(request, select_labels(request, labels, testing=True), console)
    except NeedsBazel as error:
        advice = 'to test with Bazel, set test_command = ["bazel", "test"] under [migrate]'
        raise BuildgraphError(*error.diagnostics, f"{advice} in buildgraph.toml") from None
    if outcome.results:
        for line in summary(outcome.results, color=session.colors(sys.stderr)):
            session.note(line)
    if outcome.failed:
        raise BuildgraphError(*outcome.build_errors, "the affected targets do not pass their tests")
    if not outcome.results:
        session.note("They build, but there is no test among them.")


def _run_test_command(command: list[str], root: Path, labels: Sequence[str]) -> None:
    from buildgraph.build.processes import run_in_foreground

    with tempfile.TemporaryDirectory(prefix="buildgraph") as folder:
        patterns = Path(folder, "targets")
        patterns.write_bytes(encode("".join(f"{label}\n" for label in sorted(labels))))
        flags = ["--skip_incompatible_explicit_targets", f"--target_pattern_file={patterns}"]
        code = run_in_foreground([*command, *flags], root, {}, output_to_stderr=True)
    if code not in (0, _BAZEL_FOUND_NO_TEST):
        raise BuildgraphError(f"'{' '.join(command)}' failed with exit status {code}")
