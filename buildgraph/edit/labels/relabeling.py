"""Which labels are to change, into what, and for whom. `relabel` does the rest."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Sequence, Set
from functools import partial
from typing import TYPE_CHECKING

from buildgraph.diagnostics import Span
from buildgraph.edit.planner.goals import Choice
from buildgraph.edit.planner.rewriting import Rewriting
from buildgraph.edit.proposal import Proposal
from buildgraph.edit.starlark.editors import Editors
from buildgraph.graph.diff import Subject, existing
from buildgraph.graph.references.text import Clue
from buildgraph.loading.labels import package_of

if TYPE_CHECKING:
    from buildgraph.loading.workspace import Workspace


class Relabeling:
    clue: Clue = re.compile("(?!)").search
    """A quick test that lets through every file, and every word, with a label that changes."""
    selects: Callable[[str], bool] | None = None
    """Whether a subject may change; None if all may."""
    handled: Set[Span] = frozenset()
    """Literals that the caller edits itself. A label that is computed from one follows it."""
    beside: Proposal | None = None
    """The caller's own edits, which are evaluated along with those that are tried."""
    references: Sequence[tuple[str, Choice]] = ()
    """The ways to change each label that is computed outside the attributes."""
    renames = False
    """Whether the targets themselves get the new labels, so that loads change too."""
    all_or_none = False
    """Whether one refusal makes the other edits useless."""
    guesses = True
    """Whether the literals that spell a label are likely to be all, so that tracing can wait."""

    def replacements(self, label: str) -> Sequence[str] | None:
        """The labels that take its place, or None if it stays."""
        raise NotImplementedError

    def replacements_in(self, subject: str, attribute: str, label: str) -> Sequence[str] | None:
        return self.replacements(label)

    def package_ids(self) -> Iterable[str]:
        """The packages that name a label which changes."""
        raise NotImplementedError

    def bare_names(self, path: str) -> Iterable[str]:
        """The names that are such a label in this BUILD file, with no colon before them."""
        return ()

    def old_labels(self, workspace: Workspace) -> Iterable[str]:
        packages = existing(workspace, self.package_ids())
        return (x for each in packages for x in each.targets if self.replacements(x) is not None)

    def keeps(self, subject: Subject, label: str) -> str:
        """Why a subject must go on naming the label, if it must."""
        return ""

    def home(self, subject: str) -> str:
        """The package in which a subject, or a package's own file, will be."""
        return package_of(subject)

    def spell(
        self, workspace: Workspace, label: str, path: str, old: str, reader: str, short: bool
    ) -> str | None:
        """How to write a label for a subject or a package, in the place of the text `old`."""
        # A file that other repositories read needs the prefix that it had.
        is_plain = path == workspace.build_file(package_of(reader)) and reader[0] != "@"
        like, readers = "" if is_plain else old, [self.home(reader)]
        return workspace.spell(label, path, like=like, readers=readers, relative=short)

    def refuse(self, label: str) -> None:
        """Is told of each old label that has to stay somewhere."""

    def respelt(self, piece: str, reader: str) -> str:
        """The new text of a literal from which labels are computed, such as `//old/%s`."""
        return piece

    def rewriting(
        self, editors: Editors, string: str, old: str, new: Sequence[str], reader: str
    ) -> Rewriting:
        """For a label of a subject, or of a package's own file."""
        package, home = package_of(reader), self.home(reader)

        def spell(label: str, path: str, was: str, short: bool) -> str | None:
            return self.spell(editors.workspace, label, path, was, reader, short)

        respelt = partial(self.respelt, reader=reader)
        return Rewriting(editors, string, old, new, spell, package, home, respelt)
