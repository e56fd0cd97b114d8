"""The proof of a move from WORKSPACE to modules.

The graph is compared as for any change, but with WORKSPACE out of sight, as Bazel 9 has it. And
MODULE.bazel is evaluated anew: it must give each repository the source that WORKSPACE gave it,
declare each that is in use, and register the same in the same order.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING

from buildgraph.diagnostics import Diagnostic, Span
from buildgraph.edit.deviations import Deviation, Kind
from buildgraph.edit.intent import Conversion
from buildgraph.edit.starlark.scopes import global_names
from buildgraph.graph.repositories.sources import RepositorySources, registered
from buildgraph.loading.labels import folder_of, package_of
from buildgraph.loading.model.attributes import Value
from buildgraph.loading.repositories.errors import setup_errors
from buildgraph.loading.repositories.root import MODULE_FILE

if TYPE_CHECKING:
    from buildgraph.loading.workspace import Workspace

_NO_WORKSPACE = {"WORKSPACE.bzlmod": b""}
_BOUND = re.compile(r"(?<![\w@])@[\w.-]+//external:[\w./+-]+")
_canonical = re.compile(r"(?:_main)?[~+]\w+[~+](?=[\w.-])|(?<=\w)[~+](?=[/'\"]|$)|@(?=@)").sub


def as_converted(after: Workspace, conversion: Conversion) -> Workspace:
    return after if conversion.is_partial else after.edited(_NO_WORKSPACE)


def is_expected(deviation: Deviation, conversion: Conversion, show: Callable[[Value], str]) -> bool:
    """A package that `//...` gains, a bind's target, or text made from a canonical name."""
    if deviation.kind is Kind.CHANGED:
        expected = _BOUND.sub(lambda x: conversion.bound.get(x[0], x[0]), show(deviation.expected))
        return _canonical("", expected) == _canonical("", show(deviation.found))
    package = package_of(deviation.subject)
    is_inside = f"{folder_of(package)}/".startswith(tuple(f"{x}/" for x in conversion.folders))
    return deviation.kind is Kind.DECLARED and package[0] != "@" and is_inside


def wrong_sources(
    before: Workspace, after: Workspace, conversion: Conversion
) -> Iterator[Diagnostic]:
    old = before.repositories.in_any_release
    alone = after.edited(_NO_WORKSPACE)
    new, sources = alone.repositories.in_any_release, RepositorySources(before, old)
    top = Span(MODULE_FILE, 0, 0)
    yield from setup_errors(alone, new) or setup_errors(after, after.repositories.in_any_release)
    for name, (call, version) in conversion.sources.items():
        if not sources.is_same(call, new, name, version):
            span = new.repositories[name].span if name in new.repositories else top
            yield Diagnostic(f"@{name} would not have the source that it has now", span)
    for rule, span in new.usages.items():
        path = rule.is_rule and alone.own_path(alone.parse_label(rule.file))
        if path and rule not in old.usages and rule.name not in global_names(alone.syntax(path)):
            yield Diagnostic(f"{rule.file} would not export '{rule.name}'", span)
    for name in sorted(conversion.needed - {*new.repositories, *new.own_names}):
        yield Diagnostic(f"@{name} is in use, and would not be declared", top)
    for function, wanted in conversion.registered.items():
        found = [x for c in new.calls if c.function == function for x in registered(c, sources)]
        if list(dict.fromkeys(found)) != list(dict.fromkeys(wanted)):
            yield Diagnostic(f"{function}() would not register the same in the same order", top)
