"""What no root reaches.

The targets of one call come and go together, so each needs the others. A rule also needs what its
sources import, declared or not. A test is needed by what it tests. Where a use is in doubt, it
counts: whatever is found unused can be deleted without breaking what stays.
"""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Set
from typing import TYPE_CHECKING

from buildgraph.edit.starlark.editors import Editors
from buildgraph.graph.known import KnownTargets
from buildgraph.graph.references.packages import references_in
from buildgraph.graph.references.patterns import TREE, is_pattern, matches
from buildgraph.graph.references.scripts import targets_in_scripts
from buildgraph.graph.references.settings import string_references
from buildgraph.graph.walk import reachable
from buildgraph.languages.index import Index, imports_of
from buildgraph.languages.rule_files import execution_path
from buildgraph.loading.bazel.builder import IMPLICIT_TESTS
from buildgraph.loading.labels import package_of
from buildgraph.loading.model.attributes import PACKAGE_ARGUMENTS
from buildgraph.loading.model.edges import Certainty
from buildgraph.loading.model.targets import Package, PackageGroup, Rule, SourceFile
from buildgraph.migrate.cleaning import roots
from buildgraph.migrate.restructure.moves import Refused
from buildgraph.migrate.restructure.naming import Declarations, Named, likely_maker

if TYPE_CHECKING:
    from buildgraph.loading.workspace import Workspace


def calls_in(package: Package) -> list[list[Named]]:
    """Its rules and groups, by the call that makes them. A loop makes one call each time round."""
    calls: dict[object, list[Named]] = defaultdict(list)
    for rule in package.rules.values():
        # A built-in rule may bring a helper, as `java_binary` does.
        mains = (x for x in rule.dependencies() if rule.label.startswith(f"{x}_") and x in calls)
        main = next((x for x in mains if package.rules[x].span == rule.span), rule.label)
        calls[(rule.span, rule.macro_name) if rule.macro else main].append(rule)
    macros = {call[0].span: call for call in calls.values()}
    for group in package.declared.values():
        if isinstance(group, PackageGroup):
            (macros.get(group.span) or calls[group.label]).append(group)
    return list(calls.values())


