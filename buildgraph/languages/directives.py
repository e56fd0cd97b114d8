"""Gazelle's directives: `# gazelle:KEY VALUE` lines, which hold in their folder and below it."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from functools import cache
from typing import TYPE_CHECKING, NamedTuple

from buildgraph.diagnostics import Span
from buildgraph.loading.files import join
from buildgraph.loading.labels import (
    LabelError,
    folder_of,
    package_id,
    package_of,
    repository_of,
    shorten,
)
from buildgraph.text.edits import Edit

if TYPE_CHECKING:
    from buildgraph.loading.workspace import Workspace

_DIRECTIVE = re.compile(
    r"^[ \t]*#[ \t]*gazelle:(\w+)[ \t]*([^\r\n]*)|#.*"
    r"""|("{3}|'{3})(?:\\[\s\S]|[^\\])*?(?:\3|\\?\Z)|"(?:\\.|[^"\\\n])*"?|'(?:\\.|[^'\\\n])*'?""",
    re.MULTILINE,
)
"""Or another comment or a string, either of which may hold what looks like one."""
_WITH_LABEL = ("resolve", "resolve_regexp", "js_resolve")
_GLOB_PART = re.compile(r"\*\*/|\*\*|\*|\?|\[[^\]/]+\]|\{[^{}]*\}|.")
_GLOB_WILDCARDS = {"**/": "(?:.*/)?", "**": ".*", "*": "[^/]*", "?": "[^/]"}


class Directive(NamedTuple):
    value: str
    package: str
    """The one whose BUILD file has it."""
    span: Span
    """Of the value."""


class Directives:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._own = cache(self._written_in)
        self.at = cache(self._at)
        self._resolving = cache(self._resolving_for)

    def _at(self, package: str, key: str) -> list[Directive]:
        """Those that hold for a package or a plain folder, the nearest and latest first."""
        folder = folder_of(package)
        parent = package_id(repository_of(package), posixpath.dirname(folder))
        return self._own(package).get(key, []) + (self.at(parent, key) if folder else [])

    def _written_in(self, package: str) -> dict[str, list[Directive]]:
        path = self._workspace.build_file(package)
        text = path and self._workspace.read_text(path)
        found: dict[str, list[Directive]] = {}
        for line in _DIRECTIVE.finditer(text) if path and text and "gazelle:" in text else ():
            if line[1]:
                value, start = line[2].rstrip(), line.start(2)
                directive = Directive(value, package, Span(path or "", start, start + len(value)))
                found.setdefault(line[1], []).insert(0, directive)
        return found

    def following(self, label: Callable[[str], str], moved: Mapping[str, str]) -> Iterator[Edit]:
        """In the state after a move, for the labels and the excluded files that were moved."""
        for package in self._workspace.package_ids():
            own, folder = self._own(package), folder_of(package)
            for each in (x for key in _WITH_LABEL for x in own.get(key, ()) if x.value):
                text, end = each.value.split()[-1], each.span.end
                old = "$" not in text and absolute_label(self._workspace, text, package)
                if old and label(old) != old:
                    new = label(old) if ":" in text else shorten(label(old))
                    is_near = "//" not in text and package_of(new) == package
                    span = each.span._replace(start=end - len(text))
                    yield Edit(span, label(old).removeprefix(package) if is_near else new)
            for each in own.get("exclude", ()):
                new = moved.get(join(folder, each.value), "")
                if new and (not folder or new.startswith(f"{folder}/")):
                    yield Edit(each.span, posixpath.relpath(new, folder or "."))

    def ignores(self, label: str) -> bool:
        """Whether Gazelle is told to leave the target's own BUILD file alone."""
        return "ignore" in self._own(package_of(label))

    def excludes(self, path: str) -> bool:
        """Whether it is told to pass over a file of the main repository, or a folder above it."""
        return any(
            glob_matcher(join(folder_of(each.package), each.value))(path)
            for each in self.at(package_id("", posixpath.dirname(path)), "exclude")
        )

    def resolved(self, importer: str, languages: tuple[str, ...], name: str) -> str:
        """The label that `resolve` or `resolve_regexp` gives an import; empty if none does."""
        for pattern, written, is_regex, package in self._resolving(importer, languages):
            if is_regex or name == pattern:
                with suppress(re.error):  # Gazelle passes over a directive that it cannot read.
                    if label := _expanded(name, pattern, written) if is_regex else written:
                        return absolute_label(self._workspace, label, package)
        return ""

    def _resolving_for(
        self, importer: str, languages: tuple[str, ...]
    ) -> list[tuple[str, str, bool, str]]:
        return [
            (words[-2], words[-1], key != "resolve", each.package)
            for key in ("resolve", "resolve_regexp")
            for each in self.at(package_of(importer), key)
            if len(words := each.value.split()) in (3, 4)
            and words[-3] in languages
            and words[0] in languages
        ]


def _expanded(name: str, pattern: str, label: str) -> str:
    found = re.search(pattern, name)
    return found.expand(re.sub(r"\$\{?(\d+)\}?", r"\\g<\1>", label)) if found else ""


def absolute_label(workspace: Workspace, label: str, package: str) -> str:
    """Empty if it is malformed."""
    text = label if label.startswith(("@", "//")) else f"{package}:{label.removeprefix(':')}"
    with suppress(LabelError):
        return workspace.parse_label(text)
    return ""


@cache
def glob_matcher(pattern: str) -> Callable[[str], object]:
    """It takes a path that matches, or that is inside a folder which does."""

    def regex(part: str) -> str:
        if len(part) > 1 and part[0] == "{":
            return f"(?:{'|'.join(map(re.escape, part[1:-1].split(',')))})"
        is_class = len(part) > 1 and part[0] == "["
        return part.replace("[!", "[^") if is_class else _GLOB_WILDCARDS.get(part, re.escape(part))

    try:
        parts = _GLOB_PART.findall(posixpath.normpath(pattern))
        return re.compile("".join(map(regex, parts)) + "(?:/|$)").match
    except re.error:
        return lambda _: None
