"""Parsed .bzl files, by content. Parsing them is much of the work after a BUILD file's edit."""

from __future__ import annotations

import marshal
from contextlib import suppress
from typing import Any, get_args

from buildgraph.loading.cache.entries import Entries
from buildgraph.loading.inputs import digest
from buildgraph.loading.programs import BZL_DIALECT, read_program
from buildgraph.starlark import syntax
from buildgraph.starlark.limits import Limits
from buildgraph.starlark.resolver import Program

_NODES = get_args(syntax.Node)
_NUMBERS = {kind: number for number, kind in enumerate(_NODES)}
_HOLDERS = (tuple, list)


def cached_program(
    entries: Entries, content: bytes | None, path: str, limits: Limits, *, fine: bool
) -> Program:
    key = digest(repr((limits, fine)).encode() + (content or b""))
    if content and (data := entries.shared(key)):
        tree, names, free = marshal.loads(data)
        tree = _node(tree)
        loads = [node for node in tree.body if type(node) is syntax.Load]
        return Program(tree, loads, names, {use.name: use for use in _node(free)})
    program = read_program(content, path, BZL_DIALECT, limits, fine=fine)
    if entries.writes:
        with suppress(ValueError, RecursionError):  # It is nested more deeply than marshal goes.
            uses = list(program.free.values())
            entries.share(key, marshal.dumps((_plain(program.tree), program.globals, _plain(uses))))
    return program


def _plain(node: Any) -> Any:
    """A node becomes a tuple that ends in the number of its type."""
    parts = [_plain(part) if isinstance(part, _HOLDERS) else part for part in node]
    return parts if type(node) is list else (*parts, _NUMBERS[type(node)])


def _node(plain: Any) -> Any:
    parts = [_node(part) if type(part) in _HOLDERS else part for part in plain]
    return parts if type(plain) is list else tuple.__new__(_NODES[parts.pop()], parts)
