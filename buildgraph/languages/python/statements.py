"""Rewrites import statements. Layout and comments stay, and what was sorted stays sorted."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise
from typing import NamedTuple

import libcst as cst

from buildgraph.diagnostics import Span
from buildgraph.languages.python.names import Parts, dotted, is_relative
from buildgraph.languages.python.outline import Outline
from buildgraph.languages.python.scopes import Clause, Imported, Statement
from buildgraph.languages.sorting import Order, sorted_as
from buildgraph.text.edits import Edit, line_ending
from buildgraph.text.lines import indentation_at, line_end, line_start, next_line, starts_line

Changes = Mapping[Clause, Sequence[Imported]]
"""What takes the place of each clause that changes."""
_Entry = tuple[Imported, int]
"""With the position of the clause that it comes from."""
# libcst takes no bytes that are not UTF-8, so they pass as characters for private use.
_HIDDEN = {code: code + 0xF0000 for code in range(0xDC80, 0xDD00)}
_SHOWN = {hidden: code for code, hidden in _HIDDEN.items()}


class _Row(NamedTuple):
    """A statement, with the comments above it and after it if it has lines of its own."""

    first: Imported
    text: str


def _path(each: Imported) -> Parts:
    return tuple(part.lower() for part in each.name.parts)


_ROW_ORDERS: list[Order[Imported]] = [
    # Those of isort, of its `force_sort_within_sections`, of Google's style guide, and of `sort`.
    lambda x: (is_relative(x.module), bool(x.member), _path(x)[: len(x.module)], x.member.lower()),
    lambda x: (is_relative(x.module), _path(x)[: len(x.module)], bool(x.member), x.member.lower()),
    lambda x: (is_relative(x.module), _path(x)),
    lambda x: _written([x]),
]
_NAME_ORDERS: list[Order[str]] = [
    lambda x: (not (x.isupper() and len(x) > 1), not x[0].isupper(), x.lower()),
    str.lower,
    str,
]


def rewrite_imports(outline: Outline, changes: Changes) -> Iterator[Edit]:
    text = outline.text
    emptied = Counter(
        statement.block
        for statement in outline.statements
        if all(changes.get(clause) == [] for clause in statement.clauses)
    )
    for run in _runs(outline):
        if all(clause not in changes for statement in run for clause in statement.clauses):
            continue
        first = run[0]
        is_all = emptied[first.block] == first.block_size and first.block != outline.top_block
        if not _stands_alone(text, first):
            parts = [row.text for row in _rewritten(text, first, changes, "")]
            yield Edit(first.span, "; ".join(parts) or "pass")
        else:
            yield _rewrite_run(text, run, changes, "pass" if is_all else "")


def _stands_alone(text: str, statement: Statement) -> bool:
    _, start, end = statement.span
    return starts_line(text, start) and text[end : line_end(text, end)].strip()[:1] in ("", "#")


def _runs(outline: Outline) -> Iterator[list[Statement]]:
    """Statements on lines of their own, with nothing but comments between them."""
    text, run = outline.text, outline.statements[:1]
    for last, each in pairwise(outline.statements):
        between = text[next_line(text, last.span.end) : line_start(text, each.span.start)]
        is_next = last.block == each.block and all(
            line.lstrip()[:1] == "#" and "isort" not in line for line in between.splitlines()
        )
        if not (is_next and _stands_alone(text, last) and _stands_alone(text, each)):
            yield run
            run = []
        run.append(each)
    yield run


def _rewrite_run(text: str, run: list[Statement], changes: Changes, filler: str) -> Edit:
    path, offset, _ = run[0].span
    newline, indent = line_ending(text, offset), indentation_at(text, offset)
    start = above = line_start(text, offset)
    old, new = [], []
    for statement in run:
        _, left, right = statement.span
        comments, after = text[above : line_start(text, left)], text[right : line_end(text, right)]
        old.append(_Row(statement.clauses[0].imported, ""))
        for row in _rewritten(text, statement, changes, newline):
            new.append(_Row(row.first, f"{comments}{indent}{row.text}{after}"))
            # What silences a linter holds for each part of the statement.
            comments, after = "", after if re.search(r"noqa|pylint|type:|ignore", after) else ""
        above = next_line(text, right)
    if not _depends_on_order(run):
        new = sorted_as(old, new, map(_row_order, _ROW_ORDERS))
    rows = [row.text for row in new] or ([indent + filler] if filler else [])
    if rows:
        return Edit(Span(path, start, line_end(text, run[-1].span.end)), newline.join(rows))
    if text.endswith(newline * 2, 0, start) or not start:
        above += len(newline) * text.startswith(newline, above)
    return Edit.delete(Span(path, start, above))


def _row_order(order: Order[Imported]) -> Order[_Row]:
    return lambda row: (row.first.module != ("__future__",), order(row.first))


def _depends_on_order(run: list[Statement]) -> bool:
    """Whether a later import may hide an earlier one's name."""
    bound = {(x.imported.binds, x.imported.value) for each in run for x in each.clauses}
    return len(dict(bound)) < len(bound) or "*" in dict(bound)


