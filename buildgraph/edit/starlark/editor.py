"""Collects the changes to one Starlark file, and turns them into edits that do not overlap.

Changes are asked for by node, in any order, and laid out together: several removals and insertions
in one list come out right, and a change inside something that is removed or replaced is dropped.
Code is given as if it began a line; the editor indents it and gives it the file's line ends.

Brackets keep their layout, except where buildifier would no longer accept it (spreading.py).
"""

from __future__ import annotations

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Callable, Iterator

from buildgraph.diagnostics import Span
from buildgraph.edit.starlark import loads, sums
from buildgraph.edit.starlark.literals import literal_code
from buildgraph.edit.starlark.loads import Symbol
from buildgraph.edit.starlark.order import argument_order
from buildgraph.edit.starlark.runs import DO_NOT_SORT, NewString, place_strings
from buildgraph.edit.starlark.sequences import Sequence
from buildgraph.edit.starlark.spreading import is_tidy, line_holder, should_spread
from buildgraph.edit.starlark.statements import append_statement, blocks, removal_edits
from buildgraph.edit.starlark.text import comments_above, indentation_step, reindent, string_like
from buildgraph.edit.starlark.tree import Key, Tree, key_of
from buildgraph.loading.files import is_bzl_file
from buildgraph.starlark import syntax
from buildgraph.starlark.syntax import Node
from buildgraph.text.edits import Edit, line_ending
from buildgraph.text.lines import indentation_at


