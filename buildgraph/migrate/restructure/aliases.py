"""Leaves a deprecated alias under the old label of a target."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

from buildgraph.graph.diff import KIND
from buildgraph.graph.forwarders import all_forwarders, forwarders_in, recording, stands
from buildgraph.graph.visibility import Visibility
from buildgraph.loading.labels import name_of, package_of, shorten
from buildgraph.loading.model.targets import GeneratedFile, PackageGroup, Rule
from buildgraph.migrate.restructure.code import call_code, label_text
from buildgraph.migrate.restructure.moves import Refused
from buildgraph.migrate.restructure.stages import Stages

if TYPE_CHECKING:
    from buildgraph.loading.workspace import Workspace


def leave_aliases(stages: Stages, labels: list[str]) -> None:
    before, moves, statements = stages.before, stages.moves, []
    for old in labels:
        target, home, new = before.target(old), package_of(old), moves(old)
        if isinstance(target, PackageGroup):
            raise Refused(old, f"no alias can stand for the package group {old}", target.span)
        if old in moves.targets.values():
            raise Refused(old, f"cannot leave an alias at {old}: another target takes that name")
        arguments = alias_arguments(before, stages.now, moves, old)
        statements.append((home, call_code("alias", arguments)))
        alias, intent = f"{home}:{name_of(old)}", stages.proposal.intent
        intent.added.add(alias)
        intent.expect(alias, KIND, "alias rule")
        intent.expect(alias, "actual", new)
        intent.expect(
            alias, "visibility", list(map(moves, _visibility(before, old))), ordered=False
        )
        if arguments["testonly"]:
            intent.expect(alias, "testonly", True)
    stages.append(statements)


def follow_records(stages: Stages) -> None:
    """The forwarders that earlier moves left go on naming their targets and users, or go."""
    now, moves, edits = stages.now, stages.moves, []
    for home in sorted({package_of(each.old) for each in all_forwarders(stages.before)}):
        old, path = forwarders_in(now, moves(home)), now.build_file(moves(home))
        users = (
            tuple(moves(x) if "//" in x else moves.path(x) for x in each.users) for each in old
        )
        new = [x._replace(new=moves(x.new), users=own) for x, own in zip(old, users, strict=True)]
        new = [each for each in new if stands(now, each)]
        if path and new != old:
            edits += recording(path, now.read_text(path) or "", new)
    stages.apply(edits)


def alias_arguments(
    before: Workspace, now: Workspace, renamed: Callable[[str], str], old: str
) -> dict[str, object]:
    """The alias is as visible as the target was."""
    target, home, entries = before.target(old), package_of(old), _visibility(before, old)
    rule = before.target(target.rule) if isinstance(target, GeneratedFile) else target
    is_default = renamed(home) == home and entries == _default_visibility(before, home)
    return {
        "name": name_of(old),
        "testonly": True if isinstance(rule, Rule) and rule.value("testonly") else None,
        "actual": label_text(now, renamed(old), home),
        "deprecation": f"Use {shorten(renamed(old))} instead.",
        "visibility": None if is_default else [label_text(now, renamed(x), home) for x in entries],
    }


def _visibility(workspace: Workspace, label: str) -> list[str]:
    if target := workspace.target(label):
        return Visibility(workspace).declared(target)
    return _default_visibility(workspace, package_of(label))


def _default_visibility(workspace: Workspace, package: str) -> list[str]:
    return workspace.package(package).defaults.get("default_visibility") or []
