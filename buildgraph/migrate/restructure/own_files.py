"""The files that go with deleted rules: their packages' files that nothing else needs."""

from __future__ import annotations

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Set
from typing import TYPE_CHECKING

from buildgraph.graph.references.broken import broken_packages
from buildgraph.graph.references.scripts import paths_in_scripts
from buildgraph.graph.users import Users
from buildgraph.graph.walk import reachable
from buildgraph.languages.index import Index, imports_of
from buildgraph.loading.files import is_file
from buildgraph.loading.labels import name_of, package_of
from buildgraph.loading.model.edges import EdgeKind
from buildgraph.loading.model.targets import Rule, SourceFile
from buildgraph.migrate.restructure.conflicts import links_to
from buildgraph.migrate.restructure.obstacles import references_outside
from buildgraph.migrate.restructure.trees import ROOT_FILES

if TYPE_CHECKING:
    from buildgraph.loading.workspace import Workspace

_serves_others = re.compile(
    r"(?:AUTHORS|BUILD|CHANGELOG|COPYING|LICEN[CS]E|NOTICE|OWNERS|README)(?:[.-].*)?|\..*"
    r"|.*\.(?:bzl|scl)|__init__\.py|conftest\.py|go\.(?:mod|sum|work)|package\.json|tsconfig.*\.json"
    r"|.*[.-]lock(?:\.\w+)?|pyproject\.toml|requirements.*\.(?:in|txt)"
).fullmatch
"""People and other tools read these, whether or not a rule names them."""
_CATCH_ALL = {"*", "**", "**/*"}


def own_files(
    workspace: Workspace, rules: list[Rule], gone: Set[str], deleted: Set[str]
) -> set[str]:
    """Their paths. `gone` holds the labels that go, and `deleted` the paths that go anyway."""
    labels, index = set(_named_by(workspace, rules)), Index(workspace)
    labels -= {edge.target for edge in Users(workspace).of(labels) if edge.source not in gone}
    for broken in broken_packages(workspace):
        labels -= {label for label in labels if broken.may_use(label)}
    paths = {x: path for x in labels if (path := workspace.own_path(x)) not in deleted}
    if not paths:
        return set()
    going = {*paths.values(), *deleted}
    kept = {path for _, path in links_to(workspace, going)}
    needs = defaultdict(list)
    for edge in references_outside(workspace, paths.keys(), going):
        needs[edge.source].append(paths.get(edge.target, edge.target))
    for script, path in paths_in_scripts(workspace, set(paths.values())):
        needs[script].append(path)
    on_disk = {index.files.path_at(path): path for path in paths.values()}
    for use, file in imports_of(workspace, on_disk):
        needs[use.wanted.span.path].append(on_disk[file])
    kept.update(needs.keys() - going)
    return set(paths.values()) - reachable(kept, lambda path: needs.get(path, ()))


def _named_by(workspace: Workspace, rules: Iterable[Rule]) -> Iterator[str]:
    """A glob that takes in its whole package says nothing of what a file is for."""
    for rule in rules:
        package = workspace.package(package_of(rule.label))
        globs = (x for x in package.globs if not _CATCH_ALL.isdisjoint(x.include))
        swept = {name for glob in globs for name in glob.matches}
        for edge in rule.edges():
            file, name = package.targets.get(edge.target), name_of(edge.target)
            if edge.kind is not EdgeKind.VALUE or not isinstance(file, SourceFile) or file.exported:
                continue
            path = workspace.own_path(file.label)
            is_swept = name in swept and not _is_written(workspace, rule, edge.target)
            if is_file(workspace.files, path) and not (is_swept or name in ROOT_FILES):
                yield from () if _serves_others(posixpath.basename(path)) else [file.label]


def _is_written(workspace: Workspace, rule: Rule, label: str) -> bool:
    package = workspace.traced(package_of(label))
    spans = {x.span for x in package.globs if not _CATCH_ALL.isdisjoint(x.include)}
    edges = (edge for edge in package.rules[rule.label].edges() if edge.target == label)
    return any(edge.origin and edge.origin.span not in spans for edge in edges)
