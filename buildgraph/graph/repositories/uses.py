"""What names each of the other repositories: targets, loads, flags and declarations."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cache, cached_property
from itertools import islice
from typing import TYPE_CHECKING, NamedTuple

from buildgraph.diagnostics import Span
from buildgraph.graph.references.flags import flag_references
from buildgraph.graph.references.packages import references_in
from buildgraph.graph.references.repositories import call_references
from buildgraph.graph.references.settings import string_references
from buildgraph.graph.references.text import clue_for, is_in_comment, scan
from buildgraph.loading.labels import package_of, repository_of
from buildgraph.loading.model.edges import Certainty, Edge, EdgeKind
from buildgraph.loading.model.targets import Package
from buildgraph.loading.repositories.calls import Call
from buildgraph.loading.repositories.root import REPOSITORY_FILES
from buildgraph.starlark.origins import ancestry

if TYPE_CHECKING:
    from buildgraph.loading.workspace import Workspace

_MOST_TRACED = 10
NOT_READ = (".md", ".rst", ".lock", ".patch", ".diff", "buildgraph-baseline.toml")


class RepositoryUse(NamedTuple):
    user: str
    """A target's label, or a file's path."""
    label: str
    kind: EdgeKind
    owner: str = ""
    """The repository that needs it; empty for the main one."""
    span: Span | None = None
    """None for a target's, which takes tracing to find."""
    call: Call | None = None
    """The call of MODULE.bazel or WORKSPACE that has it, or whose function it defines."""

    @property
    def is_needed(self) -> bool:
        """The value of a setting is only compared."""
        return self.kind is not EdgeKind.SETTING

    @property
    def is_target(self) -> bool:
        return self.user.startswith(("//", "@"))


class RepositoryUses:
    def __init__(self, workspace: Workspace, packages: list[Package] | None = None) -> None:
        """By default it looks at all the packages that can be seen."""
        self._workspace, self._packages = workspace, packages
        self._traced = cache(self._trace)

    @cached_property
    def by_repository(self) -> dict[str, list[RepositoryUse]]:
        """What a repository names of itself is left out."""
        workspace, found = self._workspace, defaultdict(list)
        packages = self._packages
        if packages is None:
            packages = workspace.packages(workspace.seen_package_ids())
        flags = (_of_edge(edge) for edge in flag_references(workspace) if edge.target[:1] == "@")
        for use in (*self._of_packages(packages), *self._loads(packages), *flags, *self._setup()):
            if (name := repository_of(use.label)) not in ("", use.owner):
                found[name].append(use)
        return dict(found)

    def _edges(self, package: Package) -> Iterator[Edge]:
        settings = (edge for _, edge in string_references(self._workspace, package))
        for edge in (*references_in(package), *settings):
            is_modelled = edge.kind is EdgeKind.DEFAULT and edge.certainty is Certainty.POSSIBLE
            if edge.target[:1] == "@" and edge.kind is not EdgeKind.REFERENCE and not is_modelled:
                yield edge

    def _of_packages(self, packages: list[Package]) -> Iterator[RepositoryUse]:
        for package in packages:
            owner = repository_of(package.id)
            yield from (
                RepositoryUse(e.source, e.target, e.kind, owner) for e in self._edges(package)
            )

    def _loads(self, packages: list[Package]) -> Iterator[RepositoryUse]:
        workspace, owners = self._workspace, {}
        loaded = {label for package in packages for label in package.loads}
        for label in sorted(loaded):
            if workspace.has_repository(owner := repository_of(label)):
                owners[workspace.path_of(label) or ""] = owner
        owners |= {package.build_file: repository_of(package.id) for package in packages}
        for word in scan(workspace, filter(None, owners), lambda x: "@" in x and ".bzl" in x):
            if word.label in loaded:
                path = word.span.path
                yield RepositoryUse(path, word.label, EdgeKind.LOAD, owners[path], word.span)

    def _setup(self) -> Iterator[RepositoryUse]:
        workspace = self._workspace
        for call in workspace.repositories.calls(""):
            owner = "" if call.function == "bind" else call.name
            for edge in call_references(workspace, call, ""):
                if edge.target[:1] == "@":
                    use = _of_edge(edge)
                    yield use._replace(owner=owner, span=use.span or call.stack[-1], call=call)
            renames = call.given.get("repo_mapping")
            for name in renames.values() if isinstance(renames, dict) else ():
                label = f"@{str(name).lstrip('@')}//:all"
                yield RepositoryUse(
                    call.path, label, EdgeKind.REPOSITORY, owner, call.stack[-1], call
                )
            if call.host and call.path in REPOSITORY_FILES:
                label = f"@{call.host}//:all"
                if not workspace.parse_label(label).startswith("//"):
                    yield RepositoryUse(call.path, label, EdgeKind.LOAD, "", call.stack[-1], call)
        for declaration, name in workspace.repositories.main.overrides:
            span = declaration.span
            yield RepositoryUse(span.path, f"@{name}//:all", EdgeKind.REPOSITORY, "", span)

    def place(self, uses: Iterable[RepositoryUse]) -> Span | None:
        """Where the first of these is written. None if the workspace's own files have none, as
        when a rule set names a repository for its own ends."""
        uses = list(uses)
        ids = dict.fromkeys(package_of(use.user) for use in uses if not use.span)
        labels = {use.label for use in uses}
        traced = (
            span
            for package_id in islice(ids, _MOST_TRACED)
            for label, span in self._traced(package_id)
            if label in labels
        )
        may_edit = self._workspace.may_edit_file
        written = (use.span for use in uses if use.span and may_edit(use.span.path))
        return next(traced, None) or next(written, None)

    def _trace(self, package_id: str) -> list[tuple[str, Span]]:
        workspace = self._workspace
        return [
            (edge.target, piece.origin.span)
            for edge in self._edges(workspace.traced(package_id))
            for piece in ancestry(edge.target)
            if piece is edge.target or piece.startswith("@")
            if workspace.may_edit_file(piece.origin.span.path)
        ]

    def mentions(self, names: Iterable[str]) -> dict[str, Span]:
        """The first place that names each where evaluation may not reach: in a script, a template,
        a macro that nothing calls, or a package that does not load. Comments do not count."""
        workspace, wanted, found = self._workspace, set(names), dict[str, Span]()
        paths = [path for path in workspace.all_files() if not path.endswith(NOT_READ)]
        for word in scan(workspace, paths, clue_for(f"@{x}" for x in wanted)) if wanted else ():
            name = word.text.lstrip("@").partition("//")[0]
            if word.text[0] == "@" and name in wanted and name not in found:
                found |= {} if is_in_comment(workspace, word.span) else {name: word.span}
        return found


def _of_edge(edge: Edge) -> RepositoryUse:
    return RepositoryUse(
        edge.source, edge.target, edge.kind, "", edge.origin.span if edge.origin else None
    )
