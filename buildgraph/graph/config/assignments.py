"""What a list of flags leaves in each variable, and which flag put it there."""

from __future__ import annotations

from collections.abc import Iterable
from typing import NamedTuple, TypeAlias

from buildgraph.diagnostics import suggestion
from buildgraph.graph.config.definitions import Definitions
from buildgraph.graph.config.variables import BuildSetting, Kind, unknown_requirement
from buildgraph.loading.flags.native import BadValue, native_flags
from buildgraph.loading.flags.parser import Flag
from buildgraph.loading.labels import LabelError, package_of
from buildgraph.loading.model.targets import Rule


class Given(NamedTuple):
    values: list[str]
    flag: Flag | None
    """None for a default."""


Assignments: TypeAlias = dict[str, list[Given]]
"""By the name of a native flag, or the label of a build setting. Only a repeatable has several."""


def assign(definitions: Definitions, flags: Iterable[Flag]) -> Assignments:
    assignments: Assignments = {}
    for flag in _with_implied(flags):
        try:
            found = (_native if flag.is_native else _build_setting)(definitions, flag)
        except (BadValue, LabelError) as error:
            raise flag.error(str(error)) from None
        if found:
            name, values, repeatable = found
            if not repeatable:
                assignments.pop(name, None)
            assignments.setdefault(name, []).append(Given(values, flag))
    return assignments


def _with_implied(flags: Iterable[Flag]) -> Iterable[Flag]:
    for flag in flags:
        if flag.is_native and (implied := native_flags()[flag.name].implies):
            name, _, value = implied.removeprefix("--").partition("=")
            yield flag._replace(name=name, value=value)
        yield flag


def _native(definitions: Definitions, flag: Flag) -> tuple[str, list[str], bool] | None:
    native = native_flags()[flag.name]
    if not native.configures:
        return None
    values = native.parse(flag.value, definitions.workspace.parse_label)
    if native.name == "platforms":  # Bazel keeps only the first.
        values = [values[0].partition(",")[0]]
    return native.name, values, native.many


def _build_setting(definitions: Definitions, flag: Flag) -> tuple[str, list[str], bool]:
    workspace = definitions.workspace
    label = workspace.parse_label(flag.name)
    target = definitions.find(label)
    setting = BuildSetting.of(target) if isinstance(target, Rule) else None
    if setting is None:
        reason = definitions.why_unseen(label, target)
        if reason and (target or label.startswith("@")):
            label = target.label if target else label
            return label, [unknown_requirement(label, flag.value).value], False
        if target:
            raise BadValue(f"{label} is a {target.kind}, not a build setting")
        if not reason:
            others = workspace.package(package_of(label)).rules.values()
            hint = suggestion(label, (rule.label for rule in others if BuildSetting.of(rule)))
            reason = f"there is no such target{hint}"
        raise BadValue(f"unknown flag {label}: {reason}")
    if setting.variable.kind is not Kind.FLAG:
        raise BadValue(f"{label} is a build setting, but no flag: only a transition can set it")
    if flag.bare and setting.type != "bool":
        raise BadValue(f"{label} is not a boolean, and needs a value: --{flag.name}=VALUE")
    values = setting.parse(flag.value, workspace.parse_label)
    return setting.variable.name, values, setting.repeatable
