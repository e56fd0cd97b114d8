"""The one way to write a label in a file.

Spellings are tried from the most fitting on, and the first is taken that parses back to the label
in every package that will read it. So a spelling is never wrong, whatever the mappings are.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from buildgraph.loading.labels import (
    LabelError,
    name_of,
    package_of,
    parse_label,
    repository_of,
    shorten,
)
from buildgraph.loading.setup import Setup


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
