"""What depends on the platforms, environments and toolchains that a build chooses."""

from __future__ import annotations

from collections.abc import Container, Iterator
from functools import cache

from buildgraph.graph.references.registered import registrable
from buildgraph.graph.walk import reachable
from buildgraph.loading.model.attributes import plain_strings
from buildgraph.loading.model.edges import EdgeKind
from buildgraph.loading.model.targets import Rule
from buildgraph.validate.delta import Delta
from buildgraph.validate.faults import Faults
from buildgraph.validate.unchecked import Unchecked

_ENVIRONMENTS = ("compatible_with", "restricted_to")
_OF_PLATFORMS = {"exec_compatible_with", "exec_group_compatible_with"}
_PLATFORM_KINDS = {
    "constraint_setting": ("default_constraint_value",),
    "constraint_value": ("constraint_setting",),
    "platform": ("constraint_values", "parents"),
}
"""The attributes that decide which constraints a platform meets."""
_IMPLIED = (EdgeKind.ASPECT, EdgeKind.TOOLCHAIN)


def of_platforms(delta: Delta) -> Iterator[Unchecked]:
    yield from _environments(delta)
    yield from _implied_cycles(delta)
    for rule in delta.rules:
        if not _OF_PLATFORMS.isdisjoint(rule.attrs) or rule.rule_class.kind in _PLATFORM_KINDS:
            yield from _other_platforms(delta, rule)


def _other_platforms(delta: Delta, rule: Rule) -> Iterator[Unchecked]:
    """Which platforms a build uses, and which can run its actions, the command line may decide."""
    if (old := delta.old_rule(rule.label)) is None:
        return

    def named(faults: Faults, each: Rule, names: Container[str]) -> set[str]:
        labels = (edge.target for edge in each.edges() if edge.attribute in names)
        return {y for x in labels for y in [z.label for z in faults.actuals(x)] or [x]}

    kind = rule.rule_class.kind
    names = _PLATFORM_KINDS.get(kind, _OF_PLATFORMS)
    had = set(map(delta.renamed, named(delta.before, old, names)))
    has = named(delta.after, rule, names)
    if kind in _PLATFORM_KINDS:
        if had - has:
            yield Unchecked(rule.label, "a platform may lose a select() branch or a toolchain")
    elif has - had and kind != "toolchain":
        yield Unchecked(rule.label, "no execution platform may meet its new constraints")


def _environments(delta: Delta) -> Iterator[Unchecked]:
    """Bazel wants a rule's dependencies to support all of its own, and no validator judges that."""

    def limits(rule: Rule) -> set[tuple[str, str]]:
        values = ((name, rule.value(name)) for name in _ENVIRONMENTS)
        return {(name, delta.renamed(x)) for name, v in values if v for x in plain_strings(v)}

    target = delta.after.likely.target
    edges = ((target(x.source), target(x.target)) for x in delta.region.new_edges or ())
    for rule, other in (*((x, delta.old_rule(x.label)) for x in delta.rules), *edges):
        if isinstance(rule, Rule) and isinstance(other, Rule) and limits(rule) != limits(other):
            yield Unchecked(rule.label, "its compatible_with or restricted_to may not be met")


def _implied_cycles(delta: Delta) -> Iterator[Unchecked]:
    """An aspect or a toolchain may close a cycle, unless another configuration breaks it."""
    known, workspace = delta.after.likely, delta.after.workspace

    @cache
    def toolchains() -> list[Rule]:
        rules = map(known.target, registrable(workspace, "toolchains"))
        return [rule for rule in rules if isinstance(rule, Rule)]

    @cache
    def implied(label: str) -> list[str]:
        if not isinstance(rule := known.target(label), Rule):
            return []
        if rule.kind == "toolchain_type rule":
            own = (x for x in toolchains() if x.value("toolchain_type") == label)
            return list(plain_strings([x.value("toolchain") for x in own]))
        return [x.target for x in rule.rule_class.references if x.kind in _IMPLIED]

    @cache
    def below(labels: frozenset[str], *, implicitly: bool) -> set[str]:
        def needs(label: str) -> list[str]:
            return [x.target for x in known.edges_from(label)] + implied(label) * implicitly

        return reachable(labels, needs)

    edges = delta.region.new_edges or ()
    reached = below(frozenset(edge.target for edge in edges), implicitly=True)
    for edge in edges if any(map(implied, reached)) else ():
        start = frozenset([edge.target])
        is_closed = edge.source in reached and edge.source in below(start, implicitly=True)
        if is_closed and edge.source not in below(start, implicitly=False):
            yield Unchecked(edge.source, "may be in a cycle through an aspect or a toolchain")
