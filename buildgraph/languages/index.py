"""Joins the languages' answers for one state of a workspace. It names no language itself."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator
from functools import cache, cached_property
from typing import TYPE_CHECKING, NamedTuple, TypeVar

from buildgraph.diagnostics import Diagnostic, Span
from buildgraph.graph.users import Users
from buildgraph.languages.c.language import C
from buildgraph.languages.directives import Directives
from buildgraph.languages.go.language import Go
from buildgraph.languages.java.language import Java
from buildgraph.languages.language import Import, Language, Need, Resolution, Root, Status, When
from buildgraph.languages.proto.language import Proto
from buildgraph.languages.python.language import Python
from buildgraph.languages.rule_files import (
    PUBLIC_SOURCES,
    SOURCES,
    RuleFiles,
    execution_path,
    is_unseen,
)
from buildgraph.languages.typescript.language import TypeScript
from buildgraph.languages.views import View, Views
from buildgraph.loading.files import is_bzl_file, scan_text
from buildgraph.loading.model.targets import Rule, SourceFile
from buildgraph.tuples import new_tuple

if TYPE_CHECKING:
    from buildgraph.loading.workspace import Workspace

T = TypeVar("T")
L = TypeVar("L", bound=Language)

LANGUAGES: tuple[type[Language], ...] = (
    C,
    Proto,
    Python,
    Go,
    Java,
    TypeScript,
)
"""Every command imports these modules, so each imports its parser only when it parses."""
_WHEN = {int(each): each for each in When}
_MOST_SEARCHED = 16
"""Searching a text for more stems than this takes longer than reading its cached imports."""


class ResolvedImport(NamedTuple):
    """An import, as one rule resolves it."""

    view: View
    path: str
    """The importing file; empty if it is an option of the rule."""
    wanted: Import
    found: Resolution


class Stems:
    """For each language, the stems that a question is about. See `Language.file_stems`."""

    def __init__(self) -> None:
        self._sets: dict[type[Language], set[str]] = {each: set() for each in LANGUAGES}

    def __bool__(self) -> bool:
        return any(self._sets.values())

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Stems) and self._sets == other._sets

    def __getitem__(self, language: Language) -> set[str]:
        return self._sets[type(language)]

    def add_files(self, index: Index, paths: Iterable[str]) -> None:
        paths = [path for path in paths if not is_unseen(path)]
        for language in index.languages if paths else ():
            self[language].update(x for path in paths for x in language.file_stems(path))

    def add_imports(self, language: Language, path: str, imports: Iterable[Import]) -> None:
        self[language].update(x for each in imports for x in language.import_stems(path, each))

    def covered(self, language: Language, path: str, imports: Iterable[Import]) -> list[Import]:
        lacks, stems_of = self[language].isdisjoint, language.import_stems
        return [each for each in imports if not lacks(stems_of(path, each))]


class Index:
    def __init__(self, workspace: Workspace, tracked: Stems | None = None) -> None:
        """Only for a file with a `tracked` stem is FOUND told from UNOWNED: see `views`."""
        self.workspace = workspace
        self.files = workspace.shared(RuleFiles)
        self.directives = Directives(workspace)
        self.languages = [language(self) for language in LANGUAGES]
        tracked = Stems() if tracked is None else tracked
        self.views = [Views(language, tracked[language]) for language in self.languages]
        self._imports = self.files.imports
        self.offered_roots = cache(self._offered_roots)

    @property
    def users(self) -> Users:
        return self.workspace.shared(Users)

    def language(self, kind: type[L]) -> L:
        return next(each for each in self.languages if isinstance(each, kind))

    def languages_of(self, rule: Rule) -> list[Language]:
        """Those that a rule may compile."""
        return [language for language in self.languages if language.may_build(rule)]

    def views_in(self, language: type[Language]) -> Views:
        return next(views for views in self.views if type(views.language) is language)

    def views_of(self, rule: Rule) -> list[Views]:
        """Those of the languages that a rule may compile."""
        return [views for views in self.views if views.language.may_build(rule)]

    def sources(self, language: Language, rule: Rule) -> list[str]:
        """A file of another type counts if it is offered to importers."""
        if (key := (language.name, rule.label)) not in self.files.sources:
            public = self.files.of(rule, PUBLIC_SOURCES) if language.is_textual else {}
            paths = (path for path in self.files.of(rule) if not is_unseen(path))
            self.files.sources[key] = [x for x in paths if x in public or language.reads(x)]
        return self.files.sources[key]

    def imports(self, language: Language, path: str) -> list[Import]:
        if (language.name, path) not in self._imports:
            self.scan(language, [path])
        return self._imports.setdefault((language.name, path), [])

    def scan(
        self, language: Language, paths: Iterable[str], stems: Collection[str] | None = None
    ) -> list[str]:
        """Reads the imports of many files at once. Gives at least those that name any stem."""
        on_disk = filter(self.files.is_on_disk, dict.fromkeys(paths))
        paths = [path for path in on_disk if language.reads(path) or self.text(language, path)]
        if stems is not None and len(stems) <= _MOST_SEARCHED:
            paths = [x for x in paths if language.may_import(x, self.text(language, x), stems)]

        def plain(at: str, text: str) -> list[tuple[str, str, int, int, int]]:
            found = language.imports(at, text)
            return [(x.name, x.style, int(x.when), x.span.start, x.span.end) for x in found]

        unread = [path for path in paths if (language.name, path) not in self._imports]
        for path, rows in self.facts(f"imports {language.name}", unread, plain).items():
            at = self.files.disk_path(path)
            self._imports[language.name, path] = [
                new_tuple(Import, (name, style, _WHEN[when], new_tuple(Span, (at, start, end))))
                for name, style, when, start, end in rows
            ]
        return paths

    def facts(
        self, question: str, paths: Iterable[str], work_out: Callable[[str, str], T]
    ) -> dict[str, T]:
        """Plain data about each file, from its path on disk and its text; cached by content."""
        disk, read = {self.files.disk_path(x): x for x in paths}, self.workspace.read_text
        answers = self.workspace.by_content(question, disk, lambda at: work_out(at, read(at) or ""))
        return {disk[at]: answer for at, answer in answers.items()}

    def scan_rules(self, rules: Iterable[Rule]) -> None:
        rules = list(rules)
        for language in self.languages:
            compiling = filter(language.may_build, rules)
            self.scan(language, (x for rule in compiling for x in self.sources(language, rule)))

    def meaning(self, view: View, path: str, wanted: Import) -> Resolution:
        """What an import resolves to or, failing that, would with one more dependency."""
        found = view.language.resolve(view, path, wanted)
        if found.status is Status.OUTSIDE and not view.language.is_standard(wanted):
            return view.language.guess(view, path, wanted, self.offered_roots(view.views))
        return found

    def uses(self, view: View) -> Iterator[ResolvedImport]:
        """The imports of a rule's own sources and options, but for those that are switched off."""
        assert view.rule
        language = view.language
        own = [("", each) for each in language.implied_imports(view.rule)]
        for path in self.sources(language, view.rule):
            own += ((path, x) for x in self.imports(language, path) if x.when is not When.NEVER)
        return (
            ResolvedImport(view, path, each, self.meaning(view, path, each)) for path, each in own
        )

    def needs(self, use: ResolvedImport) -> list[Need]:
        """The direct dependencies that an import calls for. Gazelle's `resolve` comes first."""
        language, rule = use.view.language, use.view.rule
        assert rule
        label = self.directives.resolved(rule.label, language.gazelle_names, use.wanted.name)
        return [Need(use.wanted.name, (label,))] if label else language.needs(use)

    def uses_anywhere(
        self,
        stems: Stems,
        importers: Collection[str] = (),
        *,
        embedded: bool = False,
        among: Iterable[str] | None = None,
    ) -> Iterator[ResolvedImport]:
        """The imports of files with these stems, and all those of `importers`, in a rule or not.

        `embedded` takes in the inputs of rules that are in no language. `among` has the paths on
        disk of the only files to read.
        """
        paths = list(
            map(self.files.path_at, self.workspace.all_files() if among is None else among)
        )
        inputs = self._inputs() if embedded else set()
        for views in self.views:
            language = views.language
            if not (stems[language] or any(map(language.reads, importers))):
                continue
            compilers: dict[str, list[Rule]] = defaultdict(list)
            for rule in filter(language.may_build, self.rules):
                for path in self.sources(language, rule):
                    compilers[path].append(rule)
            read = [
                path
                for path in paths
                if language.reads(path)
                or path in compilers
                or (path in inputs and self._embeds(language, path))
            ]
            whole = self.scan(language, (path for path in read if path in importers))
            for path in sorted({*whole, *self.scan(language, read, stems[language])}):
                wanted = self.imports(language, path)
                wanted = wanted if path in importers else stems.covered(language, path, wanted)
                rules: list[Rule | None] = [*compilers.get(path, ())] or [None]
                for view in map(views.of, rules) if wanted else ():
                    yield from (
                        ResolvedImport(view, path, x, self.meaning(view, path, x)) for x in wanted
                    )

    def text(self, language: Language, path: str) -> str:
        """Empty for a file of another type that is binary or huge."""
        if language.reads(path):
            return self.files.text(path)
        return scan_text(self.workspace.files, self.files.disk_path(path))

    def _embeds(self, language: Language, path: str) -> bool:
        text = self.text(language, path) if language.embedded_marks else ""
        return any(mark in text for mark in language.embedded_marks)

    def _inputs(self) -> set[str]:
        return {
            execution_path(label)
            for package in self.workspace.packages(self.workspace.editable_package_ids())
            for label, target in package.targets.items()
            if isinstance(target, SourceFile)
            and not (is_bzl_file(label) or label.endswith((":BUILD", ":BUILD.bazel")))
        }

    def owners(self, path: str) -> list[Rule]:
        """The rules that surely compile a file, or offer it to importers."""
        return self._owners.get(path, [])

    def is_owner(self, label: str, path: str) -> bool:
        """The same question for one rule, which takes no look at the others."""
        rule = self.files.rule(label)
        return bool(rule and path in self._owned(rule))

    def _owned(self, rule: Rule) -> Collection[str]:
        has_sources = not rule.attrs.keys().isdisjoint(SOURCES)
        builds = has_sources and any(language.builds(rule) for language in self.languages)
        return self.files.of(rule) if builds else ()

    @cached_property
    def rules(self) -> list[Rule]:
        """Of the main repository, and of the others on disk that it reaches."""
        packages = self.workspace.packages(self.workspace.seen_package_ids())
        return [rule for package in packages for rule in package.rules.values()]

    @cached_property
    def _owners(self) -> dict[str, list[Rule]]:
        owners = defaultdict(list)
        for rule in self.rules:
            for path in self._owned(rule):
                owners[path].append(rule)
        return owners

    def _offered_roots(self, views: Views) -> list[Root]:
        """Those that a rule could get by depending on any other."""
        rules = filter(views.language.builds, self.rules)
        return list(dict.fromkeys(root for rule in rules for root in views.language.roots(rule)))


