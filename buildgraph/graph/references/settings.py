"""The labels within strings: the value of a label flag, a platform's flags, a genquery's query."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from buildgraph.graph.known import past_aliases
from buildgraph.graph.references.patterns import read_target
from buildgraph.loading.model.edges import Certainty, Edge, EdgeKind
from buildgraph.loading.model.label_strings import ATTRIBUTES, LabelString, label_strings
from buildgraph.loading.model.targets import LABEL_SETTINGS, Package, Rule
from buildgraph.starlark.origins import with_origin_of

if TYPE_CHECKING:
    from buildgraph.loading.workspace import Workspace


def string_references(workspace: Workspace, package: Package) -> Iterator[tuple[LabelString, Edge]]:
    for rule in package.rules.values():
        for found in label_strings(rule) if rule.rule_class.kind in ATTRIBUTES else ():
            text, certainty = found.string[found.start : found.end], Certainty.CERTAIN
            if found.setting:
                certainty = takes_label(workspace, read_target(workspace, found.setting))
            is_label = certainty is Certainty.CERTAIN or (
                certainty is Certainty.LIKELY and text.startswith(("//", "@", ":"))
            )
            if is_label and (target := read_target(workspace, text, package.id)):
                target = with_origin_of(found.string, target)
                edge = Edge(rule.label, target, found.attribute, EdgeKind.SETTING)
                yield found, edge._replace(certainty=certainty)


def takes_label(workspace: Workspace, setting: str | None) -> Certainty:
    """That the value of a build setting is a label."""
    rule = workspace.target(past_aliases(workspace, setting)) if setting else None
    if not isinstance(rule, Rule):
        return Certainty.LIKELY
    if rule.rule_class.kind in LABEL_SETTINGS:
        return Certainty.CERTAIN
    is_unknown = rule.rule_class.opaque and not rule.rule_class.kind.startswith("string")
    return Certainty.LIKELY if is_unknown else Certainty.POSSIBLE
