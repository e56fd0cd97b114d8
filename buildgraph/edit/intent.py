"""The change of the graph that a set of edits is meant to make. All else must stay as it is.

An intent is data, worked out from the graph before the edits. Nothing in it may be read from
their result, or the proof would compare that result with itself.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Mapping, Sequence, Set
from dataclasses import dataclass, field
from typing import NamedTuple, TypeAlias

from buildgraph.diagnostics import Span
from buildgraph.edit.attributes.facts import Fact, facts_of
from buildgraph.graph.diff import same_value
from buildgraph.loading.labels import PRIVATE
from buildgraph.loading.model.attributes import Value
from buildgraph.loading.repositories.calls import Call

Renaming = Callable[[str], str]
"""Gives the new form of a label or of a package's id, and all others back as they are."""


class Exactly(NamedTuple):
    """This value, in every branch."""

    value: Value
    ordered: bool = True
    stated: bool = False
    """Whether the call must give it, even if it equals the default."""
    untyped: bool = False
    """Whether a string equals the label that it spells, as the attribute's type is a guess."""

    def holds(self, found: Value) -> bool:
        # An argument that a rule does not declare has no default: it is None once it is gone.
        if (found is None and not self.value) or (self.value is None and found == []):
            return True
        return same_value(self.value, found, ordered=self.ordered)


class Entries(NamedTuple):
    """A list or a dict with these entries, however a sum divides them."""

    kept: Sequence[Fact]
    gains: Sequence[Sequence[Fact]] = ((),)
    """One of these runs is added, at any one place. They differ in the `select()` they join."""
    ordered: bool = False
    unset: Value = None
    """What the attribute amounts to when it has no value."""

    def holds(self, found: Value) -> bool:
        kept, now = (
            _counting(self.kept),
            _counting(facts_of(self.unset if found is None else found)),
        )
        runs = list(map(_counting, self.gains))
        if not self.ordered:
            # A counter's own `==` is written in Python.
            return any(Counter(now).items() == Counter(kept + run).items() for run in runs)
        return any(
            now[at : at + len(run)] == run and now[:at] + now[at + len(run) :] == kept
            for run in runs
            for at in range(len(kept) + 1 if run else 1)
        )


def _counting(facts: Sequence[Fact]) -> list[Fact]:
    """`//visibility:private` says the same as an empty list."""
    return [fact for fact in facts if fact.entry != PRIVATE]


Expected: TypeAlias = Exactly | Entries


@dataclass
class Redefinition:
    """Calls keep their arguments and get another definition: see `proof.redefinition`."""

    names: dict[Span, str] = field(default_factory=dict)
    """What names and keywords of the old files will mean, as `edit.starlark.meanings` says it."""
    may_grow: Set[str] = frozenset()
    """The targets that may get another kind, more values, and other helper targets."""
    attributes: Mapping[str, str] = field(default_factory=dict)
    """The attribute to which each old one's value moves, in those targets."""
    kinds: Mapping[str, str] = field(default_factory=dict)
    """The new names of rules."""
    module: Mapping[str, object] = field(default_factory=dict)
    """The arguments of a `bazel_dep` that MODULE.bazel gains."""


@dataclass
class Conversion:
    """MODULE.bazel takes over from WORKSPACE: see `proof.repositories`."""

    is_partial: bool = False
    sources: dict[str, tuple[Call, str]] = field(default_factory=dict)
    """The old declaration of each repository, and the version that a registry has it under."""
    needed: set[str] = field(default_factory=set)
    """The repositories that MODULE.bazel must declare."""
    registered: Mapping[str, Sequence[str]] = field(default_factory=dict)
    """By function, the patterns that it must register."""
    folders: Sequence[str] = ()
    """Those of local repositories, whose packages `//...` may gain."""
    bound: Mapping[str, str] = field(default_factory=dict)
    """The target of each `//external` label that a `build_file_content` loses."""


@dataclass
class Intent:
    """An empty intent says that the graph stays the same.

    A subject is a label, or a package's id for the arguments of `package()`. Attributes are named
    as in `graph.diff`: a package group has `packages` and `includes`, an exported file has
    `visibility`, and everything has a `KIND`. Generated files follow their rules, unannounced.
    """

    values: dict[tuple[str, str], Expected] = field(default_factory=dict)
    added: set[str] = field(default_factory=set)
    removed: set[str] = field(default_factory=set)
    needs: set[str] = field(default_factory=set)
    """Labels that the edits bring in, and that must exist when the migration ends."""
    frees: set[str] = field(default_factory=set)
    """Labels that the edits take out again, so that an earlier step's need of them ends."""
    rename: Renaming | None = None
    """Applied to the old graph, names and values, before it is compared. The subjects above
    then go by their new names."""
    replaced: Mapping[str, Sequence[str]] = field(default_factory=dict)
    """Labels that give way to others and go on existing. `values` says in which attributes."""
    heirs: Mapping[str, Sequence[str]] = field(default_factory=dict)
    """By a rule's old label, the others that take over its files, in a split or a merge. An heir
    that the old graph lacks is a copy of that rule, but for `values`."""
    left: set[Span] = field(default_factory=set)
    """The origins of the references outside attributes that go on naming those labels."""
    texts: dict[tuple[str, str], dict[str, str]] = field(default_factory=dict)
    """By a rule's old label and attribute: the new text of strings that hold paths or labels."""
    files: Mapping[str, str] = field(default_factory=dict)
    """From old paths to new ones."""
    loaders: set[tuple[str, str]] = field(default_factory=set)
    """The path of a .bzl file, with a package that its `visibility()` gains."""
    redefinition: Redefinition | None = None
    conversion: Conversion | None = None

    def expect(self, subject: str, attribute: str, value: Value, *, ordered: bool = True) -> None:
        """The attribute will have this value, stated or by default, in every branch.

        Pass `ordered=False` where an entry may take its sorted place in a list.
        """
        self.values[subject, attribute] = Exactly(value, ordered)

    def name(self, subject: str) -> str:
        """What a label or a package of the old graph will be called."""
        return subject if self.rename is None else self.rename(subject)

    def labels(self, label: str) -> Sequence[str]:
        """What a reference to a label of the old graph will name."""
        return self.replaced.get(label) or (self.name(label),)

    def path(self, path: str) -> str:
        return self.files.get(path, path)
