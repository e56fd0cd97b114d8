"""The targets that `where` and `--scope` give."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from buildgraph.diagnostics import BuildgraphError

if TYPE_CHECKING:
    from buildgraph.loading.workspace import Workspace


def check_query(text: str) -> None:
    from buildgraph.query.parser import parse

    parse(text)


def selected(workspace: Workspace, text: str, package: str, retired: Sequence[str]) -> set[str]:
    from buildgraph.query.answer import Flags, select

    try:
        return set(select(workspace, text, package))
    except BuildgraphError as error:
        if not any(name.removesuffix("/...") in str(error) for name in retired):
            raise
    return set(select(workspace, text, package, Flags(implicit_deps=False, keep_going=True)))
