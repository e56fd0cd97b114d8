"""A key of a `select()` that is no setting, or that always holds together with another key."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import combinations
from typing import TYPE_CHECKING

from buildgraph.loading.labels import DEFAULT_CONDITION
from buildgraph.loading.model.attributes import Branches, Select
from buildgraph.loading.model.targets import Rule
from buildgraph.validate.fault import Fault, FaultKind
from buildgraph.validate.file_sets import is_native

if TYPE_CHECKING:
    from buildgraph.validate.faults import Faults
    from buildgraph.validate.region import Region


def find(region: Region) -> Iterator[Fault]:
    faults = region.faults
    reasons: dict[str, str] = {}
    for rule in region.rules if region.new_edges is not None else ():
        if is_native(rule, "config_setting") and type(rule.attrs.get("values")) is dict:
            yield from _bad_values(faults, rule)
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


def _bad_values(faults: Faults, rule: Rule) -> Iterator[Fault]:
    """Only likely, since the releases of Bazel differ in what a flag takes."""
    from buildgraph.loading.flags.native import BadValue, native_flags

    for name, text in rule.attrs["values"].items():
        try:
            if flag := native_flags().get(name):
                flag.parse(text, faults.workspace.parse_label)
        except BadValue as error:
            message = f"{name} in 'values' of {rule.label}: {error}"
            yield Fault(FaultKind.SELECT_KEY, rule.label, "values", name, message).likely()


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
