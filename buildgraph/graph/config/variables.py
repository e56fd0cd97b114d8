"""What a condition can ask about: native flags, build settings and constraint settings.

All three are variables that hold canonical strings, and every condition is a set of requirements
that a variable hold a value. Matching and reasoning need to know no more than that.
"""

from __future__ import annotations

from enum import Enum
from typing import NamedTuple

from buildgraph.loading.flags.native import BadValue, LabelParser, NativeFlag, parse_value
from buildgraph.loading.model.attributes import Select
from buildgraph.loading.model.targets import LABEL_SETTINGS, Rule

COMPILER = "@bazel_tools//tools/cpp:compiler"

_TYPES_OF_DEFAULTS = {bool: "bool", int: "int", list: "string_list", str: "string"}


class Kind(Enum):
    NATIVE = "native flag"
    FLAG = "build setting that is a flag"
    FIXED = "build setting that only a transition can set"
    CONSTRAINT = "constraint setting"
    COMPILER = "name of the C++ toolchain's compiler"
    UNKNOWN = "setting whose definition cannot be seen, or whose value a rule computes"


class Variable(NamedTuple):
    kind: Kind
    name: str
    """The name of a native flag; otherwise a label."""
    key: str = ""
    """For a flag such as `--define`, each of whose keys is a variable of its own."""
    many: bool = False
    """Whether it can hold several values at once."""
    domain: tuple[str, ...] = ()
    """Every value that it can hold; empty if there is no end to them."""
    default: tuple[str, ...] = ()
    """Of a build setting or a constraint setting."""
    boolean: bool = False

    def spell(self, value: str) -> str:
        """The flag that gives it a value; for a constraint setting, the value's label."""
        if self.kind is Kind.CONSTRAINT:
            return value
        if self.kind is Kind.UNKNOWN and self.key:
            return self.name if self.key == value else f"{value} as the more specialised"
        name = "compiler" if self.kind is Kind.COMPILER else self.name
        if self.boolean:
            return f"--{name}" if value == "1" else f"--no{name}"
        return f"--{name}={value}"


class Requirement(NamedTuple):
    variable: Variable
    value: str

    def __str__(self) -> str:
        return self.variable.spell(self.value)


def native_requirement(flag: NativeFlag, value: str) -> Requirement:
    key = flag.key(value)
    many, boolean = flag.many and not key, flag.type == "bool"
    return Requirement(Variable(Kind.NATIVE, flag.name, key, many, flag.domain, (), boolean), value)


def unknown_requirement(label: str, text: str) -> Requirement:
    """Without its type, the spellings of a boolean are taken to mean the same."""
    try:
        text = parse_value("bool", text, str)
    except BadValue:
        return Requirement(Variable(Kind.UNKNOWN, label, many=True), text)
    return Requirement(Variable(Kind.UNKNOWN, label, many=True, boolean=True), text)


class BuildSetting(NamedTuple):
    variable: Variable
    type: str
    repeatable: bool = False
    allowed: tuple[str, ...] = ()
    """The `values` of skylib's string settings."""

    @classmethod
    def of(cls, rule: Rule) -> BuildSetting | None:
        rule_class = rule.rule_class
        default = rule.value("build_setting_default")
        if rule_class.kind == "config_feature_flag":
            kind, flag, default = "string", False, rule.value("default_value") or ""
        elif rule_class.kind in LABEL_SETTINGS:
            kind, flag = "label", rule_class.kind == "label_flag"
        elif rule_class.opaque:
            kind = next((t for c, t in _TYPES_OF_DEFAULTS.items() if isinstance(default, c)), "")
            flag = True
        else:
            kind, flag = rule_class.build_setting, rule_class.flag
        if not kind or default is None or type(default) is Select:
            return None
        items = default if isinstance(default, list) else [default]
        variable = Variable(
            Kind.FLAG if flag else Kind.FIXED,
            rule.label,
            many=kind in ("string_list", "string_set") or rule_class.repeatable,
            domain=("0", "1") if kind == "bool" else (),
            default=tuple(str(int(item) if kind == "bool" else item) for item in items),
            boolean=kind == "bool",
        )
        skylib = rule_class.definition.endswith("//rules:common_settings.bzl")
        allowed = rule.value("values") if skylib and kind == "string" else None
        allowed = tuple(allowed) if isinstance(allowed, list) else ()
        return cls(variable, kind, rule_class.repeatable, allowed)

    def parse(self, text: str, parse_label: LabelParser) -> list[str]:
        """The values that one use of the flag gives."""
        if self.variable.many and not self.repeatable:
            return text.split(",") if text else []
        if self.allowed and text not in self.allowed:
            raise BadValue(f"'{text}' is not one of {', '.join(self.allowed)}")
        return [parse_value(self.type, text, parse_label)]
