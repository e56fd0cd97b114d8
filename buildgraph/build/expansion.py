"""Make variables and `$(location)` in the text of an attribute."""

from __future__ import annotations

import re
import shlex
from collections.abc import Callable, Sequence

Lookup = Callable[[str], str | Sequence[str]]
"""Gives what stands between `$(` and `)`: text to insert as it is, or a list of paths."""

_REFERENCE = re.compile(r"\$(?:\((?P<long>[^)]*)\)|(?P<short>.?))", re.DOTALL)
_SHELL_QUOTING = re.compile(
    r"""
      \\.
    | (?<!\S) \# [^\n]*
    | ' [^']* (?: ' | (?P<single> \Z ) )
    | " (?: \\. | [^"\\] )* (?: " | (?P<double> \Z ) )
    """,
    re.DOTALL | re.VERBOSE,
)
_MAX_DEPTH = 10


class ExpansionError(ValueError):
    pass


def expand(text: str, lookup: Lookup, *, shell: bool, depth: int = 0) -> str:
    """With `shell`, each path is quoted so that a shell reads it as one word of plain text."""
    if depth > _MAX_DEPTH:
        raise ExpansionError(f"the variables in '{text}' refer to each other without end")
    result = ""
    position = 0
    for reference in _REFERENCE.finditer(text):
        result += text[position : reference.start()]
        position = reference.end()
        if reference["short"] == "$":
            result += "$"
            continue
        value = lookup(_name(reference, text))
        if isinstance(value, str):
            result += expand(value, lookup, shell=shell, depth=depth + 1)
        else:
            result += " ".join(_quoted(path, result) if shell else path for path in value)
    return result + text[position:]


def _name(reference: re.Match[str], text: str) -> str:
    name: str = reference["short"] if reference["long"] is None else reference["long"]
    if reference["short"] == "(":
        raise ExpansionError(f"'$(' is never closed in '{text}'")
    if reference["long"] is None and name not in ("@", "<", "^"):
        written = re.compile(r"\$\{?\w*\}?").match(text, reference.start())
        assert written
        raise ExpansionError(
            f"'{written[0]}' is no Make variable: write $(NAME) for one, or $$ for a dollar sign"
        )
    return name


def _quoted(path: str, before: str) -> str:
    """Step out of any quotes that are open where the path lands, so `$@` and `"$@"` both work."""
    if shlex.quote(path) == path:
        return path
    for quoting in _SHELL_QUOTING.finditer(before):
        if quoting["single"] is not None:
            return f"'{shlex.quote(path)}'"
        if quoting["double"] is not None:
            return f'"{shlex.quote(path)}"'
    return shlex.quote(path)


def split_words(text: str) -> list[str]:
    """Bazel's "Bourne shell tokenization": quotes and backslashes count, and nothing else."""
    try:
        return shlex.split(text)
    except ValueError as error:
        raise ExpansionError(f"{str(error).lower()} in '{text}'") from None
