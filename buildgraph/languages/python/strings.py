"""The strings that name a module, such as the argument of `mock.patch` or `import_module`."""

from __future__ import annotations

import ast
import re
from collections.abc import Iterator
from typing import NamedTuple

from buildgraph.diagnostics import Span
from buildgraph.languages.language import When
from buildgraph.languages.python.names import Name, dotted, split
from buildgraph.text.edits import Edit
from buildgraph.text.matching import shared_start

_LOADERS = ("import_module", "run_module", "__import__")
_PROBES = ("find_spec", "importorskip", "resources.files", "pkgutil.get_data")
_PATCHERS = ("patch", "patch.dict", "patch.multiple", "resolve_name")
_MONKEY_PATCHERS = ("monkeypatch.setattr", "monkeypatch.delattr")
_KEYWORDS = ("name", "target", "mod_name", "modname")
_PIECE = re.compile(r"""#[^\n]*|("{3}|'{3}|["'])(.*?)\1""", re.DOTALL)
_is_dotted = re.compile(r"\.*(?:[^\W\d]\w*(?:\.[^\W\d]\w*)*)?").fullmatch


class Lookup(NamedTuple):
    """A place that looks up the name which an expression gives."""

    argument: ast.expr
    imports: bool
    """Whether the name is a module's, and not that of something in one."""
    is_probe: bool = False
    is_fixed: bool = False
    """Whether the code depends on the name's form: `__import__("a.b")` gives `a`."""
    package: ast.expr | None = None


class NameString(NamedTuple):
    name: Name
    offsets: tuple[int, ...]
    """Of its characters, which may lie in several literals. Empty if it cannot be edited."""
    span: Span
    when: When

    def edits(self, new: Name) -> Iterator[Edit]:
        old, text = dotted(self.name.parts), dotted(new.parts)
        head = min(shared_start(old, text), len(old) - 1)
        tail = shared_start(old[:head:-1], text[head:][::-1])
        text = text[head : len(text) - tail]
        for offset in self.offsets[head : len(old) - tail]:
            yield Edit(Span(self.span.path, offset, offset + 1), text)
            text = ""


def lookup_in(call: ast.Call, callee: str, *, is_discarded: bool) -> Lookup | None:
    """`callee` is the dotted name that is called, or as much of its end as there is."""
    keywords = {each.arg: each.value for each in call.keywords}
    given = [*call.args[:1], *(keywords[x] for x in _KEYWORDS if x in keywords)]
    last = callee.rpartition(".")[2]
    tails = {last, ".".join(callee.split(".")[-2:])}
    if not given:
        return None
    if last in _LOADERS or not tails.isdisjoint(_PROBES):
        gives_top = last == "__import__" and len(call.args) < 4 and "fromlist" not in keywords
        package = keywords.get("package") or next(iter(call.args[1:2]), None)
        return Lookup(given[0], True, last not in _LOADERS, gives_top and not is_discarded, package)
    if not tails.isdisjoint((*_PATCHERS, *_MONKEY_PATCHERS)):
        return Lookup(given[0], False)
    return None


def head_of(node: ast.expr) -> tuple[ast.expr, bool]:
    """What a string that is computed starts with, and whether that is all of it."""
    whole = node
    while True:
        match node:
            case ast.BinOp(left=head, op=ast.Add() | ast.Mod()):
                node = head
            case ast.Call(func=ast.Attribute(value=head, attr="format")):
                node = head
            case ast.JoinedStr(values=[ast.FormattedValue(value=head), *_]):
                node = head
            case _:
                return node, node is whole and not isinstance(node, ast.JoinedStr)


def string_value(node: ast.expr | None) -> str | None:
    """Of an f-string, the text before its first field."""
    match node:
        case ast.Constant(value=str(text)) | ast.JoinedStr([ast.Constant(value=str(text)), *_]):
            return text
    return None


def name_string(
    text: str, span: Span, value: str, lookup: Lookup, when: When, *, is_prefix: bool
) -> NameString | None:
    """`is_prefix` says that the last word of the value may be incomplete."""
    value = re.split(r"[{%]", value)[0].rpartition(".")[0] if is_prefix else value
    parts = split(value)
    if not (parts and _is_dotted(value)):
        return None
    pieces = (x for x in _PIECE.finditer(text, span.start, span.end) if x[1])
    offsets = tuple(n for piece in pieces for n in range(*piece.span(2)))[: len(value)]
    is_plain = "".join(text[n] for n in offsets) == value and not lookup.is_fixed
    name = Name.cut(parts, len(parts) if lookup.imports else 1)
    return NameString(name, offsets if is_plain else (), span, when)
