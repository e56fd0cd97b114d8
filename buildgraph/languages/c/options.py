"""What the compiler's options, a rule's own and those of .bazelrc, mean for includes."""

from __future__ import annotations

import re
from collections.abc import Iterator
from enum import IntEnum
from functools import cached_property, lru_cache
from typing import TYPE_CHECKING

from buildgraph.languages.c.imports import QUOTED
from buildgraph.languages.language import Import, Option, Root, When
from buildgraph.languages.rule_files import (
    execution_path,
    folder_in_package,
    normal_folder,
    strings_of,
)
from buildgraph.loading.model.attributes import Select
from buildgraph.loading.model.targets import Rule

if TYPE_CHECKING:
    from buildgraph.loading.workspace import Workspace


class Rank(IntEnum):
    """The kinds of include folders, in the order of the search."""

    QUOTE = 1
    VIRTUAL = 2
    OPTION = 3
    INCLUDES = 4
    SYSTEM = 5
    AFTER = 6


_RANKS = {"I": Rank.OPTION, "iquote": Rank.QUOTE, "isystem": Rank.SYSTEM}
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


class CompilerOptions:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace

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
        flags = self._workspace.bazelrc.flags_of_any_build()
        options = [x for name in _OPTIONS for x in flags.all(name[:-1])]
        options += [x for name in _OPTIONS for x in flags.all(f"host_{name[:-1]}")]
        per_file = (x.partition("@")[2].replace(",", " ") for x in flags.all("per_file_copt"))
        return _option_files([*options, *per_file])

    def private_roots(self, rule: Rule) -> Iterator[Root]:
        for folder in strings_of(rule, "local_includes"):
            yield Root(Rank.OPTION, folder_in_package(rule, folder))
        yield from self._bazelrc_roots
        for name in filter(rule.attrs.__contains__, _OPTIONS):
            always = type(rule.attrs[name]) is not Select
            yield from _option_roots(strings_of(rule, name), always=always)

    @cached_property
    def _bazelrc_roots(self) -> list[Root]:
        flags = self._workspace.bazelrc.flags("build")
        return [root for name in _OPTIONS for root in _option_roots(flags.all(name[:-1]))]


def options_of(rule: Rule) -> set[Option]:
    given = " ".join(strings_of(rule, *_OPTIONS, "linkopts"))
    found = {Option("", flag) for flag in _NEEDED_OPTION.findall(given)}
    found.update([Option("", "alwayslink")] if rule.value("alwayslink") else ())
    own = [*_MACRO_OPTION.findall(given), *strings_of(rule, "local_defines")]
    for texts, is_public in ((own, False), (strings_of(rule, "defines"), True)):
        macros = filter(None, map(_macro, texts))
        found.update(Option(x[1], x[2] or "=1", is_public) for x in macros)
    return found


def _option_files(options: list[str]) -> list[tuple[str, str]]:
    found = _files_in_options(" ".join(options))
    return [(forced or defined, mark or QUOTED) for forced, mark, defined in found]


def _option_roots(options: list[str], *, always: bool = True) -> Iterator[Root]:
    for option, folder in _folders_in_options(" ".join(options)):
        folder = normal_folder(_OUTPUT_FOLDER.sub("", folder.strip("'\"")))
        yield Root(_RANKS.get(option, Rank.AFTER), folder, always=always)
