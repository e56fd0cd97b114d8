"""Widens the `visibility()` of a .bzl file for the loads that a move would forbid."""

from __future__ import annotations

import re
from collections.abc import Iterator

from buildgraph.edit.starlark.editor import Editor
from buildgraph.edit.starlark.tree import is_call_of
from buildgraph.graph.diff import existing
from buildgraph.loading.bazel.specifications import LOAD_DENIED
from buildgraph.migrate.restructure.stages import Stages
from buildgraph.starlark import syntax

_denial = re.compile(re.sub(r"\\{(\w+)\\}", r"(?P<\1>\\S+)", re.escape(LOAD_DENIED))).search


def grant_loads(stages: Stages) -> None:
    """Evaluation stops at a package's first error, so one grant may bring the next to light."""
    done = stages.proposal.intent.loaders
    while stages.moves and (denied := set(_denied(stages)) - done):
        path, package = min(denied)
        done.add((path, package))
        with stages.editing() as editors:
            _allow(editors[path], package)
        stages.proposal.notes.append(f"added to the visibility() of {path}: {package}")


def _denied(stages: Stages) -> Iterator[tuple[str, str]]:
    before, now = stages.before, stages.now
    were_broken = {stages.moves(package.id) for package in before.broken(before.seen_package_ids())}
    for package in existing(now, sorted(set(now.differing(before)) - were_broken)):
        found = package.errors and _denial(package.errors[0].message)
        if found and now.may_edit(found["label"]):
            yield now.own_path(found["label"]), found["package"]


def _allow(editor: Editor, package: str) -> None:
    for call in (statement[-1] for statement in editor.tree.file.body):
        if isinstance(call, syntax.Call) and is_call_of(call, "visibility"):
            given = call.arguments[0].value
            if isinstance(given, syntax.List):
                editor.add_string(given, package)
            elif isinstance(given, syntax.String):
                others = [] if given.value == "private" else [given.value]
                editor.replace(given, editor.value_code(sorted([*others, package]), given))
            else:
                editor.add_operand(given, editor.value_code([package], given))
