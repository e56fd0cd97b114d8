"""The syntax tree. Every node starts with its two offsets into the text."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple, TypeAlias


class Name(NamedTuple):
    start: int
    end: int
    name: str


class String(NamedTuple):
    start: int
    end: int
    value: str
    """As Starlark sees it, one character for each UTF-8 byte; `values.to_unicode` undoes that."""


class Number(NamedTuple):
    start: int
    end: int
    value: int | float


class List(NamedTuple):
    start: int
    end: int
    items: list[Expression]


class PlainList(NamedTuple):
    """A list of plain strings, without their offsets. Only a coarse parse gives these."""

    start: int
    end: int
    values: list[str]


class Tuple(NamedTuple):
    """Without its parentheses, which are a `Parenthesized` around it; `()` keeps them."""

    start: int
    end: int
    items: list[Expression]


class Parenthesized(NamedTuple):
    start: int
    end: int
    inner: Expression


class Entry(NamedTuple):
    start: int
    end: int
    key: Expression
    value: Expression


class Dict(NamedTuple):
    start: int
    end: int
    entries: list[Entry]


class ForClause(NamedTuple):
    start: int
    end: int
    target: Expression
    iterable: Expression


class IfClause(NamedTuple):
    start: int
    end: int
    condition: Expression


class Comprehension(NamedTuple):
    start: int
    end: int
    body: Expression | Entry
    clauses: list[ForClause | IfClause]


class Unary(NamedTuple):
    start: int
    end: int
    operator: str
    operand: Expression


class Operation(NamedTuple):
    """Operators of one precedence, applied from the left. Flat, so that a long sum is not deep."""

    start: int
    end: int
    operands: list[Expression]
    operators: list[str]


class Conditional(NamedTuple):
    start: int
    end: int
    then: Expression
    condition: Expression
    otherwise: Expression


class Dot(NamedTuple):
    start: int
    end: int
    receiver: Expression
    name: str


class Index(NamedTuple):
    start: int
    end: int
    receiver: Expression
    key: Expression


class Slice(NamedTuple):
    start: int
    end: int
    receiver: Expression
    lower: Expression | None
    upper: Expression | None
    step: Expression | None


class Argument(NamedTuple):
    start: int
    end: int
    keyword: str
    """A name, `*`, `**`, or empty for a positional argument."""
    value: Expression


class Call(NamedTuple):
    start: int
    end: int
    function: Expression
    arguments: list[Argument]


class Parameter(NamedTuple):
    start: int
    end: int
    stars: str
    name: str
    """Empty for a bare `*`."""
    default: Expression | None


class Lambda(NamedTuple):
    start: int
    end: int
    parameters: list[Parameter]
    body: Expression


class ExpressionStatement(NamedTuple):
    start: int
    end: int
    expression: Expression


class PlainCall(NamedTuple):
    """A call that is a top-level statement, with no nodes for its literals; in a coarse parse."""

    start: int
    end: int
    function: Name
    arguments: list[Argument]
    """Those that are not both named and a string or a list of strings."""
    named: dict[str, str | list[str]]
    """Every keyword in order, with its literal, or with an empty string if it is in `arguments`."""


class Assignment(NamedTuple):
    start: int
    end: int
    target: Expression
    operator: str
    """Empty for `=`, `+` for `+=`, and so on."""
    value: Expression


class Def(NamedTuple):
    start: int
    end: int
    name: Name
    parameters: list[Parameter]
    body: list[Statement]


class Branch(NamedTuple):
    start: int
    end: int
    condition: Expression
    body: list[Statement]


class If(NamedTuple):
    start: int
    end: int
    branches: list[Branch]
    """The `if` and each `elif`."""
    otherwise: list[Statement]


class For(NamedTuple):
    start: int
    end: int
    target: Expression
    iterable: Expression
    body: list[Statement]


class Return(NamedTuple):
    start: int
    end: int
    value: Expression | None


class Flow(NamedTuple):
    start: int
    end: int
    keyword: str
    """`break`, `continue` or `pass`."""


class LoadedName(NamedTuple):
    start: int
    end: int
    local: str
    original: String


class Load(NamedTuple):
    start: int
    end: int
    module: String
    names: list[LoadedName]


class File(NamedTuple):
    start: int
    end: int
    body: list[Statement]


Expression: TypeAlias = (
    Name | String | Number | List | PlainList | Tuple | Parenthesized | Dict | Comprehension
    | Unary | Operation | Conditional | Dot | Index | Slice | Call | Lambda
)  # fmt: skip
Statement: TypeAlias = (
    ExpressionStatement | PlainCall | Assignment | Def | If | For | Return | Flow | Load
)
Node: TypeAlias = (
    Expression | Statement | Entry | ForClause | IfClause | Argument | Parameter | Branch
    | LoadedName | File
)  # fmt: skip


def children(node: Node) -> list[Node]:
    """The nodes directly under this one, in the order of the text."""
    found: list[Node] = []
    for field in node[2:]:
        if isinstance(field, tuple):
            found.append(field)
        elif isinstance(field, list):
            found += [item for item in field if isinstance(item, tuple)]  # type: ignore[misc]
    return found


def walk(node: Node) -> Iterator[Node]:
    """This node and all under it, parents first, in the order of the text."""
    pending = [node]
    while pending:
        node = pending.pop()
        yield node
        pending += reversed(children(node))


def last_name(node: Node) -> str:
    """The `b` of `b` or of `a.b`; empty for any other node."""
    return node.name if isinstance(node, Name | Dot) else ""


def enclosing(root: Node, start: int, end: int) -> list[Node]:
    """The nodes that cover a range of the text, from the root down to the smallest."""
    chain = [root]
    while inner := [n for n in children(chain[-1]) if n.start <= start and end <= n.end]:
        chain.append(inner[0])
    return chain
