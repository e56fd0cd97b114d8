"""The references of a Starlark file that belong to no target: its loads, and its definitions.

What a .bzl file defines comes from evaluating it. The body of a rule, a repository rule or a module
extension never runs here, so a literal in one counts by the syntax around it.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING

from buildgraph.diagnostics import BuildgraphError, Span
from buildgraph.graph.references.patterns import PACKAGE, read_target
from buildgraph.graph.references.text import clue_for, scan
from buildgraph.graph.walk import reachable
from buildgraph.loading.labels import name_of, package_of
from buildgraph.loading.model.edges import Certainty, Edge, EdgeKind
from buildgraph.starlark import syntax
from buildgraph.starlark.origins import Origin, traced
from buildgraph.starlark.values import to_unicode

if TYPE_CHECKING:
    from buildgraph.loading.workspace import Workspace

_DEFINING = r"\b(?:aspect|subrule|transition)\s*\(|toolchains|exec_compatible"
may_define = re.compile(_DEFINING).search
"""Whether a .bzl file may compute a label that is in no attribute of a target."""
USING_LABELS = rf"{_DEFINING}|build_file|patches|toolchain_type|workspace_file"
_ARGUMENTS = {
    "Label": EdgeKind.VALUE,
    "build_file": EdgeKind.REPOSITORY,
    "patches": EdgeKind.REPOSITORY,
    "toolchain_type": EdgeKind.TOOLCHAIN,
    "workspace_file": EdgeKind.REPOSITORY,
}
"""The functions and keywords that are given labels, wherever they stand."""


def files_spelling(workspace: Workspace, label: str) -> list[str]:
    """The BUILD and .bzl files that parse, and have a word for a label."""
    words = scan(workspace, workspace.starlark_files(), clue_for([name_of(label)]))
    paths = dict.fromkeys(word.span.path for word in words if word.label == label)
    return [path for path in paths if _statements(workspace, path)]


def loads(workspace: Workspace, path: str, package: str = "") -> Iterator[Edge]:
    for load in _statements(workspace, path):
        if type(load) is syntax.Load:
            yield from _named(workspace, path, load.module, "load", EdgeKind.LOAD, package=package)


def loaded_files(workspace: Workspace, label: str) -> set[str]:
    """The paths of a .bzl file and of all that it loads, directly or not."""

    def paths_of(labels: Iterable[str]) -> Iterable[str]:
        return filter(None, map(workspace.path_of, labels))

    def loaded_by(module: str) -> Iterator[str]:
        paths = paths_of([module])
        return (e.target for path in paths for e in loads(workspace, path, package_of(module)))

    return set(paths_of(reachable([label], loaded_by)))


def definitions(workspace: Workspace, path: str) -> Iterator[Edge]:
    text = workspace.read_text(path) or ""
    label = workspace.label_at(path) if may_define(text) or "attr." in text else None
    edges = [edge._replace(source=path) for edge in (workspace.definitions(label) if label else ())]
    seen = {edge.origin and edge.origin.span for edge in edges}
    settings = {edge.target for edge in edges if edge.kind is EdgeKind.TRANSITION}
    yield from edges
    for statement in _statements(workspace, path):
        for node in syntax.walk(statement):
            found = list(_label_literals(node))
            if settings and type(node) is syntax.String:  # A transition's keys.
                is_key = read_target(workspace, node.value, workspace.package_at(path)) in settings
                if is_key and "//" in node.value:
                    found.append((node, "settings", EdgeKind.TRANSITION))
            for string, name, kind in found:
                is_label = string.value.startswith(("//", "@", ":")) or name != "build_file"
                if is_label and Span(path, string.start, string.end) not in seen:
                    yield from _named(workspace, path, string, name, kind, Certainty.LIKELY)


def _label_literals(node: syntax.Node) -> Iterator[tuple[syntax.String, str, EdgeKind]]:
    if type(node) is syntax.Index and syntax.last_name(node.receiver) == "toolchains":
        yield from ((string, "toolchains", EdgeKind.TOOLCHAIN) for string in _strings(node.key))
    for argument in node.arguments if type(node) is syntax.Call else ():
        function = syntax.last_name(node.function)  # type: ignore[union-attr]
        name = argument.keyword if argument.keyword in _ARGUMENTS else function
        if function.startswith("label") and argument.keyword == "default":
            yield from ((each, "default", EdgeKind.DEFAULT) for each in _strings(argument.value))
        elif name == "visibility":
            yield from ((each, name, EdgeKind.REFERENCE) for each in _strings(argument.value))
        elif name in _ARGUMENTS:
            yield from ((each, name, _ARGUMENTS[name]) for each in _strings(argument.value))


def _strings(node: syntax.Node) -> list[syntax.String]:
    entries = node.items if isinstance(node, syntax.List | syntax.Tuple) else [node]
    return [each for each in entries if type(each) is syntax.String]


def literals(
    workspace: Workspace, path: str, certainty: Certainty, start: str = ""
) -> Iterator[Edge]:
    """Every string that is a whole label, for a file that is not evaluated."""
    for statement in _statements(workspace, path):
        for node in syntax.walk(statement) if type(statement) is not syntax.Load else ():
            if type(node) is syntax.String and re.match(rf"(?={start})((@[^/]*)?//|:)", node.value):
                yield from _named(workspace, path, node, "", EdgeKind.REPOSITORY, certainty)


def _named(
    workspace: Workspace,
    path: str,
    string: syntax.String,
    attribute: str,
    kind: EdgeKind,
    certainty: Certainty = Certainty.CERTAIN,
    package: str = "",
) -> Iterator[Edge]:
    text, bare = to_unicode(string.value), PACKAGE if kind is EdgeKind.REFERENCE else ""
    target = read_target(workspace, text, package or workspace.package_at(path), bare=bare)
    if target and ("//" in text or not bare):
        origin = Origin(Span(path, string.start, string.end), literal=True)
        yield Edge(path, traced(target, origin), attribute, kind, certainty=certainty)


def _statements(workspace: Workspace, path: str) -> list[syntax.Statement]:
    """A file that does not parse names nothing; whoever loads it reports that."""
    try:
        return workspace.syntax(path).body if workspace.files.read(path) is not None else []
    except BuildgraphError:
        return []
