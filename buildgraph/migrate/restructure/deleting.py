"""Deletes files and targets together, or not at all.

A file's own rules, those of its package that have it among their sources, lose it. Any other use of
a file, and every use of a target, stands in the way.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator

from buildgraph.diagnostics import Diagnostic, Span, suggestion
from buildgraph.edit.attributes.facts import facts_of
from buildgraph.edit.attributes.lists import ListChange
from buildgraph.edit.intent import Entries
from buildgraph.edit.proposal import Proposal
from buildgraph.edit.starlark.editors import Editors
from buildgraph.graph.users import Users
from buildgraph.languages.index import Index, importers
from buildgraph.languages.rule_files import SOURCES, execution_path
from buildgraph.loading.bazel.builder import IMPLICIT_TESTS
from buildgraph.loading.files import LINKED_FOLDER, folders_above, is_file
from buildgraph.loading.labels import package_of
from buildgraph.loading.model.edges import Edge, EdgeKind
from buildgraph.loading.model.targets import GeneratedFile, Package, Rule
from buildgraph.loading.repositories.root import ROOT_MARKERS
from buildgraph.migrate.context import Context
from buildgraph.migrate.restructure import obstacles
from buildgraph.migrate.restructure.conflicts import links_to
from buildgraph.migrate.restructure.declarations import Declaration
from buildgraph.migrate.restructure.emptied import delete_emptied_packages
from buildgraph.migrate.restructure.leftovers import leftovers
from buildgraph.migrate.restructure.local_repositories import twins
from buildgraph.migrate.restructure.moves import Refused
from buildgraph.migrate.restructure.naming import Declarations, Named, likely_made_by
from buildgraph.migrate.restructure.own_files import own_files
from buildgraph.migrate.restructure.pipeline import restructure
from buildgraph.migrate.restructure.restructuring import Restructuring


class Deletion:
    def __init__(self, context: Context, with_files: bool = False) -> None:
        self._context, self._with_files = context, with_files
        self._workspace = context.workspace
        self._change = Restructuring(Editors(context.workspace))
        self._targets: dict[str, Named] = {}
        self._packages: set[str] = set()
        """Those that go whole, with their folders."""
        self._obstacles: list[Diagnostic] = []
        self._notes: list[str] = []

    def add_file(self, path: str) -> None:
        workspace = self._workspace
        label = workspace.label_at(path)
        target = workspace.target(label) if label else None
        if isinstance(target, GeneratedFile):
            self._obstacles.append(Diagnostic(f"{path} is made by {target.rule}", target.span))
        elif is_file(workspace.files, path):
            self._change.deleted.add(path)
        elif workspace.files.listing(path):
            self._add_folder(path)
        else:
            folder, _, name = path.rpartition("/")
            hint = suggestion(name, workspace.files.listing(folder))
            self._notes.append(f"there is no file {path}{hint}")

    def _add_folder(self, folder: str) -> None:
        workspace = self._workspace
        paths = [path for path in workspace.all_files() if path.startswith(f"{folder}/")]
        for each in sorted({folder, *folders_above(paths)} - {""}):
            is_inside = f"{each}/".startswith(f"{folder}/")
            entries = workspace.files.listing(each) if is_inside else {}
            if (workspace.root / each).is_symlink() or LINKED_FOLDER in entries.values():
                self._obstacles.append(Diagnostic(f"{each} is, or holds, a link to a folder"))
            elif not {".git", *ROOT_MARKERS}.isdisjoint(entries):
                self._obstacles.append(Diagnostic(f"{each} is a repository of its own"))
        if not paths:
            self._notes.append(f"Bazel sees no file in {folder}")
        self._change.deleted.update(paths)
        ids = {x for x in map(workspace.package_at, paths) if workspace.has_package(x)}
        for package in workspace.packages(sorted(ids)):
            if package.build_file in self._change.deleted:
                self._packages.add(package.id)
                self._targets |= _named_in(package)
                if label := next((x for x in package.rules if not self._context.selects(x)), ""):
                    message = f"{label} is not among the selected targets"
                    self._obstacles.append(Diagnostic(message, package.span_of(label)))

    def add_packages(self, top: str, is_tree: bool) -> None:
        """Their targets. With its files, a tree is its folder."""
        workspace = self._workspace
        if is_tree and self._with_files and self._context.selection is None:
            self.add_file(workspace.own_path(top))
            return
        ids = workspace.package_ids(top) if is_tree else [top] * workspace.has_package(top)
        if not ids:
            self._notes.append(
                f"there is no package {top}{suggestion(top, workspace.package_ids())}"
            )
        for package in workspace.packages(ids):
            for label in _named_in(package) if not package.errors else [f"{package.id}:all"]:
                self.add_target(label)

    def add_selection(self) -> None:
        """The rules and package groups that `where` gives."""
        for package in self._context.packages():
            for label in self._context.among(_named_in(package)):
                self.add_target(label)

    def add_target(self, label: str) -> None:
        workspace, package_id = self._workspace, package_of(label)
        package = workspace.package(package_id) if workspace.has_package(package_id) else None
        target = package.targets.get(label) if package else None
        if package and package.errors:
            error = package.errors[0]
            self._obstacles.append(
                error._replace(message=f"{package_id} does not load: {error.message}")
            )
        elif package is None or target is None:
            hint = suggestion(label, package.rules) if package else ""
            self._notes.append(f"there is no target {label}{hint}")
        elif not isinstance(target, Named):
            self.add_file(workspace.own_path(label))
        elif not self._context.selects(label):
            self._notes.append(f"{label} is not among the selected targets")
        else:
            self._targets[label] = target

    def plan(self, *, keep_packages: bool = False) -> Proposal:
        workspace, change = self._workspace, self._change
        self._add_declarations()
        rules = [target for target in self._targets.values() if isinstance(target, Rule)]
        if self._with_files:
            change.deleted |= own_files(workspace, rules, self._targets.keys(), change.deleted)
        files = {label for path in change.deleted for label in workspace.labels_at(path)}
        labels = {*files, *self._targets, *(output for rule in rules for output in rule.outputs)}
        labels.update(*(likely_made_by(workspace, rule) for rule in rules))
        labels |= {twin for label in labels for twin in twins(workspace, label)}
        losses = self._losses(labels, files)
        if labels or change.deleted:
            self._obstacles += self._other_uses(labels, rules)
        if self._obstacles:
            return self._refusal(self._obstacles)
        count = len(change.deleted) + len(self._targets)
        if not keep_packages:
            self._notes += delete_emptied_packages(change, self._targets.keys())
        change.dependencies = [
            ListChange(e.source, e.attribute, remove=[e.target])
            for e in losses
            if e.attribute != IMPLICIT_TESTS
        ]
        try:
            stages = restructure(change)
        except Refused as error:
            return self._refusal(error.diagnostics)
        proposal = stages.proposal
        proposal.count = count
        proposal.notes += self._notes
        proposal.intent.removed.update(self._targets, self._packages)
        proposal.intent.removed.update(*(twins(workspace, label) for label in self._targets))
        self._expect(losses, proposal)
        proposal.mentions[:0] = leftovers(stages, labels)
        return proposal

    def _add_declarations(self) -> None:
        """A call goes with the targets that are named after it, as a macro's helpers are."""
        change, placed = self._change, set[str]()
        asked = {x: y for x, y in self._targets.items() if package_of(x) not in self._packages}
        for package in self._workspace.packages(sorted(self._packages)):
            if declared := (*package.rules, *package.declared):
                change.removed.append(
                    Declaration(Span(package.build_file, 0, 0), False, (), declared)
                )
        declarations = Declarations(change.editors)
        naming = declarations.naming
        if self._with_files and (looped := list(filter(self._may_be_of_glob, asked.values()))):
            rules = [rule for rule in looped if isinstance(rule, Rule)]
            change.deleted |= own_files(self._workspace, rules, asked.keys(), change.deleted)
        for file in filter(None, map(self._workspace.label_at, change.deleted)):
            globs = self._workspace.package(package_of(file)).globs
            if package_of(file) not in self._packages and globs:
                for label in naming(package_of(file)).made_from_match(file):
                    if rule := naming(package_of(file)).package.rules.get(label):
                        self._targets[label] = rule
                        if asked.pop(label, None) is None:
                            self._notes.append(f"{label} goes too, as a glob makes it of {file}")
        for label in asked:
            if label in placed:
                continue
            package = self._workspace.package(package_of(label))
            try:
                found = declarations.of(label, asked)
            except Refused as error:
                self._obstacles += error.diagnostics
                continue
            targets = package.rules | package.declared
            placed.update(found.labels)
            change.removed.append(
                found._replace(labels=tuple(x for x in found.labels if x in targets))
            )
            for other in found.labels:
                if isinstance(helper := targets.get(other), Named) and other not in self._targets:
                    self._targets[other] = helper
                    self._notes.append(f"{other} goes too, as it is made along with {label}")

    def _may_be_of_glob(self, target: Named) -> bool:
        """Whether its call makes others that stay, so that only its file may take it out."""
        package = self._workspace.package(package_of(target.label))
        rules = package.rules.values() if package.globs else ()
        return any(x.span == target.span and x.label not in self._targets for x in rules)

    def _refusal(self, found: list[Diagnostic]) -> Proposal:
        unique = dict.fromkeys(found)
        refusals = [each._replace(message=f"cannot delete: {each.message}") for each in unique]
        return Proposal(refusals=refusals, notes=self._notes)

    def _losses(self, labels: set[str], files: set[str]) -> list[Edge]:
        """The edges that go with the deletion. Any other edge to it is an obstacle."""
        losses, users = [], Users(self._workspace)
        gone = labels | self._packages
        for edge in users.traced(x for x in users.of(labels) if x.source not in gone):
            # What a rule's definition names is shown once, in its own file.
            if edge.definition and self._workspace.may_edit(edge.definition):
                continue
            if edge.attribute == IMPLICIT_TESTS or (edge.target in files and self._owns(edge)):
                losses.append(edge)
            else:
                self._obstacles.append(obstacles.dependent(self._workspace, edge))
        return losses

    def _owns(self, edge: Edge) -> bool:
        """A `genrule` does not own its input: it cannot do without it. A macro's helper that is
        given a rule's list of sources, such as a linter's test, does."""
        if edge.kind is not EdgeKind.VALUE:
            return False
        rules = self._workspace.package(package_of(edge.source)).rules if ":" in edge.source else {}
        if (rule := rules.get(edge.source)) is None:
            return False
        main = rules.get(f"{package_of(rule.label)}:{rule.macro_name}", rule)
        lists = [main.attrs[x] for x in SOURCES if x in main.attrs and main is not rule]
        if edge.attribute not in SOURCES and rule.attrs.get(edge.attribute) not in lists:
            return False
        generates = "outs" in rule.attrs or "out" in rule.attrs
        is_near = package_of(edge.target) == package_of(edge.source) or bool(
            Index(self._workspace).views_of(rule)
        )
        return is_near and not generates and self._context.selects(edge.source)

    def _other_uses(self, labels: set[str], rules: list[Rule]) -> Iterator[Diagnostic]:
        workspace, index = self._workspace, Index(self._workspace)
        yield from obstacles.in_broken_packages(workspace, labels, self._packages)
        yield from obstacles.outside_packages(workspace, labels, self._change.deleted)
        for link, path in links_to(workspace, self._change.deleted):
            yield Diagnostic(f"the link {link} leads to {path}")
        gone = set(map(index.files.path_at, self._change.deleted))
        for rule in rules:
            gone.update(map(execution_path, rule.outputs), index.files.named_outputs(rule))
            gone.update(x for x in index.files.of(rule) if self._is_orphaned(index.owners(x)))
        if gone:
            yield from importers(workspace, gone)

    def _is_orphaned(self, owners: list[Rule]) -> bool:
        return bool(owners) and all(owner.label in self._targets for owner in owners)

    def _expect(self, losses: list[Edge], proposal: Proposal) -> None:
        lost: dict[tuple[str, str], set[str]] = defaultdict(set)
        for edge in losses:
            lost[edge.source, edge.attribute].add(edge.target)
        for (label, attribute), targets in lost.items():
            value = self._workspace.package(package_of(label)).rules[label].value(attribute)
            kept = [fact for fact in facts_of(value) if fact.entry not in targets]
            proposal.intent.values[label, attribute] = Entries(kept)


def _named_in(package: Package) -> dict[str, Named]:
    return {x: y for x, y in (package.rules | package.declared).items() if isinstance(y, Named)}
