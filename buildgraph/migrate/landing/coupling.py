"""Which edited files cannot land without which others.

The workspace is sound before the edits and after them. A state in between has each file as it is in
one of the two. So it can break only where a file, in either form, needs something that another file
has in just one: a target, a grant, a loaded symbol, or a chain of dependencies that leads to an
import. Each such need is an arc, from the file that must land no later to the one that needs that.
"""

from __future__ import annotations

import posixpath
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from typing import TYPE_CHECKING

import networkx

from buildgraph.edit.starlark.modules import files_read_by
from buildgraph.graph.diff import existing
from buildgraph.graph.references.starlark_files import loads
from buildgraph.graph.visibility import names_group
from buildgraph.graph.walk import reachable
from buildgraph.loading.files import is_bzl_file, is_file
from buildgraph.loading.labels import package_of
from buildgraph.loading.model.targets import Rule
from buildgraph.loading.repositories.root import REPOSITORY_FILES
from buildgraph.migrate.forwarding.starlark import public_symbols
from buildgraph.starlark import syntax
from buildgraph.text.changes import bytes_of
from buildgraph.validate.delta import Delta
from buildgraph.validate.faults import Faults

if TYPE_CHECKING:
    from buildgraph.loading.workspace import Workspace


class Coupling:
    def __init__(self, delta: Delta) -> None:
        self.delta = delta
        self._old, self._new = delta.draft.original, delta.draft.workspace
        self.paths = set(delta.draft.contents)
        self.arcs: networkx.DiGraph[str] = networkx.DiGraph()
        self.arcs.add_nodes_from(sorted(self.paths))
        self.early: set[str] = set()
        self.late: set[str] = set()
        """The files that land before, or after, the parts that land in any order."""
        self._declaring = cache(self._files_of)
        self._add_files()
        self._add_labels()
        self._add_cycles()

    def files_of(self, labels: Iterable[str]) -> set[str]:
        """The edited files that have a say in these targets."""
        return {path for label in labels for path in self._declaring(package_of(label))}

    def _files_of(self, package: str) -> set[str]:
        states = (self._old, self._new)
        return self.paths & set().union(*(files_read_by(x, existing(x, [package])) for x in states))

    def state_with(self, path: str) -> Workspace:
        return self._new if is_file(self._new.files, path) else self._old

    def _home(self, path: str) -> str:
        """The BUILD file of its package."""
        state = self.state_with(path)
        return state.build_file(state.package_at(path)) or ""

    def join(self, paths: Iterable[str]) -> None:
        if len(paths := sorted(self.paths.intersection(paths))) > 1:
            networkx.add_cycle(self.arcs, paths)

    def order(self, first: Iterable[str], then: Iterable[str], *, gives: bool) -> None:
        """Either `first` gives what `then` needs, or `then` takes what `first` stops needing."""
        for a, b in ((a, b) for b in list(then) for a in first if a != b):
            self.arcs.add_edge(a, b, gives=gives)
            if self._home(a) == self._home(b):
                self.arcs.add_edge(b, a)

    def _add_files(self) -> None:
        old, new, readers = self._old, self._new, defaultdict[str, set[str]](set)
        for package in self.delta.packages:
            for path in self._declaring(package.id):
                readers[path] |= self._declaring(package.id)
        modules = set(filter(is_bzl_file, self.paths))
        coming = {path for path in modules if not is_file(old.files, path)}
        going = {path for path in modules if not is_file(new.files, path)}
        for path in sorted(self.paths):
            had, has = is_file(old.files, path), is_file(new.files, path)
            if had != has:
                self.join([path, self._home(path)])
            if posixpath.basename(path) in REPOSITORY_FILES or "bazelrc" in path:
                self._add_setup(path)
            if is_bzl_file(path) and had and has and _interface(old, path) != _interface(new, path):
                loaders = (each for each in modules if path in _loaded(new, each))
                self.join([path, *readers[path], *loaders])
            if (coming or going) and (path in modules or path == self._home(path)):
                self.order([path], _loaded(old, path) & going, gives=False)
                self.order(_loaded(new, path) & coming, [path], gives=True)

    def _add_setup(self, path: str) -> None:
        """It has a say in every package, and in repositories that cannot be seen."""
        was, now = (
            set((bytes_of(x.files.read(path)) or b"").splitlines()) for x in (self._old, self._new)
        )
        if was <= now:
            self.early.add(path)
        elif now <= was:
            self.late.add(path)
        elif posixpath.basename(path) in REPOSITORY_FILES:
            self.join(self.paths)

    def _add_labels(self) -> None:
        delta = self.delta
        for label in delta.changed:
            old, new = delta.before.likely.target(label), delta.after.likely.target(label)
            own = self.files_of([label])
            if isinstance(new, Rule):
                self.order(self._lacking(delta.before, new, old), own, gives=True)
            if isinstance(old, Rule):
                self.order(own, self._lacking(delta.after, old, new), gives=False)

    def _lacking(self, state: Faults, rule: Rule, its_own: object) -> set[str]:
        """The files that keep a rule from standing in a state, which has `its_own` in its place."""
        has: set[str] = set()
        if isinstance(its_own, Rule) and its_own.value("testonly") == rule.value("testonly"):
            has.update(its_own.dependencies())
        found = set()
        for edge in rule.edges():
            if not names_group(edge.target):  # An entry of `visibility` that is no target.
                continue
            if edge.target in has or not state.of_edge(rule, edge):
                continue
            labels = [edge.target]
            for each in self.delta.before, self.delta.after:
                target = each.likely.target(edge.target)
                labels += filter(names_group, each.visibility.declared(target) if target else ())
                labels += (actual.label for actual in each.actuals(edge.target))
            found |= self.files_of(labels) | ({self._new.own_path(edge.target)} & self.paths)
        return found

    def _add_cycles(self) -> None:
        """An edge that comes may close a cycle with one that goes."""

        @cache
        def edges(label: str) -> Sequence[set[str]]:
            rules = (each.likely.target(label) for each in (self.delta.before, self.delta.after))
            return [set(x.dependencies() if isinstance(x, Rule) else ()) for x in rules]

        def gained(label: str) -> Iterator[str]:
            had, has = edges(label)
            same = {x.label for each in had - has for x in self.delta.before.actuals(each)}
            return iter(has - had - same)

        starts = [x for rule in self.delta.rules for x in gained(rule.label)]
        labels = reachable(starts, lambda label: set().union(*edges(label)))
        both: networkx.DiGraph[str] = networkx.DiGraph()
        both.add_edges_from((x, y) for x in labels for each in edges(x) for y in each)
        for loop in (x for x in networkx.strongly_connected_components(both) if len(x) > 1):
            self.join(self.files_of(x for x in loop if (edges(x)[0] ^ edges(x)[1]) & loop))


def _loaded(workspace: Workspace, path: str) -> set[str]:
    edges = loads(workspace, path) if is_file(workspace.files, path) else ()
    return {workspace.own_path(edge.target) for edge in edges}


def _interface(workspace: Workspace, path: str) -> object:
    """The symbols of a .bzl file, and the parameters of its macros."""
    if workspace.unparsed([path]):
        return None
    text, body = workspace.read_text(path) or "", workspace.syntax(path).body
    macros = (each for each in body if isinstance(each, syntax.Def))
    words = [text[x.start : x.end].partition("=")[0] for each in macros for x in each.parameters]
    return public_symbols(workspace, path), words
