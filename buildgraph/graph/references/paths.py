"""The files, folders and programs that a command or a script names by their paths.

A word counts only if it is exactly a wanted path: from the root, after what leads to the root
(`$TEST_SRCDIR/_main/`, `$(BINDIR)/`, `-I`), or from the script's own folder. A script counts only
if it runs beside something that is wanted: one target has both among its runfiles or its inputs.
"""

from __future__ import annotations

import posixpath
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

from buildgraph.diagnostics import Span
from buildgraph.graph.references.packages import GENERATED_BY
from buildgraph.graph.users import Users
from buildgraph.loading.files import Files, is_file, scan_text
from buildgraph.loading.labels import LOCATION_FUNCTION, package_of
from buildgraph.loading.model.attributes import plain_values
from buildgraph.loading.model.edges import Certainty, Edge, EdgeKind
from buildgraph.loading.model.targets import Rule
from buildgraph.starlark.origins import Origin, traced

if TYPE_CHECKING:
    from buildgraph.loading.workspace import Workspace

ROOT, FOLDER, UNKNOWN = "root", "folder", "unknown"
"""Where a path starts. The last is a string that ends a path, with a folder put before it."""

is_command = re.compile(
    r"cmd(?:_\w+)?|command|env|\w*(?:args|arguments|opts|flags|defines)|strip_i\w+_prefix"
).fullmatch
_WORD = re.compile(
    r"(?<![\w./+:@~-])(?P<option>(?:[-/]I|-iquote|-isystem|-idirafter|-include|-L|-T) ?|@)?"
    r"(?P<path>[\w./+-]++)(?!:\w)"
)
_LINE = re.compile(r"(?m)^[^/.\n]*[/.].*")
_STRING = re.compile(r"""(["'`]).*?\1""")
_HOLE = re.compile(r"\$\w+|\{[^{}\n]*\}|%\w")
_SUFFIX = re.compile(r"(?:\.exe|\.runfiles(?:/.*)?|/+)$")
_is_program = re.compile(r"\.(?:cc?|cpp|go|h|hpp|java|[cm]?[jt]sx?|kt|mm?|py|rs)$").search
_is_module = re.compile(r"\.[cm]?[jt]sx?$").search
_SPECIFIER = re.compile(
    r"""\b(?:from|import|module|(?:import|require|require\.resolve|new URL|(?:jest|vi)\.\w+)\("""
    r"""|(?:template|style)Urls?: *\[?)\s*(["'`])[^"'`\n]*\1"""
)
_VARIABLE = re.compile(r"\$[({]?(?P<name>[\w@]*)[^$]*$")
_is_root_variable = re.compile("SRCDIR|RUNFILES|WORKSPACE|ROOT$|BINDIR|GENDIR|PWD", re.I).search
finds_own_folder = re.compile(r"dirname|BASH_SOURCE|\$\{0%|__file__").search
runs_in_own_folder = re.compile(r"\*testing\.[BFMT]\b").search
"""A Go test does."""
_in_expansion = re.compile(rf"\$\({LOCATION_FUNCTION}\s+$").search
_is_code = re.compile(r"(?!\s*(?:#|//|/?\*|import\s|from\s))").match
_is_no_script = re.compile(
    r"\.(?:adoc|bazel|bazelrc|bzl|html|md|rst)$|\b(?:BUILD|WORKSPACE)\b[^/]*$|buildgraph[^/]*\.toml$"
).search
_PLACING = ("actual", "data", "resources", "tools", GENERATED_BY)
_COMPILED = ("cc_", "go_", "java_", "objc_", "proto_", "py_", "rust_", "ts_config")


class PathWord(NamedTuple):
    start: int
    end: int
    path: str
    """From the root."""
    base: str


