"""A target of a kind, or a file of a type, that an attribute does not take.

The constraints are those of the rule's own definition, or of its description in rules/. Aliases
are followed in all their branches.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from buildgraph.diagnostics import Note, some_of
from buildgraph.graph.known import forwarding_attribute
from buildgraph.loading.labels import package_of
from buildgraph.loading.model.attributes import (
    DEPENDENCY_TYPES,
    Attribute,
    Constraint,
    Select,
    Value,
    labels_in,
    plain_values,
)
from buildgraph.loading.model.edges import Certainty, Edge, EdgeKind
from buildgraph.loading.model.targets import GeneratedFile, Rule, SourceFile, Target
from buildgraph.validate.fault import Fault, FaultKind
from buildgraph.validate.file_sets import is_native

if TYPE_CHECKING:
    from buildgraph.validate.faults import Faults
    from buildgraph.validate.region import Region

_NEVER_EXECUTABLE = ("_library", "_import", "_setting", "_suite", "_value")
_NO_FILES = "which gives none of the files that it takes"
_MADE = {
    "cc_binary": (".exe",),
    "cc_library": (".a", ".lo", ".so"),
    "java_library": (".jar",),
    "py_binary": (".py",),
}
"""The types of the files that native rules give, besides a program of the rule's name."""


def find(region: Region) -> Iterator[Fault]:
    faults = region.faults
    for rule_class, rules, stated in region.groups:
        for attribute in filter(_is_constrained, rule_class.attributes.values()):
            if attribute.name in stated or (attribute.default and not attribute.modelled):
                yield from _of_attribute(region, rules, attribute)
        for tool in filter(_is_constrained, rule_class.tools):
            for label in _labels(tool.default, tool):
                edges = (Edge(rule.label, label, tool.name, EdgeKind.ASPECT) for rule in rules)
                yield from (fault for edge in edges for fault in _of_edge(faults, tool, edge))
    for rule, attribute in region.stating(lambda each: Constraint.SAME_PACKAGE in each.flags):
        for label in _labels(rule.attrs[attribute.name], attribute):
            edge = Edge(rule.label, label, attribute.name, EdgeKind.VALUE)
            # Bazel looks at the package of an alias's target, and not at that of a group's files.
            actuals = faults.actuals(edge.target)
            if any(package_of(each.label) != package_of(rule.label) for each in actuals):
                yield _fault(edge, "which must lie in the rule's own package")


def _of_attribute(region: Region, rules: list[Rule], attribute: Attribute) -> Iterator[Fault]:
    """Most labels are files of the right type, or libraries of a kind that has passed before."""
    faults, name = region.faults, attribute.name
    default = None if attribute.modelled else attribute.default
    labels: set[str] = set()
    for rule in rules:
        value = rule.attrs.get(name, default)
        named = value if type(value) is list else _labels(value, attribute)
        settled = region.settled.get(rule.label)
        labels.update(set(named) - settled if settled else named)
    endings = tuple(filter(None, attribute.files or ()))
    goes_by_kind = attribute.providers and not attribute.flags
    passed: set[int] = set()
    wrong = set()
    for label in (each for each in labels if not each.endswith(endings)):
        target = faults.target(label)
        kind = id(target.rule_class) if type(target) is Rule else 0
        if kind not in passed and any(
            _of_edge(faults, attribute, Edge("", label, name, EdgeKind.VALUE))
        ):
            wrong.add(label)
        elif goes_by_kind and isinstance(target, Rule) and not forwarding_attribute(target):
            passed.add(kind)
    for rule in rules if wrong else ():
        for label in filter(wrong.__contains__, _labels(rule.attrs.get(name, default), attribute)):
            yield next(_of_edge(faults, attribute, Edge(rule.label, label, name, EdgeKind.VALUE)))


def _labels(value: Value, attribute: Attribute) -> list[str]:
    parts = plain_values(value) if value else ()
    return [label for part in parts for label in labels_in(part, attribute.type)]


def _is_constrained(attribute: Attribute) -> bool:
    is_limited = attribute.files not in (None, ("",)) or attribute.providers or attribute.rules
    return "label" in attribute.type and bool(is_limited or attribute.flags)


