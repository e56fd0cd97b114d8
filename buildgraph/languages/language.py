"""What a language must answer. It knows nothing of steps or checks.

1. `imports`: what does this file import, and where is that written?
2. `provides`: which files does this rule give to importers, and under which names?
3. `resolve`: which file does this import mean, here?
4. `spellings` and `respell`: how does this importer spell that file?

A language whose sources declare their own names also says how those `follow` a move, and which
`faults` of its own a change brings. search.py has the answers that suit imports by path, and
renaming.py the optional interfaces for symbols.

A file goes by its path in Bazel's execution root: `a/b.h`, or `external/REPOSITORY/a/b.h`.
"""

from __future__ import annotations

import posixpath
from abc import ABC, abstractmethod
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from enum import Enum, IntEnum
from functools import lru_cache
from typing import TYPE_CHECKING, ClassVar, NamedTuple

from buildgraph.diagnostics import Diagnostic, Span
from buildgraph.loading.files import join
from buildgraph.loading.model.targets import Rule
from buildgraph.text.text_proposal import TextProposal

if TYPE_CHECKING:
    from buildgraph.languages.change import Change, Following
    from buildgraph.languages.index import Index, ResolvedImport
    from buildgraph.languages.views import View, Views
    from buildgraph.loading.model.edges import Edge

UNPARSED = "unparsed"
"""The style of the nameless import that marks a source's first syntax error."""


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


