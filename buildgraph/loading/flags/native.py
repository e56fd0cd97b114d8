"""What is known of Bazel's own flags, and the one spelling in which their values are compared."""

from __future__ import annotations

import os
import re
from collections.abc import Callable
from functools import cache
from typing import NamedTuple

from buildgraph.loading.labels import LabelError

LabelParser = Callable[[str], str]

FALSE = ("0", "f", "false", "n", "no")
BOOLEANS = dict.fromkeys(["1", "t", "true", "y", "yes"], "1") | dict.fromkeys(FALSE, "0")
_integer = re.compile(
    r"([+-]?)(?:0x([\da-f]{1,16})|0([0-7]{0,21})|([1-9]\d{0,19}))", re.IGNORECASE | re.ASCII
).fullmatch


class BadValue(ValueError):
    """A value that a flag does not take."""


class NativeFlag(NamedTuple):
    """A row of native_flags.tsv, whose head describes the fields."""

    name: str
    type: str
    repeats: str = ""
    default: str = ""
    tools: str = ""
    old_name: str = ""
    letter: str = ""
    implies: str = ""

    @property
    def configures(self) -> bool:
        """Whether it is part of a configuration, so that a `config_setting` may name it."""
        return bool(self.repeats)

    @property
    def many(self) -> bool:
        return self.repeats == "many"

    @property
    def is_switch(self) -> bool:
        """Whether `--name` alone turns it on, and `--noname` off."""
        return self.type in ("bool", "tristate")

    @property
    def domain(self) -> tuple[str, ...]:
        """Every value that it can have; empty if there is no end to them."""
        if self.type == "bool":
            return ("0", "1")
        return tuple(self.type.split("|")) if "|" in self.type and self.default else ()

    def key(self, value: str) -> str:
        """What a repeated flag sets: of its values with one key, only one is in force."""
        if self.type in ("assignment", "variable"):
            return value.partition("=")[0]
        return value.removeprefix("-") if self.name in ("features", "host_features") else ""

    def parse(self, text: str, parse_label: LabelParser) -> list[str]:
        """The values that one use of the flag gives. Only a repeatable list gives several."""
        if self.type not in ("list", "labels"):
            return [parse_value(self.type, text, parse_label)]
        items = text.split(",") if text else []
        if self.type == "labels":
            items = [parse_value("label", item, parse_label) for item in items if item]
        return items if self.many else [",".join(items)]


def parse_value(kind: str, text: str, parse_label: LabelParser) -> str:
    """The canonical spelling of a value. Booleans are `0` and `1`."""
    if kind == "tristate" and text.lower() == "auto":
        return "auto"
    if kind in ("bool", "tristate"):
        if text.lower() not in BOOLEANS:
            raise BadValue(f"'{text}' is not a boolean")
        return BOOLEANS[text.lower()]
    if kind == "int":
        if not (found := _integer(text)):
            raise BadValue(f"'{text}' is not an integer")
        sign, hexadecimal, octal, decimal = found.groups()
        base = 16 if hexadecimal else 10 if decimal else 8
        return str(int(sign + (hexadecimal or decimal or octal or "0"), base))
    if kind == "assignment" and text.find("=") < 1:
        raise BadValue(f"'{text}' is not of the form name=value")
    if kind == "label" and text:
        try:
            return parse_label(text if text.startswith(("/", "@")) else "//" + text)
        except LabelError as error:
            raise BadValue(str(error)) from None
    if "|" in kind:
        if text.lower() not in kind.split("|"):
            raise BadValue(f"'{text}' is not one of {kind.replace('|', ', ')}")
        return text.lower()
    return text


@cache
def native_flags() -> dict[str, NativeFlag]:
    with open(
        os.path.join(os.path.dirname(__file__), "native_flags.tsv"), encoding="utf-8"
    ) as file:
        rows = [line.split("\t") for line in file.read().splitlines() if line[0] != "#"]
    return {row[0]: NativeFlag(*row) for row in rows}


@cache
def spellings() -> dict[str, NativeFlag]:
    """The flags by each way to write them: `--name`, `--old_name` and `-n`."""
    flags = native_flags().values()
    return (
        {f"--{flag.old_name}": flag for flag in flags if flag.old_name}
        | {f"-{flag.letter}": flag for flag in flags if flag.letter}
        | {f"--{flag.name}": flag for flag in flags}
    )
