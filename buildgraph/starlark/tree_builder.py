"""Makes the nodes of syntax.py as the parser reduces the rules of grammar.lark."""

from __future__ import annotations

from operator import itemgetter
from typing import Any

from buildgraph.starlark import syntax
from buildgraph.tuples import new_tuple

Parts = list[Any]

_COMPARISONS = "== != < > <= >= in"
_LEVELS = ["or", "and", _COMPARISONS, "|", "^", "&", "<< >>", "+ -", "* / // %"]
_PRECEDENCE = {op: level for level, ops in enumerate(_LEVELS) for op in ops.split()}
_PRECEDENCE["not in"] = _PRECEDENCE["in"]


class MalformedError(Exception):
    """Text that the grammar takes and the language does not."""

    def __init__(self, message: str, node: syntax.Node) -> None:
        super().__init__(message)
        self.node = node


def _group(chain: Parts) -> Any:
    """Split `[operand, operator, operand, ...]` at its weakest operators."""
    if len(chain) == 1:
        return chain[0]
    weakest = min(_PRECEDENCE[operator] for operator in chain[1::2])
    cuts = [i for i in range(1, len(chain), 2) if _PRECEDENCE[chain[i]] == weakest]
    if len(cuts) > 1 and weakest == _PRECEDENCE["=="]:
        raise MalformedError(
            "comparisons do not chain; use parentheses or 'and'", chain[cuts[1] + 1]
        )
    bounds = zip([-1, *cuts], [*cuts, len(chain)], strict=True)
    operands = [_group(chain[before + 1 : after]) for before, after in bounds]
    return syntax.Operation(chain[0].start, chain[-1].end, operands, [chain[i] for i in cuts])


def load_statement(keyword: Any, arguments: list[syntax.Argument], end: int) -> syntax.Load:
    names = [_loaded_name(argument) for argument in arguments]
    if len(names) < 2 or arguments[0].keyword:
        raise MalformedError("load() needs a file, then at least one symbol", keyword)
    return syntax.Load(keyword.start, end, names[0].original, names[1:])


def _loaded_name(argument: syntax.Argument) -> syntax.LoadedName:
    if not isinstance(argument.value, syntax.String) or argument.keyword.startswith("*"):
        raise MalformedError("load() takes string literals only", argument)
    local = argument.keyword or argument.value.value
    return syntax.LoadedName(argument.start, argument.end, local, argument.value)


