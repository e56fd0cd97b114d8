"""A toolchain type that a change leaves without a toolchain, or with one for fewer platforms.

It is a fault if a rule needs the type, and nothing that is registered could give it any more.
Whatever else may fail to resolve is named.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING

from buildgraph.graph.references.files import setting_references
from buildgraph.graph.references.patterns import is_pattern, matches
from buildgraph.graph.references.registered import expanded
from buildgraph.graph.references.text import clue_for, scan
from buildgraph.graph.users import Users
from buildgraph.loading.labels import package_of
from buildgraph.loading.model.attributes import plain_strings
from buildgraph.loading.model.edges import EdgeKind
from buildgraph.loading.model.targets import Rule
from buildgraph.validate.fault import Fault, FaultKind
from buildgraph.validate.file_sets import is_native
from buildgraph.validate.unchecked import Unchecked

if TYPE_CHECKING:
    from buildgraph.validate.faults import Faults
    from buildgraph.validate.region import Region

_LIMITS = ("exec_compatible_with", "target_compatible_with", "target_settings")
_may_register = clue_for(["register_toolchains", "extra_toolchains"])
_OPEN = "may be left without a toolchain"


def find(region: Region) -> Iterator[Fault | Unchecked]:
    if (delta := region.delta) is None:
        return
    needing: dict[str, Rule] = {}
    for rule in delta.rules:
        old = delta.old_rule(rule.label)
        if old and (fresh := _needs(rule) - set(map(delta.renamed, _needs(old)))):
            needing.update(dict.fromkeys(fresh, rule))
    olds = map(delta.before.likely.target, delta.changed)
    is_touched = any(isinstance(x, Rule) and is_native(x, "toolchain", "alias") for x in olds)
    registering = scan(delta.draft.original, delta.draft.contents, _may_register)
    if not (needing or is_touched or any(registering)):
        return
    before, after = _Toolchains(delta.before, delta.renamed), _Toolchains(delta.after, str)
    workspace, users = delta.after.workspace, Users(delta.after.workspace)
    for name in sorted({*before.limits, *needing}):
        is_own = workspace.may_edit(name)
        types = [each.label for each in delta.after.actuals(name)] or [name]
        has = [limits for each in types for limits in after.limits.get(each, ())]
        has = [] if name in before.registered and after.registered.isdisjoint(types) else has
        had = before.limits.get(name, ())
        if all(any(map(old.issuperset, has)) for old in had) and (has or not is_own):
            continue
        aliases = users.walk([name], lambda edge: edge.attribute == "actual")
        uses = [edge for edge in aliases if edge.kind is EdgeKind.TOOLCHAIN]
        user = next((x.source for x in uses if x.attribute == "toolchains"), None)
        old = delta.old_rule(needing[name].label) if name in needing else None
        was_met = any(delta.renamed(x) in before.registered for x in _needs(old)) if old else False
        is_lost = (was_met or name in before.registered) and after.registered.isdisjoint(types)
        if user and is_own and is_lost and not after.has_unseen:
            rule = workspace.package(package_of(user)).rules[user]
            message = f"{user} needs a toolchain of {name}, and none would be left"
            yield Fault.at(FaultKind.LOSS, message, rule.span)
        elif uses or not is_own:
            yield Unchecked(name, _OPEN)


def _needs(rule: Rule) -> set[str]:
    return {edge.target for edge in rule.rule_class.references if edge.attribute == "toolchains"}


class _Toolchains:
    """Those of one state, by type, with all labels under their new names."""

    def __init__(self, faults: Faults, renamed: Callable[[str], str]) -> None:
        workspace = faults.workspace
        edges = (x for x in setting_references(workspace) if x.kind is EdgeKind.REGISTERED)
        targets = [edge.target for edge in edges if edge.attribute.endswith("toolchains")]
        kinds = workspace.kinds(workspace.editable_package_ids())
        declared = [label for label, kind in kinds.items() if kind == "toolchain rule"]
        registered = {x.label for each in expanded(targets, declared) for x in faults.actuals(each)}
        self.has_unseen = any(
            any(
                "toolchain" in kind and not faults.target(x) and matches(target, x)
                for x, kind in kinds.items()
            )
            if is_pattern(target) and workspace.may_edit(target)
            else not faults.target(target)
            for target in targets
        )
        """Whether something is registered that we cannot look into."""
        self.registered: set[str] = set()
        self.limits: dict[str, list[set[tuple[str, str]]]] = defaultdict(list)
        """What each asks of a build. The command line may register those of any other type."""
        for label in [*sorted(registered), *(x for x in declared if x not in registered)]:
            rule = faults.target(label)
            name = rule.attrs.get("toolchain_type") if isinstance(rule, Rule) else None
            if isinstance(rule, Rule) and isinstance(name, str):
                limits = {
                    (x, renamed(each)) for x in _LIMITS for each in plain_strings(rule.attrs.get(x))
                }
                for each in map(renamed, [x.label for x in faults.actuals(name)] or [name]):
                    if label in registered:
                        self.registered.add(each)
                    if label in registered or each not in self.registered:
                        self.limits[each].append(limits)
