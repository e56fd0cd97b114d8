"""The change of the graph that a set of edits is meant to make. All else must stay as it is."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field

from buildgraph.graph.diff import same_value
from buildgraph.loading.model.attributes import Value

Renaming = Callable[[str], str]
"""Gives the new form of a label or of a package's id, and all others back as they are."""


@dataclass
class Intent:
    """An empty intent says that the graph stays the same.

    A subject is a label, or a package's id for the arguments of `package()`. Attributes are named
    as in `graph.diff`: a package group has `packages` and `includes`, an exported file has
    `visibility`, and everything has a `KIND`. Generated files follow their rules, unannounced.
    """

    values: dict[tuple[str, str], Callable[[Value], bool]] = field(default_factory=dict)
    added: set[str] = field(default_factory=set)
    removed: set[str] = field(default_factory=set)
    needs: set[str] = field(default_factory=set)
    """Labels that the edits bring in, and that must exist when the migration ends."""
    frees: set[str] = field(default_factory=set)
    """Labels that the edits take out again, so that an earlier step's need of them ends."""
    rename: Renaming | None = None
    """Applied to the old graph, names and values, before it is compared. The subjects above
    then go by their new names."""

    def expect(self, subject: str, attribute: str, value: Value, *, ordered: bool = True) -> None:
        """The attribute will have this value, stated or by default, in every branch.

        Pass `ordered=False` where an entry may take its sorted place in a list.
        """
        self.accept(subject, attribute, lambda found: same_value(value, found, ordered=ordered))

    def accept(self, subject: str, attribute: str, test: Callable[[Value], bool]) -> None:
        """The attribute will have a value that passes this test."""
        self.values[subject, attribute] = test
