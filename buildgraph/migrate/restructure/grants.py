"""Widens visibility, and exports files, just for the dependencies that a move would forbid."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator

from buildgraph.diagnostics import Diagnostic
from buildgraph.edit.attributes.lists import ListChange, change_lists
from buildgraph.edit.labels.occurrences import package_entry
from buildgraph.graph.known import KnownTargets
from buildgraph.graph.visibility import Visibility, names_group
from buildgraph.loading.bazel.builder import IMPLICIT_TESTS
from buildgraph.loading.files import is_file
from buildgraph.loading.labels import PRIVATE, PUBLIC, package_of
from buildgraph.loading.model.edges import Certainty, Edge, EdgeKind
from buildgraph.loading.model.targets import GeneratedFile, Rule, SourceFile
from buildgraph.migrate.restructure.exports import export
from buildgraph.migrate.restructure.stages import Stages

Entries = dict[tuple[str, str], set[str]]
"""What to add to each list, by its subject and attribute."""


class Grants:
    def __init__(self, stages: Stages) -> None:
        self._stages, self._moves = stages, stages.moves
        # A needless entry does less harm than a missing one.
        self._was = KnownTargets(stages.before, Certainty.LIKELY)
        self._known = KnownTargets(stages.now, Certainty.LIKELY)
        self._old, self._new = (
            Visibility(stages.before, self._was),
            Visibility(stages.now, self._known),
        )

    def grant(self, aliases: list[str]) -> None:
        files: dict[str, set[str]] = defaultdict(set)
        entries: Entries = defaultdict(set)
        lost = [(old, package_of(old), self._moves(package_of(old))) for old in aliases]
        for old, old_user, user in dict.fromkeys([*lost, *self._crossing()]):
            label = self._moves(old)
            target = self._known.target(label)
            if package_of(label) != user and self._is_bare_file(label):
                files[label].add(f"{user}:__pkg__")
            elif self._new.allows(label, user):
                continue
            elif isinstance(target, SourceFile) and not target.exported:
                files[label].update([f"{user}:__pkg__", *self._new.declared(target)])
            elif target is not None:
                top = self._moves.tree_of(old_user) if self._moves(old_user) == user else None
                entry = f"{user}:__pkg__" if top is None else f"{self._moves(top)}:__subpackages__"
                entries[self._holder(old, old_user)].add(entry)
        self._add(entries)
        self._export(files)

    def _is_bare_file(self, label: str) -> bool:
        """Whether it is a file that no rule of its own package names, and so no target."""
        return self._known.target(label) is None and is_file(
            self._stages.now.files, self._stages.now.own_path(label)
        )

    def _crossing(self) -> Iterator[tuple[str, str, str]]:
        """The old label, and the user's old and new package, of each dependency that was allowed
        and has an end in another package now."""
        before, moves = self._stages.before, self._moves
        moved = {label for label in moves.targets if package_of(moves(label)) != package_of(label)}
        packages = [each for each in before.editable_package_ids() if moves(each) != each]
        packages += map(package_of, moved)
        for package in before.packages(sorted({*packages, *before.packages_naming(packages)})):
            for rule in package.rules.values():
                user = package_of(moves(rule.label))
                for edge in self._was.edges(rule):
                    if self._is_at_risk(rule, edge, user):
                        is_key = edge.kind is EdgeKind.SELECT_KEY
                        labels = self._old.judged_keys(edge.target) if is_key else [edge.target]
                        yield from ((label, package.id, user) for label in labels)

    def _is_at_risk(self, rule: Rule, edge: Edge, user: str) -> bool:
        home = package_of(self._moves(edge.target))
        stays = (user, home) == (package_of(rule.label), package_of(edge.target))
        if stays or not self._stages.now.may_edit(home) or not self._old.allows_edge(rule, edge):
            return False
        now = self._stages.now.target(self._moves(rule.label))
        if not isinstance(now, Rule) or edge.attribute == IMPLICIT_TESTS:
            return False
        renamed = edge._replace(target=self._moves(edge.target))
        return self._known.target(renamed.target) is None or not self._new.allows_edge(now, renamed)

    def _holder(self, old: str, user: str) -> tuple[str, str]:
        """Where to add an entry. A tree keeps its place in the group or default that let it in."""
        target = self._stages.before.target(old)
        if isinstance(target, GeneratedFile):
            old, target = target.rule, self._stages.before.target(target.rule)
        if target and self._moves.tree_of(user) is not None:
            for entry in filter(names_group, self._old.declared(target)):
                if self._old.grants([entry], user) and self._stages.before.may_edit(entry):
                    return self._moves(entry), "packages"
            if isinstance(target, Rule) and "visibility" not in target.attrs:
                return self._moves(package_of(old)), "default_visibility"
        return self._moves(old), "visibility"

    def _add(self, entries: Entries) -> None:
        if not entries:
            return
        changes = _changes(entries)
        proposal = change_lists(self._stages.now, changes)
        if proposal.refusals:
            changes = _changes(self._with_siblings(entries, proposal.refusals))
            proposal = change_lists(self._stages.now, changes)
        self._stages.adopt(proposal)
        self._stages.proposal.notes += (
            f"added to {each.attribute} of {each.subject}: {', '.join(each.add)}"
            for each in changes
        )

    def _with_siblings(self, entries: Entries, refusals: list[Diagnostic]) -> Entries:
        """A macro gives its `visibility` to all that it declares, so they widen together."""
        widened = defaultdict(set, {key: set(added) for key, added in entries.items()})
        refused_files = {each.span.path for each in refusals if each.span}
        for (subject, attribute), added in entries.items():
            package = self._stages.now.package(package_of(subject))
            rule = package.rules.get(subject)
            if rule and package.build_file in refused_files:
                for other in package.rules.values():
                    is_alike = other.attrs.get(attribute) == rule.attrs.get(attribute)
                    if other.span == rule.span and is_alike:
                        widened[other.label, attribute] |= added
        return widened

    def _export(self, files: dict[str, set[str]]) -> None:
        exports: dict[str, list[str] | None] = {}
        for label, entries in sorted(files.items()):
            exports[label] = visibility = (
                [PUBLIC] if PUBLIC in entries else sorted(entries - {PRIVATE})
            )
            self._stages.proposal.intent.added.add(label)
            self._stages.proposal.notes.append(f"exported {label} to {', '.join(visibility)}")
        export(self._stages, exports)


def _changes(entries: Entries) -> list[ListChange]:
    changes = []
    for (subject, attribute), added in sorted(entries.items()):
        labels = [package_entry(x, "") if attribute == "packages" else x for x in sorted(added)]
        changes.append(ListChange(subject, attribute, add=labels, remove=[PRIVATE]))
    return changes
