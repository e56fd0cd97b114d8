"""The values of string and number literals."""

from __future__ import annotations

import re

from buildgraph.starlark.errors import StarlarkError
from buildgraph.starlark.values import from_unicode

_ESCAPES = dict(zip("abfnrtv\\'\"\n", [*"\a\b\f\n\r\t\v\\'\"", ""], strict=True))
_escape = re.compile(r"\\([0-7]{1,3}|.)", re.S)
_LONGEST_NUMBER = 4000


def string_value(literal: str) -> str:
    raw = literal[0] == "r"
    body = literal[1:] if raw else literal
    quotes = 3 if body[:3] in ('"""', "'''") else 1
    body = from_unicode(body[quotes:-quotes]).replace("\r\n", "\n")
    return body if raw or "\\" not in body else _escape.sub(_unescaped, body)


def _unescaped(found: re.Match[str]) -> str:
    code = found[1]
    if code in _ESCAPES:
        return _ESCAPES[code]
    if code[0] not in "01234567":
        raise StarlarkError(f"invalid escape sequence \\{code}; write \\\\ for a backslash")
    if int(code, 8) > 0xFF:
        raise StarlarkError(f"the octal escape \\{code} is out of range; the largest is \\377")
    return chr(int(code, 8))


def number_value(literal: str) -> int | float:
    if len(literal) > _LONGEST_NUMBER:
        raise StarlarkError("this number is too long")
    if literal.isdigit() and literal[0] == "0" and len(literal) > 1:
        raise StarlarkError(f"invalid number {literal}; an octal number starts with 0o")
    if literal.isdigit() or literal[1:2] in "xXoObB":
        try:
            return int(literal, 0)
        except ValueError:
            raise StarlarkError(f"invalid number {literal}") from None
    value = float(literal)
    if value == float("inf"):
        raise StarlarkError(f"the number {literal} is too large")
    return value
