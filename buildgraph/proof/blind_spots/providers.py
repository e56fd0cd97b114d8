"""The providers and tools that a rule in Starlark may want, where its text does not tell."""

from __future__ import annotations

from collections.abc import Iterator

from buildgraph.graph.filegroups import edges_in
from buildgraph.loading.files import is_bzl_file
from buildgraph.loading.model.edges import Edge, EdgeKind
from buildgraph.loading.model.targets import Rule
from buildgraph.validate.delta import Delta
from buildgraph.validate.faults import Faults
from buildgraph.validate.implementations import Implementations
from buildgraph.validate.providers import OTHERS
from buildgraph.validate.unchecked import Unchecked


def of_providers(delta: Delta) -> Iterator[Unchecked]:
    yield from _untold_providers(delta)
    yield from _undeclared_providers(delta)
    yield from _unjudged_tools(delta)


def _untold_providers(delta: Delta) -> Iterator[Unchecked]:
    """The new dependencies on rules in Starlark, where their text does not show what is wanted."""
    faults = delta.after
    for edge in delta.region.new_edges or ():
        user = faults.target(edge.source)
        attribute = isinstance(user, Rule) and user.rule_class.attributes.get(edge.attribute)
        if attribute and attribute.providers and edge.kind is EdgeKind.VALUE:
            for rule in faults.actuals(edge.target):
                if isinstance(rule, Rule) and rule.rule_class.definition:
                    given = {*faults.shown(rule), *(rule.rule_class.provides or ())}
                    if not any(map(given.issuperset, attribute.providers)):
                        yield Unchecked(rule.label, f"may not provide {attribute.providers[0][0]}")


def _undeclared_providers(delta: Delta) -> Iterator[Unchecked]:
    """A provider that all of an attribute's targets had and a new one lacks, if the rule reads it
    though the attribute does not ask for it."""

    def given(faults: Faults, label: str) -> set[str]:
        rules = (x for x in faults.actuals(label) if isinstance(x, Rule))
        return {
            name
            for x in rules
            for name in x.rule_class.provides
            or (faults.shown(x) if x.rule_class.definition else ())
        }

    implementations = delta.after.workspace.shared(Implementations)
    users = {x.label for x in delta.rules if x.rule_class.definition}
    for edge in (x for x in delta.region.new_edges or () if x.source in users):
        old = delta.old_rule(edge.source) if edge.kind is EdgeKind.VALUE else None
        attribute = old.rule_class.attributes.get(edge.attribute) if old else None
        if not (old and attribute and old.rule_class.definition) or attribute.modelled:
            continue
        if attribute.providers or not delta.after.actuals(edge.target):
            continue
        had = [given(delta.before, x.target) for x in edges_in(old, (edge.attribute,))]
        lost = set.intersection(*had) - given(delta.after, edge.target) if had else set()
        for name in sorted(lost - {OTHERS, "DefaultInfo", "executable"}):
            if implementations.takes_for_granted(old.rule_class, name):
                yield Unchecked(edge.target, f"may not provide {name}")


def _unjudged_tools(delta: Delta) -> Iterator[Unchecked]:
    """A tool of another kind for an aspect that no rule has, and so no validator sees."""
    draft = delta.draft
    for path in (
        x for x, text in draft.contents.items() if is_bzl_file(x) and text and b"aspect" in text
    ):
        judged = {
            edge[1:3] for group in delta.region.groups for edge in group.rule_class.references
        }
        had = {
            (edge.attribute, kind)
            for edge, kind in _tools(delta.before, draft.sources.get(path, path))
        }
        for edge, kind in _tools(delta.after, path):
            if edge[1:3] not in judged and (edge.attribute, kind) not in had:
                yield Unchecked(edge.target, "may not suit the aspect that takes it")


def _tools(faults: Faults, path: str) -> Iterator[tuple[Edge, str]]:
    label = faults.workspace.label_at(path)
    for edge in faults.workspace.definitions(label) if label else ():
        if edge.kind is EdgeKind.ASPECT:
            yield from ((edge, each.kind) for each in faults.actuals(edge.target))
