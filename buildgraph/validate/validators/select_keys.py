"""A key of a `select()` that is no setting, or that always holds together with another key."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from functools import cache
from itertools import combinations
from typing import TYPE_CHECKING

from buildgraph.loading.labels import DEFAULT_CONDITION
from buildgraph.loading.model.attributes import Branches, Select, selects_in
from buildgraph.loading.model.edges import Edge, EdgeKind
from buildgraph.loading.model.targets import Rule
from buildgraph.validate.fault import Fault, FaultKind
from buildgraph.validate.file_sets import is_native
from buildgraph.validate.unchecked import Unchecked

if TYPE_CHECKING:
    from buildgraph.validate.delta import Delta
    from buildgraph.validate.faults import Faults
    from buildgraph.validate.region import Region


def find(region: Region) -> Iterator[Fault | Unchecked]:
    faults = region.faults
    reasons: dict[str, str] = {}
    keys_gained = [x for x in region.new_edges or () if x.kind is EdgeKind.SELECT_KEY]
    if region.delta and keys_gained:
        yield from _unresolved(region.delta, keys_gained)
    for rule in [rule for rule in region.rules if Select in map(type, rule.attrs.values())]:
        for name, value in rule.attrs.items():
            for part in value.parts if type(value) is Select else ():
                keys = part.choices.keys() - {DEFAULT_CONDITION} if type(part) is Branches else ()
                for key in sorted(keys):
                    if key not in reasons:
                        reasons[key] = _fault_reason(faults, key)
                    if reasons[key]:
                        message = f"{rule.label} selects on {key}, but {reasons[key]}"
                        yield Fault(FaultKind.SELECT_KEY, rule.label, name, key, message)
                settled = region.settled.get(rule.label, frozenset())
                if region.new_edges is not None and len(keys) > 1 and not settled >= set(keys):
                    yield from _ambiguous(faults, rule, name, part)


def _unresolved(delta: Delta, edges: Iterable[Edge]) -> Iterator[Unchecked]:
    """A new key may leave a configuration with no branch, or with two. Whether anyone builds in
    that configuration cannot be told."""
    conditions = delta.after.conditions
    is_possible = cache(conditions.is_possible)
    for label, name in sorted({(x.source, x.attribute) for x in edges}):
        old, new = delta.old_rule(label), delta.after.likely.target(label)
        if old and isinstance(new, Rule):
            had = [with_renamed_keys(x, delta.renamed) for x in selects_in(old.attrs.get(name))]
            for branches in selects_in(new.attrs.get(name)):
                if is_possible(*map(conditions.resolves, had), -conditions.resolves(branches)):
                    yield Unchecked(label, "a select() may match no branch, or two")


def with_renamed_keys(branches: Branches, renamed: Callable[[str], str]) -> Branches:
    return branches._replace(choices={renamed(k): x for k, x in branches.choices.items()})


def _fault_reason(faults: Faults, key: str) -> str:
    for actual in faults.actuals(key):
        is_rule = isinstance(actual, Rule)
        if isinstance(actual, Rule):
            definition = actual.rule_class.definition
            # A stand-in's rule may really be a macro that makes a setting.
            is_stand_in = definition and not faults.known.is_on_disk(definition)
            if is_stand_in or is_native(actual, "config_setting", "constraint_value"):
                continue
        if is_rule or not faults.absence(actual.label):
            subject = "it" if actual.label == key else actual.label
            return f"{subject} is a {actual.kind}, and no config_setting or constraint_value"
    return ""


def _ambiguous(faults: Faults, rule: Rule, attribute: str, branches: Branches) -> Iterator[Fault]:
    """Only likely, since placeholders that never hold often have one and the same definition."""
    choices, conditions = branches.choices, faults.conditions
    for first, second in combinations(sorted(choices.keys() - {DEFAULT_CONDITION}), 2):
        if choices[first] != choices[second]:
            cases = [list(conditions.cases(key)) for key in (first, second)]
            if all(len(each) == 1 and not each[0].unknown for each in cases):
                one, other = cases[0][0], cases[1][0]
                is_same = set(one.requirements) == set(other.requirements)
                if is_same and not (one.refines(other) or other.refines(one)):
                    message = (
                        f"'{attribute}' of {rule.label} is ambiguous:"
                        f" {first} and {second} always hold together"
                    )
                    yield Fault(
                        FaultKind.SELECT_KEY, rule.label, attribute, first, message
                    ).likely()
