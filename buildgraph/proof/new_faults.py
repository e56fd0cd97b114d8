"""The faults that a draft has and its original workspace had not.

Only a changed target can gain a fault, or one that names a target whose terms of use changed. The
original is asked only about the faults that are found, which are nearly always none.
"""

from __future__ import annotations

import difflib
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING

from buildgraph.diagnostics import Diagnostic, Span, suggestion
from buildgraph.graph.cycles import Cycle, Cycles, describe_cycle
from buildgraph.graph.diff import KIND, Subject, existing, subjects_of, value_changes
from buildgraph.graph.known import KnownTargets, forwarding_attribute
from buildgraph.loading.files import is_bzl_file
from buildgraph.loading.labels import package_of
from buildgraph.loading.model.attributes import Value, plain_values
from buildgraph.loading.model.edges import Certainty, Edge
from buildgraph.loading.model.targets import GeneratedFile, Package, PackageGroup, Rule
from buildgraph.starlark.errors import StarlarkError
from buildgraph.validate.faults import Fault, FaultKind, Faults

if TYPE_CHECKING:
    from buildgraph.edit.draft import Draft
    from buildgraph.loading.workspace import Workspace

_MISSING = (FaultKind.MISSING_PACKAGE, FaultKind.MISSING_TARGET, FaultKind.MISSING_FILE)
_TERMS_OF_USE = {KIND, "visibility", "testonly", "actual", "build_setting_default", "rule"}
_MOST_TRACED = 20
"""Past this many packages, a fault is shown at its rule and not at its label."""


def new_faults(draft: Draft) -> list[Diagnostic]:
    """Their places are those of `draft.workspace`."""
    return _Search(draft).diagnostics() if draft.contents else []


def absence(workspace: Workspace, label: str) -> str:
    """Says that a label surely names nothing, with the nearest that does; or else is empty."""
    kind = Faults(workspace).absence(label)
    what = kind.removeprefix("missing-") if kind else ""
    return what and f"{label} does not exist: no such {what}{_hint(workspace, label)}"


def _hint(workspace: Workspace, label: str) -> str:
    near = [package_of(label)]
    if not workspace.has_package(near[0]):
        near = difflib.get_close_matches(near[0], workspace.package_ids(), cutoff=0.7)
    return suggestion(label, (name for each in workspace.packages(near) for name in each.targets))


