"""The targets and files that changed themselves, each with the reason.

A target is changed if it is new, if a value of its call or its package differs, or if the code of
its rule differs; a file is changed if its bytes are. The text of a BUILD file or a macro counts
only through what it declares.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import cache, cached_property

from buildgraph.graph.affected.change import RevisionChange, is_starlark
from buildgraph.graph.affected.used_graph import UsedGraph, opaque_rules
from buildgraph.graph.diff import KIND, diff_workspaces, existing
from buildgraph.graph.references.starlark_files import loaded_files
from buildgraph.loading.files import is_bzl_file, is_file
from buildgraph.loading.labels import package_of, repository_of
from buildgraph.loading.model.targets import Package
from buildgraph.loading.packages.layout import BUILD_FILES

_is_for_tools = re.compile(
    r"(?:^|/)(?:\.git\w*(?:/.*)?|[^/]*\.bazel\w+|MODULE\.bazel\.lock|buildgraph\.toml)$"
).search
"""The files that no macro reads."""


class ChangedTargets:
    def __init__(self, change: RevisionChange, graph: UsedGraph) -> None:
        self._change, self._graph, self._packages = change, graph, graph.packages
        self._after = change.after
        loads = {label for package in self._packages.values() for label in package.loads}
        self._before = change.old_packages({*map(self._after.path_of, loads)})

    def __iter__(self) -> Iterator[tuple[str, str]]:
        if not self._change.is_known:
            yield from self._rewritten()
        yield from self._declarations()
        yield from self._rule_code()
        yield from self._files()

    def reaches(self, package: Package) -> bool:
        """Whether the change may be why a package does not load."""
        code = [path for path in self._change.paths if is_starlark(path)]
        if package.id in self._differing:
            return True
        read = (x for x in code if package.id in self._after.packages_reading([x], main_only=True))
        return any(map(self._change.alters, read))

    @cached_property
    def _differing(self) -> list[str]:
        others = (x for x in self._packages.values() if repository_of(x.id))
        ours = self._after.differing(self._before, main_only=True)
        return sorted({*ours, *(x.id for x in others if self._reads_change(x))})

    def _reads_change(self, package: Package) -> bool:
        folder = package.build_file.rpartition("/")[0]
        return folder in self._change.folders or bool(self._changed_code(package))

    def _changed_code(self, package: Package) -> set[str]:
        paths = [package.build_file, *map(self._after.path_of, package.loads)]
        return self._change.paths.intersection(paths)

    def _rewritten(self) -> Iterator[tuple[str, str]]:
        """With no old state, all in a package may differ, and a missing name may have gone."""
        code = {
            x.id: min(paths) for x in self._packages.values() if (paths := self._changed_code(x))
        }
        for path in self._change.paths:
            folder, _, name = path.rpartition("/")
            if name in BUILD_FILES or name == "REPO.bazel":
                code.setdefault(self._before.package_at(path), path)
                below = (x for x in self._packages.values() if x.build_file.startswith(folder))
                code |= {x.id: path for x in below if name == "REPO.bazel"}
        for label in dict.fromkeys([*(x.label for x in self._graph.rules()), *self._graph.labels]):
            if path := code.get(package_of(label), ""):
                yield label, f"{path} {self._change.fate(path)}"

    def _declarations(self) -> Iterator[tuple[str, str]]:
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
                path = self._after.path_of(label)
                if not (new and new.opaque and path and is_file(self._after.files, path)):
                    yield label, "it is gone"

    def _rule_code(self) -> Iterator[tuple[str, str]]:
        @cache
        def changed_in(definition: str) -> str:
            paths = loaded_files(self._after, definition) if definition else ()
            return min(filter(self._change.alters, paths), default="")

        has_code = any(map(is_bzl_file, self._change.paths))
        for package in filter(self._changed_code, self._packages.values()) if has_code else ():
            for rule in package.rules.values():
                if path := changed_in(rule.rule_class.definition):
                    yield rule.label, f"{path}, which defines {rule.rule_class.kind}, changed"
        for package in existing(self._before, self._differing):
            for label, old in package.rules.items():
                new = self._graph.rule(label)
                if new and new.rule_class.definition != old.rule_class.definition:
                    yield label, f"{new.rule_class.kind} is now defined elsewhere"

    def _files(self) -> Iterator[tuple[str, str]]:
        change, named = self._change, set()
        for label in self._graph.labels:
            package = self._packages.get(package_of(label))
            if package and label not in package.rules and (path := self._after.path_of(label)):
                named.add(path)
                if path in change.paths:
                    yield label, f"the file {change.fate(path)}"
                elif ("" if path == "." else path.removesuffix("/.")) in change.folders:
                    yield label, "a file in this folder changed"
        for path in sorted(change.paths - named - change.locks.files):
            if not (is_starlark(path) or _is_for_tools(path)):
                packages = map(self._packages.get, map(package_of, self._after.labels_at(path)))
                for maker in (rule for x in packages if x for rule in opaque_rules(x)):
                    yield maker.label, f"it is opaque, and may read {path}, which changed"
