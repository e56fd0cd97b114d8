"""The bytes of a BUILD or .bzl file as a checked program."""

from __future__ import annotations

from functools import lru_cache

from buildgraph.diagnostics import Span, file_text
from buildgraph.starlark.errors import LimitError, StarlarkError
from buildgraph.starlark.limits import Limits
from buildgraph.starlark.parser import parse
from buildgraph.starlark.resolver import Dialect, Program, resolve

BUILD_DIALECT = Dialect(functions=False, rebinding=True, late_loads=True)
BZL_DIALECT = Dialect()
SETUP_DIALECT = Dialect(rebinding=True, late_loads=True)
"""For MODULE.bazel and WORKSPACE, and what they load."""


def source_text(content: bytes | None, path: str, limits: Limits) -> str:
    if content is None:
        raise StarlarkError(f"there is no file {path}")
    if len(content) > limits.file_size:
        error = LimitError.of("this file is too large", "file_size", limits.file_size)
        raise error.at(Span(path, 0, 0))
    return file_text(content)


@lru_cache(16)
def read_bzl_file(content: bytes | None, path: str, limits: Limits, fine: bool) -> Program:
    """The planner tries one text of a macro in many states."""
    return read_program(content, path, BZL_DIALECT, limits, fine=fine)


def read_program(
    content: bytes | None, path: str, dialect: Dialect, limits: Limits, *, fine: bool
) -> Program:
    text = source_text(content, path, limits)
    return resolve(parse(text, path, coarse=not fine, nesting=limits.nesting), path, dialect)