def _of_edge(faults: Faults, attribute: Attribute, edge: Edge) -> Iterator[Fault]:
    target = faults.target(edge.target)
    actuals = faults.actuals(edge.target)
    for actual in [target] if target and Constraint.TESTS in attribute.flags else actuals:
        reason = _fault_reason(faults, attribute, actual)
        if reason and not faults.absence(actual.label):
            via = "" if actual.label == edge.target else f"which stands for {actual.label}, "
            # Another branch of the alias may be the only one that this rule ever sees.
            is_doubtful = isinstance(target, Rule) and type(target.value("actual")) is Select
            # A glob that matches nothing may be in a file that is meant for another repository.
            is_doubtful |= reason.startswith(_NO_FILES) and not faults.files.of(actual.label).most
            # What is no dependency is judged only where it is used, as a toolchain is.
            is_doubtful |= attribute.type not in DEPENDENCY_TYPES
            note = Note(f"{actual.label} is declared here", actual.span)
            notes = [note] if isinstance(actual, Rule) else []
            yield _fault(edge, via + reason, *notes).likely(is_doubtful)


def _fault(edge: Edge, reason: str, *notes: Note) -> Fault:
    message = f"{edge.source} has {edge.target} in '{edge.attribute}', {reason}"
    return Fault.of(FaultKind.WRONG_KIND, edge, message, *notes)


def _fault_reason(faults: Faults, attribute: Attribute, target: Target) -> str:
    endings, flags = attribute.files, attribute.flags
    if isinstance(target, SourceFile | GeneratedFile):
        if endings is None or target.label.endswith(endings):
            return ""
        return f"a file, where only {_shown(endings)} allowed" if endings else "a file and no rule"
    if not isinstance(target, Rule):
        return ""
    rule_class, what = target.rule_class, f"a {target.kind}"
    is_described = rule_class.provides is not None or faults.known.is_on_disk(
        rule_class.definition or "//"
    )
    if not is_described:  # A stand-in's rule may really be a macro.
        return ""
    if Constraint.TESTS in flags and not (rule_class.test or is_native(target, "test_suite")):
        return f"{what}, which is neither a test nor a test_suite"
    if Constraint.BUILD_SETTINGS in flags and _is_no_flag(faults, target):
        return f"{what}, which is no build setting"
    if Constraint.EXECUTABLE in flags and _cannot_run(faults, target):
        return f"{what}, which is not executable"
    if attribute.providers or attribute.rules:
        return _lacking(faults, attribute, target)
    if endings and endings != ("",) and _gives_none(faults, target, endings):
        return f"{_NO_FILES}: only {_shown(endings)} allowed"
    return ""


def _is_no_flag(faults: Faults, rule: Rule) -> bool:
    returned = None if rule.rule_class.build_setting else faults.returned(rule)
    is_plain = returned is not None and "FeatureFlagInfo" not in returned
    return is_plain or rule.rule_class.provides is not None


def _gives_none(faults: Faults, rule: Rule, endings: tuple[str, ...]) -> bool:
    files = faults.files.of(rule.label)
    if files.is_exact or (not files.most and faults.known.at_least < Certainty.CERTAIN):
        return not any(label.endswith(endings) for label in files.labels)
    made = _MADE.get(rule.rule_class.kind) if not rule.rule_class.definition else None
    if rule.attrs.get("linkshared"):
        made = (".so", ".dylib", ".dll")
    return made is not None and not any(x.endswith(endings) for x in (rule.label, *made))


def _lacking(faults: Faults, attribute: Attribute, rule: Rule) -> str:
    if rule.rule_class.kind in attribute.rules:
        return ""
    if not attribute.providers:
        return f"a {rule.kind}, where only {some_of(attribute.rules)} may stand"
    described = rule.rule_class.provides
    provided = faults.returned(rule) if described is None else set(described)
    if provided is None or any(provided.issuperset(each) for each in attribute.providers):
        return ""
    wanted = " or ".join(" and ".join(each) for each in attribute.providers)
    return f"a {rule.kind}, which does not provide {wanted}"


def _cannot_run(faults: Faults, rule: Rule) -> bool:
    if is_native(rule, "filegroup", "genrule"):
        files = faults.files.of(rule.label)
        is_plain_genrule = is_native(rule, "genrule") and not rule.value("executable")
        return is_plain_genrule or (files.is_exact and len(files.labels) != 1)
    if not rule.rule_class.definition:
        return rule.rule_class.kind.endswith(_NEVER_EXECUTABLE) and not is_native(
            rule, "sh_library"
        )
    returned = None if rule.rule_class.executable else faults.returned(rule)
    return returned is not None and "executable" not in returned


def _shown(endings: tuple[str, ...]) -> str:
    return f"{some_of(endings)} {'is' if len(endings) == 1 else 'are'}"
