"""The rules that use a toolchain or the workspace's status, which no attribute of theirs names."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import cache

from buildgraph.graph.affected.change import RevisionChange
from buildgraph.graph.affected.used_graph import UsedGraph
from buildgraph.graph.references.starlark_files import loaded_files
from buildgraph.loading.model.edges import EdgeKind
from buildgraph.loading.model.targets import Rule
from buildgraph.loading.workspace import Workspace

_reads_status = re.compile(r"\.(?:info_file|version_file)\b").search
_names_status = re.compile(r"-status\.txt|\{[A-Z][A-Z_]+\}").search


def is_registrable(rule: Rule) -> bool:
    """Whether a pattern of toolchains or platforms may take it in."""
    is_unknown = rule.rule_class.opaque and not rule.stands_for_tests
    return is_unknown or rule.rule_class.kind in ("alias", "platform", "toolchain")


def toolchain_types(change: RevisionChange, label: str) -> set[str] | None:
    """Those that a toolchain has or had. None unless they are the workspace's own, since Bazel and
    the rules that are not on disk ask for others where it cannot be seen."""
    if not change.after.may_edit(label):
        return None
    types = set()
    for rule in filter(None, (state.target(label) for state in (change.before, change.after))):
        is_toolchain = isinstance(rule, Rule) and rule.rule_class.kind == "toolchain"
        name = rule.value("toolchain_type") if isinstance(rule, Rule) and is_toolchain else None
        found = change.after.target(name) if isinstance(name, str) else None
        if not (isinstance(found, Rule) and change.after.may_edit(found.label)):
            return None
        if found.rule_class.kind != "toolchain_type":
            return None
        types.add(found.label)
    return types or None


def toolchain_users(graph: UsedGraph, toolchain_type: str) -> Iterator[str]:
    for edge in graph.labels.get(toolchain_type, ()):
        if edge.attribute != "toolchain_type" or edge.kind is EdgeKind.TOOLCHAIN:
            yield edge.source
    for rule in graph.rules():  # One of our own whose definition could not be evaluated.
        if rule.rule_class.opaque and not rule.rule_class.definition.startswith("@"):
            yield rule.label


def stamped_rules(workspace: Workspace, graph: UsedGraph) -> Iterator[str]:
    """Those that may read what `--workspace_status_command` prints, with `--stamp` or without."""

    @cache
    def is_read_by(definition: str) -> bool:
        paths = loaded_files(workspace, definition) if definition else ()
        return any(_reads_status(workspace.read_text(path) or "") for path in paths)

    for rule in graph.rules():
        kind, stamp = rule.rule_class.kind, rule.value("stamp")
        is_unknown = rule.rule_class.opaque and not kind.endswith(("_library", "_test"))
        if (
            stamp
            or (stamp is None and (is_unknown or is_read_by(rule.rule_class.definition)))
            or any("stamp" in name and value for name, value in rule.attrs.items())
            or _names_status(str(list(rule.attrs.values())))
        ):
            yield rule.label
