"""A fast path for a query that was asked before: importing Lark takes longer than answering it."""

from __future__ import annotations

from typing import TYPE_CHECKING

from buildgraph.query.syntax import SIGNATURES, Call, Chain, Expression, Let, Word
from buildgraph.tuples import TreePacker

if TYPE_CHECKING:
    from buildgraph.loading.workspace import Workspace

_PACKER = TreePacker([tuple, Word, Call, Let, Chain])
_LONGEST = 2000


def parse_once(workspace: Workspace, text: str) -> Expression:
    def parse() -> Expression:
        from buildgraph.query.parser import parse

        return parse(text)

    if len(text) > _LONGEST:
        return parse()
    plain = workspace.remembered(f"query {text}", lambda: _PACKER.plain(parse().root))
    return Expression(text, _PACKER.tree(plain), SIGNATURES)
