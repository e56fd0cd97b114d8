"""An attribute with more or fewer files than it takes."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from typing import TYPE_CHECKING

from buildgraph.loading.model.attributes import (
    Attribute,
    Branches,
    Constraint,
    Select,
    Unknown,
    Value,
    plain_values,
)
from buildgraph.loading.model.targets import Rule
from buildgraph.validate.fault import Fault, FaultKind
from buildgraph.validate.file_sets import is_native

if TYPE_CHECKING:
    from buildgraph.validate.faults import Faults
    from buildgraph.validate.region import Region

_COMPILED = (".c", ".cc", ".cpp", ".cxx", ".c++", ".C", ".cu", ".cl", ".m", ".mm")


def find(region: Region) -> Iterator[Fault]:
    for rule_class, rules, stated in region.groups:
        needed = [
            x.name for x in rule_class.attributes.values() if Constraint.ONE_NEEDED in x.flags
        ]
        for rule in rules if needed else ():
            if not any(map(rule.attrs.get, needed)):
                message = f"{rule.label} needs a value in one of {', '.join(sorted(needed))}"
                yield Fault(FaultKind.WRONG_COUNT, rule.label, min(needed), "", message).likely()
        for rule in rules if "executable" in stated and is_native(rules[0], "genrule") else ():
            if rule.value("executable") and len(rule.outputs) > 1:
                message = f"'outs' of {rule.label} takes only one file, as the rule is executable"
                yield Fault(FaultKind.WRONG_COUNT, rule.label, "outs", "", message)
        for attribute in rule_class.attributes.values():
            for flag in _CHECKS.keys() & attribute.flags:
                if attribute.name in stated or flag == Constraint.NON_EMPTY:
                    yield from _of_attribute(region.faults, rules, attribute, flag)


def _of_attribute(
    faults: Faults, rules: list[Rule], attribute: Attribute, flag: str
) -> Iterator[Fault]:
    name, check = attribute.name, _CHECKS[flag]
    for rule in rules if flag == Constraint.NON_EMPTY else [r for r in rules if name in r.attrs]:
        value = rule.value(name)
        if reason := check(faults, rule, attribute, value):
            message = f"'{name}' of {rule.label} {reason}"
            fault = Fault(FaultKind.WRONG_COUNT, rule.label, name, "", message)
            yield fault.likely(_is_doubtful(faults, flag, value))


def _is_doubtful(faults: Faults, flag: str, value: Value) -> bool:
    """A branch may be for a platform on which nobody builds the rule."""
    is_counted = flag == Constraint.SINGLE_FILE
    return type(value) is Select or (is_counted and not faults.files.of_value(value).is_exact)


def _empty(faults: Faults, rule: Rule, attribute: Attribute, value: Value) -> str:
    return "must not be empty" if _may_be_empty(value) else ""


def _several(faults: Faults, rule: Rule, attribute: Attribute, value: Value) -> str:
    return "takes only one label" if type(value) is list and len(value) > 1 else ""


def _not_single(faults: Faults, rule: Rule, attribute: Attribute, value: Value) -> str:
    files = faults.files.of_value(value)
    if files.most > 1:
        return f"must give a single file, and gives {files.most}"
    return (
        "must give a file, and gives none" if files.least < 1 and not _may_be_empty(value) else ""
    )


def _without_sources(faults: Faults, rule: Rule, attribute: Attribute, value: Value) -> str:
    is_wrong = any(plain_values(value)) and not rule.attrs.get("srcs")
    return "must be empty in a rule without 'srcs'; use 'runtime_deps'" if is_wrong else ""


def _repeated(faults: Faults, rule: Rule, attribute: Attribute, value: Value) -> str:
    endings = attribute.files or ()
    if type(value) is not list or len(value) < 2 or all(label.endswith(endings) for label in value):
        return ""
    sets = [faults.files.of(label) for label in dict.fromkeys(value)]
    counts = Counter(label for each in sets if each.is_exact for label in each.labels)
    repeated = (label for label, count in counts.items() if count > 1)
    twice = next((label for label in repeated if label.endswith(_COMPILED)), None)
    return f"has {twice} twice, through different labels" if twice else ""


def _conflicting(faults: Faults, rule: Rule, attribute: Attribute, value: Value) -> str:
    targets = map(faults.target, dict.fromkeys(value)) if type(value) is list else ()
    counts = Counter(x.attrs.get("constraint_setting") for x in targets if isinstance(x, Rule))
    twice = next((setting for setting, count in counts.items() if setting and count > 1), None)
    return f"has two values of {twice}" if twice else ""


def _may_be_empty(value: Value) -> bool:
    if type(value) is not Select:
        return not value
    return all(
        any(map(_may_be_empty, part.choices.values()))
        if type(part) is Branches
        else type(part) is not Unknown and not part
        for part in value.parts
    )


_CHECKS = {
    Constraint.AT_MOST_ONE.value: _several,
    Constraint.NON_EMPTY.value: _empty,
    Constraint.SINGLE_FILE.value: _not_single,
    Constraint.NEEDS_SRCS.value: _without_sources,
    Constraint.DISTINCT_SETTINGS.value: _conflicting,
    Constraint.DISTINCT_SOURCES.value: _repeated,
}
