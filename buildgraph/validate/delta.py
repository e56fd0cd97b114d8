"""What a draft changed in the graph, and so the region in which a new fault can lie."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import cache, cached_property

from buildgraph.graph.changed import ChangedWorkspace
from buildgraph.graph.diff import (
    KIND,
    Subject,
    existing,
    names_to_compare,
    same_call,
    same_class,
    same_value,
    subjects_of,
    value_changes,
    value_of,
)
from buildgraph.graph.references.files import files_naming
from buildgraph.graph.visibility import is_setting
from buildgraph.loading.files import folders_above, is_bzl_file
from buildgraph.loading.labels import package_of
from buildgraph.loading.model.edges import Certainty, Edge, EdgeKind
from buildgraph.loading.model.targets import Package, PackageGroup, Rule, SourceFile
from buildgraph.loading.repositories.root import REPOSITORY_FILES
from buildgraph.validate.fault import Fault
from buildgraph.validate.faults import Faults
from buildgraph.validate.file_sets import members_attribute
from buildgraph.validate.impact import ChangeImpact
from buildgraph.validate.region import Region
from buildgraph.validate.unchecked import Unchecked

_ATTRIBUTES_AFFECTING_USERS = {
    KIND, "constraint_setting", "executable", "linkshared", "output_group", "outs", "testonly",
    "visibility",
}  # fmt: skip


class Delta:
    def __init__(
        self, draft: ChangedWorkspace, *, labels_only: bool = False, rewrites_imports: bool = False
    ) -> None:
        self.labels_only, self.rewrites_imports = labels_only, rewrites_imports
        """Whether imports are left unproved, and whether a step edits them so that one may go."""
        self.draft, self.renamed, self.dropped = draft, draft.renamed, cache(self._dropped)
        self.awaited_imports: Callable[[], list[Fault | Unchecked] | None] = lambda: None
        """Waits for what a second process finds in the imports. None if it has no answer."""
        self.old_rule = cache(self._old_rule)
        self.before = Faults(draft.original, Certainty.LIKELY)
        self.after = Faults(draft.workspace, Certainty.LIKELY)
        ids = draft.workspace.differing(draft.original)
        self.packages = existing(draft.workspace, ids)
        """Those that may differ."""
        self._old = subjects_of(existing(draft.original, ids))
        self._new = subjects_of(self.packages)
        self._old_names = {draft.renamed(name): name for name in self._old}
        self.changed = [name for name in self._old | self._new if self._differs(name)]
        gone = [path for path, content in draft.contents.items() if content is None]
        emptied = (x for x in folders_above(gone) if not draft.workspace.files.listing(x))
        folders = [x for path in emptied for x in draft.original.labels_at(path)]
        self.after.deleted = {x for path in gone for x in draft.original.labels_at(path)}
        self.after.deleted |= {x for x in folders if isinstance(self.before.target(x), SourceFile)}

    def old_name(self, name: str) -> str:
        return self._old_names.get(name, name)

    def model(self, label: str) -> str:
        """The old name of a target; for a new part of a split, that of the rule which it copies."""
        donors = (donor for heir, donor in self.draft.inheritances if heir == label)
        donor = min(donors, default="")
        return self.old_name(donor if donor and not self.old_rule(label) else label)

    def _old_rule(self, label: str) -> Rule | None:
        rule = self.before.likely.target(self.old_name(label))
        return rule if isinstance(rule, Rule) and self.renamed(rule.label) == label else None

    def _dropped(self, label: str) -> frozenset[str]:
        """The labels that a rule stops naming, by their old names."""
        old, new = self.old_rule(label), self.after.likely.target(label)
        kept = set(new.dependencies() if isinstance(new, Rule) else ())
        had = old.dependencies() if old else ()
        return frozenset(x for x in had if self.renamed(x) not in kept)

    def loses_key(self, label: str) -> bool:
        """Whether a rule stops selecting on a setting, which moves the bounds of its branches."""
        old = self.old_rule(label)
        keys = (x.target for x in (old.edges() if old else ()) if x.kind is EdgeKind.SELECT_KEY)
        return not self.dropped(label).isdisjoint(keys)

    @cached_property
    def rules(self) -> list[Rule]:
        """Those that changed, as they are afterwards."""
        return [rule for rule in map(self._new.get, self.changed) if isinstance(rule, Rule)]

    @cached_property
    def affecting_users(self) -> set[str]:
        """The labels that were removed, or changed in a way that can break their users."""
        changed = map(self._labels_affecting_users, self.changed)
        labels = set(self.after.deleted).union(*changed)
        was, now = self.before.known.flag_values, self.after.known.flag_values
        return labels.union(x for x in now if now[x] in labels or now[x] != was.get(x))

    @cached_property
    def region(self) -> Region:
        impact = ChangeImpact(self.after, self.affecting_users)
        users = self.draft.workspace.packages(impact.users)
        rules = {rule.label: rule for rule in (*self.rules, *impact.rules_in(users))}
        new_edges, settled = [], {}
        for label, rule in rules.items():
            old = self.old_rule(label)
            new_edges += (edges := self._new_edges(old, rule))
            if old and _is_same_user(old, rule):
                kept = set(old.dependencies()).difference(edge.target for edge in edges)
                settled[label] = {each for each in kept if not impact.concerns(each)}
        for group in map(self._new.get, self.changed):
            if isinstance(group, PackageGroup):
                new_edges += self._new_links(group.label)
        for flag in self.after.known.flag_values:
            new_edges += self._new_links(flag)
        packages = [*self.packages, *users]
        region = Region(self.after, [*rules.values()], packages)
        region.new_edges, region.settled, region.delta = new_edges, settled, self
        region.has_setting_files = bool(self.affecting_users) or self._edits_settings()
        if self.draft.renamings or self.after.deleted or self._old.keys() - self._new.keys():
            moved = filter(is_bzl_file, self.draft.sources)
            naming = files_naming(self.draft.workspace, self.affecting_users.__contains__)
            region.starlark_files = sorted({*moved, *naming})
        return region

    def _edits_settings(self) -> bool:
        """Any .bzl file may have a part in an aspect that .bazelrc applies."""
        paths, rc = self.draft.contents, self.draft.workspace.bazelrc
        flags = rc.flags_of_any_build().flags if any(map(is_bzl_file, paths)) else ()
        edited = (path in rc.importers or path.endswith(REPOSITORY_FILES) for path in paths)
        return any(edited) or any(flag.name.endswith("aspects") for flag in flags)

    def _differs(self, name: str) -> bool:
        old, new = self._old.get(name), self._new.get(name)
        if old is None or new is None or self.old_name(name) != name:
            return True
        if isinstance(old, Rule) and isinstance(new, Rule):
            return not same_call(old, new) or old.outputs != new.outputs
        return any(value_changes(name, old, new))

    def _labels_affecting_users(self, name: str) -> Iterator[str]:
        old, new = self._old.get(name), self._new.get(name)
        if isinstance(old, Package) or isinstance(new, Package):
            packages = (each for each in (old, new) if isinstance(each, Package))
            yield from (label for package in packages for label in package.targets)
        elif self._affects_users(name, old, new):
            yield name
            yield from (x for rule in (old, new) if isinstance(rule, Rule) for x in rule.outputs)
        # A file that is not exported is a target only while a rule of its package names it.
        package = package_of(name)
        if isinstance(old, Rule) and isinstance(now := self._new.get(package), Package):
            named = set(new.dependencies() if isinstance(new, Rule) else ())
            own = (x for x in set(old.dependencies()) - named if package_of(x) == package)
            yield from (label for label in own if label not in now.targets)

    def _affects_users(self, name: str, old: Subject | None, new: Subject | None) -> bool:
        if not (isinstance(old, Rule) and isinstance(new, Rule)) or self.old_name(name) != name:
            return True
        telling = {*_ATTRIBUTES_AFFECTING_USERS, members_attribute(new)}
        names = filter(telling.__contains__, names_to_compare(old, new))
        if not all(same_value(value_of(old, x), value_of(new, x)) for x in names):
            return True
        has_lost_outputs = not set(old.outputs) <= set(new.outputs)
        if has_lost_outputs or is_setting(new) or old.rule_class[2:] != new.rule_class[2:]:
            return True
        had, has = self.before.files.of(name), self.after.files.of(name)
        return has.most > max(had.most, 1) or has.least < min(had.least, 1)

    def _new_links(self, label: str) -> list[Edge]:
        """Those that are no attributes: of a package group, or of a flag that .bazelrc sets."""
        had = {self.renamed(x.target) for x in self.before.known.edges_from(self.old_name(label))}
        return [edge for edge in self.after.known.edges_from(label) if edge.target not in had]

    def _new_edges(self, old: Rule | None, new: Rule) -> list[Edge]:
        if old is new:
            return []
        if old and not self.draft.renamings and _is_same_user(old, new):
            same = {name for name, value in old.attrs.items() if new.attrs.get(name) == value}
            old, new = (
                x._replace(attrs={k: v for k, v in x.attrs.items() if k not in same})
                for x in (old, new)
            )
        renamed = self.renamed
        had = {
            (renamed(e.target), e.attribute, e.kind, e.condition and renamed(e.condition))
            for e in (old.edges() if old else ())
        }
        return [edge for edge in self.after.likely.edges(new) if edge[1:5] not in had]


def _is_same_user(old: Rule, new: Rule) -> bool:
    """Whether both rules may depend on the same targets."""
    is_alike = (old.label, old.defaults) == (new.label, new.defaults)
    is_alike = is_alike and same_class(old.rule_class, new.rule_class)
    return is_alike and old.value("testonly") == new.value("testonly")
