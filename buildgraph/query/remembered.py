"""A fast path for a query that was asked before: importing Lark takes longer than answering it."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from buildgraph.query.syntax import SIGNATURES, Call, Chain, Expression, Let, Word

if TYPE_CHECKING:
    from buildgraph.loading.workspace import Workspace

_KINDS: list[Any] = [list, tuple, Word, Call, Let, Chain]
_LONGEST = 2000


def parse_once(workspace: Workspace, text: str) -> Expression:
    def parse() -> Expression:
        from buildgraph.query.parser import parse

        return parse(text)

    if len(text) > _LONGEST:
        return parse()
    plain = workspace.remembered(f"query {text}", lambda: _plain(parse().root))
    return Expression(text, _node(plain), SIGNATURES)


def _plain(node: Any) -> Any:
    return [_KINDS.index(type(node)), *map(_plain, node)] if type(node) in _KINDS else node


def _node(plain: Any) -> Any:
    if type(plain) is not list:
        return plain
    kind, parts = _KINDS[plain[0]], list(map(_node, plain[1:]))
    return parts if kind is list else tuple.__new__(kind, parts)
