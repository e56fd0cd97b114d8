"""Which Java package goes with a folder."""

from __future__ import annotations

import posixpath
import re

_ROOT = re.compile(
    r"(?:.*?/)??(?:src/(?:.+?/(?:java|javatests|src)/(?=(?:com|org|net)/)"
    r"|(?:(?:.+?/)??src/)??(?:main|test)/(?:java|resources)/)?|java/|javatests/|testsrc/)"
)
_KEYWORDS = """_ abstract assert boolean break byte case catch char class const continue default do
    double else enum extends false final finally float for goto if implements import instanceof int
    interface long native new null package private protected public return short static strictfp
    super switch synchronized this throw throws transient true try void volatile while"""
_RESERVED = frozenset(_KEYWORDS.split())


def bazel_root(path: str) -> str | None:
    """The source root that Bazel takes a path to have, with its last slash."""
    return found[0] if (found := _ROOT.match(path)) else None


def declared_root(path: str, package: str) -> str | None:
    """The same by the package that a file declares; None if its folder does not spell that."""
    folder = f"/{posixpath.dirname(path)}/"
    spelt = f"/{package.replace('.', '/')}/"
    return folder[1 : len(folder) - len(spelt) + 1] if folder.endswith(spelt) else None


def package_under(root: str, path: str) -> str:
    return posixpath.dirname(path.removeprefix(root)).replace("/", ".")


def is_name(text: str) -> bool:
    words = text.replace("$", "S").split(".")
    return all(word.isidentifier() and word not in _RESERVED for word in words)
