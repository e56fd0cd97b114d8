"""Imports that no file on disk can vouch for: those that a lock file or a directive leads to a
library elsewhere, and those of a source that does not parse."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from buildgraph.diagnostics import Diagnostic
from buildgraph.languages.language import UNPARSED, When
from buildgraph.languages.views import Views
from buildgraph.loading.model.targets import Rule
from buildgraph.validate.import_impact import ImportImpact
from buildgraph.validate.unchecked import Unchecked


def unparsed_sources(
    impact: ImportImpact, views: Views, paths: Iterable[str]
) -> Iterator[Diagnostic]:
    """Those of the sources that the change writes, or whose text names what it changes."""
    index, language = impact.after, views.language
    for path in sorted(paths):
        for error in (x for x in index.imports(language, path) if x.style == UNPARSED):
            is_named = language.may_import(path, index.text(language, path), impact.stems[language])
            if is_named or path in impact.change.edited:
                message = "does not parse, and the change may reach what it imports"
                yield Diagnostic(f"this {language.name} source {message}", error.span)


def lost_libraries(
    impact: ImportImpact, was: Views, now: Views, rules: Iterable[Rule]
) -> Iterator[Diagnostic | Unchecked]:
    """An added library that is not on disk may take over the imports of a dropped one."""
    index, language = impact.after, now.language
    rules = list(filter(language.may_build, rules))
    index.scan_rules(rules)
    added = {label for label in impact.added if not index.files.known.is_on_disk(label)}
    for rule in rules:
        uses = (x for x in index.uses(now.of(rule)) if not x.found.files)
        needs = [(x, need) for x in uses if x.wanted.when is When.ALWAYS for need in index.needs(x)]
        if not (needs and (old := impact.old_rule(rule.label))):
            continue
        had, has = {*map(impact.change.label, was.libraries(old.label))}, now.libraries(rule.label)
        before = impact.before.uses(was.of(old))
        met = {x.subject for use in before for x in impact.before.needs(use)}
        for use, need in needs:
            labels = {*need.libraries, *need.others}
            if has & labels or (need.subject in met and not had & labels):
                continue
            if has & added:
                yield Unchecked(f"{language.verb} of {need.subject}", "not on disk")
            else:
                names = " or ".join(need.libraries)
                message = f"{language.verb} {need.subject}, and would not depend on {names}"
                yield Diagnostic(f"{rule.label} {message}", use.wanted.span)