class _Search:
    def __init__(self, draft: Draft) -> None:
        self._draft = draft
        self._after = draft.workspace
        self._faults = Faults(self._after)
        self._old_faults = Faults(draft.original)
        self._likely = KnownTargets(self._after, Certainty.LIKELY)
        ids = self._after.differing(draft.original)
        self._old = subjects_of(existing(draft.original, ids))
        self._new = subjects_of(existing(self._after, ids))
        self._old_names = {draft.renamed(name): name for name in self._old}
        self._changed = {name: self._changes(name) for name in self._old | self._new}
        self._changed = {name: changes for name, changes in self._changed.items() if changes}
        self._traced: set[str] = set()

    def diagnostics(self) -> list[Diagnostic]:
        absent = {n: why for n in sorted(self._draft.needs) if (why := absence(self._after, n))}
        found = [*self._unparsed(), *map(Diagnostic, absent.values())]
        edges = [edge for name in self._changed for edge in self._new_edges(name)]
        for fault in dict.fromkeys(self._suspected(edges)):
            if fault.target not in absent and not self._was_there(fault):
                hint = _hint(self._after, fault.target) if fault.kind in _MISSING else ""
                span = self._place(fault.source, fault.attribute, fault.target)
                found.append(Diagnostic(fault.message + hint, span))
        for cycle in self._cycles(edges):
            span = self._place(cycle[0].source, cycle[0].attribute, cycle[0].target)
            found.append(Diagnostic(f"this would make a cycle: {describe_cycle(cycle)}", span))
        return found

    def _changes(self, name: str) -> set[str]:
        old, new = self._old.get(name), self._new.get(name)
        if old is None or new is None or self._old_names.get(name) != name:
            return {KIND}
        # Under which conditions an alias leads where is nothing to its users.
        return {
            "conditions" if attribute == "actual" and _leads_alike(was, now) else attribute
            for _, attribute, was, now in value_changes(name, old, new)
        }

    def _unparsed(self) -> Iterator[Diagnostic]:
        """Evaluation vouches neither for a file that nothing loads nor for a broken package's."""
        packages = (each for each in self._new.values() if isinstance(each, Package))
        unproved = {package.build_file for package in packages if package.errors}
        for path, content in self._draft.contents.items():
            if content is None or not (is_bzl_file(path) or path in unproved):
                continue
            source, original = self._draft.sources.get(path, path), self._draft.original
            error = _syntax_error(self._after, path)
            if error and (
                original.read_text(source) is None or not _syntax_error(original, source)
            ):
                yield error._replace(message=f"this would no longer parse: {error.message}")

    def _suspected(self, new_edges: list[Edge]) -> Iterator[Fault]:
        faults = self._faults
        subjects = (each.get(name) for name in self._changed for each in (self._old, self._new))
        if any(isinstance(subject, PackageGroup) for subject in subjects):
            for package in self._after.packages(self._after.seen_package_ids()):
                yield from faults.of_package(package)
            return
        for edge in new_edges:
            rule = self._after.package(package_of(edge.source)).rules[edge.source]
            for fault in faults.of_edge(rule, edge):
                # An opaque macro may well set `testonly`, or declare what seems to be missing.
                if fault.kind is FaultKind.VISIBILITY or not rule.rule_class.opaque:
                    yield fault
        for name, changes in self._changed.items():
            subject = self._new.get(name)
            if isinstance(subject, Rule) and not changes & _TERMS_OF_USE:
                for _, edge in faults.duplicates(subject, faults.known.edges(subject)):
                    yield Fault(FaultKind.DUPLICATE, name, edge.attribute, edge.target)
            elif isinstance(subject, Rule):
                yield from faults.of_rule(subject)
            elif subject is not None and not isinstance(subject, GeneratedFile):
                yield from faults.of_package(self._after.package(package_of(name)))
        for rule, edge in self._uses_of_new_terms():
            if not rule.rule_class.opaque and faults.known.is_dependency(rule, edge):
                yield from faults.of_edge(rule, edge)

    def _uses_of_new_terms(self) -> Iterator[tuple[Rule, Edge]]:
        """The edges to a target whose terms of use changed, also through aliases."""
        pending = set(self._with_new_terms())
        seen = set(pending)
        while pending:
            labels, pending = pending, set()
            for package in self._after.packages(self._after.packages_using(labels)):
                for rule in package.rules.values():
                    edges = {edge[1:4]: edge for edge in rule.edges() if edge.target in labels}
                    yield from ((rule, edge) for edge in edges.values())
                    if edges and forwarding_attribute(rule) and rule.label not in seen:
                        pending.add(rule.label)
            seen |= pending

    def _with_new_terms(self) -> Iterator[str]:
        for name, changes in self._changed.items():
            for subject in (self._old.get(name), self._new.get(name)):
                if isinstance(subject, Package):
                    yield from subject.targets
                elif subject is not None and changes & _TERMS_OF_USE:
                    yield from (name, *(subject.outputs if isinstance(subject, Rule) else ()))
            old, new = self._old.get(package_of(name)), self._new.get(package_of(name))
            if isinstance(old, Package) and isinstance(new, Package) and self._drops_files(name):
                yield from old.targets.keys() - new.targets.keys()
        for path, content in self._draft.contents.items():
            if content is None and (label := self._draft.original.label_at(path)):
                yield label

    def _drops_files(self, name: str) -> bool:
        """Whether a rule stops naming something in its package: a file is a target by that."""
        old, new = self._old.get(name), self._new.get(name)
        if not isinstance(old, Rule):
            return False
        dropped = set(old.dependencies()) - set(new.dependencies() if isinstance(new, Rule) else ())
        return any(package_of(label) == package_of(name) for label in dropped)

    def _original(self, name: str) -> Subject | None:
        name = self._old_names.get(name, name)
        if name in self._old or package_of(name) in self._new:
            return self._old.get(name)
        return subjects_of(existing(self._draft.original, [package_of(name)])).get(name)

    def _new_edges(self, name: str) -> list[Edge]:
        new, old, renamed = self._new.get(name), self._original(name), self._draft.renamed
        if not isinstance(new, Rule):
            return []
        had = {
            (renamed(edge.target), edge.kind, edge.condition and renamed(edge.condition))
            for edge in (old.edges() if isinstance(old, Rule) else ())
        }
        edges = self._likely.edges(new)
        return [edge for edge in edges if (edge.target, edge.kind, edge.condition) not in had]

    def _was_there(self, fault: Fault) -> bool:
        old, renamed = self._original(fault.source), self._draft.renamed
        if old is None:
            return False
        if isinstance(old, Rule):
            before = self._old_faults.of_rule(old)
        else:
            package = package_of(self._old_names.get(fault.source, fault.source))
            before = self._old_faults.of_package(self._draft.original.package(package))
        if fault.kind is FaultKind.TESTONLY:  # What is wrong is the user, whatever it uses.
            return any(each.kind is fault.kind for each in before)
        return any(
            (renamed(each.source), renamed(each.target)) == (fault.source, fault.target)
            and (each.kind is fault.kind or (each.kind in _MISSING and fault.kind in _MISSING))
            for each in before
        )

    def _cycles(self, edges: list[Edge]) -> Iterator[Cycle]:
        # Many users share one new dependency, so its closure is far smaller than theirs.
        known, renamed = self._likely, self._draft.renamed
        reached = _closure(known, {edge.target for edge in edges})
        for cycle in Cycles(self._after, known).through(e for e in edges if e.source in reached):
            old = self._original(cycle[0].source)
            old_edges = old.edges() if isinstance(old, Rule) else ()
            same = [edge for edge in old_edges if renamed(edge.target) == cycle[0].target]
            before = KnownTargets(self._draft.original, Certainty.LIKELY)
            if not Cycles(self._draft.original, before).through(same):
                yield cycle

    def _place(self, source: str, attribute: str, target: str) -> Span | None:
        package = self._after.package(package_of(source))
        if len(self._traced) < _MOST_TRACED or package.id in self._traced:
            self._traced.add(package.id)
            package = self._after.traced(package.id)
        if rule := package.rules.get(source):
            for edge in rule.edges():
                if (edge.attribute, edge.target) == (attribute, target) and edge.origin:
                    return edge.origin.span
        declared = rule or package.declared.get(source)
        return declared.span if declared else Span(package.build_file, 0, 0)


def _leads_alike(first: Value, second: Value) -> bool:
    return list(plain_values(first)) == list(plain_values(second))


def _syntax_error(workspace: Workspace, path: str) -> Diagnostic | None:
    try:
        workspace.syntax(path)
    except StarlarkError as error:
        return error.diagnostic
    return None


def _closure(known: KnownTargets, labels: Iterable[str]) -> set[str]:
    reached = set(labels)
    pending = list(reached)
    while pending:
        following = {edge.target for edge in known.edges_from(pending.pop())}
        pending += following - reached
        reached |= following
    return reached
