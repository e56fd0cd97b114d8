"""Moves that were begun by hand: the thing has its new name, and something still uses the old.

Files are put back in memory, so that the move is planned like any other. Its edits are then
transferred to where the files really are.
"""

from __future__ import annotations

from collections.abc import Mapping

from buildgraph.diagnostics import Span
from buildgraph.edit.proposal import Proposal
from buildgraph.graph.references.broken import broken_packages
from buildgraph.loading.files import is_file, join
from buildgraph.loading.labels import is_within, package_of, top_of
from buildgraph.loading.model.targets import SourceFile
from buildgraph.loading.workspace import Workspace
from buildgraph.migrate.restructure.requests import is_made, is_repository, label_exists


def unfinished(workspace: Workspace, pairs: Mapping[str, str]) -> dict[str, str]:
    made = {
        x: new for x, new in pairs.items() if not is_repository(x) and is_made(workspace, x, new)
    }
    loose = workspace.loose_labels() if made else set()
    loose = loose.union(*(each.spelt for each in (broken_packages(workspace) if made else ())))

    def is_named(old: str, new: str) -> bool:
        top, destination = top_of(old), top_of(new)
        if top is not None and destination is not None:
            gone = (x for x in map(package_of, loose) if not workspace.has_package(x))
            is_nested = is_within(top, destination) or is_within(destination, top)
            return not is_nested and any(is_within(x, top) for x in gone)
        target = workspace.target(old)
        may_be_unseen = target and workspace.package(package_of(old)).opaque
        may_exist = label_exists(workspace, old) or may_be_unseen
        return not may_exist and (old in loose or isinstance(target, SourceFile))

    return {old: new for old, new in made.items() if is_named(old, new)}


def former_paths(workspace: Workspace, pairs: Mapping[str, str]) -> dict[str, str]:
    """The old path of each file that these moves have put in its place."""
    paths: dict[str, str] = {}
    for old, new in pairs.items():
        was, path = (workspace.own_path(top_of(name) or name) for name in (old, new))
        if top_of(old):
            inside = (each for each in workspace.all_files() if each.startswith(f"{path}/"))
            paths |= {each: join(was, each.removeprefix(f"{path}/")) for each in inside}
        elif is_file(workspace.files, path):
            paths[path] = was
    return paths


def transfer(proposal: Proposal, former: Mapping[str, str]) -> None:
    paths = {old: new for new, old in former.items()}

    def placed(span: Span) -> Span:
        return span._replace(path=paths.get(span.path, span.path))

    proposal.edits = [edit._replace(span=placed(edit.span)) for edit in proposal.edits]
    proposal.mentions = [x._replace(span=x.span and placed(x.span)) for x in proposal.mentions]
    proposal.moved = {old: new for old, new in proposal.moved.items() if old not in paths}
