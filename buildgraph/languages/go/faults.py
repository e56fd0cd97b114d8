"""The proof of Go's imports: each that a dependency provided is provided afterwards, as is each new
one. It reads only the files of the changed rules and of their users."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING

from buildgraph.diagnostics import Diagnostic, Note
from buildgraph.languages.language import Import, When
from buildgraph.languages.rule_files import edges_in, is_unseen
from buildgraph.loading.model.edges import EdgeKind

if TYPE_CHECKING:
    from buildgraph.languages.change import Change
    from buildgraph.languages.go.language import Go
    from buildgraph.loading.model.targets import Rule


def import_faults(change: Change, was: Go, now: Go) -> Iterator[Diagnostic]:
    before, after = was.libraries, now.libraries
    edited = {now.files.label_at(path) for path in change.edited if now.reads(path)}
    renamed = [
        new.label
        for old, new in change.rules
        if not old or "actual" in new.attrs or before.paths(old.label) != after.paths(new.label)
    ]
    rules = [new for _, new in change.rules if after.may_build(new)]
    rules += after.users(edited - {""}, "srcs") + after.users(renamed, "deps")
    rules += after.users([rule.label for rule in rules], "embed")
    is_renamed = change.moved or not all(was.files.rule(rule.label) for rule in rules)
    olds = {change.label(rule.label): rule for rule in (before.rules if is_renamed else ())}
    olds |= {new.label: old for old, new in change.rules if old}
    pairs = {x.label: (olds.get(x.label) or was.files.rule(x.label), x) for x in rules}.values()
    change.before.scan_rules(old for old, _ in pairs if old)
    change.after.scan_rules(rules)
    for old, new in pairs:
        if new.rule_class.kind != "go_source":
            yield from _Comparison(change, was, now, old, new).faults()


class _Comparison:
    def __init__(self, change: Change, was: Go, now: Go, old: Rule | None, new: Rule) -> None:
        self._change, self._was, self._now, self._old, self._new = change, was, now, old, new
        before, after = was.libraries, now.libraries
        had = set(map(change.label, before.dependencies(old.label))) if old else set()
        self._dropped = had.difference(after.dependencies(new.label))
        paths = set(before.importable(old.label).labels) if old else set()
        self._loses_paths = bool(self._dropped or paths - after.importable(new.label).labels.keys())
        unknown = set(map(change.label, before.importable(old.label).unknown)) if old else set()
        dropped = unknown - after.importable(new.label).unknown
        self._unknown, self._dropped_unknown = unknown, dropped
        self._added_unknown = after.importable(new.label).unknown - unknown

    def faults(self) -> Iterator[Diagnostic]:
        change, was, now = self._change, self._was, self._now
        olds = {change.file(x): x for x in was.libraries.sources(self._old)} if self._old else {}
        for path in now.libraries.sources(self._new):
            if now.files.is_on_disk(path):
                yield from self._of_file(was.imports_of(olds[path]) if path in olds else [], path)
            elif self._loses_paths and (now.reads(path) or is_unseen(path)):
                change.unchecked.append((path, "a generated source"))

    def _of_file(self, had: list[Import], path: str) -> Iterator[Diagnostic]:
        before, after = self._was.libraries, self._now.libraries
        old, new, has = self._old, self._new, self._now.imports_of(path)
        gave = {x.name: before.provider(old.label, x.name) for x in had if old}
        gives = {x.name: after.provider(new.label, x.name) for x in has}
        # An import that nothing provided may have been respelt.
        is_worse = sum(not x for x in gives.values()) > sum(not x for x in gave.values())
        for each in has:
            if not each.name:
                yield from [Diagnostic("this does not parse", each.span)] if self._dropped else ()
            elif gives[each.name]:
                if self._becomes_conditional(path, each, gave.get(each.name, ""), gives[each.name]):
                    yield self._fault(each, "only some configurations would provide")
            elif gave.get(each.name):
                yield from self._lost(each, gave[each.name])
            elif self._now.is_standard(each) and each.name not in after.by_path:
                continue
            elif each.name in gave:
                self._doubt(x for x in self._dropped_unknown if not before.named_path(x))
            elif is_worse or not after.candidates(new.label, each.name):
                yield from self._unmet(each)

    def _doubt(self, dropped: Iterable[str]) -> None:
        self._change.unchecked += ((f"imports from {x}", "not on disk") for x in dropped)

    def _becomes_conditional(self, path: str, wanted: Import, gave: str, gives: str) -> bool:
        listed = self._now.files.of(self._new).get(path)
        if not (self._old and gave and wanted.when is When.ALWAYS and listed) or listed.condition:
            return False
        return _is_conditional(self._new, gives) and not _is_conditional(self._old, gave)

    def _lost(self, wanted: Import, gave: str) -> Iterator[Diagnostic]:
        """A `select()` that is decided takes along the library of a platform's import."""
        assert self._old
        is_decided = len(_settings(self._old)) > len(_settings(self._new))
        if wanted.when is not When.ALWAYS and is_decided and _is_conditional(self._old, gave):
            return
        is_by_name = (label := self._change.label(gave)) in self._unknown
        if is_by_name and self._now.libraries.unexplained(self._new.label):
            self._doubt(self._dropped_unknown & {label})
        elif self._added_unknown:
            self._change.unchecked.append((wanted.name, "its new library cannot be read"))
        else:
            yield self._fault(wanted)

    def _unmet(self, wanted: Import) -> Iterator[Diagnostic]:
        libraries, label = self._now.libraries, self._new.label
        found = libraries.candidates(label, wanted.name)
        is_unknown = bool(libraries.importable(label).unknown)
        if libraries.may_get(label, found[0]) if found else is_unknown:
            self._change.unchecked.append((wanted.name, "not on disk"))
        else:
            yield self._fault(wanted)

    def _fault(self, wanted: Import, cause: str = "") -> Diagnostic:
        found = [] if cause else self._now.libraries.candidates(self._new.label, wanted.name)
        notes = (Note(f"{' or '.join(found[:3])} provides it"),) if found else ()
        cause = cause or "none of its dependencies would provide"
        message = f"{self._new.label} imports {wanted.name}, which {cause}"
        return Diagnostic(message, wanted.span, notes)


def _is_conditional(rule: Rule, label: str) -> bool:
    edges = [edge for edge in edges_in(rule, ("deps",)) if edge.target == label]
    keys = {edge.condition for edge in edges}
    return bool(edges) and all(
        x.branches and not keys.issuperset(x.branches.choices) for x in edges
    )


def _settings(rule: Rule) -> set[str]:
    return {edge.target for edge in rule.edges() if edge.kind is EdgeKind.SELECT_KEY}