class Usage:
    def __init__(self, workspace: Workspace, starts: Set[str] | None = None) -> None:
        """`starts` takes the place of the programs among the roots."""
        self._workspace, self._known = workspace, KnownTargets(workspace, Certainty.POSSIBLE)
        self._needs: dict[str, list[str]] = defaultdict(list)
        self._roots: list[str] = [*roots.public_api(workspace), *(starts or ())]
        self._calls: list[list[Named]] = []
        self._suites: dict[str, list[str]] = {}
        packages = workspace.packages(workspace.seen_package_ids())
        for package in packages:
            self._add_edges(package)
        readers = Counter(package.build_file for package in packages)
        for package in packages:
            is_shared = readers[package.build_file] > 1  # Another repository has it as its own.
            if package.errors or is_shared or not workspace.may_edit(package.id):
                self._roots += package.rules
            else:
                self._calls += calls_in(package)
        self._add_undeclared(packages)
        for call in self._calls:
            self._add_call(call, starts is None)
        self._live: set[str] = set()
        self._keep(self._roots)
        named = set(roots.named_outside(workspace, self._dead_labels()))
        self._keep(named)
        for package in packages:  # As a `build_file`, whose users we cannot see.
            self._keep(package.rules if workspace.label_at(package.build_file) in named else ())
        self._keep_scripted()
        self._keep_imported()

    def _add_edges(self, package: Package) -> None:
        strings = (edge for _, edge in string_references(self._workspace, package))
        for edge in (*references_in(package), *strings):
            if edge.attribute == IMPLICIT_TESTS:  # Such a suite does without any of them.
                self._suites.setdefault(edge.source, []).append(edge.target)
            elif edge.source == package.id or isinstance(
                package.declared.get(edge.source), SourceFile
            ):
                self._roots.append(edge.target)
            else:
                self._needs[edge.source].append(edge.target)
        for name, value in package.defaults.items():
            if PACKAGE_ARGUMENTS.get(name, "").endswith("label_list") and isinstance(value, list):
                self._roots += value

    def _add_undeclared(self, packages: list[Package]) -> None:
        """A file that is not exported is a target only while a rule of its own package names it.
        Any other name that nothing declares may come from a macro that cannot be read."""
        by_id = {package.id: package for package in packages}
        namers: dict[str, list[str]] = {}
        for label in {label for labels in self._needs.values() for label in labels}:
            package = by_id.get(package_of(label))
            if package is None or package.declaration(label):
                continue
            if package.opaque and (maker := likely_maker(package, label)):
                self._needs[label].append(maker.label)
            if label in package.targets:
                namers[label] = []
        for user in (label for package in packages for label in package.rules):
            for label in self._needs.get(user, ()):
                if label in namers and package_of(label) == package_of(user):
                    namers[label].append(user)
        for user, labels in self._needs.items():
            foreign = [x for x in labels if x in namers and package_of(x) != package_of(user)]
            labels += (namer for label in foreign for namer in namers[label][:1])

    def _add_call(self, call: list[Named], with_programs: bool) -> None:
        labels = [target.label for target in call]
        used = {x for label in labels for x in self._needs[label]}
        # A ring, so that each target of the call keeps all the others.
        for label, other in zip(labels, [*labels[1:], labels[0]], strict=True):
            self._needs[label].append(other)
        rules = [target for target in call if isinstance(target, Rule)]
        for rule in rules:
            # What only serves its own call, such as a generator or a check of it, is no root.
            is_helper = rule.label in used and not _is_main(rule)
            if rule.rule_class.kind == "test_suite":
                subjects = {*self._suites.get(rule.label, ()), *rule.dependencies()}
            elif rule.stands_for_tests and not any(_is_main(x) and _is_product(x) for x in rules):
                subjects = roots.tested_by(self._known, rule, set(labels))
            else:
                if with_programs and not is_helper and roots.is_program(self._known, rule):
                    self._roots.append(rule.label)
                continue
            if not subjects:
                self._roots.append(rule.label)
            for subject in subjects:
                self._needs[subject].append(rule.label)

    def _keep(self, labels: Iterable[str]) -> None:
        live, needs = self._live, self._needs
        live |= reachable(labels, lambda label: () if label in live else needs.get(label, ()))

    def _dead(self) -> list[Named]:
        return [x for call in self._calls if call[0].label not in self._live for x in call]

    def _dead_labels(self) -> set[str]:
        return {x for each in self._dead() for x in (each.label, *getattr(each, "outputs", ()))}

    def _keep_scripted(self) -> None:
        """A pattern asks for whatever is there, so it counts only if it would match nothing."""
        named = set(targets_in_scripts(self._workspace))
        starts = tuple(label for label, is_open in named if is_open)
        labels = [label for label, _ in named]
        self._keep([*labels, *(x for x in self._dead_labels() if x.startswith(starts))])
        self._keep(x for label in labels for x in self._suites.get(label, ()))
        targets = [call[0].label for call in self._calls]
        for pattern in sorted(set(filter(is_pattern, labels)) - {f"//:{TREE}"}):
            found = [label for label in targets if matches(pattern, label)]
            self._keep(found if self._live.isdisjoint(found) else ())

    def _keep_imported(self) -> None:
        """A file that no unused rule has stays whatever happens, and so does what it imports."""
        index, owners, inputs = Index(self._workspace), defaultdict(list), set[str]()
        for rule in (x for x in self._dead() if isinstance(x, Rule)):
            made = [*map(execution_path, rule.outputs), *index.files.named_outputs(rule)]
            compiled = [path for path in index.files.of(rule) if index.owners(path)]
            targets = self._workspace.package(package_of(rule.label)).targets
            sources = (x for x in rule.dependencies() if isinstance(targets.get(x), SourceFile))
            inputs.update(map(execution_path, sources))
            for path in (*made, *compiled):
                owners[path].append(rule.label)
        own = {x for x in owners if self._live.isdisjoint(y.label for y in index.owners(x))}
        starts = []
        # One search serves the deletion of their other files too.
        for use, file in imports_of(self._workspace, own | inputs):
            if file not in own:
                continue
            provider = [x.label for x in index.owners(file)[:1]] or owners[file][:1]
            if use.path in own:
                for label in owners[use.path]:
                    self._needs[label] += provider
            else:
                starts += provider
        self._keep(starts)

    def unused(self, among: Set[str]) -> list[str]:
        """One label for each call that has a target `among` these."""
        calls = (x for x in self._calls if x[0].label not in self._live)
        chosen = (call for call in calls if any(target.label in among for target in call))
        return sorted(
            min(call, key=lambda x: (not _is_main(x), len(x.label))).label for call in chosen
        )

    def deletable(self, among: Set[str], notes: list[str]) -> list[str]:
        """All targets of those calls, but for what an unused target needs that must stay."""
        listed = self.unused(among)
        calls = [call for call in self._calls if any(target.label in among for target in call)]
        self._keep({x.label for x in self._dead()} - {x.label for call in calls for x in call})
        for label in (x for x in listed if x in self._live):
            notes.append(f"{label} stays, as an unused target outside the pattern needs it")
        while stuck := dict(self._stuck()):
            notes += (f"{label} stays, as {cause}" for label, cause in stuck.items())
            self._keep(stuck)
        return sorted(target.label for target in self._dead())

    def _stuck(self) -> Iterator[tuple[str, str]]:
        """Those whose declarations cannot be taken out by themselves."""
        declarations = Declarations(Editors(self._workspace))
        asked = {target.label for target in self._dead()}
        done: set[str] = set()
        for label in (x for x in sorted(asked) if x not in done):
            try:
                found = declarations.of(label, asked)
            except Refused as error:
                yield label, error.diagnostics[0].message
                continue
            done.update(found.labels)
            rules = self._workspace.package(package_of(label)).rules
            if other := next((x for x in found.labels if x not in asked and x in rules), ""):
                yield label, f"{other} is made along with it"


def _is_main(target: Named) -> bool:
    return isinstance(target, Rule) and target.label.partition(":")[2] == target.macro_name


def _is_product(rule: Rule) -> bool:
    return not (rule.stands_for_tests or rule.rule_class.kind == "test_suite")