class Editor:
    def __init__(self, path: str, text: str, file: syntax.File) -> None:
        self.path = path
        self.text = text
        self.tree = Tree(file)
        self._nodes: dict[Key, Node] = {}
        self._replaced: dict[tuple[int, int], str] = {}
        self._removed: dict[Key, bool] = {}
        self._sorted: dict[Key, dict[NewString, None]] = defaultdict(dict)
        self._inserted: dict[Key, dict[tuple[int, tuple[int, str], str], None]] = defaultdict(dict)
        self._renamed: dict[Key, str] = {}
        self._loads: dict[str, set[Symbol]] = defaultdict(set)
        self._plain: list[Edit] = []

    def blank(self) -> Editor:
        """Another editor of the same file, with no changes yet."""
        editor = Editor(self.path, self.text, self.tree.file)
        editor.tree = self.tree
        return editor

    def code(self, node: Node) -> str:
        """A node's text, as if it began a line."""
        return reindent(self.text[node.start : node.end], indentation_at(self.text, node.start), "")

    def span(self, node: Node) -> Span:
        return Span(self.path, node.start, node.end)

    def literal(self, value: str, near: Node) -> str:
        """A string literal in the quotes of the first one at or under `near`."""
        return string_like(self._first_string(near), value)

    def value_code(self, value: object, near: Node) -> str:
        """A plain value, laid out and quoted to suit the call or the brackets that it goes into."""
        tall = "\n" in self.code(near) or is_tidy(self.path, self.text, self.tree, near)
        model = self._first_string(near).lstrip("r")[:1]
        return literal_code(value, tall=tall, model=model, step=indentation_step(self.text))

    def replace(self, node: Node | Span, code: str) -> None:
        indentation = indentation_at(self.text, node.start)
        code = reindent(code, "", indentation, line_ending(self.text, node.start))
        self._replaced[node.start, node.end] = code

    def replace_string(self, node: Node, *values: str, sort: bool = True) -> None:
        """Put a string in place of an expression. In a list there may be several, and they take
        their sorted places unless `sort` is off."""
        parent = self.tree.parent(node)
        if not isinstance(parent, syntax.List):
            (value,) = values
            self.replace(node, self.literal(value, node))
            return
        number = self.tree.position(node)
        if sort:
            for value in values:
                new = NewString(value, self.literal(value, node), number)
                self._sorted[self._remember(parent)][new] = None
            return
        self.replace(node, self.literal(values[0], node))
        for value in values[1:]:
            self._insert(parent, number, self.literal(value, node))

    def add_string(self, node: syntax.List, value: str) -> None:
        """Add a string to a list, in its sorted place."""
        code = self.literal(value, node if node.items else self.tree.parent(node))
        self._sorted[self._remember(node)][NewString(value, code)] = None

    def add_entry(
        self, node: syntax.List | syntax.Dict, code: str, after: int | None = None, rank: int = 0
    ) -> None:
        """Add an entry at the end, or after the entry of that index (-1 for the start).

        Equal entries at one place count once, unless they differ in `rank`, which orders them.
        """
        last = len(syntax.children(node)) - 1
        self._insert(node, last if after is None else after, code, (rank, ""))

    def add_argument(self, call: syntax.Call, keyword: str, code: str) -> None:
        """Add `keyword = code` where buildifier would put it. The keyword may be empty, or `**`."""
        order = argument_order(keyword)
        named = [(n, a) for n, a in enumerate(call.arguments) if a.keyword not in ("", "*", "**")]
        lower = [n for n, a in enumerate(call.arguments) if argument_order(a.keyword) <= order]
        tight = named and self.text.startswith(f"{named[0][1].keyword}=", named[0][1].start)
        equals = "" if keyword in ("", "**") else "=" if tight else " = "
        code = f"{keyword}{equals}{code}"
        self._insert(call, max(lower, default=-1), code, order)

    def rename_argument(self, argument: syntax.Argument, keyword: str) -> None:
        """Give it another keyword. In a sorted call in a BUILD file it takes its new place."""
        self._renamed[self._remember(argument)] = keyword

    def add_operand(self, node: Node, code: str, operator: str = "+") -> None:
        """Write `node + code`."""
        closing = ""
        if sums.binds_loosely(node, operator):
            self._replaced[node.start, node.start], closing = "(", ")"
        self.replace(Span(self.path, node.end, node.end), f"{closing} {operator} {code}")

    def can_remove(self, node: Node) -> bool:
        in_sum = sums.is_sum(self.tree.parent(node))
        return in_sum or self._brackets(node) is not None or self._is_statement(node)

    def remove(self, node: Node, *, with_comments: bool = False) -> None:
        """Remove an entry, argument, term, loaded name (and its load, if last) or statement.

        `with_comments` also takes the comment lines directly above a statement.
        """
        if not self.can_remove(node):
            raise ValueError(f"{self.span(node)} is no entry, term or statement")
        self._removed[self._remember(node)] = with_comments

    def add_load(self, module: str, symbol: str, local: str | None = None) -> None:
        """Load a symbol, unless it is loaded. A load that spells `module` so takes it in."""
        self._loads[module].add(Symbol(local or symbol, symbol))

    def append_statement(self, code: str) -> None:
        self._plain.append(append_statement(self.path, self.text, code))

    def insert_statement(self, code: str) -> None:
        """Add a statement before all others but the docstring and the loads."""
        self._plain.append(loads.after_loads(self.path, self.text, self.tree.file, code))

    def comment(self, node: Node, lines: list[str]) -> None:
        """Add comment lines above the entry or the statement that a node is part of."""
        start = line_holder(self.text, self.tree, node).start
        line_break = line_ending(self.text, start) + indentation_at(self.text, start)
        self._plain.append(Edit.insert(self.path, start, line_break.join([*lines, ""])))

    def edits(self) -> list[Edit]:
        sequences: dict[Key, Sequence] = {}

        def sequence(node: Node) -> Sequence:
            if key_of(node) not in sequences:
                sequences[key_of(node)] = Sequence(self.path, self.text, node)
            return sequences[key_of(node)]

        replaced = dict(self._replaced)
        statements: dict[Key, bool] = {}
        terms: dict[Key, set[int]] = defaultdict(set)
        for key, with_comments in list(self._removed.items()):
            node = self._nodes[key]
            if brackets := self._brackets(node):
                sequence(brackets).removed.add(self.tree.position(node))
            elif sums.is_sum(parent := self.tree.parent(node)):
                terms[self._remember(parent)].add(self.tree.position(node))
            else:
                statements[key] = with_comments
        for key, strings in self._sorted.items():
            replaced |= self._place(sequence(self._nodes[key]), list(strings))
        for key, insertions in self._inserted.items():
            for after, _, code in sorted(insertions, key=lambda insertion: insertion[:2]):
                sequence(self._nodes[key]).insert(code, after)
        for key, keyword in self._renamed.items():
            replaced |= self._rename(sequence, self._nodes[key], keyword)
        edits = self._load_edits(sequence, statements, replaced)
        edits += self._statement_edits(statements)
        for key, numbers in terms.items():
            edits += sums.removal_edits(self.path, self.text, self._nodes[key], numbers)
        for changed in sequences.values():
            if should_spread(changed, self.tree):
                changed.spread_out(self.code)
            edits += changed.edits()
        edits += [Edit(Span(self.path, *place), code) for place, code in replaced.items()]
        return _outermost(edits + self._plain)

    def _remember(self, node: Node) -> Key:
        self._nodes[key_of(node)] = node
        return key_of(node)

    def _first_string(self, near: Node) -> str:
        found = next((n for n in syntax.walk(near) if isinstance(n, syntax.String)), None)
        return self.text[found.start : found.end] if found else ""

    def _insert(self, node: Node, after: int, code: str, order: tuple[int, str] = (0, "")) -> None:
        self._inserted[self._remember(node)][after, order, code] = None

    def _brackets(self, node: Node) -> Node | None:
        """The node whose brackets hold this one as an entry."""
        parent = self.tree.parent(node)
        if isinstance(parent, syntax.Tuple):
            around = self.tree.parent(parent)
            return around if isinstance(around, syntax.Parenthesized) else None
        in_list = isinstance(parent, syntax.List | syntax.Dict)
        return parent if in_list or isinstance(node, syntax.Argument | syntax.LoadedName) else None

    def _is_statement(self, node: Node) -> bool:
        return isinstance(node, syntax.Statement) and bool(blocks(self.tree.parent(node)))

    def _place(self, sequence: Sequence, strings: list[NewString]) -> dict[tuple[int, int], str]:
        entries = sequence.entries
        strings = [string for string in strings if string.replaces not in sequence.removed]
        other = {n for n, entry in enumerate(entries) if (entry.start, entry.end) in self._replaced}
        pinned = any(
            DO_NOT_SORT in self.text[comments_above(self.text, node.start) : node.start].lower()
            for node in self.tree.ancestors(sequence.node)[1:]
        )
        in_place = place_strings(sequence, strings, pinned=pinned, other=other)
        return {(entries[n].start, entries[n].end): code for n, code in in_place.items()}

    def _rename(
        self, sequence: Callable[[Node], Sequence], argument: Node, keyword: str
    ) -> dict[tuple[int, int], str]:
        call, number = self.tree.parent(argument), self.tree.position(argument)
        assert isinstance(call, syntax.Call)
        assert isinstance(argument, syntax.Argument)
        orders = [argument_order(each.keyword) for each in call.arguments]
        place = bisect_right(orders, argument_order(keyword))
        stays = is_bzl_file(self.path) or orders != sorted(orders)
        stays = stays or place in (number, number + 1)
        aligned = sums.last_aligned(self.text, argument.value)
        if stays and not aligned:
            return {(argument.start, argument.start + len(argument.keyword)): keyword}
        code = keyword + self.code(argument).removeprefix(argument.keyword)
        if aligned:
            head = keyword + self.code(argument._replace(end=aligned.end))[len(argument.keyword) :]
            shifted = reindent(head, " " * len(argument.keyword), " " * len(keyword))
            code = shifted + code[len(head) :]
        place = number if stays else place
        sequence(call).move(number, code, max(place - 1, 0), before=place == 0)
        return {}

    def _load_edits(
        self,
        sequence: Callable[[Node], Sequence],
        statements: dict[Key, bool],
        replaced: dict[tuple[int, int], str],
    ) -> list[Edit]:
        """Extend loads, remove those that lose every symbol, and write new ones."""
        if not self._loads and not any(kind is syntax.LoadedName for _, _, kind in self._removed):
            return []
        present = [n for n in loads.loads_of(self.tree.file) if key_of(n) not in statements]
        wanted = {module: set(symbols) for module, symbols in self._loads.items()}
        for load in present:
            wanted.get(load.module.value, set()).difference_update(
                Symbol(name.local, name.original.value)
                for name in load.names
                if key_of(name) not in self._removed
            )
        first_need = self._first_need({s.local for symbols in wanted.values() for s in symbols})
        for load in present:
            if load.end <= first_need and (symbols := wanted.pop(load.module.value, None)):
                loads.add_symbols(sequence(load), load, symbols)
            if sequence(load).size() == 1:
                statements[self._remember(load)] = False
        early = [load for load in loads.loads_of(self.tree.file) if load.end <= first_need]
        model = self.code(early[0].module) if early else ""
        new = {m: loads.load_code(m, symbols, model) for m, symbols in wanted.items() if symbols}
        staying = [load for load in early if key_of(load) not in statements]
        if new and early and not staying:
            del statements[key_of(early[0])]
            code, newline = "\n".join(loads.in_order(new)), line_ending(self.text, early[0].start)
            replaced[early[0].start, early[0].end] = code.replace("\n", newline)
            return []
        return loads.insert_loads(self.path, self.text, self.tree.file, new, staying) if new else []

    def _first_need(self, names: set[str]) -> int:
        """The offset before which new symbols must be loaded."""
        file = self.tree.file
        last_load = max((load.end for load in loads.loads_of(file)), default=0)
        changes = [start for start, _ in self._replaced]
        changes += [start for start, _, _ in (*self._sorted, *self._inserted)]
        for statement in file.body:
            if statement.start > last_load:
                break
            if not isinstance(statement, syntax.Load) and (
                any(statement.start <= start < statement.end for start in changes)
                or any(type(n) is syntax.Name and n.name in names for n in syntax.walk(statement))
            ):
                return statement.start
        return last_load

    def _statement_edits(self, statements: dict[Key, bool]) -> Iterator[Edit]:
        by_block: dict[Key, dict[int, bool]] = defaultdict(dict)
        for key, with_comments in statements.items():
            node = self._nodes[key]
            by_block[self._remember(self.tree.parent(node))][node.start] = with_comments
        for key, removed in by_block.items():
            yield from removal_edits(self.path, self.text, self._nodes[key], removed)


def _outermost(edits: list[Edit]) -> list[Edit]:
    """The edits, but for those inside text that another one replaces."""
    covering: list[Span] = []
    for span in sorted({edit.span for edit in edits}, key=lambda span: (span.start, -span.end)):
        if span.start < span.end and not (covering and covering[-1].contains(span)):
            covering.append(span)
    starts = [span.start for span in covering]

    def is_covered(span: Span) -> bool:
        index = bisect_right(starts, span.start) - 1
        if index < 0 or covering[index] == span or not covering[index].contains(span):
            return False
        return span.start < span.end or covering[index].start < span.start < covering[index].end

    return [edit for edit in edits if not is_covered(edit.span)]
