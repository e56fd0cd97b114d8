"""What the checks of C and C++ includes share: a rule's includes, and what its deps provide."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from functools import cache, partial
from typing import NamedTuple

from buildgraph.graph.known import KnownTargets, forwarding_attribute
from buildgraph.graph.walk import reachable
from buildgraph.languages.c.headers import PUBLIC_SOURCES, SOURCES, Headers, compiles_c
from buildgraph.languages.c.includes import Include, is_c_source, scan_includes
from buildgraph.loading.labels import name_of
from buildgraph.loading.model.attributes import Branches, Select, Unknown
from buildgraph.loading.model.edges import Edge, EdgeKind, edges_of
from buildgraph.loading.model.targets import Rule
from buildgraph.loading.workspace import Workspace

DEPS = ("deps", "implementation_deps")

_DIRECTIVE = re.compile(r"^[ \t]*#[ \t]*(if|el|endif)\w*[ \t]*(0\b(?![ \t]*[|?]))?", re.M)


class Inclusion(NamedTuple):
    source: str
    """The label of the including file."""
    include: Include
    header: str
    """The label of the included file; empty if it is not one of the workspace."""


class Includes:
    def __init__(self, workspace: Workspace, known: KnownTargets) -> None:
        self._workspace, self._known = workspace, known
        self.headers = Headers(workspace)
        self._scan = cache(self._scanned)
        self.of_rule = cache(self._of_rule)
        self.dependencies = cache(self._dependencies)
        self.rule = cache(self._rule)
        self._linked = cache(self._linked_by)

    def is_judged(self, rule: Rule) -> bool:
        """Whether it is a C or C++ rule with `deps`, to none of which an opaque symbol adds."""
        if not compiles_c(rule) or "deps" not in rule.rule_class.attributes:
            return False
        return not any(map(_has_unknown, map(rule.attrs.get, (*DEPS, *SOURCES))))

    def _of_rule(self, label: str) -> list[Inclusion]:
        rule = self._known.target(label)
        assert isinstance(rule, Rule)
        return [
            Inclusion(source, include, self._resolve(rule, include))
            for source in self.headers.sources(rule)
            if is_c_source(name_of(source)) and (path := self._workspace.path_of(source))
            for include in self._scan(path)
        ]

    def _scanned(self, path: str) -> list[Include]:
        text = self._workspace.read_text(path) or ""
        dead = list(_switched_off(text))
        found = scan_includes(path, text)
        return [i for i in found if not any(i.span.start in part for part in dead)]

    def _resolve(self, rule: Rule, include: Include) -> str:
        found = self.headers.resolve(rule, include.span.path, include.header, include.angled)
        # A bare <name.h> is more likely the system's than that of a library which is not used.
        if found is None and ("/" in include.header or not include.angled):
            guesses = {header.label: header for header in self.headers.guess(include.header)}
            found = guesses.popitem()[1] if len(guesses) == 1 else None
        return found.label if found else ""

    def stands_for(self, labels: Iterable[str]) -> set[str]:
        """The labels, and what those of them forward that have no sources of their own."""

        def forwarded(label: str) -> list[str]:
            rule = self.rule(label)
            forwards = rule and (rule.rule_class.opaque or not self.headers.sources(rule))
            return [edge.target for edge in self.dependencies(label)] if forwards else []

        return reachable(labels, forwarded)

    def closure(self, labels: Iterable[str], *, always: bool = False) -> set[str]:
        """The labels and all that they link: in some configuration, or `always`."""
        return reachable(labels, partial(self._linked, always))

    def _linked_by(self, always: bool, label: str) -> list[str]:
        return [e.target for e in self.dependencies(label) if not (always and e.condition)]

    def public_headers(self, rule: Rule) -> set[str]:
        return set(self.headers.sources(rule, PUBLIC_SOURCES))

    def _rule(self, label: str) -> Rule | None:
        """A rule that is on disk, opaque or not."""
        target = self._workspace.target(label) if self._known.is_on_disk(label) else None
        return target if isinstance(target, Rule) else None

    def _dependencies(self, label: str) -> list[Edge]:
        """The libraries that a rule is given, or that an alias stands for."""
        rule = self.rule(label)
        if rule is None:
            return []
        return [
            edge
            for name in (*DEPS, forwarding_attribute(rule))
            if name and name in rule.attrs
            for edge in edges_of(label, rule.rule_class.attributes[name], rule.attrs[name])
            if edge.kind is not EdgeKind.SELECT_KEY
        ]


def _has_unknown(value: object) -> bool:
    if isinstance(value, Select):
        return any(map(_has_unknown, value.parts))
    if isinstance(value, Branches):
        return any(map(_has_unknown, value.choices.values()))
    return isinstance(value, Unknown)


def _switched_off(text: str) -> Iterator[range]:
    """The stretches under `#if 0`."""
    starts: list[int | None] = []
    for directive in _DIRECTIVE.finditer(text):
        if directive[1] != "if" and starts and (start := starts.pop()) is not None:
            yield range(start, directive.start())
        if directive[1] != "endif":
            starts.append(directive.end() if directive[2] else None)
