"""C, C++ and Objective-C: which file an `#include` means under Bazel.

A quoted name is tried beside the including file, then from the root of each repository in use,
then in the rule's `-iquote` folders. After that, any name is tried in the virtual folders of
`strip_include_prefix` and `include_prefix`, the rule's `-I` folders, the `includes` of the rule
and of its transitive dependencies, and its `-isystem` and `-idirafter` folders. The options that
.bazelrc gives to every build count as the rule's own.
"""

from __future__ import annotations

import posixpath
import re
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from functools import cache, cached_property
from typing import TYPE_CHECKING

from buildgraph.graph.known import forwarding_attribute
from buildgraph.languages.c import includes, linking
from buildgraph.languages.c.imports import ANGLED, NEXT, QUOTED, respell, scan_imports
from buildgraph.languages.c.options import CompilerOptions, Rank, options_of
from buildgraph.languages.change import Change, Following
from buildgraph.languages.language import (
    Import,
    Linkage,
    Option,
    Provision,
    Resolution,
    Root,
    stem,
)
from buildgraph.languages.proto.language import import_roots, is_hidden
from buildgraph.languages.renaming import RenamesMembers
from buildgraph.languages.rule_files import (
    DEPS,
    PUBLIC_SOURCES,
    SCHEMAS,
    SOURCES,
    edges_in,
    folder_in_package,
    has_unknown,
    is_custom_library,
    is_unseen,
    strings_of,
)
from buildgraph.languages.search import WORKSPACE_ROOT, PathLanguage, beside
from buildgraph.languages.views import View
from buildgraph.loading.model.attributes import Select
from buildgraph.loading.model.targets import Rule
from buildgraph.text.text_proposal import TextProposal

if TYPE_CHECKING:
    from buildgraph.languages.index import ResolvedImport

_is_c_kind = cache(re.compile(r"(?:^|_)(?:cc|objc|cuda)_(?!toolchain)").search)
_DESCRIBED = re.compile(r"(?:cc|objc|proto|cc_proto)_(?:library|import|binary|test)").fullmatch
_WITH_INCLUDES = (".y", ".yy", ".l", ".ll", ".lex", ".cl", ".metal", ".i", ".h.in", ".c.in")
_OF_OTHER_LANGUAGES = (
    ".py",
    ".go",
    ".java",
    ".kt",
    ".scala",
    ".ts",
    ".tsx",
    ".js",
    ".rs",
    ".swift",
)
_NO_LIBRARIES = {*SOURCES, "data", "tools", "implementation_deps"}
_is_standard = re.compile(
    r"(?:assert|complex|ctype|errno|fcntl|features|fenv|float|inttypes|limits|locale|malloc|math"
    r"|memory|pthread|sched|setjmp|signal|std\w+|strings?|threads|time|unistd|wchar|wctype"
    r"|sys/\w+)\.h|\w+"
).fullmatch


