"""The one way to write a label in a file.

Spellings are tried from the most fitting on, and the first is taken that parses back to the label
in every package that will read it. So a spelling is never wrong, whatever the mappings are.
"""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from functools import lru_cache

from buildgraph.loading.labels import (
    LabelError,
    name_of,
    package_of,
    parse_label,
    repository_of,
    shorten,
)
from buildgraph.loading.setup import Setup

_RESERVED = r"(?:visibility|conditions|external|command_line_option):"
_LABEL = re.compile(rf"""["']((?:@[\w.+~-]*+)?//)(?!{_RESERVED})[^"'\s]*+(?<!\.bzl)["']""")


def spell(
    setup: Setup, label: str, readers: Sequence[str], like: str, *, relative: bool
) -> str | None:
    for text in _candidates(setup, label, readers, like, relative):
        try:
            if all(parse_label(text, each, setup.mapping(each)) == label for each in readers):
                return text
        except LabelError:
            continue
    return None


def usual_prefix(setup: Setup, label: str, reader: str, texts: Iterable[str]) -> str:
    """How the first text that has labels of the reader's repository starts most of them.

    That is `//` or `@name//`. It is empty for a label of another repository, and for one such as
    `//visibility:public`. Loads do not count: many a file names its repository only there.
    """
    repository, within = repository_of(reader), label.partition("//")[2]
    if repository_of(label) != repository or re.match(_RESERVED, within):
        return ""
    for prefix in (each for text in texts for each in _prefixes(text)):
        with suppress(LabelError):
            if parse_label(prefix + within, reader, setup.mapping(reader)) == label:
                return prefix
    return ""


@lru_cache(64)
def _prefixes(text: str) -> list[str]:
    counts = Counter(_LABEL.findall(text))
    return sorted(counts, key=lambda prefix: (-counts[prefix], prefix))


def no_name(label: str, path: str) -> str:
    """Says why `spell` gave None."""
    repository = f"@{key}" if (key := repository_of(label)) else "the main repository"
    return f"{label} cannot be written in {path}: {repository} has no name there"


def _candidates(
    setup: Setup, label: str, readers: Sequence[str], like: str, relative: bool
) -> Iterator[str]:
    within = "//" + label.partition("//")[2]
    if like.startswith("@"):
        yield shorten(like.partition("//")[0] + within)
    yield shorten(label, package_of(label)) if relative else shorten(within)
    yield shorten(within)
    for reader in dict.fromkeys(map(repository_of, readers)):
        for name in setup.repositories.names.spellings(reader, repository_of(label)):
            yield shorten(name + within)
    if label.startswith("//") and name_of(label) in ("__pkg__", "__subpackages__"):
        yield "@@" + label  # To let the main repository in is not to depend on it.
