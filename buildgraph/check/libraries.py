"""The rules that the checks of imports can judge."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING

from buildgraph.diagnostics import Span
from buildgraph.languages.language import UNPARSED, Language
from buildgraph.languages.libraries import Libraries
from buildgraph.languages.rule_files import DEPS, SOURCES, has_unknown
from buildgraph.loading.model.targets import Rule

if TYPE_CHECKING:
    from buildgraph.check.scope import Scope


class JudgedLibraries(Libraries):
    def judged(self, scope: Scope, check: str) -> Iterator[tuple[Rule, Language]]:
        """The rules in a language that we read, to whose `deps` and sources nothing opaque adds."""
        rules = [rule for package in scope.packages for rule in package.rules.values()]
        found = [
            (rule, language)
            for rule in rules
            for language in self.index.languages
            if language.is_judged(rule) and not has_unknown(rule, (*DEPS, *SOURCES))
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
        imports = [x for pair in sources for x in self.index.imports(*pair)]
        imports += (x for rule, y in judged if not y.is_textual for x in y.implied_imports(rule))
        return {each.span for each in imports if each.style == UNPARSED}

    def note_unparsed(self, scope: Scope, spans: Iterable[Span]) -> None:
        lines = ((x.path, x.position(scope.workspace.read_text(x.path) or "")[0]) for x in spans)
        for path, line in sorted(lines):
            note = f"{path}:{line} does not parse, so its imports are not known"
            scope.notes += [note] * (note not in scope.notes)

    def _has_code(self, rule: Rule) -> bool:
        is_library = rule.rule_class.opaque or "deps" in rule.rule_class.attributes
        return is_library and bool(self.files.of(rule))
