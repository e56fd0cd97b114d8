"""A Starlark expression from a migration file, and its value in each package.

The proof needs that value before the edit is made. It comes from a *probe*: a rule with one
attribute of the right type, called with the expression at the end of the BUILD file, in memory.
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, NamedTuple

from buildgraph.diagnostics import Diagnostic, Span, encode
from buildgraph.edit.labels.occurrences import PACKAGE_LIST
from buildgraph.edit.starlark.editor import Editor
from buildgraph.edit.starlark.editors import Editors
from buildgraph.edit.starlark.modules import load_symbol, local_name
from buildgraph.edit.starlark.scopes import global_names
from buildgraph.edit.starlark.sums import terms
from buildgraph.loading.model.attributes import Value
from buildgraph.starlark import syntax
from buildgraph.starlark.universe import UNIVERSE
from buildgraph.text.edits import apply_edits

if TYPE_CHECKING:
    from buildgraph.loading.workspace import Workspace

BUILT_IN = frozenset({*UNIVERSE, "depset", "glob", "package_name", "select"})
"""The names that an expression in a BUILD file has without a load."""

_PROBE = "buildgraph_probe"
_PUBLIC_TYPES = {
    "license": "string_list",
    "nodep_label": "label",
    "nodep_label_list": "label_list",
    "tristate": "int",
    PACKAGE_LIST: "string_list",
}


class Expression(NamedTuple):
    code: str
    node: syntax.Expression
    loads: Mapping[str, str]
    """The .bzl file of each name that needs a load."""

    @property
    def items(self) -> list[str] | None:
        """The code of its entries, if it is a list or a dict in brackets."""
        if not isinstance(self.node, syntax.List | syntax.Dict):
            return None
        return [self.code[each.start : each.end] for each in syntax.children(self.node)]

    @property
    def terms(self) -> list[str]:
        return [self.code[each.start : each.end] for each in terms(self.node)]

    def load(self, workspace: Workspace, editor: Editor) -> None:
        for symbol, module in self.loads.items():
            load_symbol(workspace, editor, module, symbol)

    def clash(self, workspace: Workspace, editor: Editor) -> str | None:
        """A name that it needs, and that means something else in a file."""
        taken = global_names(editor.tree.file)
        for symbol, module in self.loads.items():
            if symbol in taken and local_name(workspace, editor, module, symbol) != symbol:
                return symbol
        return None


def values_of(
    workspace: Workspace, expression: Expression, wanted: Iterable[tuple[str, str]]
) -> dict[tuple[str, str], Value | Diagnostic]:
    """The value, or why there is none, for each package and type of attribute."""
    pairs = list(dict.fromkeys(wanted))
    found: dict[tuple[str, str], Value | Diagnostic] = {}
    for kind in {kind for _, kind in pairs}:
        packages = [package for package, its_kind in pairs if its_kind == kind]
        values = _probe(workspace, expression, packages, _PUBLIC_TYPES.get(kind, kind))
        found |= {(package, kind): value for package, value in values.items()}
    return found


def _probe(
    workspace: Workspace, expression: Expression, package_ids: list[str], kind: str
) -> dict[str, Value | Diagnostic]:
    rule = f"{_PROBE} = rule(lambda ctx: [], attrs = {{'value': attr.{kind}()}})\n"
    contents: dict[str, bytes] = {f"{_PROBE}/BUILD": b"", f"{_PROBE}/rule.bzl": rule.encode()}
    found: dict[str, Value | Diagnostic] = {}
    editors = Editors(workspace)
    for package in workspace.packages(package_ids):
        editor = editors[package.build_file]
        if name := expression.clash(workspace, editor):
            message = f"'{name}' means something else in this file"
            found[package.id] = Diagnostic(message, Span(editor.path, 0, 0))
            continue
        expression.load(workspace, editor)
        editor.add_load(f"//{_PROBE}:rule.bzl", _PROBE)
        editor.append_statement(f"{_PROBE}(name = '{_PROBE}', value = ({expression.code}\n))")
        contents[editor.path] = encode(apply_edits(editor.text, editor.edits()))
    for package in workspace.edited(contents).packages([p for p in package_ids if p not in found]):
        if probe := package.rules.get(f"{package.id}:{_PROBE}"):
            found[package.id] = probe.value("value")
        else:
            cause = package.errors[0].message.replace(f"{package.id}:{_PROBE}", "the target")
            message = f"the expression cannot be evaluated in {package.id}: {cause}"
            found[package.id] = Diagnostic(message, Span(package.build_file, 0, 0))
    return found
