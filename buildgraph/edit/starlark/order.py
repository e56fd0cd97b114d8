"""The orders that buildifier keeps, as sort keys."""

from __future__ import annotations

_LEADING_ARGUMENTS = (
    "name", "size", "timeout", "testonly", "src", "srcdir", "srcs", "out", "outs", "hdrs",
    "has_services", "include", "of", "baseline",
)  # fmt: skip
_TRAILING_ARGUMENTS = (
    "destdir", "exports", "runtime_deps", "deps", "implementation", "implements", "alwayslink",
)  # fmt: skip
_ARGUMENT_RANKS = {
    **{name: rank for rank, name in enumerate(_LEADING_ARGUMENTS, -len(_LEADING_ARGUMENTS))},
    **{name: rank for rank, name in enumerate(_TRAILING_ARGUMENTS, 1)},
    "repo_name": 50,
    "": -100,
    "*": 100,
    "**": 101,
}


def label_order(spelling: str) -> tuple[int, list[str], str]:
    """Files, then `:local`, `//absolute` and `@external` labels; each by its dotted pieces."""
    group = 1 if spelling[:1] == ":" else 2 if spelling[:2] == "//" else 3 * (spelling[:1] == "@")
    return group, spelling.replace(":", ".").split("."), spelling


def argument_order(keyword: str) -> tuple[int, str]:
    """Positional arguments, `name`, sources, the rest by alphabet, `deps`, and `**kwargs`."""
    return _ARGUMENT_RANKS.get(keyword, 0), keyword


def load_order(module: str) -> tuple[bool, bool, list[str], list[str]]:
    """Other repositories, then other packages, then this package."""
    package, _, file = module.lower().rpartition(":")
    return not module.startswith("@"), not package, package.split("/"), file.split("/")


def symbol_order(local: str, original: str) -> tuple[bool, str]:
    """Within a load, the symbols that keep their names come first."""
    return local != original, local
