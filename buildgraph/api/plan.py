"""A migration that has been worked out and proved in memory."""

from __future__ import annotations

from collections.abc import Callable

from buildgraph.diagnostics import BuildgraphError, Diagnostic
from buildgraph.migrate.engine import Outcome
from buildgraph.transaction.commit import check_writable
from buildgraph.transaction.patch import unified_diff


class Plan:
    """Comes from `Workspace.plan_swap` or `Workspace.plan_migration`. Only `apply` writes."""

    def __init__(self, outcome: Outcome, description: str, on_write: Callable[[], None]) -> None:
        self._outcome = outcome
        self._description = description
        self._on_write = on_write
        self._is_applied = False
        self.files: list[str] = [change.path for change in outcome.changes]
        """The paths that it edits, creates or deletes."""
        obstacles = [] if outcome.blocked else _obstacles(outcome)
        self.blocked: bool = outcome.blocked or bool(obstacles)
        """Whether `apply` would refuse."""
        self.problems: list[str] = [each.render() for each in (*outcome.refusals, *outcome.faults)]
        """What blocks it, or what a partial plan leaves undone, as `path:line:column: message`."""
        self.problems += obstacles
        self.notes: list[str] = [*_notes_of_steps(outcome), *outcome.remarks]
        """The mentions that it leaves, as in comments, and what the proof could not see."""
        self.unchecked: list[tuple[str, str]] = sorted(set(outcome.unchecked))
        """What it can reach and the proof cannot see, each with the reason."""

    def patch(self) -> bytes:
        """A unified diff for `git apply`. It is bytes, since the files need not be UTF-8."""
        return unified_diff(self._outcome.changes, self._outcome.draft.original.root)

    def apply(self, *, force: bool = False) -> None:
        """Change all files or none. It refuses if one of them has changed since it was planned.

        `force` is the command line's `--force`.
        """
        if not self._is_applied:
            self._outcome.write(self._description, force=force)
            self._is_applied = True
            self._on_write()


def _obstacles(outcome: Outcome) -> list[str]:
    """What the disk or git has against it."""
    try:
        check_writable(outcome.draft.original.root, outcome.changes)
    except BuildgraphError as error:
        return [each.message for each in error.diagnostics]
    return []


def _notes_of_steps(outcome: Outcome) -> list[str]:
    return [
        note.render(step.workspace.read_text, excerpt=False)
        for step in outcome.steps
        for note in (*step.proposal.mentions, *map(Diagnostic, step.proposal.notes))
    ]
