"""What a check yields, and the examples that show it."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, NamedTuple

from buildgraph.diagnostics import Diagnostic, Span

if TYPE_CHECKING:
    from buildgraph.migrate.step import Step


class Sighting(NamedTuple):
    """One place at which a finding shows."""

    diagnostic: Diagnostic
    anchors: tuple[Span, ...] = ()
    """Where a comment silences it, besides its own place: the calls that led there."""


class Fix(NamedTuple):
    title: str
    """What it does, without the subject. Fixes with one title are made together."""
    steps: Callable[[], Sequence[Step]]
    """They run as a migration, whose scope is the findings' subjects if those are targets."""

    is_whole: bool = False
    """Whether they take no scope, and change the whole workspace."""

    @classmethod
    def of(cls, title: str, step: Step) -> Fix:
        """For a check that need not start quickly, and so imports its step at once."""
        return cls(title, lambda: [step])


class Finding(NamedTuple):
    """Its first two fields are its entry in a baseline, so neither may hold a line number."""

    subject: str
    """The target, package or file that is at fault."""
    detail: str
    """The label or name that is wrong in it."""
    locate: Callable[[], Iterable[Sighting]]
    """Tracing is slow, so this is called only for what the baseline does not hold."""
    fix: Fix | None = None
    together_with: Sequence[tuple[str, str]] = ()
    """Further entries, all of which a baseline must hold to keep it quiet."""

    @classmethod
    def at(
        cls,
        subject: str,
        detail: str,
        diagnostic: Diagnostic,
        fix: Fix | None = None,
        anchors: tuple[Span, ...] = (),
    ) -> Finding:
        """A finding whose place is known already."""
        return cls(subject, detail, lambda: [Sighting(diagnostic, anchors)], fix)


class Example(NamedTuple):
    """Every text is dedented, and loses its first line end."""

    title: str
    files: Mapping[str, str]
    found: Sequence[str] = ()
    """For each finding in order, its `path:line`, a space, and a part of what it says."""
    fixed: Mapping[str, str] = {}
    """The files that `--fix` changes."""
