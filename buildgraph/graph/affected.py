"""The targets that a change can reach, from the graphs before and after it.

A target is changed if it is new, if a value of its call or its package differs, or if the code of
its rule differs; a file is changed if its bytes are. The text of a BUILD file or a macro counts
only through what it declares. Whatever names a changed or vanished target, in any attribute and
any branch, is affected in turn.

Some things reach targets along no edge: the files that set up repositories and flags, and the
toolchains and platforms that those name. If one of them is affected, everything is.
"""

from __future__ import annotations

from collections.abc import Collection, Iterator
from functools import cached_property
from typing import TYPE_CHECKING

from buildgraph.graph.diff import KIND, diff_workspaces, existing
from buildgraph.graph.known import KnownTargets
from buildgraph.graph.references.files import setting_references
from buildgraph.graph.references.patterns import is_pattern, matches, shown
from buildgraph.graph.references.starlark_files import literals, loaded_files
from buildgraph.graph.same_code import same_code
from buildgraph.graph.users import Users
from buildgraph.loading.files import folders_above, is_bzl_file, is_file
from buildgraph.loading.labels import package_of, repository_of
from buildgraph.loading.model.edges import Certainty, Edge, EdgeKind
from buildgraph.loading.model.targets import Package, Rule
from buildgraph.loading.repositories.root import REPOSITORY_FILES

if TYPE_CHECKING:
    from buildgraph.loading.workspace import Workspace

_GLOBAL_FILES = (
    *REPOSITORY_FILES, ".bazeliskrc", ".bazelrc", ".bazelversion", "MODULE.bazel.lock",
    "platform_mappings", "tools/bazel",
)  # fmt: skip


