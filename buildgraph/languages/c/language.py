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
from enum import IntEnum
from functools import cached_property, lru_cache
from typing import TYPE_CHECKING

from buildgraph.graph.known import forwarding_attribute
from buildgraph.languages.c import includes, linking
from buildgraph.languages.c.imports import ANGLED, NEXT, QUOTED, respell, scan_imports
from buildgraph.languages.change import Change, Following
from buildgraph.languages.language import (
    Import,
    Linkage,
    Option,
    Provision,
    Resolution,
    Root,
    When,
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
    execution_path,
    folder_in_package,
    has_unknown,
    is_custom_library,
    is_unseen,
    normal_folder,
    strings_of,
)
from buildgraph.languages.search import WORKSPACE_ROOT, PathLanguage, beside
from buildgraph.languages.views import View
from buildgraph.loading.model.attributes import Select
from buildgraph.loading.model.targets import Rule
from buildgraph.text.text_proposal import TextProposal


class _Rank(IntEnum):
    QUOTE = 1
    VIRTUAL = 2
    OPTION = 3
    INCLUDES = 4
    SYSTEM = 5
    AFTER = 6


if TYPE_CHECKING:
    from buildgraph.languages.index import ResolvedImport

_RANKS = {"I": _Rank.OPTION, "iquote": _Rank.QUOTE, "isystem": _Rank.SYSTEM}
_OPTIONS = ("copts", "cxxopts", "conlyopts")
_FOLDER_OPTION = re.compile(r"(?:^|\s)(?:-|/(?=I))(I|iquote|isystem|idirafter)\s*(\S+)")
_FILE_OPTION = re.compile(
    r"""(?:^|[\s,])(?:--?(?:include|imacros)(?:[\s=,'"]|-X(?:clang|preprocessor))*|/FI)"""
    r"""(?P<forced>[\w./+-]+)"""
    r"""|=[\\'"]*(?P<mark>["<])(?P<defined>[\w./+-]+\.(?:h|hh|hpp|inc))[\\'">]"""
)
_LOCATED_FILE = re.compile(r"-(?:include|imacros)\s*\$\(\w+ (//[\w./+-]*:[\w./+-]+)\)")
# Most rules of a workspace have the same long options.
_folders_in_options = lru_cache(256)(_FOLDER_OPTION.findall)
_files_in_options = lru_cache(256)(_FILE_OPTION.findall)
_MACRO_OPTION = re.compile(r"""(?:^|\s)['"]?[-/]D\s*(\S+)""")
_NEEDED_OPTION = re.compile(r"(?<!\S)(?:-(?:std=|[flmU])\S+|/std:\S+|-pthread)")
_macro = re.compile(r"""['"]?(\w+)(.*)""").match
_OUTPUT_FOLDER = re.compile(r"^\$\((?:BINDIR|GENDIR)\)/?")
_C_KIND = re.compile(r"(?:^|_)(?:cc|objc|cuda)_(?!toolchain)")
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
    mending_step = "replace_include"

    def reads(self, path: str) -> bool:
        return includes.is_c_source(path) or path.endswith(_WITH_INCLUDES)

    def file_stems(self, path: str) -> Collection[str]:
        """A file of almost any type may be included, such as a `.def` table."""
        return () if path.endswith(_OF_OTHER_LANGUAGES) else (stem(path),)

    def builds(self, rule: Rule) -> bool:
        attributes = rule.rule_class.attributes
        is_like = "hdrs" in attributes and "copts" in attributes
        return is_like or bool(_C_KIND.search(rule.rule_class.kind))

    def may_build(self, rule: Rule) -> bool:
        kind = rule.rule_class
        if self.builds(rule) or not is_custom_library(rule):
            return self.builds(rule)
        paths = filter(includes.is_c_source, self.files.of(rule))
        return any(kind.opaque or not includes.is_header(path) for path in paths)

    def imports(self, path: str, text: str) -> list[Import]:
        return scan_imports(path, text)

    def implied_imports(self, rule: Rule) -> list[Import]:
        """`-include a.h`, and a macro that is defined as a header's name."""
        options = strings_of(rule, *_OPTIONS, "defines", "local_defines")
        own, text = _option_files(options), " ".join(options)
        labels = _LOCATED_FILE.findall(text) if "$(" in text else ()
        probed = [*self._bazelrc_files, *((execution_path(x), QUOTED) for x in labels)]
        # What .bazelrc forces on all rules is no fault of one that never had it.
        lists = (own, When.SOMETIMES), (probed, When.PROBED)
        return [Import(*each, when, rule.span) for files, when in lists for each in files]

    @cached_property
    def _bazelrc_files(self) -> list[tuple[str, str]]:
        flags = self.files.workspace.bazelrc.flags_of_any_build()
        options = [x for name in _OPTIONS for x in flags.all(name[:-1])]
        options += [x for name in _OPTIONS for x in flags.all(f"host_{name[:-1]}")]
        per_file = (x.partition("@")[2].replace(",", " ") for x in flags.all("per_file_copt"))
        return _option_files([*options, *per_file])

    def options(self, rule: Rule) -> set[Option]:
        given = " ".join(strings_of(rule, *_OPTIONS, "linkopts"))
        found = {Option("", flag) for flag in _NEEDED_OPTION.findall(given)}
        found.update([Option("", "alwayslink")] if rule.value("alwayslink") else ())
        own = [*_MACRO_OPTION.findall(given), *strings_of(rule, "local_defines")]
        for texts, is_public in ((own, False), (strings_of(rule, "defines"), True)):
            macros = filter(None, map(_macro, texts))
            found.update(Option(x[1], x[2] or "=1", is_public) for x in macros)
        return found

    def is_embedded_in(self, text: str) -> bool:
        return "#include" in text or "#import" in text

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
            tuple(self._roots(rule)),
            edges_in(rule, tuple(attributes)),
            tuple(self._private_roots(rule)),
            edges_in(rule, ("implementation_deps",)),
        )

    def _roots(self, rule: Rule) -> Iterator[Root]:
        yield from self.repository_root(rule)
        yield from self.virtual_root(
            rule, _Rank.VIRTUAL, "hdrs", "strip_include_prefix", "include_prefix"
        )
        yield from import_roots(self, rule, _Rank.VIRTUAL)
        always = type(rule.attrs.get("includes")) is not Select
        for folder in strings_of(rule, "includes"):
            yield Root(_Rank.INCLUDES, folder_in_package(rule, folder), always=always)

    def _private_roots(self, rule: Rule) -> Iterator[Root]:
        for folder in strings_of(rule, "local_includes"):
            yield Root(_Rank.OPTION, folder_in_package(rule, folder))
        yield from self._bazelrc_roots
        for name in _OPTIONS:
            always = type(rule.attrs.get(name)) is not Select
            yield from _option_roots(strings_of(rule, name), always=always)

    @cached_property
    def _bazelrc_roots(self) -> list[Root]:
        flags = self.files.workspace.bazelrc.flags("build")
        return [root for name in _OPTIONS for root in _option_roots(flags.all(name[:-1]))]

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
        for root, file in super().candidates(view, path, wanted):
            is_searched = is_quoted or (root and root.rank > _Rank.QUOTE)
            if is_searched and not (wanted.style.endswith(NEXT) and file == path):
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


def _option_files(options: list[str]) -> list[tuple[str, str]]:
    found = _files_in_options(" ".join(options))
    return [(forced or defined, mark or QUOTED) for forced, mark, defined in found]


def _option_roots(options: list[str], *, always: bool = True) -> Iterator[Root]:
    for option, folder in _folders_in_options(" ".join(options)):
        folder = normal_folder(_OUTPUT_FOLDER.sub("", folder.strip("'\"")))
        yield Root(_RANKS.get(option, _Rank.AFTER), folder, always=always)