def _rewritten(text: str, statement: Statement, changes: Changes, newline: str) -> list[_Row]:
    """One statement for each module that names are taken from. The old one keeps its layout."""
    code, old = text[statement.span.start : statement.span.end], statement.clauses
    if not any(clause in changes for clause in old):
        return [_Row(old[0].imported, code)]
    groups: dict[object, list[_Entry]] = defaultdict(list)
    for position, clause in enumerate(old):
        for each in changes.get(clause, [clause.imported]):
            is_listed = each.member or len(old) > 1
            groups[each.module if each.member else is_listed or each].append((each, position))
    kind = old[0].imported
    alike = [key for key, group in groups.items() if bool(group[0][0].member) == bool(kind.member)]
    heir = kind.module if kind.module in groups else next(iter(alike), None)
    rows = []
    for key, group in groups.items():
        group = _in_order(old, group)
        written = _written([each for each, _ in group])
        if key == heir:
            written = _edited(code.translate(_HIDDEN), group).translate(_SHOWN)
        rows.append(_Row(group[0][0], written))
    for comment, position in _comments(text, statement):
        if newline and rows and not any(comment in row.text for row in rows):
            owners = (n for n, x in enumerate(groups.values()) if position in dict(x).values())
            row = rows[index := next(owners, 0)]
            rows[index] = row._replace(text=f"{row.text}  {comment}")
    return rows


def _comments(text: str, statement: Statement) -> Iterator[tuple[str, int]]:
    """Those inside it, each with the position of the clause before it."""
    for found in re.compile(r"#[^\r\n]*").finditer(text, *statement.span[1:]):
        yield found[0], sum(x.span.start < found.start() for x in statement.clauses) - 1


def _in_order(old: list[Clause], group: list[_Entry]) -> list[_Entry]:
    def word(each: Imported) -> str:
        return each.member or dotted(each.module)

    order = sorted_as([word(x.imported) for x in old], [word(x) for x, _ in group], _NAME_ORDERS)
    return sorted(group, key=lambda entry: order.index(word(entry[0])))


def _written(group: Sequence[Imported]) -> str:
    names = ((x.member or dotted(x.module)) + (f" as {x.alias}" if x.alias else "") for x in group)
    source = f"from {dotted(group[0].module)} " if group[0].member else ""
    return f"{source}import {', '.join(names)}"


def _edited(code: str, group: list[_Entry]) -> str:
    """The statement with other names. Commas keep their places, and comments their names."""
    module, old = _parsed(code)
    new = _parsed(_written([each for each, _ in group]))[1]
    if isinstance(old, cst.ImportFrom) and isinstance(new, cst.ImportFrom):
        gap = old.whitespace_after_from if not old.whitespace_after_from.empty else None
        old = old.with_changes(
            module=new.module,
            relative=new.relative,
            whitespace_after_from=gap or cst.SimpleWhitespace(" "),
        )
    if isinstance(old.names, cst.ImportStar) or isinstance(new.names, cst.ImportStar):
        return module.code_for_node(old)
    commas = [each.comma for each in old.names]
    middle = commas[-2] if len(commas) > 1 else _comma_like(old)
    slots = [*commas[:-1], *[middle] * len(group)][: len(group) - 1] + commas[-1:]
    names, seen = [], set()
    for alias, slot, (_, position) in zip(new.names, slots, group, strict=True):
        own = None if position in seen else _line_end(commas[position])
        seen.add(position)
        if isinstance(slot, cst.Comma) and _line_end(slot):
            space = slot.whitespace_after.with_changes(first_line=own or cst.TrailingWhitespace())
            slot = slot.with_changes(whitespace_after=space)
        names.append(alias.with_changes(comma=slot))
    return module.code_for_node(old.with_changes(names=names))


def _comma_like(node: cst.Import | cst.ImportFrom) -> cst.Comma:
    """For a second name: on a line of its own, if the first is."""
    space = node.lpar.whitespace_after if isinstance(node, cst.ImportFrom) and node.lpar else None
    is_broken = isinstance(space, cst.ParenthesizedWhitespace)
    return cst.Comma(whitespace_after=space if space and is_broken else cst.SimpleWhitespace(" "))


def _line_end(comma: cst.Comma | cst.MaybeSentinel) -> cst.TrailingWhitespace | None:
    space = comma.whitespace_after if isinstance(comma, cst.Comma) else None
    return space.first_line if isinstance(space, cst.ParenthesizedWhitespace) else None


def _parsed(code: str) -> tuple[cst.Module, cst.Import | cst.ImportFrom]:
    module = cst.parse_module(code)
    node = cst.ensure_type(module.body[0], cst.SimpleStatementLine).body[0]
    assert isinstance(node, cst.Import | cst.ImportFrom)
    return module, node
