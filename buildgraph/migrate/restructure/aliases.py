"""Leaves a deprecated alias under the old label of a target."""

from __future__ import annotations

from buildgraph.graph.diff import KIND
from buildgraph.graph.visibility import Visibility
from buildgraph.loading.labels import name_of, package_of, shorten
from buildgraph.loading.model.targets import GeneratedFile, PackageGroup, Rule
from buildgraph.migrate.restructure.code import call_code, label_text
from buildgraph.migrate.restructure.moves import Refused
from buildgraph.migrate.restructure.stages import Stages


def leave_aliases(stages: Stages, labels: list[str]) -> None:
    before, moves, statements = stages.before, stages.moves, []
    for old in labels:
        target, home, new = before.target(old), moves(package_of(old)), moves(old)
        if isinstance(target, PackageGroup):
            raise Refused(old, f"no alias can stand for the package group {old}", target.span)
        if old in moves.targets.values():
            raise Refused(old, f"cannot leave an alias at {old}: another target takes that name")
        rule = before.target(target.rule) if isinstance(target, GeneratedFile) else target
        default = before.package(package_of(old)).defaults.get("default_visibility") or []
        entries = Visibility(before).declared(target) if target else default
        arguments = {
            "name": name_of(old),
            "testonly": True if isinstance(rule, Rule) and rule.value("testonly") else None,
            "actual": label_text(stages.now, new, home),
            "deprecation": f"Use {shorten(new)} instead.",
            "visibility": None
            if entries == default
            else [label_text(stages.now, moves(x), home) for x in entries],
        }
        statements.append((home, call_code("alias", arguments)))
        alias, intent = f"{home}:{name_of(old)}", stages.proposal.intent
        intent.added.add(alias)
        intent.expect(alias, KIND, "alias rule")
        intent.expect(alias, "actual", new)
        intent.expect(alias, "visibility", list(map(moves, entries)), ordered=False)
        if arguments["testonly"]:
            intent.expect(alias, "testonly", True)
    stages.append(statements)
