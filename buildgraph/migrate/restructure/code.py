"""New Starlark code, laid out and sorted as buildifier would."""

from __future__ import annotations

from collections.abc import Mapping
from functools import partial
from typing import TYPE_CHECKING

from buildgraph.diagnostics import BuildgraphError
from buildgraph.edit.labels.occurrences import LABEL_LISTS, Mapper
from buildgraph.edit.starlark.literals import Code, literal_code
from buildgraph.edit.starlark.order import label_order
from buildgraph.edit.starlark.text import reindent
from buildgraph.loading.files import is_file
from buildgraph.loading.labels import DEFAULT_CONDITION, name_of, package_of
from buildgraph.loading.model.attributes import Branches, Select, Value
from buildgraph.loading.spelling import no_name

if TYPE_CHECKING:
    from buildgraph.loading.workspace import Workspace


def label_text(workspace: Workspace, label: str, home: str, like: str = "") -> str:
    """A label as the BUILD file of a package writes it, be that package still to come."""
    if like:
        text = workspace.spell(label, "BUILD", like=like, readers=[home])
    else:
        text = workspace.spell_new(label, workspace.own_path(f"{home}:BUILD"), home)
    if text:
        return text
    raise BuildgraphError(no_name(label, home))


def entry_text(workspace: Workspace, label: str, home: str) -> str:
    """The same, with a bare name for a file of that package."""
    is_bare = package_of(label) == home and is_file(workspace.files, workspace.own_path(label))
    return name_of(label) if is_bare else label_text(workspace, label, home)


def value_code(value: object) -> str:
    in_order = sorted(value, key=label_order) if isinstance(value, list) else value
    return literal_code(in_order, tall=True)


def evaluated_code(
    workspace: Workspace, value: Value, kind: str, home: str, remarks: Mapping[str, str] = {}
) -> Code:
    """A value of a loaded package, as the BUILD file of `home` writes it.

    `remarks` has the comment that follows an entry of a list.
    """

    text = partial(entry_text, workspace, home=home)

    def code(part: Value) -> str:
        if type(part) is Select:
            return " + ".join(code(each) for each in part.parts if each != []) or "[]"
        if type(part) is Branches:
            keys = (
                x if x == DEFAULT_CONDITION else label_text(workspace, x, home) for x in part[0]
            )
            rows = zip(map(value_code, keys), map(code, part.choices.values()), strict=True)
            error = part.no_match_error and f", no_match_error = {value_code(part.no_match_error)}"
            return f"select({{\n{''.join(_line(f'{k}: {v}') for k, v in rows)}}}{error})"
        spelt = Mapper(str, lambda found: [found.label and text(found.label)]).mapped(part, kind)
        if kind not in LABEL_LISTS or not isinstance(part, list):
            return literal_code(spelt, tall=True)
        entries = sorted(zip(spelt, part, strict=True), key=lambda row: label_order(row[0]))
        lines = [_line(value_code(entry), remarks.get(label, "")) for entry, label in entries]
        is_tall = len(part) > 1 or not remarks.keys().isdisjoint(part)
        return f"[\n{''.join(lines)}]" if is_tall else value_code(spelt)

    return Code(code(value))


def _line(code: str, remark: str = "") -> str:
    return f"    {reindent(code, '', '    ')},{remark and '  '}{remark}\n"


def call_code(function: str, arguments: Mapping[str, object]) -> str:
    """The keyword "" is for a positional argument. A value of None is left out."""
    codes = [
        f"{keyword} = {value_code(value)}" if keyword else value_code(value)
        for keyword, value in arguments.items()
        if value is not None
    ]
    if len(codes) == 1 and ("\n" not in codes[0] or "" in arguments):
        return f"{function}({codes[0]})"
    return f"{function}(\n{''.join(map(_line, codes))})"
