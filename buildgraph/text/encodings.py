"""Files whose bytes cannot be edited as ASCII, and a view in which they can still be searched.

Edits treat a file as bytes in which every ASCII code means its ASCII character. That fails for
UTF-16 and UTF-32, for ISO-2022, and where the second byte of a Shift-JIS, GBK or Big5 character is
a backslash. We never guess which encoding such a file has. Steps look at a view that shows at
least all of its code, so none passes over it, and a draft refuses any edit that comes of that.
"""

from __future__ import annotations

import codecs
import re

from buildgraph.diagnostics import file_text

HEAD = 8000
"""As for git, a NUL among so many first bytes means that a file is no plain text."""

_MARKS = {
    codecs.BOM_UTF32_LE: "UTF-32",
    codecs.BOM_UTF32_BE: "UTF-32",
    codecs.BOM_UTF16_LE: "UTF-16",
    codecs.BOM_UTF16_BE: "UTF-16",
}
_DOUBTFUL_BACKSLASH = rb"""(?<=[\x81-\xfe])\\(?=[\\"']|[ \t]*[\r\n])"""
_SHIFTED_RUN = rb"\x1b\$[@AB(][^\x1b\n]*"
_READ_BY_BAZEL = r"(?:^|[/.])(?:BUILD|WORKSPACE|bazel|bzl|bzlmod|scl|bazelrc)$"


def is_binary(head: bytes) -> bool:
    return b"\0" in head[:HEAD] and not _marked_encoding(head)


def edit_obstacle(path: str, content: bytes) -> str | None:
    """Why no edit of this file is safe, to follow its name."""
    if encoding := _marked_encoding(content):
        return f"is in {encoding}"
    if b"\0" in content[:HEAD]:
        return "has NUL bytes, as UTF-16 has"
    if b"\x1b" in content and re.search(_SHIFTED_RUN, content):
        return "has ISO-2022 escapes"
    if content.isascii() or _is_utf8(content) or re.search(_READ_BY_BAZEL, path):
        return None
    if found := re.search(_DOUBTFUL_BACKSLASH, content):
        line = content.count(b"\n", 0, found.start()) + 1
        return f"has a backslash on line {line} that may be half of a character, as in Shift-JIS"
    return None


def searchable_text(path: str, content: bytes) -> str:
    """The file's text or, if it has an obstacle, a view of it with the same lines."""
    if not edit_obstacle(path, content):
        return file_text(content)
    if encoding := _marked_encoding(content):
        return content.decode(encoding, "replace")
    lines = re.sub(_SHIFTED_RUN, b"", content.replace(b"\0", b"")).splitlines(keepends=True)
    # Where strings end on such a line is unknown, so all of it counts as code.
    plain = (
        re.sub(rb"""[\\"']""", b" ", x) if re.search(_DOUBTFUL_BACKSLASH, x) else x for x in lines
    )
    return file_text(b"".join(plain))


def _marked_encoding(content: bytes) -> str | None:
    return _MARKS.get(content[:4]) or _MARKS.get(content[:2])


def _is_utf8(content: bytes) -> bool:
    try:
        content.decode()
    except UnicodeDecodeError:
        return False
    return True
