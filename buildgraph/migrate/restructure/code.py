"""New Starlark code, laid out and sorted as buildifier would."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING

from buildgraph.diagnostics import BuildgraphError
from buildgraph.edit.starlark.literals import literal_code
from buildgraph.edit.starlark.order import label_order
from buildgraph.edit.starlark.text import reindent
from buildgraph.loading.spelling import no_name

if TYPE_CHECKING:
    from buildgraph.loading.workspace import Workspace


def label_text(workspace: Workspace, label: str, home: str, like: str = "") -> str:
    """A label as the BUILD file of a package writes it, be that package still to come."""
    if text := workspace.spell(label, "BUILD", like=like, readers=[home]):
        return text
    raise BuildgraphError(no_name(label, home))


def value_code(value: object) -> str:
    in_order = sorted(value, key=label_order) if isinstance(value, list) else value
    return literal_code(in_order, tall=True)


def call_code(function: str, arguments: Mapping[str, object]) -> str:
    """The keyword "" is for a positional argument. A value of None is left out."""
    codes = [
        f"{keyword} = {value_code(value)}" if keyword else value_code(value)
        for keyword, value in arguments.items()
        if value is not None
    ]
    if len(codes) == 1 and ("\n" not in codes[0] or "" in arguments):
        return f"{function}({codes[0]})"
    lines = "".join(f"    {reindent(code, '', '    ')},\n" for code in codes)
    return f"{function}(\n{lines})"