class PathFinder:
    def __init__(
        self, workspace: Workspace, is_wanted: Callable[[str], bool], files: Iterable[str] = ()
    ) -> None:
        """`files` are those of the wanted paths that may also be found by their end alone."""
        self._by_name = defaultdict(list)
        for path in sorted(files):
            self._by_name[posixpath.basename(path)].append(path)
        self._workspace, self._is_wanted = workspace, is_wanted

    @cached_property
    def _tops(self) -> set[str]:
        repositories = self._workspace.repositories
        return {".", "bazel-bin", "_main", repositories.name, repositories.runfiles_name}

    def in_command(self, rule: Rule, text: str) -> Iterator[PathWord]:
        """A file of the root folder has a path that any word could be, so the rule must use it."""
        for word, is_marked in self._words(text, _WORD.finditer(text)):
            is_used = "." in word.path and "//:" + word.path in rule.dependencies()
            if word.base == ROOT and (is_marked or is_used):
                yield word

    def in_script(self, path: str) -> Iterator[Edge]:
        """In a program that is no shell script, only strings are looked at."""
        text, folder = _script_text(self._workspace.files, path), posixpath.dirname(path)
        code = [line.span() for line in _LINE.finditer(text) if _is_code(line[0])]
        if _is_program(path):
            code = [string.span() for line in code for string in _STRING.finditer(text, *line)]
        words = (found for stretch in code for found in _WORD.finditer(text, *stretch))
        for word, is_marked in self._words(text, words, folder):
            if is_marked or "." in word.path:
                target = traced(word.path, Origin(Span(path, *word[:2]), literal=True))
                yield Edge(path, target, word.base, EdgeKind.PATH, certainty=Certainty.LIKELY)

    def _words(
        self, text: str, words: Iterable[re.Match[str]], folder: str = ""
    ) -> Iterator[tuple[PathWord, bool]]:
        """Each with whether it is surely a path, by a slash or an option."""
        knows_folder, is_in_folder = bool(finds_own_folder(text)), bool(runs_in_own_folder(text))
        for found in words:
            start, word = found.start("path"), found["path"].rstrip(".")
            is_marked = "/" in word or bool(found["option"])
            if not (is_marked or "." in word) or word.startswith("//"):
                continue
            before = text[max(0, start - 80) : start].rpartition("\n")[2]
            starts = [] if _in_expansion(before) else [*self._starts(word, before, knows_folder)]
            if is_in_folder and word.find("/") > 0 and before.endswith('"'):
                starts.insert(0, (0, FOLDER))
            for offset, base in starts:
                rest = _SUFFIX.sub("", word[offset:])
                path = self._resolved(rest, base, folder)
                if rest and path and self._is_wanted(path):
                    yield (
                        PathWord(start + offset, start + offset + len(rest), path, base),
                        is_marked,
                    )
                    break

    def _resolved(self, text: str, base: str, folder: str) -> str:
        beside = posixpath.normpath(posixpath.join(folder, text))
        if base != UNKNOWN:
            return text if base == ROOT else beside
        paths = [
            x for x in self._by_name.get(posixpath.basename(text), ()) if x.endswith(f"/{text}")
        ]
        is_another = beside not in paths and is_file(self._workspace.files, beside)
        return beside if beside in paths else "" if is_another else "".join(paths[:1])

    def _starts(self, word: str, before: str, knows_folder: bool) -> Iterator[tuple[int, str]]:
        """Where in a word the path may start."""
        offset, after_variable = 0, before.endswith("$")
        if after_variable or (word.startswith("/") and before.endswith(tuple(")}\"'"))):
            offset = word.find("/") + 1 or len(word)
            variable = _VARIABLE.search(before + word[:offset])
            if variable and not _is_root_variable(variable["name"]):
                if knows_folder:
                    yield offset, FOLDER
                if word[offset:].partition("/")[0] not in self._tops - {"."}:
                    return
        elif word.startswith("/"):
            offset = len(word) if before else 1  # As `strip_include_prefix` has it.
        yield offset, ROOT
        for segment in word[offset:].split("/")[:-1]:
            if segment not in self._tops and not segment.endswith(".runfiles"):
                break
            offset += len(segment) + 1
            yield offset, ROOT
        if before.endswith(("'", '"')) and "." in word and word[0] != "/":
            if knows_folder:
                yield 0, FOLDER
            yield 0, UNKNOWN


def commands(rule: Rule) -> Iterator[tuple[str, str]]:
    """Each string that a rule passes to a program, with its attribute."""
    for name in filter(is_command, rule.attrs):
        if rule.rule_class.attributes[name].type.startswith("string"):
            for value in plain_values(rule.attrs[name]):
                entries = value.values() if type(value) is dict else value
                texts = [entries] if isinstance(entries, str) else entries or ()
                yield from ((name, text) for text in texts if isinstance(text, str))


def pieces_in(files: Files, path: str) -> set[str]:
    """The words of a script that may be part of a path: in a program, strings with no space."""
    code = "\n".join(filter(_is_code, _script_text(files, path).splitlines()))
    if _is_program(path):
        code = " ".join(x[0] for x in _STRING.finditer(code) if " " not in _HOLE.sub("", x[0]))
    return path_words(code)


def path_words(code: str) -> set[str]:
    return {word.strip("./") for word in re.findall(r"[\w./+-]+", _HOLE.sub(" ", code))}


def _script_text(files: Files, path: str) -> str:
    """With blanks for JavaScript's specifiers, which are imports and follow as such."""
    text = scan_text(files, path)
    return _SPECIFIER.sub(lambda x: re.sub(".", " ", x[0]), text) if _is_module(path) else text


def exists(files: Files, path: str) -> bool:
    return not path.startswith(("/", "..")) and (is_file(files, path) or bool(files.listing(path)))


def scripts_beside(
    workspace: Workspace, labels: Iterable[str], through: Callable[[str], bool] | None = None
) -> list[str]:
    """The paths of the sources that may open one of these targets or files when they run.

    With `through`, only those that get them from the users that it accepts.
    """
    users, labels = Users(workspace), set(labels)
    if not labels:
        return []

    def owner(edge: Edge) -> Rule | None:
        return workspace.package(package_of(edge.source)).rules.get(edge.source)

    def places(edge: Edge) -> bool:
        kind = rule.rule_class.kind if (rule := owner(edge)) else ""
        is_linked = kind.startswith(_COMPILED) or (edge.attribute == "deps" and kind[:3] != "sh_")
        is_linked = is_linked or edge.attribute == "tsconfig"
        return _is_input(edge) and (edge.attribute in _PLACING or not is_linked)

    def has_data(edge: Edge) -> bool:
        return edge.attribute == "srcs" and bool((rule := owner(edge)) and rule.attrs.get("data"))

    holders = {edge.source for edge in users.of(labels) if places(edge) or has_data(edge)}
    holders = set(filter(through, holders))
    holders |= {edge.source for edge in users.walk(holders, _is_input) if _is_input(edge)}
    # A holder's sources run with it, and so do those of the scripts and tools that it holds.
    pending, seen, paths = list(holders), holders | (labels if through else set()), set()
    while pending:
        label = pending.pop()
        rule = workspace.target(label) if workspace.may_edit(label) else None
        if isinstance(rule, Rule):
            inputs = (e for e in rule.edges() if e.kind is EdgeKind.VALUE)
            fresh = {e.target for e in inputs if e.attribute == "srcs" or places(e)} - seen
            seen |= fresh
            pending += fresh
        elif rule is not None and (path := workspace.path_of(label)):
            paths.add(path)
    return sorted(path for path in paths if not _is_no_script(path))


def _is_input(edge: Edge) -> bool:
    return edge.kind in (EdgeKind.VALUE, EdgeKind.DEFAULT, EdgeKind.POSSIBLE)
