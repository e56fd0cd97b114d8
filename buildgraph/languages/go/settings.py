"""Import paths and modules' folders in attributes, protos, directives, go.mod and go.work."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

from buildgraph.diagnostics import Span
from buildgraph.languages.go.packages import GO_PACKAGE, proto_name
from buildgraph.languages.go.placing import relocated
from buildgraph.languages.go.references import Symbol
from buildgraph.languages.go.source import LINKNAME
from buildgraph.loading.files import join
from buildgraph.text.edits import Edit

if TYPE_CHECKING:
    from buildgraph.languages.change import Change, Following
    from buildgraph.languages.go.rewriting import Relocation

_FOLDER = re.compile(
    r'(?m)^[ \t]*(?:use[ \t]+|(?!//)[^\n]*?=>[ \t]*)?["`]?(\.\.?(?:/[^\s"`]*)?)(?![^\s"`])'
)
_TOOL = re.compile(r"(?m)^[ \t]*(?:tool[ \t]+)?([\w.~/-]+)[ \t\r]*(?://.*)?$")
_DIRECTIVE = re.compile(
    r"(?m)^[ \t]*#[ \t]*gazelle:resolve[ \t]+(?:\w+[ \t]+)?go[ \t]+(\S+)[ \t]+\S"
)
_IMPORT_COMMENT = re.compile(r'[ \t]*(?://|/\*)[ \t]*import[ \t]+"([^"\n]+)"')
_GO_TYPE = re.compile(r'\)[ \t]*=\s*"[*\[\]]*([\w.~-]+/[\w.~/-]+\.[A-Z]\w*)"')
"""An option that makes generated code import a type, as gogoproto's `casttype` does."""
_LINKED = re.compile(r"([\w.~/-]+)\.(\w+)(?==|$)")


def follow_settings(change: Change, relocation: Relocation, result: Following) -> None:
    before, files = relocation.before, relocation.after.index.files
    for old in before.all_files:
        name, path = posixpath.basename(old), change.file(old)
        if name in ("go.mod", "go.work"):
            found = _in_module_file(change, relocation, old, files.text(path))
        elif name.endswith(".proto"):
            found = _in_proto(change, relocation, old, files.text(path))
        elif name in ("BUILD", "BUILD.bazel"):
            lines = _DIRECTIVE.finditer(files.text(path))
            found = ((line, 1, relocation.key(line[1])) for line in lines)
        elif name.endswith(".go") and (relocation.keys or relocation.symbols):
            found = _in_comments(relocation, path)
        else:
            continue
        disk = files.disk_path(path)
        result.edits += (Edit(Span(disk, *x.span(n)), new) for x, n, new in found if x[n] != new)
    for rule in relocation.after.libraries.rules if relocation.keys or relocation.symbols else ():
        for attribute in rule.attrs.keys() & {"importmap", "x_defs", "gc_linkopts"}:
            value = new = rule.attrs[attribute]
            if isinstance(value, dict):
                new = {_linked(relocation, key): each for key, each in value.items()}
            elif isinstance(value, list):
                new = [_linked(relocation, x) if isinstance(x, str) else x for x in value]
            elif isinstance(value, str):
                new = relocation.key(value)
            if new != value:
                result.values[rule.label, attribute] = new


_Found = Iterator[tuple[re.Match[str], int | str, str]]
"""A match, one of its groups, and what that is to be."""


def _linked(relocation: Relocation, text: str) -> str:
    """The linker knows a variable or a function as `path.name`."""
    return _LINKED.sub(lambda x: str(relocation.target(Symbol(x[1], x[2]))), text)


def _in_comments(relocation: Relocation, path: str) -> _Found:
    source = relocation.after.source(path)
    if comment := _IMPORT_COMMENT.match(source.text, source.header.package_end):
        yield comment, 1, relocation.key(comment[1])
    if "//go:linkname" in source.text:
        links = source.directives(LINKNAME)
        yield from ((link, 1, _linked(relocation, link[1])) for link in links)


def _in_module_file(change: Change, relocation: Relocation, old: str, text: str) -> _Found:
    here, there = posixpath.dirname(old), posixpath.dirname(change.file(old))
    for found in _FOLDER.finditer(text):
        module = posixpath.normpath(join(join(here, found[1]), "go.mod"))
        moved = change.moved.get(module, module)
        if posixpath.normpath(join(join(there, found[1]), "go.mod")) != moved:
            top = "/" + "_/" * moved.count("../")  # A module may be outside the workspace.
            new = posixpath.relpath(top + posixpath.dirname(moved), top + there)
            yield found, 1, new if new.partition("/")[0] in (".", "..") else f"./{new}"
    for found in _TOOL.finditer(text):
        yield found, 1, relocation.key(found[1])


def _in_proto(change: Change, relocation: Relocation, old: str, text: str) -> _Found:
    before, after = relocation.before, relocation.after
    for typed in _GO_TYPE.finditer(text) if relocation.keys or relocation.symbols else ():
        yield typed, 1, _linked(relocation, typed[1])
    for option in GO_PACKAGE.finditer(text):
        path, new = option["path"], relocation.key(option["path"])
        name = relocation.name(new)
        if not before.exists(path):
            folders = posixpath.dirname(old), posixpath.dirname(change.file(old))
            new = relocated(path, *folders, before, after)
            name = proto_name(new) if option["name"] in (None, proto_name(path)) else option["name"]
        if new != path and option["name"]:
            yield from ((option, "path", new), (option, "name", name))
        elif new != path:
            yield option, "path", new if name == proto_name(new) else f"{new};{name}"
