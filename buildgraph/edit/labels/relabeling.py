"""Which labels are to change, into what, and for whom. `relabel` does the rest."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence, Set
from typing import TYPE_CHECKING

from buildgraph.diagnostics import Span
from buildgraph.graph.diff import Subject
from buildgraph.loading.labels import package_of

if TYPE_CHECKING:
    from buildgraph.edit.labels.uses import Use


class Relabeling:
    selects: Callable[[str], bool] | None = None
    """Whether a subject may change; None if all may."""
    handled: Set[Span] = frozenset()
    """Literals that the caller edits itself. A label that is computed from one follows it."""
    edits_loads = False
    spares_companions = False
    """Whether a target stays a dependency of those that its own macro call makes from its name."""
    guesses = True
    """Whether to try the literals that spell a label, before tracing any package."""

    def replacements(self, label: str) -> Sequence[str] | None:
        """The labels that take its place, or None if it stays."""
        raise NotImplementedError

    def package_ids(self) -> Iterable[str]:
        """The packages that name a label which changes."""
        raise NotImplementedError

    def may_spell(self, path: str, text: str) -> bool:
        """A quick test that lets through every file, and every word, that spells such a label."""
        raise NotImplementedError

    def bare_names(self, path: str) -> Iterable[str]:
        """The names that are such a label in this BUILD file, with no colon before them."""
        return ()

    def may_compute(self, path: str, text: str) -> bool:
        """Whether a file that cannot be evaluated has the pieces to make such a label."""
        return self.may_spell(path, text)

    def keeps(self, subject: Subject, label: str) -> str:
        """Why a subject must go on naming the label, if it must."""
        return ""

    def home(self, subject: str) -> str:
        """The package in which a subject, or a package's own file, will be."""
        return package_of(subject)

    def follows(self, use: Use) -> bool:
        """Whether a traced label changes as it should with no edit of its own."""
        return False

    def spelling(self, label: str, usual: str, old: str) -> str:
        """How to write a label in the place of the literal `old`."""
        return usual

    def refuse(self, label: str) -> None:
        """Is told of each old label that has to stay somewhere."""

    def respelt(self, piece: str) -> str:
        """The new text of a literal from which labels are computed, such as `//old/%s`."""
        return piece