class Need(NamedTuple):
    """A direct dependency that an import calls for."""

    subject: str
    """For messages: the label of the file, or the imported name."""
    libraries: tuple[str, ...]
    """Any one will do. With several the import is ambiguous, and nothing is guessed."""
    others: tuple[str, ...] = ()
    """These do too where a rule has them, but are never added."""
    obstacle: str = ""
    """Why none of them can be added, if that is so."""
    is_certain: bool = False
    """Whether some build has the import, though it is conditional, and any may have the library."""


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
    key: ClassVar[str]
    """As a step's `language` names it."""
    gazelle_names: ClassVar[tuple[str, ...]] = ()
    """As Gazelle's directives name it."""
    verb: ClassVar[str] = "imports"
    public_attributes: ClassVar[tuple[str, ...]] = ("srcs",)
    """Those that hold the files which a rule's users may import."""
    is_textual: ClassVar[bool] = False
    """Whether an imported file's own imports are resolved for the rule that imports it."""
    is_strict: ClassVar[bool] = False
    """Whether a dependency that `is_idle` gives nothing to the rule or its users, and can go."""
    imports_libraries: ClassVar[bool] = False
    """Whether an import means a whole library, so that only `follow` can tell who needs a part."""
    forwarding_lists: ClassVar[tuple[str, ...]] = ()
    """If a library takes no source of another package: those by which it passes another on."""
    embedding_attribute: ClassVar[str] = ""
    """It lists the files that are compiled into the sources which name them."""
    embedded_marks: ClassVar[tuple[str, ...]] = ()
    """A rule's input of another type with any of these may hold imports, as a template does."""
    mending_step: ClassVar[str] = ""
    """The step whose `from` and `to` replace an import."""

    def __init__(self, index: Index) -> None:
        self.index, self.files = index, index.files

    @property
    def views(self) -> Views:
        return self.index.views_in(type(self))

    # Sources and their imports

    @abstractmethod
    def reads(self, path: str) -> bool:
        """Whether a file of this name is in the language."""

    def is_code(self, path: str) -> bool:
        """Whether the steps on sources edit such a file: a template only has its imports read."""
        return self.reads(path)

    def is_data(self, path: str) -> bool:
        """Whether such a file among a rule's sources imports nothing."""
        return False

    @abstractmethod
    def imports(self, path: str, text: str) -> list[Import]:
        """It depends on the text alone, and is cached by it. See `UNPARSED`."""

    def implied_imports(self, rule: Rule) -> list[Import]:
        """Those that a rule's options make."""
        return []

    def late_errors(self, rule: Rule) -> list[Span]:
        """Syntax errors that `imports` does not look for, since that would take too long."""
        return []

    def roots(self, rule: Rule) -> Iterable[Root]:
        """Those of `provides`, for a rule that it `builds`. They are asked of every such rule."""
        return self.provides(rule).roots

    def file_stems(self, path: str) -> Collection[str]:
        """Empty if no import can mean the file, which need not exist.

        Stems keep a change's work small. Wherever a file's coming, going or moving can alter what
        an import means, the two must share a stem.
        """
        return (stem(path),) if self.reads(path) else ()

    def import_stems(self, path: str, wanted: Import) -> Collection[str]:
        return (stem(wanted.name),)

    def may_import(self, path: str, text: str, stems: Collection[str]) -> bool:
        """False only if the text surely has no import with any of these stems."""
        return any(each in text for each in stems)

    # Rules

    @abstractmethod
    def builds(self, rule: Rule) -> bool:
        """Whether the rule surely compiles the language, and takes libraries in `deps`."""

    def may_build(self, rule: Rule) -> bool:
        """Also for a rule or macro whose implementation we cannot see."""
        return self.builds(rule)

    @abstractmethod
    def provides(self, rule: Rule) -> Provision:
        """For a rule of any kind, since aliases and macros stand between libraries."""

    def options(self, rule: Rule) -> set[Option]:
        """Those of every branch."""
        return set()

    def initial_values(self, rule: Rule) -> Mapping[str, str | list[str]]:
        """The attributes that a new rule ought to have, where they are not given."""
        return {}

    def is_package(self, label: str) -> bool:
        """Whether it is a package manager's library, which gives only what is imported of it."""
        return False

    def package_dependencies(self, label: str) -> list[Edge]:
        """Those that a lock file gives a package, if its users can import from them too."""
        return []

    # Resolution

    @abstractmethod
    def resolve(self, view: View, path: str, wanted: Import) -> Resolution:
        """What the file at `path` gets in a view."""

    def guess(self, view: View, path: str, wanted: Import, roots: Iterable[Root]) -> Resolution:
        """What an import that does not resolve could mean, given any of the workspace's roots."""
        return Resolution(Status.OUTSIDE)

    def is_standard(self, wanted: Import) -> bool:
        """Whether it names a part of the standard library."""
        return False

    def may_be_outside(self, wanted: Import) -> bool:
        """Whether it is written as an import from the system is."""
        return False

    # Dependencies

    def is_judged(self, rule: Rule) -> bool:
        """Whether `deps` is all that it imports from, so that the checks can judge it."""
        kind = rule.rule_class
        return self.builds(rule) and "deps" in kind.attributes and not kind.opaque

    def direct_dependencies(self, rule: Rule) -> set[str] | None:
        """Those that count as the rule's own; None if libraries without sources forward theirs."""
        return None

    @abstractmethod
    def needs(self, use: ResolvedImport) -> list[Need]:
        """Those of one import, whether the rule has them or not."""

    @abstractmethod
    def is_idle(self, view: View, label: str, uses: Sequence[ResolvedImport]) -> bool:
        """Whether a dependency has files to import, of which the view's rule surely uses none."""

    def linkage(self, rule: Rule) -> Linkage:
        return Linkage()

    def words(self, text: str) -> frozenset[str]:
        """The names that a source uses, to hold against `Linkage.symbols`."""
        return frozenset()

    def declared(self, text: str, *, types: bool = False) -> frozenset[str]:
        """The names that a source declares for another to define, and those of its `types`."""
        return frozenset()

    # Moves

    def spellings(
        self, view: View, path: str, old: Import, was: Resolution, file: str
    ) -> Iterator[Import]:
        """Imports that may give `file`, those first that are most like the old one.

        A language whose `follow` rewrites its imports has none.
        """
        return iter(())

    def respell(self, path: str, text: str, new: Mapping[tuple[str, str], Import]) -> TextProposal:
        """Edits that replace imports, which are given by name and style."""
        return TextProposal()

    def follow(self, change: Change) -> Following | None:
        """Runs for every move, once its labels are right and before its imports are respelt."""
        return None

    def faults(self, change: Change) -> Iterable[Diagnostic]:
        """What a change breaks although every import keeps its file. Runs in every proof."""
        return ()

    def keeps_to_package(self, rule: Rule) -> bool:
        """Whether it takes no source of another package, so `follow` hands over one that moves."""
        return False

    def embedded(self, path: str) -> Iterable[str]:
        """The files of its rule's `embedding_attribute` that a source is compiled with."""
        return ()

    def companions(self, rule: Rule) -> list[str]:
        """The rules of its package that cannot stay if it goes to another."""
        return []

    def qualified_names(self, path: str) -> Iterable[str]:
        """Those by which a string or a script may name a file, to list once it has gone."""
        return ()

    # Moves that land in parts

    def forwarder(self, path: str, file: str, root: Root | None) -> str | None:
        """The text at `path` that gives importers all of `file`, or None if none soundly can.

        `root` is where they find `path`.
        """
        return None

    def takes_forwarder(self, use: ResolvedImport) -> bool:
        """Whether an import would work as well with a forwarder in the place of its file."""
        return True

    def keeps_interface(self, old: str, new: str) -> bool:
        """Whether two texts of a source surely declare the same names for other sources."""
        return False


def unparsed(path: str, offset: int) -> Import:
    return Import("", UNPARSED, When.ALWAYS, Span(path, offset, offset))


@lru_cache(1 << 14)
def stem(path: str) -> str:
    """What a file's name has in common with those of the files that are generated from it."""
    name = path.rpartition("/")[2].partition(".")[0]
    return name.removesuffix("_generated").removesuffix("_mock")


def _rebased(path: str, old: str, new: str) -> str | None:
    if old and not path.startswith(old + "/"):
        return None
    return join(new, path[len(old) + 1 :] if old else path)
