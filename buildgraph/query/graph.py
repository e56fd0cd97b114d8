"""The graph that a query runs on.

A node is a string. Here it is a label; a subclass that resolves `select()` makes it the text by
which a configured target is printed, and overrides the methods from `nodes` to `links`.
"""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable, Mapping
from functools import cached_property, partial
from typing import TYPE_CHECKING, NamedTuple

from buildgraph.loading import model
from buildgraph.loading.labels import package_of, repository_of
from buildgraph.query.flags import Flags
from buildgraph.query.lookup import Lookup
from buildgraph.query.patterns import Expander

if TYPE_CHECKING:
    from buildgraph.loading.workspace import Workspace

__all__ = ["Flags", "Graph", "Link"]


class Link(NamedTuple):
    node: str
    attribute: str
    condition: str | None = None
    """The key of the `select()` branch that holds it."""


class Graph:
    unconfigured = True
    """Whether nodes are labels, and every branch counts, so that the workspace's index applies."""
    functions: Mapping[str, Callable[..., set[str]]] = {}
    """More functions, called as those of `functions/` are."""

    def __init__(self, workspace: Workspace, flags: Flags | None = None) -> None:
        self.workspace = workspace
        self.flags = flags or Flags()
        self.lookup = Lookup(workspace, self.flags.keep_going, self.flags.refuse_rejected)
        self.expander = Expander(self.lookup, as_used=True)
        self.notes: set[str] = set()
        """What the user should know about the answer."""
        self.unfollowed: set[str] = set()
        """Each `@repository` whose targets were asked for dependencies, but is not on disk."""
        self._named: dict[str, list[str]] = {}
        self._successors: dict[str, list[str]] = {}
        self._sound: set[str] = set()

    def nodes(self, labels: Iterable[str]) -> Iterable[str]:
        """The nodes of targets that a pattern or a function names."""
        return labels

    def label(self, node: str) -> str:
        return node

    def target(self, node: str) -> model.Target:
        label = self.label(node)
        return self.lookup.peek(label) or model.UnseenTarget(label)

    def successors(self, node: str) -> list[str]:
        """Without repeats. A dependency that is missing is reported, and left out."""
        if node not in self._successors:
            sound, indexed = self._sound, self.expander.kinds
            self._successors[node] = [
                label
                for label in self.named(node)
                if label in indexed or label in sound or self._find(label, node)
            ]
            self._note_if_unseen(node)
        return self._successors[node]

    def links(self, node: str) -> list[Link]:
        """The labels in a rule's attributes, whatever the flags, and whether or not they exist."""
        from buildgraph.loading.model.edges import EdgeKind

        rule = self.target(node)
        if not isinstance(rule, model.Rule):
            return []
        return [
            Link(edge.target, edge.attribute, edge.condition)
            for edge in rule.edges()
            if edge.kind is not EdgeKind.SELECT_KEY
        ]

    def named(self, node: str) -> list[str]:
        """The successors, and the missing dependencies too: it loads no other package."""
        if not self.unconfigured:
            return self.successors(node)
        if node not in self._named:
            package = self.package(node)
            target = (package and package.rules.get(node)) or self.target(node)
            found = self._dependencies(target, package) if package else []
            self._named[node] = list(dict.fromkeys(found))
        return self._named[node]

    @cached_property
    def _dependencies(self) -> Callable[[model.Target, model.Package], list[str]]:
        from buildgraph.query.dependencies import dependencies

        return partial(dependencies, flags=self.flags)

    def package(self, node: str) -> model.Package | None:
        return self.lookup.package(package_of(self.label(node)))

    def kind(self, node: str) -> str:
        return self.expander.kinds.get(node) or self.target(node).kind

    def load(self, nodes: Iterable[str]) -> None:
        """Call it before asking for many targets."""
        labels = nodes if self.unconfigured else map(self.label, nodes)
        self.lookup.load({label.partition(":")[0] for label in labels})

    def load_successors(self, nodes: Collection[str]) -> None:
        """Call it before asking for the successors of many nodes."""
        if self.unconfigured:
            self.load(nodes)
            named = {label for node in nodes for label in self.named(node)}
            self.load(named.difference(self._sound).difference(self.expander.kinds))

    def _note_if_unseen(self, node: str) -> None:
        is_absent = node[0] == "@" and not self.lookup.is_on_disk(node)
        if is_absent and isinstance(self.target(node), model.UnseenTarget):
            self.unfollowed.add("@" + repository_of(node))
        elif node.startswith("//external:"):
            self.unfollowed.add("//external")

    def _find(self, label: str, user: str) -> bool:
        if self.lookup.find(label, self.target(user)) is None:
            return False
        self._sound.add(label)
        return True