class TreeBuilder:
    """Lark calls the method that has the name of a rule or alias, with the rule's parts."""

    first = staticmethod(itemgetter(0))

    def nothing(self, parts: Parts) -> None:
        return None

    def empty(self, parts: Parts) -> Parts:
        return []

    def listed(self, parts: Parts) -> Parts:
        return parts[:1]

    def appended(self, parts: Parts) -> Any:
        parts[0].append(parts[-1])
        return parts[0]

    def extended(self, parts: Parts) -> Any:
        parts[0].extend(parts[-1])
        return parts[0]

    def prepended(self, parts: Parts) -> Any:
        parts[-1].insert(0, parts[0])
        return parts[-1]

    def chained(self, parts: Parts) -> Any:
        parts[0] += (parts[1].value if len(parts) == 3 else "not in", parts[-1])
        return parts[0]

    def grouped(self, parts: Parts) -> Any:
        chain = parts[0]
        return chain[0] if len(chain) == 1 else _group(chain)

    def file(self, parts: Parts) -> syntax.File:
        body = parts[0]
        return syntax.File(0, body[-1].end if body else 0, body)

    def block(self, parts: Parts) -> Any:
        return parts[2]

    def expression_statement(self, parts: Parts) -> syntax.Node:
        node = parts[0]
        return new_tuple(syntax.ExpressionStatement, (node.start, node.end, node))

    def assignment(self, parts: Parts) -> syntax.Node:
        target, operator, value = parts
        return syntax.Assignment(target.start, value.end, target, operator.value[:-1], value)

    def return_statement(self, parts: Parts) -> syntax.Node:
        return syntax.Return(parts[0].start, parts[-1].end, parts[1] if len(parts) > 1 else None)

    def flow(self, parts: Parts) -> syntax.Node:
        return syntax.Flow(parts[0].start, parts[0].end, parts[0].value)

    def load(self, parts: Parts) -> syntax.Node:
        return load_statement(parts[0], parts[2], parts[3].end)

    def definition(self, parts: Parts) -> syntax.Node:
        keyword, name, _, parameters, *_, body = parts
        return syntax.Def(keyword.start, body[-1].end, self.name([name]), parameters, body)

    def for_statement(self, parts: Parts) -> syntax.Node:
        keyword, target, _, iterable, _, body = parts
        return syntax.For(keyword.start, body[-1].end, target, iterable, body)

    def first_branch(self, parts: Parts) -> Parts:
        keyword, condition, _, body = parts
        return [syntax.Branch(keyword.start, body[-1].end, condition, body)]

    def next_branch(self, parts: Parts) -> Any:
        return self.extended([parts[0], self.first_branch(parts[1:])])

    def if_statement(self, parts: Parts) -> syntax.Node:
        otherwise = parts[-1] if len(parts) > 1 else []
        return syntax.If(parts[0][0].start, parts[-1][-1].end, parts[0], otherwise)

    def parameter(self, parts: Parts) -> syntax.Node:
        start, end = parts[0].start, parts[-1].end
        if parts[0].type == "NAME":
            default = parts[2] if len(parts) > 1 else None
            return syntax.Parameter(start, end, "", parts[0].value, default)
        name = parts[1].value if len(parts) > 1 else ""
        return syntax.Parameter(start, end, parts[0].value, name, None)

    def typed(self, parts: Parts) -> syntax.Node:
        return self.parameter(parts[:2] if len(parts) == 4 else parts[:1] + parts[3:])

    def typed_assignment(self, parts: Parts) -> syntax.Node:
        return self.assignment([self.name(parts), *parts[3:]])

    def bare_tuple(self, parts: Parts) -> Any:
        items = parts[0]
        return items[0] if len(items) == 1 else syntax.Tuple(items[0].start, items[-1].end, items)

    def conditional(self, parts: Parts) -> syntax.Node:
        return syntax.Conditional(parts[0].start, parts[4].end, *parts[::2])

    def lambda_expression(self, parts: Parts) -> syntax.Node:
        return syntax.Lambda(parts[0].start, parts[3].end, parts[1], parts[3])

    def unary(self, parts: Parts) -> syntax.Node:
        return syntax.Unary(parts[0].start, parts[1].end, parts[0].value, parts[1])

    def name(self, parts: Parts) -> syntax.Name:
        start, end, _, name = parts[0]
        return new_tuple(syntax.Name, (start, end, name))

    def atom(self, parts: Parts) -> Any:
        return parts[0].value

    def dot(self, parts: Parts) -> syntax.Node:
        return syntax.Dot(parts[0].start, parts[2].end, parts[0], parts[2].value)

    def call(self, parts: Parts) -> syntax.Node:
        return new_tuple(syntax.Call, (parts[0].start, parts[3].end, parts[0], parts[2]))

    def index(self, parts: Parts) -> syntax.Node:
        return syntax.Index(parts[0].start, parts[3].end, parts[0], parts[2])

    def slice(self, parts: Parts) -> syntax.Node:
        step = parts[6] if len(parts) > 6 else None
        return syntax.Slice(parts[0].start, parts[-1].end, parts[0], parts[2], parts[4], step)

    def parenthesized(self, parts: Parts) -> syntax.Node:
        start, end = parts[0].start, parts[-1].end
        if len(parts) == 2:
            return syntax.Tuple(start, end, [])
        if len(parts) == 3:
            return syntax.Parenthesized(start, end, self.bare_tuple(parts[1:]))
        inner = syntax.Tuple(parts[1][0].start, parts[2].end, parts[1])
        return syntax.Parenthesized(start, end, inner)

    def list_literal(self, parts: Parts) -> syntax.Node:
        return syntax.List(parts[0].start, parts[-1].end, parts[1] if len(parts) > 2 else [])

    def dict_literal(self, parts: Parts) -> syntax.Node:
        return syntax.Dict(parts[0].start, parts[-1].end, parts[1] if len(parts) > 2 else [])

    def comprehension(self, parts: Parts) -> syntax.Node:
        return syntax.Comprehension(parts[0].start, parts[3].end, parts[1], parts[2])

    def positional(self, parts: Parts) -> Parts:
        return [new_tuple(syntax.Argument, (parts[0].start, parts[0].end, "", parts[0]))]

    def named(self, parts: Parts) -> Parts:
        keyword, value = parts[0], parts[-1]
        return [new_tuple(syntax.Argument, (keyword.start, value.end, keyword.value, value))]

    def entry(self, parts: Parts) -> syntax.Node:
        return new_tuple(syntax.Entry, (parts[0].start, parts[2].end, parts[0], parts[2]))

    def for_clause(self, parts: Parts) -> syntax.Node:
        return syntax.ForClause(parts[0].start, parts[3].end, parts[1], parts[3])

    def if_clause(self, parts: Parts) -> syntax.Node:
        return syntax.IfClause(parts[0].start, parts[1].end, parts[1])
