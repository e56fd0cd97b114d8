"""What WORKSPACE declares, and which repositories will still be needed under modules."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from functools import cache, cached_property
from typing import TYPE_CHECKING

from buildgraph.diagnostics import Span
from buildgraph.graph.references.starlark_files import loaded_files, loads
from buildgraph.graph.references.text import is_in_comment, scan
from buildgraph.graph.repositories.inventory import declared_name, is_unseen_macro
from buildgraph.graph.repositories.sources import RepositorySources
from buildgraph.graph.repositories.uses import RepositoryUse, RepositoryUses
from buildgraph.graph.walk import reachable
from buildgraph.loading.labels import repository_of
from buildgraph.loading.model.edges import EdgeKind
from buildgraph.loading.releases.modules import supplied
from buildgraph.loading.repositories import canonical
from buildgraph.loading.repositories.calls import Call
from buildgraph.migrate.modules.paths import SpeltFolder, spelt_folders
from buildgraph.migrate.modules.tags import FORMS

if TYPE_CHECKING:
    from buildgraph.loading.workspace import Workspace

REGISTERING = ("register_execution_platforms", "register_toolchains")


class NeededRepositories:
    def __init__(self, workspace: Workspace) -> None:
        self.workspace = workspace
        self.main = main = workspace.repositories.in_any_release
        self.sources, self._uses = RepositorySources(workspace, main), RepositoryUses(workspace)
        self.calls = [x for x in main.calls if x.path == main.workspace_file and not x.extension]
        winners = {id(each.call) for each in main.in_workspace_file.values()}
        calls = [x for x in self.calls if id(x) in winners or not x.name]
        self.managed = [x for x in calls if x.host and x.symbol in FORMS]
        """The calls that become tags."""
        self.macros = [x for x in calls if is_unseen_macro(x, main) and x.symbol not in FORMS]
        others = {*map(id, self.managed), *map(id, self.macros)}
        self.plain = {x.name: x for x in calls if x.name and id(x) not in others}
        self.declared = self.plain | {n: x for x in self.managed if (n := declared_name(x))}
        self.in_module_file = {
            name: each
            for name, each in main.repositories.items()
            if each is not main.in_workspace_file.get(name)
        }
        self.loaded_by = cache(self._loaded_by)

    @cached_property
    def uses(self) -> dict[str, list[RepositoryUse]]:
        """Those that go on under modules. The setup of rule sets does not."""
        kept = {call.stack for call in self.plain.values()}

        def goes_on(use: RepositoryUse) -> Iterator[RepositoryUse]:
            call = use.call
            if not use.is_needed:
                return
            if not call or call.path != self.main.workspace_file or call.function in REGISTERING:
                yield use
            elif call.stack in kept:
                yield use._replace(owner=call.name)
            elif call.symbol in FORMS and use.label != f"@{call.host}//:all":
                yield from () if call.given.get("python_interpreter_target") else [use]

        found = self._uses.by_repository.items()
        uses = {name: [x for use in each for x in goes_on(use)] for name, each in found}
        named_in = cache(self._supplied_in)
        for name, call in self.plain.items():
            for use in [*self.loaded_by(call.file), *named_in(call.file)] if call.file else ():
                uses.setdefault(repository_of(use.label), []).append(use._replace(owner=name))
        return {name: each for name, each in uses.items() if each and name[0] != "@"}

    @cached_property
    def needed(self) -> set[str]:
        """The repositories that the workspace's own files lead to."""
        named = defaultdict(set)
        for name, uses in self.uses.items():
            is_declared = name in self.declared or name in self.in_module_file
            for use in uses if is_declared or self.place(name) else ():
                named[use.owner if use.owner in self.declared else ""].add(name)
        return reachable([""], named.__getitem__) - {"", *canonical.BUILT_IN, *self.main.own_names}

    def mentions(self, names: list[str]) -> dict[str, Span]:
        return self._uses.mentions(names)

    def place(self, name: str) -> Span | None:
        """Its first use, or the declaration of a repository outside the workspace that has one."""
        uses, placed = self.uses.get(name, ()), self.workspace.repositories.placed
        owners = (self.plain[x.owner] for x in uses if x.owner in placed and x.owner in self.plain)
        return self._uses.place(uses) or next((call.stack[-1] for call in owners), None)

    @cached_property
    def undeclared(self) -> list[str]:
        return sorted(self.needed - self.declared.keys() - self.in_module_file.keys())

    @cached_property
    def spelt_folders(self) -> list[SpeltFolder]:
        names = self.declared.keys() - self.in_module_file.keys()
        own_name = self.old_runfiles_name
        return list(spelt_folders(self.workspace, names, own_name)) if names or own_name else []

    @property
    def old_runfiles_name(self) -> str:
        """Empty if modules are on already, so that the main repository's folder stays as it is."""
        name = self.workspace.repositories.runfiles_name
        return "" if name == "_main" else name

    def _loaded_by(self, file: str) -> list[RepositoryUse]:
        """The other repositories' files that a .bzl file loads, directly or not."""
        workspace = self.workspace
        paths = loaded_files(workspace, workspace.parse_label(self.sources.label(file)))
        edges = [
            x
            for path in sorted(paths)
            if workspace.may_edit_file(path)
            for x in loads(workspace, path)
        ]
        return [
            RepositoryUse(edge.source, edge.target, edge.kind, "", edge.origin and edge.origin.span)
            for edge in edges
            if repository_of(edge.target) not in ("", *canonical.BUILT_IN)
        ]

    def _supplied_in(self, file: str) -> list[RepositoryUse]:
        """What the file of a repository rule names of the repositories that came with Bazel. The
        rule may read them, or write their labels into a BUILD file."""
        workspace = self.workspace
        path = workspace.own_path(workspace.parse_label(self.sources.label(file)))
        return [
            RepositoryUse(path, word.label, EdgeKind.REPOSITORY, "", word.span)
            for word in scan(workspace, filter(None, [path]), lambda text: "@" in text)
            if supplied(repository_of(word.label or "//")) and "//" in word.text
            if not is_in_comment(workspace, word.span)
        ]

    def loaded_for(self, call: Call) -> set[str]:
        """The repositories that must be there before its rule can be loaded."""
        uses = self.loaded_by(call.file) if call.file else []
        return {call.host, *(repository_of(use.label) for use in uses)}
