"""What an intent makes of the references that are no label attributes.

It is worked out from the old state alone. `follow` edits towards it, and `proof.references` holds
the new state against it.

A move renames every reference. A swap leaves its old target in place, so it changes only the
references that use the target: a policy goes on naming it, as does a load.
"""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterable, Iterator, Sequence
from functools import cache, cached_property, partial
from typing import TYPE_CHECKING

from buildgraph.edit.intent import Intent
from buildgraph.edit.references.new_paths import NewPaths
from buildgraph.graph.references.files import (
    file_references,
    files_naming,
    starlark_references,
)
from buildgraph.graph.references.paths import (
    FOLDER,
    ROOT,
    UNKNOWN,
    PathFinder,
    commands,
    exists,
    finds_own_folder,
    runs_in_own_folder,
    scripts_beside,
)
from buildgraph.graph.references.patterns import is_pattern, matches
from buildgraph.graph.references.registered import Order, registrable, registrations
from buildgraph.graph.references.suspects import files_that_may_use, settings_may_use
from buildgraph.loading.files import is_bzl_file, scan_text
from buildgraph.loading.flags.bazelrc import WORKSPACE_RC
from buildgraph.loading.flags.workspace_rc import WorkspaceRc
from buildgraph.loading.labels import package_of
from buildgraph.loading.model.edges import Certainty, Edge, EdgeKind
from buildgraph.loading.model.targets import GeneratedFile, Rule

if TYPE_CHECKING:
    from buildgraph.loading.workspace import Workspace

IN_MACROS = (EdgeKind.DEFAULT, EdgeKind.VALUE)
"""These may end in a target's attribute, so for a swap it is the targets that decide."""
_IN_OUTPUT_FOLDER = re.compile(r"\$\((RULEDIR|@D)\)/([\w./+-]+)")
_NO_USES = (EdgeKind.LOAD, EdgeKind.POLICY, EdgeKind.REFERENCE, *IN_MACROS)


