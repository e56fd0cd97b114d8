"""Comments, indentation and quotes of Starlark text."""

from __future__ import annotations

import re
from functools import lru_cache

from buildgraph.starlark.printing import quote
from buildgraph.text.lines import line_start

_INDENTED_LINE = re.compile(r"^([ \t]+)[^\s#]", re.MULTILINE)
_STRING_COMMENT_OR_LINE_START = re.compile(
    r'''"""(?:\\.|[^\\])*?"""|\'\'\'(?:\\.|[^\\])*?\'\'\'|"(?:\\.|[^\\"])*"|'(?:\\.|[^\\'])*'|'''
    r"#[^\r\n]*|\r?\n(?P<indentation>[ \t]*)",
    re.DOTALL,
)


@lru_cache(maxsize=4)
def indentation_step(text: str) -> str:
    """A tab or two spaces if that is how the file begins to indent, and otherwise four spaces."""
    found = _INDENTED_LINE.search(text)
    return found[1] if found and found[1] in ("\t", "  ") else "    "


def comments_above(text: str, offset: int, limit: int = 0) -> int:
    """The start of the comment lines directly above this line, none of which is before `limit`."""
    start = line_start(text, offset)
    while start > max(limit, line_start(text, 0)):
        above = line_start(text, start - 1)
        if above < limit or not text[above:start].lstrip().startswith("#"):
            break
        start = above
    return start


def reindent(code: str, old: str, new: str, newline: str = "\n") -> str:
    """Code whose later lines begin with `new` in place of `old`. Strings keep their content."""

    def shifted(found: re.Match[str]) -> str:
        indentation = found["indentation"]
        if indentation is None:
            return found[0]
        if code[found.end() : found.end() + 1] in ("\r", "\n"):
            return newline
        return newline + new + indentation.removeprefix(old)

    return _STRING_COMMENT_OR_LINE_START.sub(shifted, code) if "\n" in code else code


def string_like(model: str, value: str) -> str:
    """A literal for `value` in the quotes of the literal `model`, or else in double quotes."""
    prefix = model[:1] if model[:2] in ('r"', "r'") else ""
    mark = model[len(prefix) : len(prefix) + 1]
    if mark not in ("'", '"'):
        return quote(value)
    quotes = mark * 3 if model.startswith(mark * 3, len(prefix)) else mark
    body = quote(value)[1:-1]
    if mark == "'":
        body = re.sub(r"\\.|'", lambda m: {'\\"': '"', "'": "\\'"}.get(m[0], m[0]), body)
    return f"{prefix if body == value else ''}{quotes}{body}{quotes}"
