"""What the checks of imports share: a rule's imports, and the libraries that it depends on."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from functools import cache, partial
from typing import TYPE_CHECKING

from buildgraph.diagnostics import Span
from buildgraph.graph.users import Users
from buildgraph.graph.walk import reachable
from buildgraph.languages.index import Index, ResolvedImport
from buildgraph.languages.language import UNPARSED, Language
from buildgraph.languages.rule_files import DEPS, SOURCES, edges_in, has_unknown
from buildgraph.loading.model.edges import Edge
from buildgraph.loading.model.targets import Rule

if TYPE_CHECKING:
    from buildgraph.check.scope import Scope
    from buildgraph.loading.workspace import Workspace


class Libraries:
    def __init__(self, workspace: Workspace) -> None:
        self.index = Index(workspace)
        self.files = self.index.files
        self.users = Users(workspace, main_only=True)
        self.uses = cache(self._uses)
        self.dependencies = cache(self._dependencies)
        self._linked = cache(self._linked_by)

    def judged(self, scope: Scope, check: str) -> Iterator[tuple[Rule, Language]]:
        """The rules in a language that we read, to whose `deps` and sources nothing opaque adds."""
        rules = [rule for package in scope.packages for rule in package.rules.values()]
        found = [
            (rule, language)
            for rule in rules
            for language in self.index.languages
            if language.is_judged(rule) and not has_unknown(rule, (*DEPS, *SOURCES))
            if not self.index.directives.ignores(rule.label)
        ]
        self.index.scan_rules(rule for rule, _ in found)
        paths = (path for rule, language in found for path in self.index.sources(language, rule))
        if not any(map(self.files.is_on_disk, paths)) and any(map(self._has_code, rules)):
            names = ", ".join(language.name for language in self.index.languages)
            scope.notes.append(
                f"{check} can read none of the selected targets' sources, and has checked nothing:"
                f" it reads {names}, in rules whose definition is known"
            )
        self.note_unparsed(scope, self._unparsed(found))
        return iter(found)

    def _unparsed(self, judged: list[tuple[Rule, Language]]) -> set[Span]:
        sources = (
            (y, x) for rule, y in judged if not y.is_textual for x in self.index.sources(y, rule)
        )
        return {
            x.span for pair in sources for x in self.index.imports(*pair) if x.style == UNPARSED
        }

    def note_unparsed(self, scope: Scope, spans: Iterable[Span]) -> None:
        lines = ((x.path, x.position(scope.workspace.read_text(x.path) or "")[0]) for x in spans)
        for path, line in sorted(lines):
            note = f"{path}:{line} does not parse, so its imports are not known"
            scope.notes += [note] * (note not in scope.notes)

    def _has_code(self, rule: Rule) -> bool:
        is_library = rule.rule_class.opaque or "deps" in rule.rule_class.attributes
        return is_library and bool(self.files.of(rule))

    def _uses(self, label: str) -> list[ResolvedImport]:
        rule = self.files.rule(label)
        views = self.index.views_of(rule) if rule else ()
        return [use for each in views for use in self.index.uses(each.of(rule))]

    def stands_for(self, labels: Iterable[str]) -> set[str]:
        """The labels, and what those of them forward that export it or have no sources."""

        def forwarded(label: str) -> list[str]:
            rule = self.files.rule(label)
            is_unknown = rule and rule.rule_class.opaque
            is_unknown = is_unknown and not any(
                x.builds(rule) for x in self.index.languages if rule
            )
            forwards = rule and (is_unknown or not self.files.of(rule))
            edges = self.dependencies(label)
            return [edge.target for edge in edges if forwards or edge.attribute == "exports"]

        return reachable(labels, forwarded)

    def closure(self, labels: Iterable[str], *, always: bool = False) -> set[str]:
        """The labels and all that they link: in some configuration, or `always`."""
        return reachable(labels, partial(self._linked, always))

    def _linked_by(self, always: bool, label: str) -> list[str]:
        return [e.target for e in self.dependencies(label) if not (always and e.condition)]

    def _dependencies(self, label: str) -> list[Edge]:
        """The libraries that a rule is given, or that an alias stands for."""
        rule = self.files.rule(label)
        own = [views for views in self.index.views if rule and views.language.builds(rule)]
        edges = [edge for views in own or self.index.views for edge in views.dependencies(label)]
        return list({e[:5]: e for e in (*edges, *(edges_in(rule, DEPS) if rule else ()))}.values())
