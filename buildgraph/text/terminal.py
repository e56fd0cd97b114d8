"""Text on its way to a terminal or a CI log, where it must be shown and never obeyed.

Everything that a command prints passes through `printable`, unless it is data for a program. The
only escape sequences that survive are the colours of `Painted` text, which is escaped before it is
coloured. Escaping twice changes nothing, and leaves JSON that is ASCII with its meaning.
"""

from __future__ import annotations

import re

HIDDEN = (
    r"\x00-\x08\x0b-\x1f\x7f-\x9f"  # Controls, but for tab and line feed.
    r"\u061c\u200e\u200f\u2028-\u202e\u2066-\u2069"  # These reorder or break a line.
    r"\udc80-\udc9f"  # Bytes that are no UTF-8, and controls in Latin-1.
)
"""For a class of a regular expression."""
LOG_COMMAND = r"(?<=#)#(?=\w*\[)"
"""The second sign of `##[` or `##vso[`, on which CI runners act anywhere in a line."""

# GitHub acts on `::` after any indentation. The bar takes the place of some, to keep columns.
_LEADING_COLONS = r"(?m)^ {0,2}(?=[^\S\n]*::)"


class Painted(str):
    """Printable already, and perhaps coloured. What is made from it is plain text again."""

    __slots__ = ()


def without_controls(text: str) -> str:
    if text.isprintable():
        return text
    return re.sub(rf"[{HIDDEN}](?<!\r(?=\n))", lambda found: ascii(found[0])[1:-1], text)


def printable(text: str) -> str:
    if type(text) is Painted:
        return text
    if "##" in text:
        text = re.sub(LOG_COMMAND, r"\\u0023", text)
    if "::" in text:
        text = re.sub(_LEADING_COLONS, "| ", text)
    return without_controls(text)


def one_line(text: str) -> str:
    """For a name within a line, which must not be able to start another."""
    return printable(text.replace("\r", "\\r").replace("\n", "\\n"))


def has_log_command(text: str) -> bool:
    return bool(re.search(LOG_COMMAND, text) or re.search(_LEADING_COLONS, text))


def painted(*pieces: tuple[str, str], color: bool) -> str:
    """Joins texts, each with its ANSI style, such as `1;31`, or with an empty one."""
    plain = "".join(text for text, _ in pieces)
    if not color or has_log_command(plain):  # One may be spread over two pieces.
        return plain
    return Painted(
        "".join(
            f"\x1b[{style}m{without_controls(text)}\x1b[0m"
            if style and text
            else without_controls(text)
            for text, style in pieces
        )
    )


def without_colors(text: str) -> str:
    """For what a compiler or a test has printed."""
    return re.sub(r"\x1b\[[\d;]*[mK]", "", text)
