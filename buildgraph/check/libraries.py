"""The rules that the checks of imports can judge."""

from __future__ import annotations

from collections import defaultdict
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
        untouched = self._untouched(scope)
        scope.passed_over.update((check, label) for label in untouched)
        rules = [
            x for each in scope.packages for x in each.rules.values() if x.label not in untouched
        ]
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
        parsed = ((rule, language) for rule, language in found if not language.is_textual)
        self.note_unparsed(scope, {span for pair in parsed for span in self._unparsed(*pair)})
        for rule, language in found if scope.changes else ():
            self.note_unparsed(scope, language.late_errors(rule))
        return iter(found)

    def _untouched(self, scope: Scope) -> set[str]:
        """Where only sources of a package's rules changed, the rules that have none of them."""
        if not (changes := scope.changes):
            return set()
        given = defaultdict(set)
        for path in changes.paths:
            given[scope.package_of(path)].add(path)
        found: set[str] = set()
        for package in (each for each in scope.packages if each.id not in changes.changed):
            paths, rules = given[package.id], package.rules.values()
            own = {x.label: paths & self.files.of(x).keys() for x in rules}
            if paths and paths == set().union(*own.values()):
                found.update(label for label, listed in own.items() if not listed)
        return found

    def _unparsed(self, rule: Rule, language: Language) -> list[Span]:
        sources = self.index.sources(language, rule)
        imports = (x for path in sources for x in self.index.imports(language, path))
        return [x.span for x in (*imports, *language.implied_imports(rule)) if x.style == UNPARSED]

    def note_unparsed(self, scope: Scope, spans: Iterable[Span]) -> None:
        lines = ((x.path, x.position(scope.workspace.read_text(x.path) or "")[0]) for x in spans)
        for path, line in sorted(lines):
            note = f"{path}:{line} does not parse, so its imports are not known"
            scope.notes += [note] * (note not in scope.notes)

    def _has_code(self, rule: Rule) -> bool:
        is_library = rule.rule_class.opaque or "deps" in rule.rule_class.attributes
        return is_library and bool(self.files.of(rule))
