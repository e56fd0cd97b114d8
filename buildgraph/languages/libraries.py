"""The libraries of one workspace: what each rule imports, and what it depends on."""

from __future__ import annotations

from collections.abc import Iterable
from functools import cache, partial
from typing import TYPE_CHECKING

from buildgraph.graph.users import Users
from buildgraph.graph.walk import reachable
from buildgraph.languages.index import Index, ResolvedImport
from buildgraph.languages.rule_files import DEPS, edges_in, execution_path
from buildgraph.loading.model.edges import Edge

if TYPE_CHECKING:
    from buildgraph.loading.model.targets import Rule
    from buildgraph.loading.workspace import Workspace


class Libraries:
    def __init__(self, workspace: Workspace) -> None:
        self.index = Index(workspace)
        self.files = self.index.files
        self.users = Users(workspace, main_only=True)
        self.uses = cache(self._uses)
        self.dependencies = cache(self._dependencies)
        self._linked = cache(self._linked_by)

    def _uses(self, label: str) -> list[ResolvedImport]:
        rule = self.files.rule(label)
        views = self.index.views_of(rule) if rule else ()
        return [use for each in views for use in self.index.uses(each.of(rule))]

    def stands_for(self, labels: Iterable[str]) -> set[str]:
        """The labels, and what those of them forward that export it or have no sources."""

        def forwarded(label: str) -> list[str]:
            rule = self.files.rule(label)
            forwards = rule and (not self.files.of(rule) or self._is_unknown(rule))
            edges = self.dependencies(label)
            return [edge.target for edge in edges if forwards or edge.attribute == "exports"]

        return reachable(labels, forwarded)

    def _is_unknown(self, rule: Rule) -> bool:
        return rule.rule_class.opaque and not any(x.builds(rule) for x in self.index.languages)

    def closure(self, labels: Iterable[str], *, always: bool = False) -> set[str]:
        """The labels and all that they link: in some configuration, or `always`."""
        return reachable(labels, partial(self._linked, always))

    def providers(self, use: ResolvedImport) -> set[str]:
        """The rules of which an import needs one."""
        needs = self.index.needs(use)
        origins = filter(None, map(self.files.origin, use.found.files))
        owners = (x for path in map(execution_path, origins) for x in self.index.owners(path))
        return {label for need in needs for label in need.libraries} | {x.label for x in owners}

    def imports_through(self, user: str, dependency: str) -> list[ResolvedImport]:
        """Those of a rule that a dependency serves: itself, or with what only it brings in."""
        others = {edge.target for edge in self.dependencies(user)} - {dependency}
        served = self.stands_for([dependency]) - others
        served |= self.closure([dependency]) - self.closure(others)
        files = {x for rule in map(self.files.rule, served) if rule for x in self.files.of(rule)}
        files.add(execution_path(dependency))
        return [
            use
            for use in self.uses(user)
            if files.intersection(use.found.files) or served & self.providers(use)
        ]

    def _linked_by(self, always: bool, label: str) -> list[str]:
        return [e.target for e in self.dependencies(label) if not (always and e.condition)]

    def _dependencies(self, label: str) -> list[Edge]:
        """The libraries that a rule is given, or that an alias stands for."""
        rule = self.files.rule(label)
        own = [
            views
            for views in self.index.views
            if rule and (views.language.builds(rule) or views.language.is_package(label))
        ]
        edges = [edge for views in own or self.index.views for edge in views.dependencies(label)]
        return list({e[:5]: e for e in (*edges, *(edges_in(rule, DEPS) if rule else ()))}.values())
