"""Widens visibility, and exports files, just for the references that a change would forbid."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Iterator
from functools import cache

from buildgraph.edit.attributes.lists import ListChange, change_lists
from buildgraph.edit.labels.occurrences import package_entry
from buildgraph.graph.known import KnownTargets
from buildgraph.graph.references.files import flag_aspect_tools
from buildgraph.graph.references.packages import references_of
from buildgraph.graph.visibility import Visibility, names_group
from buildgraph.loading.bazel.builder import IMPLICIT_TESTS
from buildgraph.loading.files import is_bzl_file, is_file
from buildgraph.loading.labels import PRIVATE, PUBLIC, package_of
from buildgraph.loading.model.edges import Certainty, Edge, EdgeKind
from buildgraph.loading.model.targets import MACRO_USERS, GeneratedFile, Rule, SourceFile
from buildgraph.migrate.restructure.exports import export
from buildgraph.migrate.restructure.stages import Stages

Additions = dict[tuple[str, str], set[str]]
"""What to add to each list, by its subject and attribute."""


class Grants:
    def __init__(self, stages: Stages) -> None:
        self._stages, self._moves = stages, stages.moves
        # Opaque calls are taken at their word: a needless entry does less harm than a missing one.
        self._known = KnownTargets(stages.now, Certainty.LIKELY)
        self._old = Visibility(stages.before, KnownTargets(stages.before, Certainty.LIKELY))
        self._new = Visibility(stages.now, self._known)

    def grant(self, aliases: list[str], gains: Collection[tuple[str, str]]) -> None:
        """`gains` has each rule with a label that is new to it."""
        stages, moves = self._stages, self._moves
        files: dict[str, set[str]] = defaultdict(set)
        entries: Additions = defaultdict(set)
        trees = {moves(x): top for x in stages.near if (top := moves.tree_of(x)) is not None}
        needs = [(moves(old), moves(package_of(old))) for old in aliases]
        needs += self._lacking({package_of(rule) for rule, _ in gains})
        needs += ((x, package_of(rule)) for rule, x in gains if stages.now.may_edit(x))
        for label, user in dict.fromkeys(needs):
            target = self._known.target(label)
            if self._is_bare_file(label, user):
                files[label].add(f"{user}:__pkg__")
            elif target is None or self._new.allows(label, user):
                continue
            elif isinstance(target, SourceFile) and not target.exported:
                files[label].update([f"{user}:__pkg__", *self._new.declared(target)])
            else:
                label = target.rule if isinstance(target, GeneratedFile) else label
                if user in trees:
                    entry = f"{moves(trees[user])}:__subpackages__"
                    entries[self._holder(label, trees[user])].add(entry)
                else:
                    entries[label, "visibility"].add(f"{user}:__pkg__")
        self._add(entries)
        self._export(files)

    def _lacking(self, users: set[str]) -> Iterator[tuple[str, str]]:
        """Each label with a package that must see it, but for what was forbidden already."""
        before, moves, near = self._stages.before, self._moves, self._stages.near
        arriving = (*moves.targets.values(), *self._stages.reshaped)
        homes = {*map(moves, near), *map(package_of, arriving)}
        ids = {*near, *users, *before.packages_naming(near), *before.packages_reading(moves.files)}
        for edge in flag_aspect_tools(self._stages.now):
            if not homes.isdisjoint(map(package_of, (edge.target, edge.definition))):
                yield str(edge.target), package_of(edge.definition)
        loads_moved = any(map(is_bzl_file, moves.files))
        is_at_home = cache(lambda label: package_of(label) in homes)
        for old, new in self._stages.rules(sorted(ids)):
            is_near = package_of(new.label) in homes or (
                loads_moved and MACRO_USERS in new.defaults
            )
            for edge in references_of(new):
                is_key = edge.branches and edge.kind is EdgeKind.SELECT_KEY  # It may be an alias.
                is_tool = loads_moved and (edge.definition or edge.attribute.startswith("_"))
                is_at_risk = is_near or is_key or is_tool or is_at_home(edge.target)
                if is_at_risk and edge.attribute != IMPLICIT_TESTS:
                    yield from self._of_edge(old, new, edge)

    def _of_edge(self, old: Rule, new: Rule, edge: Edge) -> list[tuple[str, str]]:
        if not self._known.is_dependency(new, edge):
            return []
        user = package_of(new.label)
        if self._is_bare_file(edge.target, user):
            existed = all(self._stages.before.target(x.target) for x in self._former(old, edge))
            return [(edge.target, user)] if existed else []
        lacking = self._new.lacking(new, edge)
        if not lacking or any(self._old.lacking(old, x) for x in self._former(old, edge)):
            return []
        return [(x, package) for x, package in lacking if self._stages.now.may_edit(x)]

    def _former(self, old: Rule, edge: Edge) -> list[Edge]:
        return [each for each in references_of(old) if self._moves(each.target) == edge.target]

    def _is_bare_file(self, label: str, user: str) -> bool:
        """Whether it is a file that no rule of its own package names, and so no target."""
        now = self._stages.now
        is_unknown = package_of(label) != user and self._known.target(label) is None
        if not (
            is_unknown and (path := now.own_path(label)) and now.has_package(package_of(label))
        ):
            return False
        is_folder = bool(now.files.listing(path)) and not now.package(package_of(label)).opaque
        return is_folder or is_file(now.files, path)

    def _holder(self, label: str, top: str) -> tuple[str, str]:
        """Where to add an entry for a tree: to the group or the default that let it in."""
        target = self._known.target(label)
        for entry in filter(names_group, self._new.declared(target) if target else ()):
            if self._stages.now.may_edit(entry) and self._new.grants([entry], top):
                return entry, "packages"
        if isinstance(target, Rule) and "visibility" not in target.attrs:
            return package_of(label), "default_visibility"
        return label, "visibility"

    def _add(self, entries: Additions) -> None:
        """Where a macro allows nothing narrower, its whole call widens, or else its package."""
        if not entries:
            return
        proposal = change_lists(self._stages.now, changes := _changes(entries))
        failed = entries.keys() - proposal.intent.values.keys()
        for whole_package in (False, True):
            if proposal.refusals:
                wider: Additions = defaultdict(set)
                for key, added in entries.items():
                    for each in self._wider(*key, whole_package) if key in failed else [key]:
                        wider[each] |= added
                other = change_lists(self._stages.now, _changes(wider))
                if not other.refusals:
                    proposal, changes = other, _changes(wider)
        self._stages.adopt(proposal, self._moves.cause_of_new(min(failed or entries)[0]))
        self._stages.proposal.notes += (
            f"added to {each.attribute} of {each.subject}: {', '.join(each.add)}"
            for each in changes
        )

    def _wider(self, label: str, attribute: str, whole_package: bool) -> list[tuple[str, str]]:
        package = self._stages.now.package(package_of(label))
        if (rule := package.rules.get(label)) is None:
            return [(label, attribute)]
        own = rule.attrs.get(attribute)
        if whole_package and own is None:
            return [(package.id, "default_visibility")]
        siblings = (
            x
            for x in package.rules.values()
            if x.span == rule.span or (whole_package and x.macro == rule.macro)
        )
        return [(each.label, attribute) for each in siblings if each.attrs.get(attribute) == own]

    def _export(self, files: dict[str, set[str]]) -> None:
        exports: dict[str, list[str] | None] = {}
        for label, entries in sorted(files.items()):
            exports[label] = visible = (
                [PUBLIC] if PUBLIC in entries else sorted(entries - {PRIVATE})
            )
            self._stages.proposal.intent.added.add(label)
            self._stages.proposal.notes.append(f"exported {label} to {', '.join(visible)}")
        export(self._stages, exports)


def _changes(entries: Additions) -> list[ListChange]:
    changes = []
    for (subject, attribute), added in sorted(entries.items()):
        labels = [package_entry(x, "") if attribute == "packages" else x for x in sorted(added)]
        changes.append(ListChange(subject, attribute, add=labels, remove=[PRIVATE]))
    return changes
