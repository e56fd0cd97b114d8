"""A `$(location)`, `$(VARIABLE)`, `$<` or `$@` that Bazel cannot expand.

The descriptions in rules/ say which attributes are expanded, and whose labels they may name. What
a rule in Starlark expands is up to its implementation, so there any label of the rule will do,
and a fault is only likely.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

from buildgraph.loading.labels import LOCATION_FUNCTION, LabelError, package_of
from buildgraph.loading.model.attributes import (
    Attribute,
    Branches,
    Select,
    Value,
    is_partly_unknown,
    plain_strings,
)
from buildgraph.loading.model.edges import Certainty, Edge, EdgeKind
from buildgraph.loading.model.targets import Rule
from buildgraph.validate.fault import Fault, FaultKind
from buildgraph.validate.file_sets import FileSet, is_native
from buildgraph.validate.unchecked import Unchecked

if TYPE_CHECKING:
    from buildgraph.validate.faults import Faults
    from buildgraph.validate.region import Region

_VARIABLE = re.compile(
    rf"\$\$|\$\((?P<function>{LOCATION_FUNCTION})[ \t]+"
    r"(?P<label>[^\s()$]+)[ \t]*\)|\$(?P<short>[<@])|\$\((?P<name>[<@]|\w+)\)"
    r"|(?P<shell>\$\{?\w+\}?)"
)
_TEXT_TYPES = ("string", "string_list", "string_dict")
_BUILT_IN = {"BINDIR", "COMPILATION_MODE", "GENDIR", "TARGET_CPU"}
_OF_COMMANDS = {"OUTS", "RULEDIR", "SRCS"}
_OF_LANGUAGES = {
    *("ABI", "ABI_GLIBC_VERSION", "AR", "C_COMPILER", "CC", "CC_FLAGS", "CROSSTOOLTOP", "GCOVTOOL"),
    *("GLIBC_VERSION", "JAVA", "JAVABASE", "LD", "NM", "OBJCOPY", "STACK_FRAME_UNLIMITED", "STRIP"),
}
"""A rule may get these from its own toolchain."""


def find(region: Region) -> Iterator[Fault]:
    for rule, attribute in region.stating(lambda attribute: attribute.locations):
        yield from _of_attribute(region, rule, attribute)
    if region.faults.known.at_least < Certainty.CERTAIN:
        for rule, attribute in region.stating(lambda attribute: attribute.name == "includes"):
            if not rule.rule_class.definition:  # It takes variables, though no `$(location)`.
                yield from _of_attribute(region, rule, attribute._replace(locations=("includes",)))
        for rule in (rule for rule in region.rules if rule.rule_class.definition):
            for attribute in map(rule.rule_class.attributes.__getitem__, rule.attrs):
                if attribute.type in _TEXT_TYPES and not attribute.locations:
                    yield from (f.likely() for f in _of_attribute(region, rule, attribute))


def _of_attribute(region: Region, rule: Rule, attribute: Attribute) -> Iterator[Fault]:
    faults, value = region.faults, rule.attrs[attribute.name]
    if type(value) is list and "$" not in "".join(value):
        return
    whole = Edge(rule.label, "", attribute.name, EdgeKind.VALUE)
    is_command = is_native(rule, "genrule")
    for text, place in _texts(value, whole):
        for found in _VARIABLE.finditer(text):
            name = found["short"] or found["name"]
            if found["label"]:
                yield from _of_location(faults, rule, attribute, found, place)
            elif is_command and name in ("<", "@"):
                is_input = name == "<"
                files = faults.files.of_value(
                    rule.value("srcs") if is_input else list(rule.outputs)
                )
                if _is_miscounted(files):
                    reason = f"needs a single file in '{'srcs' if is_input else 'outs'}'"
                    yield _fault(place, found, reason).likely(not files.is_exact)
            elif found["shell"] and not rule.rule_class.definition:
                yield _fault(place, found, "needs '$$' to keep its dollar sign").likely()
            elif name and _is_unset(region, rule, attribute, name):
                yield _fault(place, found, "needs 'toolchains', or --define, to set it").likely()


def _of_location(
    faults: Faults, rule: Rule, attribute: Attribute, found: re.Match[str], place: Edge
) -> Iterator[Fault]:
    try:
        label = faults.workspace.parse_label(found["label"], package_of(rule.label))
    except LabelError:
        return
    place = place._replace(target=label)
    if label in rule.outputs:
        return
    edges = [edge for edge in rule.edges() if edge.kind is not EdgeKind.REFERENCE]
    named = [edge for edge in edges if edge.target == label]
    usable = [e for e in named if not attribute.locations or e.attribute in attribute.locations]
    if not usable:
        allowed = [name for name in attribute.locations if name in rule.rule_class.attributes]
        where = " or ".join(f"'{name}'" for name in allowed) or "its attributes"
        # Releases of Bazel differ in the attributes that they search, and in following aliases.
        actuals = (each.label for edge in edges for each in faults.actuals(edge.target))
        is_hidden = any(map(is_partly_unknown, map(rule.attrs.get, allowed)))
        is_doubtful = named or is_hidden or label in actuals
        yield _fault(place, found, f"needs {label} in {where}").likely(is_doubtful)
    elif all(e.condition for e in usable) and not faults.conditions.implies(place, usable):
        yield _fault(place, found, f"needs {label} in every configuration that uses it").likely()
    elif not _is_run(faults, label, usable):
        files = faults.files.of(label)
        if files.least < 1 or (files.most > 1 and not found["function"].endswith("s")):
            reason = "needs a single file" if files.least else "needs a file"
            count = files.most if files.least else "none"
            yield _fault(place, found, f"{reason}, and gets {count}").likely(not files.is_exact)


def _is_unset(region: Region, rule: Rule, attribute: Attribute, name: str) -> bool:
    """Where that cannot be told, a variable that a dropped toolchain may have set is unchecked."""
    faults, delta = region.faults, region.delta
    given = _OF_COMMANDS if is_native(rule, "genrule") else _OF_LANGUAGES
    if name in _BUILT_IN or name in given or faults.known.at_least is Certainty.CERTAIN:
        return False
    if name in faults.defines:
        return False
    kept, old = _toolchains(rule), delta.old_rule(rule.label) if delta else None
    dropped = [x for x in _toolchains(old) if delta.renamed(x) not in kept] if delta and old else []
    if old and not dropped and f"$({name})" in "".join(plain_strings([*old.attrs.values()])):
        return False  # It comes from where it came before, such as the command line.
    is_bazels = not rule.rule_class.definition or attribute.name == "args"
    if not kept and attribute.locations and is_bazels:
        return True
    answers = [_spells(faults, label, name) for label in kept] if dropped else []
    if not (delta and dropped) or any(answers):
        return False
    was_set = any(_spells(delta.before, label, name) for label in dropped)
    if was_set and attribute.locations and None not in answers:
        return True
    region.unchecked.append(Unchecked(rule.label, f"may not get $({name})"))
    return False


def _toolchains(rule: Rule) -> list[str]:
    return list(plain_strings(rule.attrs.get("toolchains")))


def _spells(faults: Faults, label: str, name: str) -> bool | None:
    """Whether a target or its rule's file has a variable's name; None if that cannot be read."""
    rule = next(iter(faults.actuals(label)), None)
    definition = rule.rule_class.definition if isinstance(rule, Rule) else ""
    if not (isinstance(rule, Rule) and definition and faults.known.is_on_disk(definition)):
        return None
    from buildgraph.graph.references.text import search

    path, pattern = faults.workspace.path_of(definition) or "", rf"""["']{name}["']|\b{name} *="""
    is_given = name in plain_strings(list(rule.attrs.values()))
    return is_given or any(search(faults.workspace, [path], pattern))


def _is_run(faults: Faults, label: str, uses: list[Edge]) -> bool:
    """Anywhere but in `srcs`, a program stands for its executable alone."""
    is_program = any(isinstance(x, Rule) and x.rule_class.executable for x in faults.actuals(label))
    return is_program and any(edge.attribute != "srcs" for edge in uses)


def _is_miscounted(files: FileSet) -> bool:
    return files.least < 1 or files.most > 1


def _fault(place: Edge, found: re.Match[str], reason: str) -> Fault:
    message = f"{found[0]} in '{place.attribute}' of {place.source} {reason}"
    return Fault.of(FaultKind.EXPANSION, place._replace(target=place.target or found[0]), message)


def _texts(value: Value, place: Edge) -> Iterator[tuple[str, Edge]]:
    """The strings that hold a dollar sign, each with its branch."""
    if isinstance(value, str):
        if "$" in value:
            yield value, place
    elif type(value) is Branches:
        for key, branch in value.choices.items():
            yield from _texts(branch, place._replace(condition=key, branches=value))
    elif type(value) is dict:
        yield from _texts(list(value.values()), place)
    elif type(value) in (Select, list):
        for part in value.parts if type(value) is Select else value:
            yield from _texts(part, place)