class _Imports:
    """The imports of the files that have been asked about, in one state of a workspace."""

    def __init__(self, workspace: Workspace) -> None:
        self.of: dict[str, list[ResolvedImport]] = {}


def imports_of(workspace: Workspace, paths: Collection[str]) -> list[tuple[ResolvedImport, str]]:
    """Each import of one of these files, or of a file that is made from one, with that one."""
    known = workspace.shared(_Imports).of
    if new := {path: list[ResolvedImport]() for path in paths if path not in known}:
        index = Index(workspace, stems := Stems())
        stems.add_files(index, new)
        for use in index.uses_anywhere(stems):
            for file in use.found.files:
                origin = index.files.origin(file)
                for source in new.keys() & {file, origin and execution_path(origin)}:
                    new[source].append(use)
        known |= new
    return [(use, path) for path in sorted(paths) for use in known[path]]


def importers(workspace: Workspace, paths: Collection[str]) -> Iterable[Diagnostic]:
    """The imports of these files in all other files."""
    found: dict[Span, Diagnostic] = {}
    for (view, path, wanted, meaning), source in imports_of(workspace, paths):
        if path not in paths:
            file = source if source in meaning.files else meaning.files[0]
            found.setdefault(
                wanted.span, Diagnostic(f"this {view.language.verb} {file}", wanted.span)
            )
    return found.values()