class Affected:
    def __init__(self, before: Workspace, after: Workspace, paths: Collection[str]) -> None:
        """`before` is `after.edited(...)`, with other contents at `paths`."""
        self._before, self._after, self._paths = before, after, set(paths)
        self._known = KnownTargets(after)
        self._packages = {package.id: package for package in after.packages()}
        self._users = Users(after)
        self._index()

    def rules(self) -> list[tuple[Rule, str]]:
        """The affected rules of the main repository, each with the reason."""
        reasons = self._spread()
        everything = self._global_change_reason(reasons)
        return [
            (rule, reason)
            for package in self._packages.values()
            if not repository_of(package.id)
            for rule in package.rules.values()
            if (reason := reasons.get(rule.label, everything))
        ]

    def broken(self) -> tuple[list[Package], list[Package]]:
        """The packages that do not load: those that the change reaches, and the others."""
        broken = self._after.broken()
        reached = {*self._differing, *self._after.packages_reading(self._code, main_only=True)}
        return [p for p in broken if p.id in reached], [p for p in broken if p.id not in reached]

    def _index(self) -> None:
        """Find the users of every label, in the main repository and in what it uses of others."""
        index, fresh = self._users.index, set(self._packages)
        while fresh:
            index.read(fresh)
            named = {package_of(label) for label in index.entries if label[0] == "@"}
            found = filter(None, map(self._known.package, named - self._packages.keys()))
            packages = {package.id: package for package in found}
            self._packages |= packages
            fresh = set(packages)
        for label in list(index.entries):
            package = self._packages.get(package_of(label))
            if package and package.opaque and not _declares(package, label):
                makers = _opaque_rules(package)
                index.add((each, Edge(label, each, "", EdgeKind.POSSIBLE)) for each in makers)

    def _spread(self) -> dict[str, str]:
        reasons: dict[str, str] = {}
        for source in (self._changed_targets, self._changed_rule_code, self._changed_files):
            for label, reason in source():
                reasons.setdefault(label, reason)
        causes = {label: f"{label}: {reason}" for label, reason in reasons.items()}
        first = set(reasons)
        for user, label, *_ in filter(_is_built_on, self._users.walk(list(reasons), _is_built_on)):
            if user not in reasons:
                way = "depends on" if label in first else f"depends, through {label}, on"
                causes[user] = causes[label]
                reasons[user] = f"{way} {causes[label]}"
        return reasons

    @cached_property
    def _differing(self) -> list[str]:
        others = [name for name in self._packages if repository_of(name)]
        return sorted(
            {
                *self._after.differing(self._before, main_only=True),
                *filter(self._reads_change, others),
            }
        )

    def _reads_change(self, package_id: str) -> bool:
        package = self._packages[package_id]
        folder = package.build_file.rpartition("/")[0]
        loads = map(self._after.path_of, package.loads)
        return folder in self._folders or not self._paths.isdisjoint(loads)

    def _changed_targets(self) -> Iterator[tuple[str, str]]:
        diff = diff_workspaces(self._before, self._after, self._differing)
        yield from ((label, "it is new") for label in diff.added)
        yield from ((label, "it is gone") for label in diff.removed)
        for subject, attribute, _, _ in diff.changed:
            if subject in self._packages:
                reason = f"'{attribute}' of its package changed"
                yield from ((label, reason) for label in self._packages[subject].targets)
            else:
                yield subject, "its kind changed" if attribute == KIND else f"'{attribute}' changed"
        for old in existing(self._before, self._differing):
            new = self._packages.get(old.id)
            if new and old.errors and not new.errors:
                yield from ((label, "its package did not load before") for label in new.targets)
            for label in old.targets.keys() - (new.targets.keys() if new else set()):
                yield label, "it is gone"

    @cached_property
    def _code(self) -> set[str]:
        """The .bzl files that changed in more than their looks."""
        files = filter(is_bzl_file, self._paths)
        return {path for path in files if not same_code(self._before, self._after, path)}

    def _changed_rule_code(self) -> Iterator[tuple[str, str]]:
        changed: dict[str, set[str]] = {"": set()}
        for package in self._packages.values() if self._code else ():
            for rule in package.rules.values():
                definition = rule.rule_class.definition
                if definition not in changed:
                    changed[definition] = loaded_files(self._after, definition) & self._code
                if changed[definition]:
                    path = min(changed[definition])
                    yield rule.label, f"{path}, which defines {rule.rule_class.kind}, changed"
        for package in existing(self._before, self._differing):
            for label, old in package.rules.items():
                new = self._after.target(label)
                if isinstance(new, Rule) and new.rule_class.definition != old.rule_class.definition:
                    yield label, f"{new.rule_class.kind} is now defined elsewhere"

    @cached_property
    def _folders(self) -> set[str]:
        return folders_above(self._paths) | {""}

    def _changed_files(self) -> Iterator[tuple[str, str]]:
        named = set()
        for label in self._users.index.entries:
            package = self._packages.get(package_of(label))
            if package and label not in package.rules and (path := self._after.path_of(label)):
                named.add(path)
                if path in self._paths:
                    yield label, self._fate(path)
                elif ("" if path == "." else path.removesuffix("/.")) in self._folders:
                    yield label, "a file in this folder changed"
        for path in sorted(self._paths - named):
            owner = self._after.label_at(path, main_only=True)
            package = self._packages.get(package_of(owner)) if owner else None
            if package and path != package.build_file and not is_bzl_file(path):
                for maker in _opaque_rules(package):
                    yield maker, f"it is opaque, and may read {path}, which changed"

    def _fate(self, path: str) -> str:
        if not is_file(self._after.files, path):
            return "the file is gone"
        return "the file changed" if is_file(self._before.files, path) else "the file is new"

    def _global_change_reason(self, reasons: dict[str, str]) -> str:
        """Why every target may be affected; empty if there is no such reason."""
        after, files = self._after, {path: path for path in _GLOBAL_FILES}
        edges = [edge for edge in setting_references(after) if edge.kind is not EdgeKind.POLICY]
        for edge in list(edges):
            if edge.attribute in ("import", "platform_mappings", "build_file"):
                files.setdefault(edge.target, edge.source)
            if edge.kind is EdgeKind.LOAD or is_bzl_file(edge.target):
                for path in sorted(loaded_files(after, edge.target) - files.keys()):
                    files[path] = edge.source
                    edges += literals(after, path, Certainty.POSSIBLE)
        for path, namer in files.items():
            if path in (self._code if is_bzl_file(path) else self._paths):
                use = "" if namer == path else f" is read by {namer}, and"
                return f"{path}{use} changed, which may affect any target"
        for namer, named, _, kind, *_ in edges:
            if kind is EdgeKind.PATH or is_bzl_file(named):
                continue
            if is_pattern(named):
                touched = any(matches(named, x) and self._is_registrable(x) for x in reasons)
            else:
                touched = named in reasons or after.path_of(named) in self._paths
            if touched:
                what = f"{shown(named)} is named in {namer}, and changed"
                return f"{what}, which may affect any target"
        return ""

    def _is_registrable(self, label: str) -> bool:
        target = self._after.target(label) or self._before.target(label)
        return isinstance(target, Rule) and (
            target.rule_class.opaque or target.rule_class.kind in ("alias", "platform", "toolchain")
        )


def _is_built_on(edge: Edge) -> bool:
    """A `config_setting` only compares the label in its value."""
    return edge.kind is not EdgeKind.SETTING or edge.attribute == "flags"


def _declares(package: Package, label: str) -> bool:
    return label in package.rules or label in package.declared


def _opaque_rules(package: Package) -> list[str]:
    return [label for label, rule in package.rules.items() if rule.rule_class.opaque]
