"""Parsed .bzl files, by content. Parsing them is much of the work after a BUILD file's edit."""

from __future__ import annotations

import marshal
from contextlib import suppress
from typing import get_args

from buildgraph.loading.cache.entries import Entries
from buildgraph.loading.evaluation.inputs import digest
from buildgraph.loading.evaluation.programs import read_bzl_file
from buildgraph.starlark import syntax
from buildgraph.starlark.limits import Limits
from buildgraph.starlark.resolver import Program
from buildgraph.tuples import TreePacker

_PACKER = TreePacker(get_args(syntax.Node))


def cached_program(
    entries: Entries, content: bytes | None, path: str, limits: Limits, *, fine: bool
) -> Program:
    key = digest(repr((limits, fine)).encode() + (content or b""))
    if content and (data := entries.shared(key)):
        tree, names, uses = _PACKER.tree(marshal.loads(data))
        return Program(tree, names, {use.name: use for use in uses})
    program = read_bzl_file(content, path, limits, fine)
    if entries.writes:
        with suppress(ValueError, RecursionError):  # It is nested more deeply than marshal goes.
            parts = [program.tree, program.globals, list(program.free.values())]
            entries.share(key, marshal.dumps(_PACKER.plain(parts)))
    return program
