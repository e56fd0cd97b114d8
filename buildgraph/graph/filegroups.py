"""What labels stand for, through filegroups, aliases and the rules that generate files."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, NamedTuple

from buildgraph.graph.known import KnownTargets, forwarding_attribute
from buildgraph.loading.labels import path_in_repository, repository_of
from buildgraph.loading.model.edges import Certainty, Edge, EdgeKind, edges_of
from buildgraph.loading.model.targets import Rule, Target

if TYPE_CHECKING:
    from buildgraph.loading.workspace import Workspace

_GIVEN = (EdgeKind.VALUE, EdgeKind.POSSIBLE)


class Listed(NamedTuple):
    label: str
    condition: str | None = None
    """The key of the `select()` branch that lists it."""


def group_attribute(rule: Rule) -> str | None:
    """For a filegroup or an alias, the attribute whose targets stand in its place."""
    return "srcs" if rule.rule_class.kind == "filegroup" else forwarding_attribute(rule)


def edges_in(rule: Rule, attributes: Iterable[str]) -> list[Edge]:
    """The labels that these attributes are given, in every branch."""
    found = []
    for name in filter(rule.attrs.__contains__, attributes):
        for edge in edges_of(rule.label, rule.rule_class.attributes[name], rule.attrs[name]):
            if edge.kind in _GIVEN or name == "build_setting_default":
                found.append(edge)
    return found


def members(
    entries: Sequence[Listed],
    target_of: Callable[[str], Target | None],
    outputs: Callable[[Rule], Sequence[str]] = lambda rule: rule.outputs,
) -> Iterator[tuple[Listed, Target | None]]:
    """In order and once each, what is no group. A rule's outputs come after the rule."""
    pending, seen = [*reversed(entries)], set()
    while pending:
        label, condition = entry = pending.pop()
        if label in seen:
            continue
        seen.add(label)
        target = target_of(label)
        if isinstance(target, Rule) and (attribute := group_attribute(target)):
            edges = reversed(edges_in(target, [attribute]))
            pending += (Listed(edge.target, condition or edge.condition) for edge in edges)
        else:
            yield entry, target
            if isinstance(target, Rule):
                pending += (Listed(output, condition) for output in outputs(target)[::-1])


def provided(workspace: Workspace, labels: Iterable[str]) -> dict[str, str]:
    """The paths that targets put among their users' inputs, each with its label."""
    known = KnownTargets(workspace, Certainty.LIKELY)
    found = members([*map(Listed, labels)], known.target, _given_outputs)
    ends = (x.label for x, target in found if has_path(target) and not _given_outputs(target))
    return {place_of(workspace, label): label for label in ends}


def _given_outputs(target: Target | None) -> Sequence[str]:
    """A user of the rule does not get the implicit ones."""
    return target.outputs if isinstance(target, Rule) and "outs" in target.attrs else ()


def place_of(workspace: Workspace, label: str) -> str:
    """Its path, or `@repository/path` if the workspace does not hold it."""
    outside = f"@{repository_of(label)}/{path_in_repository(label)}"
    return workspace.own_path(label) or outside


def has_path(target: Target | None) -> bool:
    """Nothing finds a library by the path that its label spells."""
    return not (isinstance(target, Rule) and target.rule_class.kind.endswith("library"))
