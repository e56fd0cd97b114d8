"""Where a new load, or a new symbol in a load, goes."""

from __future__ import annotations

from itertools import takewhile
from typing import NamedTuple

from buildgraph.edit.starlark.order import load_order, symbol_order
from buildgraph.edit.starlark.sequences import Sequence
from buildgraph.edit.starlark.statements import append_statement, start_with_comments
from buildgraph.edit.starlark.text import string_like
from buildgraph.starlark import syntax
from buildgraph.text.edits import Edit, line_ending
from buildgraph.text.lines import line_end, line_start

_WIDEST_LINE = 100


class Symbol(NamedTuple):
    local: str
    original: str

    def code(self, model: str = "") -> str:
        name = string_like(model, self.original)
        return name if self.local == self.original else f"{self.local} = {name}"


def loads_of(tree: syntax.File) -> list[syntax.Load]:
    return [statement for statement in tree.body if isinstance(statement, syntax.Load)]


def load_code(module: str, symbols: set[Symbol], model: str = "") -> str:
    names = [symbol.code(model) for symbol in sorted(symbols, key=lambda s: symbol_order(*s))]
    arguments = [string_like(model, module), *names]
    line = f"load({', '.join(arguments)})"
    if len(names) < 2 or len(line) <= _WIDEST_LINE:
        return line
    return "load(\n" + "".join(f"    {argument},\n" for argument in arguments) + ")"


def in_order(new: dict[str, str]) -> list[str]:
    return [new[module] for module in sorted(new, key=load_order)]


def add_symbols(sequence: Sequence, load: syntax.Load, symbols: set[Symbol]) -> None:
    model = sequence.text[load.module.start : load.module.end]
    keys = [symbol_order(name.local, name.original.value) for name in load.names]
    for symbol in sorted(symbols, key=lambda symbol: symbol_order(*symbol)):
        lower = [number for number, key in enumerate(keys, 1) if key < symbol_order(*symbol)]
        sequence.insert(symbol.code(model), max(lower, default=0))


def insert_loads(
    path: str, text: str, tree: syntax.File, new: dict[str, str], neighbours: list[syntax.Load]
) -> list[Edit]:
    """Put new statements, given by module, in their sorted places among `neighbours`."""
    if not neighbours:
        return [_at_top(path, text, tree, "\n".join(in_order(new)))]
    edits = []
    newline = line_ending(text, neighbours[0].start)
    first = min(load_order(load.module.value) for load in neighbours)
    before_all = [module for module in new if load_order(module) <= first]
    for module in sorted(new, key=load_order):
        lower = [load for load in neighbours if load_order(load.module.value) < load_order(module)]
        code = new[module].replace("\n", newline)
        if lower:
            edits.append(Edit.insert(path, line_end(text, lower[-1].end), newline + code))
        else:
            start = start_with_comments(text, tree.body, tree.body.index(neighbours[0]))
            is_last = module == max(before_all, key=load_order)
            # Buildifier wants a blank line above a comment.
            apart = is_last and start < line_start(text, neighbours[0].start)
            edits.append(Edit.insert(path, start, code + newline * (1 + apart)))
    return edits


def after_loads(path: str, text: str, tree: syntax.File, code: str) -> Edit:
    """Add a statement under the loads at the top of a file."""
    leading = list(takewhile(lambda node: isinstance(node, syntax.Load), _code_of(tree)))
    if not leading:
        return _at_top(path, text, tree, code)
    end = line_end(text, leading[-1].end)
    newline = line_ending(text, end)
    return Edit.insert(path, end, newline * 2 + code.replace("\n", newline))


def _code_of(tree: syntax.File) -> list[syntax.Statement]:
    """The statements after the docstring."""
    first = tree.body[0] if tree.body else None
    has_docstring = type(getattr(first, "expression", None)) is syntax.String
    return tree.body[has_docstring:]


def _at_top(path: str, text: str, tree: syntax.File, code: str) -> Edit:
    """Add the first statements: after a file's header and docstring, between blank lines."""
    if not tree.body:
        return append_statement(path, text, code)
    first = tree.body[0]
    newline = line_ending(text, first.start)
    code = code.replace("\n", newline)
    if len(_code_of(tree)) < len(tree.body):
        end = line_end(text, first.end)
        spaced = len(tree.body) == 1 or text.startswith(newline * 2, end)
        return Edit.insert(path, end, newline * 2 + code + ("" if spaced else newline))
    start = start_with_comments(text, tree.body, 0)
    under_header = start > line_start(text, 0) and text[line_start(text, start - 1) : start].strip()
    return Edit.insert(path, start, (newline if under_header else "") + code + newline * 2)
