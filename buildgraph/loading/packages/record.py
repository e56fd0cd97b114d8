"""What is kept of a package: a summary that answers most questions, and the package when asked."""

from __future__ import annotations

import sys
from collections.abc import Callable, Collection
from typing import NamedTuple

from buildgraph.loading import model


class Evaluated(NamedTuple):
    package: model.Package
    inputs: set[str]
    """What the BUILD file's own run read."""
    shared_inputs: frozenset[str]
    """What its .bzl files and the workspace's setup read, which many packages have in common."""
    named: set[str]
    """At least the labels that it names, but for its own targets."""
    literals: set[int]
    used_guesses: Collection[str]
    """Of the repositories in `Package.guessed`, those whose symbols it does more than load."""


class Summary(NamedTuple):
    """Lists are joined by line ends: one string is far quicker to read and search than many."""

    id: str
    build_file: str
    inputs: tuple[str, ...]
    rules: str
    """Sorted."""
    kinds: tuple[str, ...]
    """Of the rules, in that order."""
    named: str
    """With a line end before and after each label."""
    packages: str
    """Those of the labels that it names."""
    literals: tuple[int, ...]
    guessed: tuple[str, ...]
    used_guesses: tuple[str, ...]
    has_errors: bool
    has_rejections: bool


def summarise(evaluated: Evaluated) -> Summary:
    package, inputs, _, named, literals, used_guesses = evaluated
    rules = sorted(package.rules)
    return Summary(
        package.id,
        package.build_file,
        tuple(inputs),
        "\n".join(rules),
        tuple([sys.intern(package.rules[label].kind) for label in rules]),
        "\n".join(["", *named, ""]),
        "\n".join({label.partition(":")[0] for label in named}),
        tuple(literals),
        tuple(package.guessed),
        tuple(used_guesses),
        bool(package.errors),
        bool(package.rejections),
    )


class Record:
    __slots__ = ("_package", "digest", "shared_inputs", "summary")

    def __init__(
        self,
        summary: Summary,
        shared_inputs: frozenset[str],
        package: model.Package | Callable[[], model.Package],
        digest: bytes = b"",
    ) -> None:
        """`digest` is that of the packed package, if it has been packed."""
        self.digest = digest
        self.summary = summary
        self.shared_inputs = shared_inputs
        self._package = package

    @property
    def is_unpacked(self) -> bool:
        return isinstance(self._package, model.Package)

    @property
    def package(self) -> model.Package:
        if not isinstance(self._package, model.Package):
            self._package = self._package()
        return self._package
