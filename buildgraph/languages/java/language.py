"""Java. Each name by which a file may mean a class counts as an import: in its own package a class
needs no `import`, and yet it needs a dependency."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Sequence
from functools import cache, cached_property
from typing import TYPE_CHECKING

from buildgraph.diagnostics import Diagnostic, Span
from buildgraph.languages.java.classpath import COMPILERS, Classpath
from buildgraph.languages.java.jdk import is_standard
from buildgraph.languages.java.outline import SUFFIXES, origins, outline_of
from buildgraph.languages.java.roots import is_name
from buildgraph.languages.language import (
    Import,
    Linkage,
    Need,
    Provision,
    Resolution,
    Status,
    When,
    stem,
    unparsed,
)
from buildgraph.languages.renaming import RenamesSymbols
from buildgraph.text.text_proposal import TextProposal

if TYPE_CHECKING:
    from buildgraph.languages.change import Change, Following
    from buildgraph.languages.index import Index, ResolvedImport
    from buildgraph.languages.java.artifacts import Artifacts
    from buildgraph.languages.java.idleness import Idleness
    from buildgraph.languages.java.lookup import Lookup, Meaning
    from buildgraph.languages.java.needs import NeedFinder
    from buildgraph.languages.views import View
    from buildgraph.loading.model.targets import Rule

_WILDCARD = "*"
"""The style of a wildcard import. That of any other name is its `Context` and its scope."""
_REFLECTED = "3 -1"
"""`Context.REFLECTION`, in no class. It is spelt out since unit.py is imported only to parse."""


class Java(RenamesSymbols):
    name = "Java"
    key = "java"
    gazelle_names = ("java",)
    is_strict = True

    def __init__(self, index: Index) -> None:
        super().__init__(index)
        self._classpath = Classpath(index)
        self._stems = cache(self._stems_of)

    @cached_property
    def lookup(self) -> Lookup:
        from buildgraph.languages.java.classes import Classes
        from buildgraph.languages.java.lookup import Lookup

        return Lookup(Classes(self.index, self._classpath))

    @cached_property
    def _artifacts(self) -> Artifacts:
        from buildgraph.languages.java.artifacts import Artifacts

        return Artifacts(self.index, self._classpath)

    @cached_property
    def _needs(self) -> NeedFinder:
        from buildgraph.languages.java.needs import NeedFinder

        return NeedFinder(self.lookup, self._artifacts)

    @cached_property
    def _idleness(self) -> Idleness:
        from buildgraph.languages.java.idleness import Idleness

        return Idleness(self.lookup, self._artifacts, self._needs)

    def reads(self, path: str) -> bool:
        return path.endswith(".java")

    def builds(self, rule: Rule) -> bool:
        return rule.rule_class.kind in COMPILERS

    def may_build(self, rule: Rule) -> bool:
        return self._classpath.may_compile(rule)

    def provides(self, rule: Rule) -> Provision:
        return self._classpath.provision(rule)

    def imports(self, path: str, text: str) -> list[Import]:
        from buildgraph.languages.java.classes import unit_of

        unit = unit_of(text)
        found = [] if unit.error is None else [unparsed(path, unit.error)]
        for name, is_wildcard in unit.outward_names():
            style = _WILDCARD if is_wildcard else f"{name.context:d} {name.scope}"
            when = When.SOMETIMES if style == _REFLECTED else When.ALWAYS
            found.append(Import(name.text, style, when, Span(path, *name.extent())))
        return found

    def _meaning(self, path: str, wanted: Import) -> Meaning:
        from buildgraph.languages.java.unit import Context, Name

        context, _, scope = wanted.style.partition(" ")
        kind = Context(int(context)) if scope else Context.IMPORT
        return self.lookup.meaning(
            path, Name(tuple(wanted.name.split(".")), (), kind, int(scope or -1))
        )

    def resolve(self, view: View, path: str, wanted: Import) -> Resolution:
        """The file of the last class in the name, as a nested one may be inherited from another."""
        if not wanted.name:
            return Resolution(Status.AMBIGUOUS)
        meaning = self._meaning(path, wanted)
        if not meaning.classes:
            return Resolution(Status.OUTSIDE)
        file = meaning.classes[-1].file
        rivals = [x.file for x in meaning.rivals] if file == meaning.classes[0].file else []
        if rivals[1:] and self.lookup.distance(path, file) > 1:
            return Resolution(Status.AMBIGUOUS, tuple(rivals))
        file = next(filter(view.sees, rivals), file)
        if not view.sees(file):
            return Resolution(Status.UNOWNED, (file,))
        return Resolution(Status.FOUND, (file,), None, True, view.sees(file, always=True))

    def file_stems(self, path: str) -> Collection[str]:
        return self._stems(path) if path.endswith(SUFFIXES) else ()

    def _stems_of(self, path: str) -> Collection[str]:
        text = self.files.text(path)
        return {*outline_of(path, text).names, *([stem(path)] if self.reads(path) else [])}

    def import_stems(self, path: str, wanted: Import) -> Collection[str]:
        words = wanted.name.split(".")
        return [*words, *(origin for word in words for origin, _ in origins(word))]

    def may_be_outside(self, wanted: Import) -> bool:
        return (
            wanted.style == _WILDCARD or not wanted.name[:1].islower() or self.is_standard(wanted)
        )

    def is_standard(self, wanted: Import) -> bool:
        return bool(is_standard(wanted.name))

    def direct_dependencies(self, rule: Rule) -> set[str]:
        classpath = self._classpath
        if classpath.is_strict:
            return set(classpath.direct(rule.label))
        return {rule.label, *classpath.exported(classpath.named(rule.label, "deps"))}

    def needs(self, use: ResolvedImport) -> list[Need]:
        assert use.view.rule
        label, wanted = use.view.rule.label, use.wanted
        if not wanted.name or wanted.style == _REFLECTED:
            return []
        meaning = self._meaning(use.path, wanted)
        if wanted.style == _WILDCARD and not meaning.steps:
            is_ours = wanted.name in self.lookup.classes.packages
            return [] if is_ours else self._needs.of_package(label, wanted.name)
        return self._needs.of(label, meaning)

    def is_idle(self, view: View, label: str, uses: Sequence[ResolvedImport]) -> bool:
        assert view.rule
        return self._idleness.is_idle(view.rule.label, label)

    def linkage(self, rule: Rule) -> Linkage:
        """A program may find a class by its annotation, without naming it."""
        paths = [x for x in self.files.of(rule) if self.reads(x) and self.files.is_on_disk(x)]
        is_found = bool(paths) and self._idleness.is_scanned_for(paths)
        return Linkage(effects=frozenset([rule.label] if is_found else ()))

    def is_data(self, path: str) -> bool:
        return path.endswith(".properties")

    def _is_touched_by(self, change: Change) -> bool:
        kinds = (x.rule_class.kind for _, x in change.rules)
        return any(map(self.reads, change.paths())) or any(x in COMPILERS for x in kinds)

    def follow(self, change: Change) -> Following | None:
        if not self._is_touched_by(change):
            return None
        from buildgraph.languages.java.moving import JavaMove

        following = JavaMove(self.lookup, change).following()
        return following if following.edits or following.values or following.refusals else None

    def faults(self, change: Change) -> Iterable[Diagnostic]:
        if not self._is_touched_by(change):
            return ()
        from buildgraph.languages.java.faults import JavaFaults

        before = change.before.language(Java)
        return JavaFaults(change, before.lookup, self.lookup).find()

    @staticmethod
    def symbol(name: str) -> tuple[str, ...]:
        if not is_name(dotted := name.replace("#", ".", 1)):
            raise ValueError(
                "this is no qualified name, such as `org.shop.Cart` or `org.shop.Cart.add`"
            )
        return tuple(dotted.split("."))

    def rename_symbol(self, paths: Sequence[str], old: str, new: str) -> TextProposal:
        from buildgraph.languages.java.symbols import SymbolRenaming

        renaming = SymbolRenaming(self.lookup, self.symbol(old), self.symbol(new))
        return renaming.proposal(map(self.files.path_at, paths))

    def symbol_file(self, old: str, new: str) -> tuple[str, str] | None:
        from buildgraph.languages.java.symbols import SymbolRenaming

        return SymbolRenaming(self.lookup, self.symbol(old), self.symbol(new)).file()