class C(PathLanguage, RenamesMembers):
    name = "C and C++"
    key = "c"
    gazelle_names = ("cc",)
    verb = "includes"
    public_attributes = PUBLIC_SOURCES
    is_textual = True
    embedded_marks = ("#include", "#import")
    mending_step = "replace_include"

    def reads(self, path: str) -> bool:
        return includes.is_c_source(path) or path.endswith(_WITH_INCLUDES)

    def file_stems(self, path: str) -> Collection[str]:
        """A file of almost any type may be included, such as a `.def` table."""
        return () if path.endswith(_OF_OTHER_LANGUAGES) else (stem(path),)

    def builds(self, rule: Rule) -> bool:
        attributes = rule.rule_class.attributes
        is_like = "hdrs" in attributes and "copts" in attributes
        return is_like or bool(_is_c_kind(rule.rule_class.kind))

    def may_build(self, rule: Rule) -> bool:
        kind = rule.rule_class
        if (builds := self.builds(rule)) or not is_custom_library(rule):
            return builds
        paths = filter(includes.is_c_source, self.files.of(rule))
        return any(kind.opaque or not includes.is_header(path) for path in paths)

    def imports(self, path: str, text: str) -> list[Import]:
        return scan_imports(path, text)

    @cached_property
    def _options(self) -> CompilerOptions:
        return CompilerOptions(self.files.workspace)

    def implied_imports(self, rule: Rule) -> list[Import]:
        return self._options.implied_imports(rule)

    def options(self, rule: Rule) -> set[Option]:
        return options_of(rule)

    def may_be_outside(self, wanted: Import) -> bool:
        return wanted.style.startswith(ANGLED) or self.is_standard(wanted)

    def is_standard(self, wanted: Import) -> bool:
        return bool(_is_standard(wanted.name))

    def provides(self, rule: Rule) -> Provision:
        kind, forwarding = rule.rule_class, forwarding_attribute(rule)
        if not (kind.definition or kind.opaque or forwarding or _DESCRIBED(kind.kind)):
            return Provision()
        public = self.files.of(rule, PUBLIC_SOURCES)
        files = {
            path: not listed.condition
            for path, listed in self.files.of(rule).items()
            if path in public or is_unseen(path) or path.endswith(SCHEMAS) or _is_header(path)
        }
        attributes: Iterable[str] = (forwarding,) if forwarding else ("deps", "exports")
        if kind.opaque or (kind.definition and not _DESCRIBED(kind.kind)):
            files |= dict.fromkeys([rule.label, *self.files.named_outputs(rule)], True)
            attributes = [name for name in rule.attrs if name not in _NO_LIBRARIES]
        elif has_unknown(rule, (*DEPS, *SOURCES)):
            files[rule.label] = True
        return Provision(
            files,
            tuple(self.roots(rule)),
            edges_in(rule, tuple(attributes)),
            tuple(self._options.private_roots(rule)),
            edges_in(rule, ("implementation_deps",)),
        )

    def roots(self, rule: Rule) -> Iterator[Root]:
        yield from self.repository_root(rule)
        yield from self.virtual_root(
            rule, Rank.VIRTUAL, "hdrs", "strip_include_prefix", "include_prefix"
        )
        yield from import_roots(self, rule, Rank.VIRTUAL)
        always = type(rule.attrs.get("includes")) is not Select
        for folder in strings_of(rule, "includes"):
            yield Root(Rank.INCLUDES, folder_in_package(rule, folder), always=always)

    def _file_in(self, root: Root, name: str) -> str:
        file = super()._file_in(root, name)
        schema = self._provided_as(file) if file else file
        return "" if schema != file and is_hidden(self, root, name, file, schema) else file

    def candidates(
        self, view: View, path: str, wanted: Import
    ) -> Iterator[tuple[Root | None, str]]:
        is_quoted = wanted.style.startswith(QUOTED)
        near = self.file_in(beside(path), wanted.name) if wanted.style == QUOTED else ""
        # Generated files lie in a tree of their own, so are beside no source.
        if near and self.files.is_on_disk(near):
            yield None if "/" in path else WORKSPACE_ROOT, near
        for root in (WORKSPACE_ROOT, *view.roots):
            file = self.file_in(root, wanted.name) if is_quoted or root.rank > Rank.QUOTE else ""
            if file and not (file == path and wanted.style.endswith(NEXT)):
                yield root, file

    def guess(self, view: View, path: str, wanted: Import, roots: Iterable[Root]) -> Resolution:
        if self.is_standard(wanted):
            roots = ()
        elif wanted.style.startswith(QUOTED):
            near = super().guess(view, path, wanted, [beside(path)])
            if near.files:
                return near._replace(root=None)
        elif "/" in wanted.name:
            roots = [WORKSPACE_ROOT, *roots]  # A toolchain may pass `-I.`.
        elif view.rule:
            roots = ()  # A bare <name.h> is more likely the system's than an unused library's.
        return super().guess(view, path, wanted, roots)

    def spellings(
        self, view: View, path: str, old: Import, was: Resolution, file: str
    ) -> Iterator[Import]:
        if was.root is None:
            near = posixpath.relpath(file, posixpath.dirname(path) or ".")
            if old.name.startswith("../") or not near.startswith("../"):
                yield old._replace(name=near)
            public = (root for root in view.roots if root.only and file in root.only)
            yield from (old._replace(name=name) for x in public if (name := x.name_of(file)))
        yield from super().spellings(view, path, old, was, file)
        quoted = old._replace(style=old.style.replace(ANGLED, QUOTED))
        yield from super().spellings(view, path, quoted, was._replace(root=None), file)

    def respell(self, path: str, text: str, new: Mapping[tuple[str, str], Import]) -> TextProposal:
        return TextProposal(respell(path, text, new))

    def is_code(self, path: str) -> bool:
        return includes.is_c_source(path)

    @staticmethod
    def symbol(name: str) -> object:
        from buildgraph.languages.c.names import QualifiedName

        return QualifiedName.parse(name)[:2]

    def rename_symbol(
        self, paths: Sequence[str], old: str, new: str, members: bool = False
    ) -> TextProposal:
        from buildgraph.languages.c import names, source, symbols

        files = [source.Source(x, self.files.workspace.read_text(x) or "") for x in paths]
        was, now = map(names.QualifiedName.parse, (old, new))
        return symbols.rename_symbol(files, was, now, members=members)

    def rename_member(self, paths: Sequence[str], old: str, new: str) -> TextProposal:
        return self.rename_symbol(paths, old, new, members=True)

    def words(self, text: str) -> frozenset[str]:
        return linking.words(text)

    def declared(self, text: str, *, types: bool = False) -> frozenset[str]:
        return linking.declared(text, types)

    def forwarder(self, path: str, file: str, root: Root | None) -> str | None:
        name = re.sub(r"^external/[^/]+/", "", file)
        if not (_is_header(file) or file.endswith(".inc")) or re.search(r'["\\]|\*/', name):
            return None
        return f'/* Deprecated: include the header below instead. */\n#include "{name}"\n'

    def takes_forwarder(self, use: ResolvedImport) -> bool:
        """A library with a prefix renames its headers, and takes none from outside that folder."""
        owners = self.index.owners(use.found.file)
        return not any(strings_of(x, "strip_include_prefix", "include_prefix") for x in owners)

    def keeps_interface(self, old: str, new: str) -> bool:
        return linking.interface(old) == linking.interface(new)

    def follow(self, change: Change) -> Following | None:
        if not change.guards:
            return None
        from buildgraph.languages.c.guards import follow_guards

        return follow_guards(self, change)

    def linkage(self, rule: Rule) -> Linkage:
        return linking.linkage(
            self.files, rule, is_described=bool(_DESCRIBED(rule.rule_class.kind))
        )


def _is_header(path: str) -> bool:
    return includes.is_c_source(path) and includes.is_header(path)
