"""Which labels are to change, into what, and for whom. `relabel` does the rest."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence, Set

from buildgraph.diagnostics import Span
from buildgraph.edit.planner.rewriting import Rewriting
from buildgraph.edit.proposal import Proposal
from buildgraph.edit.starlark.editors import Editors
from buildgraph.graph.diff import Subject
from buildgraph.loading.files import is_bzl_file
from buildgraph.loading.labels import package_of, shorten


class Relabeling:
    selects: Callable[[str], bool] | None = None
    """Whether a subject may change; None if all may."""
    handled: Set[Span] = frozenset()
    """Literals that the caller edits itself. A label that is computed from one follows it."""
    beside: Proposal | None = None
    """The caller's own edits, which are evaluated along with those that are tried."""
    renames = False
    """Whether the targets themselves get the new labels, so that loads change too."""
    all_or_none = False
    """Whether one refusal makes the other edits useless."""
    guesses = True
    """Whether the literals that spell a label are likely to be all, so that tracing can wait."""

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

    def spelling(self, label: str, usual: str, old: str) -> str:
        """How to write a label in the place of the literal `old`."""
        return usual

    def refuse(self, label: str) -> None:
        """Is told of each old label that has to stay somewhere."""

    def respelt(self, piece: str) -> str:
        """The new text of a literal from which labels are computed, such as `//old/%s`."""
        return piece

    def rewriting(
        self, editors: Editors, string: str, old: str, new: Sequence[str], reader: str
    ) -> Rewriting:
        """For a label of a subject, or of a package's own file."""
        home = self.home(reader)

        def spell(label: str, path: str, was: str, short: bool) -> str | None:
            # A macro may be called from another repository, so it keeps the prefix that it had.
            like = was if is_bzl_file(path) else ""
            usual = editors.workspace.spell(label, path, like=like, readers=[home], relative=short)
            usual = usual or (shorten(label) if self.renames else None)
            return self.spelling(label, usual, was) if usual and was else usual

        return Rewriting(editors, string, old, new, spell, package_of(reader), home, self.respelt)
