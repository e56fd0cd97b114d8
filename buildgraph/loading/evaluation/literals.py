"""A fast path for editing a label in a macro that thousands of packages load and few reach.

Evaluation notes each literal that looks like a label and that it runs in the body of a function. If
an edit to a .bzl file changes such literals and nothing else, a package that ran none of them takes
the same steps as before, and need not be evaluated again.
"""

from __future__ import annotations

import re
import zlib
from collections.abc import Iterable

from buildgraph.diagnostics import encode
from buildgraph.loading.evaluation.programs import read_bzl_file
from buildgraph.starlark import syntax
from buildgraph.starlark.errors import StarlarkError
from buildgraph.starlark.functions import THREAD, Evaluate, Frame
from buildgraph.starlark.limits import Limits
from buildgraph.starlark.statements import Compiler
from buildgraph.starlark.values import Object

_STRINGS = re.compile(rb'"[^"\n]*"|\'[^\'\n]*\'|#.*|[\s,]+')
"""With what goes between them. Texts that differ in anything else need not be parsed."""


def _keys(path: str, node: object) -> frozenset[int]:
    """Two literals with one key only cost an evaluation that could have been spared."""
    if type(node) is syntax.String:
        values: Iterable[str] = [node.value]
    else:
        values = node.values if type(node) is syntax.PlainList else ()
    return frozenset(zlib.crc32(encode(path + text)) for text in values if "//" in text)


class WatchingCompiler(Compiler):
    def expression(self, node: syntax.Expression) -> Evaluate:
        evaluate = super().expression(node)
        keys = _keys(self.environment.path, node) if self.enclosing else None
        if not keys:
            return evaluate

        def noted(frame: Frame) -> Object:
            frame[THREAD].host.literals |= keys
            return evaluate(frame)

        return noted

    element = expression


def changed_literals(path: str, old: bytes, new: bytes) -> set[int] | None:
    """The keys of the noted literals that an edit changes; None if it changes anything else."""
    if _STRINGS.sub(b"", old) != _STRINGS.sub(b"", new):
        return None
    try:
        trees = [read_bzl_file(content, path, Limits(), False).tree for content in (old, new)]
    except StarlarkError:
        return None
    changed: set[int] = set()
    pending: list[tuple[Object, Object, bool]] = [(trees[0], trees[1], False)]
    while pending:
        before, after, in_function = pending.pop()
        if in_function and (keys := _keys(path, before)) and _is_constant(after):
            changed |= keys if before[2:] != after[2:] else set()
        elif type(before) is not type(after):
            return None
        elif isinstance(before, tuple):
            body = before.body if type(before) is syntax.Def else None
            pairs = zip(before[2:], after[2:], strict=True)
            pending += [(a, b, in_function or a is body) for a, b in pairs]
        elif isinstance(before, list) and len(before) == len(after):
            pending += [(a, b, in_function) for a, b in zip(before, after, strict=True)]
        elif before != after:
            return None
    return changed


def _is_constant(node: object) -> bool:
    is_empty_list = type(node) is syntax.List and not node.items
    return is_empty_list or type(node) is syntax.String or type(node) is syntax.PlainList
