"""Which of the labels that a target names are its dependencies, under a query's flags."""

from __future__ import annotations

from collections.abc import Iterator

from buildgraph.graph.known import forwarding_attribute
from buildgraph.graph.visibility import names_group
from buildgraph.loading.model.attributes import DEPENDENCY_TYPES, known_items, labels_in
from buildgraph.loading.model.edges import EdgeKind, edges_of
from buildgraph.loading.model.targets import GeneratedFile, Package, PackageGroup, Rule, Target
from buildgraph.query.flags import Flags


def dependencies(target: Target, package: Package, flags: Flags) -> list[str]:
    """With repeats. They include the package groups that say who may see the target."""
    if isinstance(target, Rule):
        found = rule_inputs(target, flags)
        # A config_setting is public unless it says otherwise itself.
        takes_default = flags.implicit_deps and target.rule_class.kind != "config_setting"
        if flags.nodep_deps and (takes_default or "visibility" in target.attrs):
            found += visibility_groups(target, package)
        return found
    if isinstance(target, PackageGroup):
        return list(target.includes)
    groups = visibility_groups(target, package)
    return [target.rule, *groups] if isinstance(target, GeneratedFile) else groups


def visibility_groups(target: Target, package: Package) -> list[str]:
    entries = package.visibility(target)
    return list(filter(names_group, entries if type(entries) is list else known_items(entries)))


def rule_inputs(rule: Rule, flags: Flags) -> list[str]:
    """The labels in every branch of a rule's attributes, with the keys of those branches."""
    if flags.tool_deps:
        found = rule.dependencies(none_branches=True)
    else:
        attributes = rule.rule_class.attributes
        found = [
            edge.target
            for name, value in rule.attrs.items()
            for edge in edges_of(rule.label, attributes[name], value)
            if edge.kind is not EdgeKind.REFERENCE
            if not attributes[name].tool
            or (flags.implicit_deps and edge.kind is EdgeKind.SELECT_KEY)
        ]
    if flags.implicit_deps:
        found += _implicit_inputs(rule, flags)
    return found


def _implicit_inputs(rule: Rule, flags: Flags) -> Iterator[str]:
    """The catalogue knows few of the tools of a built-in rule, so none of them is shown."""
    built_in, attributes = not rule.rule_class.definition, rule.rule_class.attributes
    for name in rule.with_own_defaults() if built_in else attributes:
        attribute = attributes.get(name)
        if attribute and attribute.type in DEPENDENCY_TYPES and name not in rule.attrs:
            skipped = (built_in and attribute.default) or (attribute.tool and not flags.tool_deps)
            if not skipped and (default := rule.value(name)):
                yield from (edge.target for edge in edges_of(rule.label, attribute, default))
    if forwarding_attribute(rule) == "build_setting_default":
        yield from labels_in(rule.attrs.get("build_setting_default"), "label")
