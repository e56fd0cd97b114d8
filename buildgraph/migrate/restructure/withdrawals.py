"""Takes a package out of a `visibility` when a move takes away its last use of the target.

That is how the reverse of a move takes back what the move granted. A list that this move widens is
not narrowed too, and one that cannot be edited stays as it is.
"""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress

from buildgraph.edit.attributes.lists import ListChange, change_lists
from buildgraph.graph.diff import stated_values
from buildgraph.graph.references.packages import references_in
from buildgraph.graph.references.text import PIECE, holding
from buildgraph.graph.visibility import Visibility, is_setting
from buildgraph.loading.files import is_bzl_file, join
from buildgraph.loading.labels import PRIVATE, name_of, package_of
from buildgraph.loading.model.targets import Package, Rule, SourceFile
from buildgraph.migrate.restructure.exports import unexport
from buildgraph.migrate.restructure.implicit import NewValue, write_values
from buildgraph.migrate.restructure.moves import Refused
from buildgraph.migrate.restructure.stages import Stages


def withdraw_grants(stages: Stages) -> None:
    now, intent = stages.now, stages.proposal.intent
    lists, files, values = [], [], list[NewValue]()
    for label, entry in dict(_unneeded_grants(stages)).items():
        target = now.target(label)
        if not isinstance(target, Rule | SourceFile) or (label, "visibility") in intent.values:
            continue
        own = stated_values(target).get("visibility")
        if not (isinstance(own, list) and entry in own):
            continue
        rest = set(own) - {entry}
        default = set(now.package(package_of(label)).defaults.get("default_visibility") or ())
        if isinstance(target, Rule) and rest == default - {PRIVATE} and not is_setting(target):
            values.append((target, "visibility", None))
        elif rest:
            lists.append(ListChange(label, "visibility", remove=[entry]))
        elif isinstance(target, Rule):
            values.append((target, "visibility", [PRIVATE]))
        else:
            files.append(label)
    write_values(stages, values)
    with suppress(Refused):
        stages.adopt(change_lists(stages.now, lists))
        stages.proposal.notes += (
            f"removed from visibility of {each.subject}: {each.remove[0]}" for each in lists
        )
    with suppress(Refused):
        unexport(stages, files)
        intent.removed.update(files)
        stages.proposal.notes += (f"took out the export of {label}" for label in files)


def _unneeded_grants(stages: Stages) -> Iterator[tuple[str, str]]:
    """Each label with the entry for a package that had to see it, and no longer has to."""
    now, moves, visibility = stages.now, stages.moves, Visibility(stages.now)
    for old in stages.before.packages(x for x in stages.near if moves(x) == x):
        new = now.package(old.id) if now.has_package(old.id) else Package(old.id, "")
        had = {edge.target for edge in references_in(old) if package_of(edge.target) != old.id}
        has = {edge.target for edge in references_in(new)}
        has.update(
            key
            for edge in references_in(new)
            if edge.branches
            for key in visibility.judged_keys(edge.target)
        )
        # What a .bzl file names may be needed by rules that are declared in other workspaces.
        folder = now.own_path(old.id)
        paths = [join(folder, name) for name in filter(is_bzl_file, now.files.listing(folder))]
        for label in sorted(map(moves, had)):
            is_unsure = new.opaque or new.errors or holding(now, paths, [name_of(label)], PIECE)
            is_home = package_of(label) == old.id
            if now.may_edit(label) and (is_home or not (is_unsure or label in has)):
                yield label, f"{old.id}:__pkg__"
