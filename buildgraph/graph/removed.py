"""The places that use what the workspace's release of Bazel has removed, each with its remedy."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Set
from typing import TYPE_CHECKING, NamedTuple

from buildgraph.diagnostics import BuildgraphError, Span
from buildgraph.graph.references.text import clue_for, holding, is_in_comment, scan
from buildgraph.loading.files import is_bzl_file
from buildgraph.loading.labels import package_of
from buildgraph.loading.releases import removals
from buildgraph.loading.releases.removals import gone
from buildgraph.loading.releases.table import RULE_SETS, Release
from buildgraph.loading.repositories.calls import Call
from buildgraph.starlark import syntax
from buildgraph.starlark.parser import parse
from buildgraph.starlark.resolver import Dialect, resolve

if TYPE_CHECKING:
    from buildgraph.loading.workspace import Workspace

_LENIENT = Dialect(rebinding=True, late_loads=True)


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
    wanted += (re.split("[.=]", name) for name in gone(removals.ATTRIBUTES, release))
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
    free = resolve(file, path, _LENIENT).free
    for name in sorted(gone(removals.UNLOADED, release) & free.keys()) if is_bzl_file(path) else ():
        span = Span(path, free[name].start, free[name].end)
        yield Removed(span, f"built-in '{name}'", "load it from its rule set", needs_load=True)
    attributes, rules = gone(removals.ATTRIBUTES, release), _loaded_rules(file)
    for call in (node for node in syntax.walk(file) if isinstance(node, syntax.Call)):
        function = _built_in_name(call.function, free.keys())
        rule = function or _built_in_name(call.function, rules)
        yield from _attributes(path, call, rules.get(rule, rule), attributes)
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


def _loaded_rules(file: syntax.File) -> dict[str, str]:
    """By its name in the file, each symbol from a rule set of what was built in."""
    starts = tuple(f"@{prefix}{x}//" for x in RULE_SETS for prefix in ("", "com_google_"))
    loads = (x for x in file.body if type(x) is syntax.Load and x.module.value.startswith(starts))
    return {name.local: name.original.value for load in loads for name in load.names}


def _attributes(path: str, call: syntax.Call, rule: str, lacking: set[str]) -> Iterator[Removed]:
    for argument in call.arguments:
        span, keyword = Span(path, argument.start, argument.end), argument.keyword
        is_empty = isinstance(argument.value, syntax.List) and not argument.value.items
        value = "[]" if is_empty else _text(argument.value)
        if f"{rule}.{keyword}" in lacking:
            yield Removed(span, f"'{keyword}' in {rule}()")
        elif f"{rule}.{keyword}={value}" in lacking:
            yield Removed(span, f"'{keyword}' of {value} in {rule}()")


def unloaded_rules(
    workspace: Workspace, paths: Iterable[str], lacking: Set[str]
) -> Iterator[Removed]:
    """Each `native.rule` of a .bzl file, and each rule of any other file, that needs a load. A file
    that asks whether Bazel has a rule is taken to cope without it."""
    for path in holding(workspace, paths, lacking) if lacking else ():
        try:
            file = workspace.syntax(path)
            free = resolve(file, path, _LENIENT).free
        except BuildgraphError:
            continue  # That is a load-error.
        calls = [x for x in syntax.walk(file) if isinstance(x, syntax.Call)]
        asked = {_text(x.arguments[-1].value) for x in calls if _is_hasattr(x)}
        for call in calls:
            name = _built_in_name(call.function, free.keys())
            is_rule = isinstance(call.function, syntax.Dot) == is_bzl_file(path)
            if is_rule and name in lacking and name not in asked:
                span, advice = Span(path, call.start, call.end), "load it from its rule set"
                yield Removed(span, f"built-in '{name}'", advice, needs_load=True)


def _is_hasattr(call: syntax.Call) -> bool:
    return syntax.last_name(call.function) == "hasattr" and bool(call.arguments)


def in_contents(workspace: Workspace, lacking: Set[str]) -> Iterator[tuple[Call, list[str]]]:
    """Each declaration under modules whose `build_file_content` uses some of these, with those."""
    main = workspace.repositories.main
    for call in (x for x in main.calls if x.path != main.workspace_file) if lacking else ():
        text, path = call.given.get("build_file_content"), call.stack[-1].path
        if isinstance(text, str) and workspace.may_edit_file(path):
            try:
                free = resolve(parse(text, path), path, _LENIENT).free
            except BuildgraphError:
                continue  # No release loads it.
            if names := sorted(lacking & free.keys()):
                yield call, names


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
    names = gone(removals.STARTUP_FLAGS, release)
    for word in workspace.bazelrc.sections.get("startup", ()) if names else ():
        name = word.text.removeprefix("--").removeprefix("no").partition("=")[0]
        if name in names and word.span:
            yield Removed(word.span, f"startup flag --{name}", "put it on a 'common' line")
