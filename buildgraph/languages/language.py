"""What a language must answer. It knows nothing of steps or checks.

1. `imports`: what does this file import, and where is that written?
2. `provides`: which files does this rule give to importers, and under which names?
3. `resolve`: which file does this import mean, here?
4. `spellings` and `respell`: how does this importer spell that file?

A file goes by its path in Bazel's execution root: `a/b.h`, or `external/REPOSITORY/a/b.h`.
"""

from __future__ import annotations

import posixpath
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Mapping, Sequence
from enum import Enum, IntEnum
from functools import lru_cache
from typing import TYPE_CHECKING, ClassVar, NamedTuple

from buildgraph.diagnostics import Span
from buildgraph.loading.files import join

if TYPE_CHECKING:
    from buildgraph.languages.rule_files import RuleFiles
    from buildgraph.languages.views import View
    from buildgraph.loading.model.edges import Edge
    from buildgraph.loading.model.targets import Rule
    from buildgraph.text.edits import Edit


class When(IntEnum):
    ALWAYS = 0
    SOMETIMES = 1
    PROBED = 2
    """The source only asks whether the file is there."""
    NEVER = 3
    """In code that is switched off."""


class Import(NamedTuple):
    name: str
    """Empty if it is computed, so that it may be anything."""
    style: str
    """The language's own mark for the way in which it is looked up."""
    when: When
    span: Span


class Root(NamedTuple):
    """A place in which the name `prefix/x` is the file `folder/x`."""

    rank: int
    """Lower ranks are searched first. Rank 0 needs no attribute: it is a repository's root."""
    folder: str
    prefix: str = ""
    only: frozenset[str] | None = None
    """If no other files than these are to be found here."""
    always: bool = True
    """False if a `select()` chooses it."""

    def name_of(self, path: str) -> str | None:
        return _rebased(path, self.folder, self.prefix)

    def path_of(self, name: str) -> str | None:
        path = _rebased(name, self.prefix, self.folder)
        return path and posixpath.normpath(path)


class Provision(NamedTuple):
    """What a rule gives to its own sources and, but for the private parts, to its users."""

    files: Mapping[str, bool] = {}
    """Each with whether every configuration has it. A label stands for files that are unseen."""
    roots: tuple[Root, ...] = ()
    dependencies: Sequence[Edge] = ()
    private_roots: tuple[Root, ...] = ()
    private_dependencies: Sequence[Edge] = ()


class Status(Enum):
    FOUND = "found"
    """One file, which the rule or a dependency provides."""
    AMBIGUOUS = "ambiguous"
    """One of several, by configuration or by which dependency is missing; or a computed name."""
    UNOWNED = "unowned"
    """One file of the workspace, which neither the rule nor a dependency provides."""
    OUTSIDE = "outside"
    """Of the system, or of a repository that is not on disk."""


class Resolution(NamedTuple):
    status: Status
    files: tuple[str, ...] = ()
    """In the order of the search."""
    root: Root | None = None
    """Where the first was found; None if that is beside the importer."""
    declared: bool = False
    """Whether the rule or its dependencies provide the files."""
    always: bool = False
    """Whether they do so in every configuration."""
    passed: str = ""
    """A file that comes earlier in the search, and that only Bazel's sandbox hides."""

    @property
    def file(self) -> str:
        return self.files[0] if self.files else ""


class Linkage(NamedTuple):
    """What a library gives to its users although they import nothing of it."""

    essential: bool = False
    """Whether it acts by being linked, as a library with `main` does."""
    effects: frozenset[object] = frozenset()
    """What may matter to any user, unless another library has the same effect."""
    symbols: frozenset[frozenset[str]] = frozenset()
    """For each thing that it defines, the words that a source needs in order to use it."""
    hooks: bool = False
    """Whether it defines something that none of its own files offers to importers."""
    implements: frozenset[str] = frozenset()
    """For each source, `/` and its path without the suffix: another library may have its header."""


class Option(NamedTuple):
    """Something that a rule tells its compiler, and that sources may rest on."""

    name: str
    """The word by which a source uses it; empty if any source may."""
    value: str
    is_public: bool = False
    """Whether the rule's users get it too."""


class Language(ABC):
    name: ClassVar[str]
    verb: ClassVar[str] = "imports"
    public_attributes: ClassVar[tuple[str, ...]] = ("srcs",)
    """Those that hold the files which a rule's users may import."""
    is_textual: ClassVar[bool] = False
    """Whether an imported file's own imports are resolved for the rule that imports it."""
    mending_step: ClassVar[str] = ""
    """The step whose `from` and `to` replace an import."""

    def __init__(self, files: RuleFiles) -> None:
        self.files = files

    @abstractmethod
    def reads(self, path: str) -> bool:
        """Whether a file of this name is in the language."""

    @abstractmethod
    def builds(self, rule: Rule) -> bool:
        """Whether the rule surely compiles the language, and takes libraries in `deps`."""

    @abstractmethod
    def imports(self, path: str, text: str) -> list[Import]:
        """It depends on the text alone, and is cached by it."""

    @abstractmethod
    def provides(self, rule: Rule) -> Provision:
        """For a rule of any kind, since aliases and macros stand between libraries."""

    @abstractmethod
    def resolve(self, view: View, path: str, wanted: Import) -> Resolution:
        """What the file at `path` gets in a view."""

    @abstractmethod
    def spellings(
        self, view: View, path: str, old: Import, was: Resolution, file: str
    ) -> Iterator[Import]:
        """Imports that may give `file`, those first that are most like the old one."""

    @abstractmethod
    def respell(self, path: str, text: str, new: Mapping[tuple[str, str], Import]) -> list[Edit]:
        """Edits that replace imports, which are given by name and style."""

    def guess(self, view: View, path: str, wanted: Import, roots: Iterable[Root]) -> Resolution:
        """What an import that does not resolve could mean, given any of the workspace's roots."""
        return Resolution(Status.OUTSIDE)

    def may_build(self, rule: Rule) -> bool:
        """Also for a rule or macro whose implementation we cannot see."""
        return self.builds(rule)

    def implied_imports(self, rule: Rule) -> list[Import]:
        """Those that a rule's options make."""
        return []

    def options(self, rule: Rule) -> set[Option]:
        """Those of every branch."""
        return set()

    def is_embedded_in(self, text: str) -> bool:
        """Whether a rule's input of another type may hold imports, as a template does."""
        return False

    def may_be_outside(self, wanted: Import) -> bool:
        """Whether it is written as an import from the system is."""
        return False

    def is_standard(self, wanted: Import) -> bool:
        """Whether it names a part of the standard library."""
        return False

    def stem(self, wanted: Import) -> str:
        """The `stem` of every file that it can mean."""
        return stem(wanted.name)

    def words(self, text: str) -> frozenset[str]:
        """The names that a source uses, to hold against `Linkage.symbols`."""
        return frozenset()

    def linkage(self, rule: Rule) -> Linkage:
        return Linkage()


@lru_cache(1 << 14)
def stem(path: str) -> str:
    """What a file's name has in common with those of the files that are generated from it."""
    name = path.rpartition("/")[2].partition(".")[0]
    return name.removesuffix("_generated").removesuffix("_mock")


def _rebased(path: str, old: str, new: str) -> str | None:
    if old and not path.startswith(old + "/"):
        return None
    return join(new, path[len(old) + 1 :] if old else path)
