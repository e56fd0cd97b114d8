"""Deletes files and targets together, or not at all.

A file's own rules, those of its package that have it among their sources, lose it. Any other use of
a file, and every use of a target, stands in the way.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from functools import partial

from buildgraph.diagnostics import Diagnostic, suggestion
from buildgraph.edit.attributes.facts import facts_of
from buildgraph.edit.attributes.lists import ListChange, change_lists
from buildgraph.edit.proposal import Proposal
from buildgraph.edit.starlark.editors import tidy_loads
from buildgraph.languages.c.headers import SOURCES, Headers, compiles_c, path_in_repository
from buildgraph.loading.bazel.builder import IMPLICIT_TESTS
from buildgraph.loading.files import is_file
from buildgraph.loading.labels import package_of
from buildgraph.loading.model.attributes import Value
from buildgraph.loading.model.edges import Edge, EdgeKind
from buildgraph.loading.model.targets import GeneratedFile, PackageGroup, Rule, SourceFile
from buildgraph.migrate.context import Context
from buildgraph.migrate.emptied_globs import emptied_globs
from buildgraph.migrate.restructure import users
from buildgraph.migrate.restructure.declarations import Removals


class Deletion:
    def __init__(self, context: Context) -> None:
        self._context = context
        self._workspace = context.workspace
        self._paths: set[str] = set()
        self._targets: dict[str, Rule | PackageGroup] = {}
        self._exports: set[str] = set()
        self._obstacles: list[Diagnostic] = []
        self._notes: list[str] = []

    def add_file(self, path: str) -> None:
        workspace = self._workspace
        label = workspace.label_at(path)
        target = workspace.target(label) if label else None
        if isinstance(target, GeneratedFile):
            self._obstacles.append(Diagnostic(f"{path} is made by {target.rule}", target.span))
        elif is_file(workspace.files, path):
            self._paths.add(path)
            if isinstance(target, SourceFile) and target.exported:
                self._exports.add(target.label)
        elif workspace.files.listing(path):
            self._obstacles.append(Diagnostic(f"{path} is a folder: name its files"))
        else:
            folder, _, name = path.rpartition("/")
            hint = suggestion(name, workspace.files.listing(folder))
            self._notes.append(f"there is no file {path}{hint}")

    def add_target(self, label: str) -> None:
        workspace, package_id = self._workspace, package_of(label)
        package = workspace.traced(package_id) if workspace.has_package(package_id) else None
        target = package.targets.get(label) if package else None
        if package and package.errors:
            error = package.errors[0]
            self._obstacles.append(
                error._replace(message=f"{package_id} does not load: {error.message}")
            )
        elif package is None or target is None:
            hint = suggestion(label, package.rules) if package else ""
            self._notes.append(f"there is no target {label}{hint}")
        elif not isinstance(target, Rule | PackageGroup):
            self.add_file(path_in_repository(label))
        elif not self._context.selects(label):
            self._notes.append(f"{label} is not among the selected targets")
        else:
            self._targets[label] = target

    def plan(self) -> Proposal:
        removals = Removals(self._workspace, self._targets)
        for exported in self._exports:
            removals.remove_export(exported)
        helpers = sorted(removals.targets.keys() - self._targets.keys())
        self._notes += (f"{label} goes too, as the same call declares it" for label in helpers)
        self._targets = removals.targets
        self._obstacles += removals.obstacles
        files = {label for path in self._paths if (label := self._workspace.label_at(path))}
        rules = [target for target in self._targets.values() if isinstance(target, Rule)]
        labels = {*files, *self._targets, *(output for rule in rules for output in rule.outputs)}
        losses = self._losses(labels, files)
        if labels or self._paths:
            self._obstacles += self._other_uses(labels, rules)
        if self._obstacles:
            return self._refusal(self._obstacles)
        listed = (edge for edge in losses if not self._is_computed(edge))
        changes = [ListChange(edge.source, edge.attribute, remove=[edge.target]) for edge in listed]
        proposal = change_lists(self._workspace, changes)
        if proposal.refusals:
            return self._refusal(proposal.refusals)
        edits = removals.editors.edits()
        proposal.edits += edits
        proposal.afterwards.append(tidy_loads(self._workspace, (edit.span.path for edit in edits)))
        proposal.deleted |= self._paths
        proposal.count = len(self._paths) + len(self._targets)
        proposal.notes += self._notes
        proposal.intent.removed |= {*self._targets, *removals.exports}
        self._expect(losses, proposal)
        for span in users.mentions(self._workspace, labels, self._paths):
            if not any(edit.span.contains(span) for edit in proposal.edits):
                proposal.leave(span, "still names what is deleted")
        for glob in emptied_globs(self._workspace, self._paths, set()):
            if not any(glob.span and edit.span.contains(glob.span) for edit in edits):
                proposal.mentions.append(glob)
        return proposal

    def _refusal(self, obstacles: list[Diagnostic]) -> Proposal:
        unique = dict.fromkeys(obstacles)
        refusals = [each._replace(message=f"cannot delete: {each.message}") for each in unique]
        return Proposal(refusals=refusals, notes=self._notes)

    def _losses(self, labels: set[str], files: set[str]) -> list[Edge]:
        """The edges that go with the deletion. Any other edge to it is an obstacle."""
        losses = []
        for edge in users.edges_to(self._workspace, labels):
            if edge.source in self._targets:
                continue
            if edge.attribute == IMPLICIT_TESTS or (edge.target in files and self._owns(edge)):
                losses.append(edge)
            else:
                self._obstacles.append(users.dependent(self._workspace, edge))
        return losses

    def _owns(self, edge: Edge) -> bool:
        """A `genrule` does not own its input: it cannot do without it."""
        rule = self._workspace.package(package_of(edge.source)).rules[edge.source]
        is_listed = edge.attribute in SOURCES and edge.kind is EdgeKind.VALUE
        generates = "outs" in rule.attrs or "out" in rule.attrs
        is_near = package_of(edge.target) == package_of(edge.source) or compiles_c(rule)
        return is_listed and is_near and not generates and self._context.selects(edge.source)

    def _is_computed(self, edge: Edge) -> bool:
        """Whether the entry goes by itself: from a `glob`, or from a suite of all tests."""
        globs = self._workspace.traced(package_of(edge.source)).globs
        is_globbed = edge.origin is not None and edge.origin.span in (each.span for each in globs)
        return is_globbed or edge.attribute == IMPLICIT_TESTS

    def _other_uses(self, labels: set[str], rules: list[Rule]) -> Iterator[Diagnostic]:
        workspace, headers = self._workspace, Headers(self._workspace)
        yield from users.other_users(workspace, labels)
        yield from users.repository_users(workspace, labels)
        yield from users.loaders(workspace, labels, self._paths)
        orphans = {
            path_in_repository(label)
            for rule in rules
            for label in (*headers.sources(rule), *rule.outputs)
            if label in rule.outputs or self._is_orphaned(headers.owners(label))
        }
        if gone := self._paths | orphans:
            yield from users.includers(workspace, gone, gone)

    def _is_orphaned(self, owners: list[Rule]) -> bool:
        return bool(owners) and all(owner.label in self._targets for owner in owners)

    def _expect(self, losses: list[Edge], proposal: Proposal) -> None:
        lost: dict[tuple[str, str], set[str]] = defaultdict(set)
        for edge in losses:
            lost[edge.source, edge.attribute].add(edge.target)
        for (label, attribute), targets in lost.items():
            value = self._workspace.package(package_of(label)).rules[label].value(attribute)
            kept = [fact for fact in facts_of(value) if fact.entry not in targets]
            proposal.intent.accept(label, attribute, partial(_has_facts, kept))


def _has_facts(expected: list[Value], value: Value) -> bool:
    return sorted(facts_of(value), key=str) == sorted(expected, key=str)