class ExpectedReferences:
    def __init__(self, workspace: Workspace, intent: Intent) -> None:
        self._workspace, self._intent = workspace, intent
        self.paths = NewPaths(workspace, intent)
        self.finder = PathFinder(workspace, self.paths.changes, self.paths.files)
        self._beside = cache(self._scripts_beside)

    @cached_property
    def files(self) -> list[str]:
        """The Starlark files that may have a reference which changes."""
        workspace, intent = self._workspace, self._intent
        if not intent.rename:
            return sorted(
                {x for old in intent.replaced for x in files_that_may_use(workspace, old)}
            )

        def changes(label: str) -> bool:
            return [*intent.labels(label)] != [label]

        modules = filter(is_bzl_file, workspace.starlark_files())
        moved = (path for path in modules if changes(workspace.label_at(path) or "//:"))
        return sorted({*files_naming(workspace, changes), *moved})

    def read(self, workspace: Workspace, paths: Iterable[str]) -> list[Edge]:
        """The references of these files, and of the settings if those are concerned."""
        if self._concerns_settings:
            return file_references(workspace, paths)
        return [edge for path in paths for edge in starlark_references(workspace, path)]

    @cached_property
    def _concerns_settings(self) -> bool:
        intent = self._intent
        return bool(intent.rename) or any(
            settings_may_use(self._workspace, x) for x in intent.replaced
        )

    @cached_property
    def references(self) -> list[Edge]:
        edges = self.read(self._workspace, self.files)
        return [edge for edge in edges if edge.certainty >= Certainty.LIKELY]

    def targets(self, edge: Edge) -> Sequence[str]:
        """What a reference will name."""
        intent, old = self._intent, str(edge.target)
        if edge.kind is EdgeKind.PATH:
            return [self.paths[old] or old if intent.rename else old]
        new = intent.labels(old)
        is_circular = edge.attribute == "bind" and any("//external:" in label for label in new)
        if self._is_left(edge) or edge.kind in _NO_USES or is_circular:
            return [intent.name(old)]
        return self._mended.get(id(edge), new)

    def _is_left(self, edge: Edge) -> bool:
        return edge.origin is not None and edge.origin.span in self._intent.left

    @cached_property
    def _mended(self) -> dict[int, Sequence[str]]:
        """The patterns that would register other toolchains, each with what takes its place."""
        mended: dict[int, Sequence[str]] = {}
        for (_, attribute, _), edges in registrations(self.references).items():
            patterns = [edge for edge in edges if is_pattern(edge.target)]
            if patterns and self._intent.rename:
                labels = registrable(self._workspace, attribute)
                order = Order(self._workspace, labels, self._intent.rename)
                if not order.holds([edge.target for edge in edges]):
                    mended |= {id(edge): order.mended(edge.target) for edge in patterns}
        return mended

    def unseen_toolchains(self) -> Iterator[str]:
        """The opaque calls that a pattern takes in and will not. Whether it matters is unknown."""
        lists = registrations(self.references).items() if self._intent.rename else ()
        edges = (edge for key, each in lists if key[1].endswith("toolchains") for edge in each)
        patterns = [edge.target for edge in edges if is_pattern(edge.target)]
        rename = self._intent.name
        for label, kind in self._workspace.all_kinds.items() if patterns else ():
            if "toolchain" in kind and any(matches(each, label) for each in patterns):
                rule = self._workspace.package(package_of(label)).rules[label]
                stays = any(matches(rename(each), rename(label)) for each in patterns)
                if rule.rule_class.opaque and not stays:
                    yield label

    def commands(self) -> Iterator[tuple[Rule, str, str]]:
        """Each string of a rule that holds a path which changes, with its attribute."""
        users, may_change = self._users, cache(self.paths.may_change)
        ids = (
            self._workspace.editable_package_ids()
            if users is None
            else sorted({*map(package_of, users)})
        )
        for package in self._workspace.packages(ids):
            for rule in package.rules.values():
                for name, text in commands(rule) if users is None or rule.label in users else ():
                    if (may_change(text) or "$(" in text) and any(self.in_command(rule, text)):
                        yield rule, name, text

    def in_command(self, rule: Rule, text: str) -> Iterator[tuple[int, int, str]]:
        """Where each path that changes starts and ends, and its new text if there can be one."""
        workspace = self._workspace
        for word in self.finder.in_command(rule, text) if self.paths.may_change(text) else ():
            yield word.start, word.end, self.paths[word.path] or ""
        for found in _IN_OUTPUT_FOLDER.finditer(text):
            is_one = found[1] == "@D" and len(rule.outputs) == 1
            labels = (
                (anchor := rule.outputs[0] if is_one else rule.label),
                self._intent.name(anchor),
            )
            was, now = (workspace.own_path(x if is_one else package_of(x) + ":x") for x in labels)
            old = posixpath.normpath(posixpath.join(was, "..", found[2]))
            label = None if old.startswith("..") else workspace.label_at(old)
            if label and isinstance(workspace.target(label), GeneratedFile):
                new = (path := self.paths[old]) and posixpath.relpath(path, now + "/..")
                if new != posixpath.normpath(found[2]):
                    yield *found.span(2), new or ""

    @cached_property
    def _users(self) -> set[str] | None:
        """For a swap, the targets that it changes."""
        return None if self._intent.rename else {subject for subject, _ in self._intent.values}

    @cached_property
    def scripts(self) -> list[tuple[Edge, str | None]]:
        """Each path in a script that must change, with its new text if there can be one."""
        workspace, paths, users = self._workspace, self.paths, self._users
        scripts = scripts_beside(
            workspace, paths.labels, None if users is None else users.__contains__
        )
        if users is None:  # The options in .bazelrc name paths as a command does.
            scripts += filter(
                workspace.may_edit_file, [WORKSPACE_RC, *WorkspaceRc(workspace.files).importers]
            )
        existing = PathFinder(workspace, partial(exists, workspace.files))
        found, moved = [], self._intent.files
        known = {x.origin.span[:2] for x in self.references if x.origin}
        for script in dict.fromkeys(scripts):
            # A script that moves may lose the way to what stays.
            text = scan_text(workspace.files, script) if script in moved else ""
            looks_around = finds_own_folder(text) or runs_in_own_folder(text)
            finders = [existing, self.finder] if looks_around else [self.finder]
            edges = {edge.origin: edge for finder in finders for edge in finder.in_script(script)}
            found += [
                (e, self._spelling(e))
                for e in edges.values()
                if not self._is_left(e) and e.origin and e.origin.span[:2] not in known
            ]
        found = [(e, new) for e, new in found if new != _written(e) and self._may_open(e)]
        if found and users is not None:  # A script cannot suit both those that swap and the others.
            shared = scripts_beside(workspace, paths.labels, lambda user: user not in users)
            return [(edge, None if edge.source in shared else new) for edge, new in found]
        return found

    def _may_open(self, edge: Edge) -> bool:
        """The end of a path names a file only in a script that runs beside such a file."""
        is_exact = edge.attribute != UNKNOWN or not self._intent.rename
        return is_exact or edge.source in self._beside(_written(edge))

    def _scripts_beside(self, end: str) -> set[str]:
        paths = (path for path in self.paths.files if path.endswith(f"/{end}"))
        labels = filter(None, map(self._workspace.label_at, paths))
        return set(scripts_beside(self._workspace, labels))

    def _spelling(self, edge: Edge) -> str | None:
        new, script = self.paths[edge.target], self._intent.path(edge.source)
        if new is None or edge.attribute == ROOT:
            return new
        from_script = posixpath.relpath(new, script + "/..")
        if edge.attribute == FOLDER:
            return from_script
        # The folder that is put before it follows by itself, or stays.
        folder = edge.target.removesuffix(f"/{_written(edge)}")
        if new.startswith(start := f"{self.paths[folder]}/"):
            return new.removeprefix(start)
        return from_script if from_script == _written(edge) else None


def _written(edge: Edge) -> str:
    """A path as its script has it."""
    if edge.attribute == FOLDER:
        return posixpath.relpath(edge.target, edge.source + "/..")
    assert edge.origin
    return edge.target[edge.origin.span.start - edge.origin.span.end :]
