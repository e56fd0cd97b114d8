"""The places that use what the workspace's release of Bazel has removed, each with its remedy."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, NamedTuple

from buildgraph.diagnostics import BuildgraphError, Span
from buildgraph.graph.references.text import clue_for, is_in_comment, scan
from buildgraph.loading.files import is_bzl_file
from buildgraph.loading.labels import package_of
from buildgraph.loading.releases import removals
from buildgraph.loading.releases.removals import gone
from buildgraph.loading.releases.table import Release
from buildgraph.starlark import syntax
from buildgraph.starlark.resolver import Dialect, resolve

if TYPE_CHECKING:
    from buildgraph.loading.workspace import Workspace


class Removed(NamedTuple):
    span: Span
    name: str
    advice: str = ""
    replacement: str | None = None
    """The text that mends it, if that is certain. An empty one removes an argument."""
    needs_load: bool = False

    def message(self, major: int) -> str:
        advice = f": {self.advice}" if self.advice else ""
        return f"Bazel {major} has no {self.name}{advice}"


def in_files(workspace: Workspace, paths: Iterable[str], release: Release) -> Iterator[Removed]:
    """In Starlark files, whether anything calls that code or not."""
    tables = removals.ARGUMENTS, removals.RENAMED, removals.CALLS, removals.UNLOADED
    names = {name for table in tables for name in gone(table, release)}
    wanted = [name.split(".") for name in names]
    wanted += (
        ["cfg", f"{x}{mark}"] for x in gone(removals.HOST_CONFIGURATION, release) for mark in "\"'"
    )
    for path in paths if wanted else ():
        text = workspace.read_text(path) or ""
        if any(all(word in text for word in words) for words in wanted):
            try:
                yield from _in_file(path, workspace.syntax(path), release)
            except BuildgraphError:
                continue  # That is a load-error.


def _in_file(path: str, file: syntax.File, release: Release) -> Iterator[Removed]:
    arguments, calls = gone(removals.ARGUMENTS, release), gone(removals.CALLS, release)
    configurations = [*gone(removals.HOST_CONFIGURATION, release)]
    renamed = gone(removals.RENAMED, release)
    free = resolve(file, path, Dialect(rebinding=True, late_loads=True)).free
    for name in sorted(gone(removals.UNLOADED, release) & free.keys()) if is_bzl_file(path) else ():
        span = Span(path, free[name].start, free[name].end)
        yield Removed(span, f"built-in '{name}'", "load it from its rule set", needs_load=True)
    for call in (node for node in syntax.walk(file) if isinstance(node, syntax.Call)):
        function = _built_in_name(call.function, free.keys())
        if function in calls:
            yield Removed(Span(path, call.start, call.end), f"{function}()")
        for argument in call.arguments:
            keyword, value = argument.keyword, argument.value
            if f"{function}.{keyword}" in arguments:
                name, span = (
                    f"'{keyword}' in {function}()",
                    Span(path, argument.start, argument.end),
                )
                yield Removed(span, name, "", "" if keyword in removals.IDLE_ARGUMENTS else None)
            elif f"{function}.{keyword}" in renamed:
                new, start = removals.NEW_NAMES[keyword], argument.start
                is_free = all(each.keyword not in (new, "**") for each in call.arguments)
                name, span = f"'{keyword}' in {function}()", Span(path, start, start + len(keyword))
                yield Removed(span, name, f"use '{new}'", new if is_free else None)
            elif (
                keyword == "cfg" and function.startswith("attr.") and _text(value) in configurations
            ):
                span = Span(path, value.start, value.end)
                yield Removed(span, "host configuration", 'write cfg = "exec"', '"exec"')


def _text(node: syntax.Node) -> str:
    return node.value if isinstance(node, syntax.String) else ""


def _built_in_name(node: syntax.Node, free: Iterable[str]) -> str:
    """As `rule` or `attr.label`, and without `native.`; empty for a name of the file's own."""
    if isinstance(node, syntax.Dot) and (start := _built_in_name(node.receiver, free)):
        return f"{start}.{node.name}".removeprefix("native.")
    return node.name if isinstance(node, syntax.Name) and node.name in free else ""


def labels(workspace: Workspace, paths: Iterable[str], release: Release) -> Iterator[Removed]:
    packages = gone(removals.PACKAGES, release)
    for word in scan(workspace, paths, clue_for(packages)) if packages else ():
        if package_of(word.label or "//") in packages and not is_in_comment(workspace, word.span):
            new = removals.LABELS.get(word.label)
            new = new and new.removesuffix(":host")
            yield Removed(word.span, word.text, f"use {new or '@platforms'}", new)


def flags(workspace: Workspace, release: Release) -> Iterator[Removed]:
    names = gone(removals.FLAGS, release)
    for flag in workspace.bazelrc.flags_of_any_build().flags if names else ():
        if flag.name in names and flag.span:
            yield Removed(flag.span, f"flag --{flag.name}")
