"""Holds what a lock file of JSON or YAML says against a shape, and places a misfit in its text."""

from __future__ import annotations

import re
from collections.abc import Sequence
from contextlib import suppress
from typing import Any, TypeVar

import msgspec

from buildgraph.loading.managers.manager import LockError

T = TypeVar("T")


def shaped(data: Any, shape: type[T], text: str, kind: str, within: Sequence[str] = ()) -> T:
    """`within` are the keys that lead from the top of the text to the data."""
    try:
        return msgspec.convert(data, shape)
    except msgspec.ValidationError as error:
        offset = offset_of(text, [*within, *_keys(data, shape, str(error))])
        raise LockError(f"this is no {kind} lock file: {error}", offset) from None


def _keys(data: Any, shape: type, complaint: str) -> list[str | int]:
    """msgspec names no key of a mapping, so each entry is tried alone."""
    keys: list[str | int] = []

    def is_at_fault(key: str, value: Any) -> bool:
        for each in reversed([*keys, key]):
            value = {each: value}
        try:
            msgspec.convert(value, shape)
        except msgspec.ValidationError as error:
            return str(error) == complaint
        return False

    for field, index in re.findall(r"\.(\w+)|\[(\d*)\.*\]", complaint.partition("`$")[2]):
        key = int(index) if index else field or next(k for k in data if is_at_fault(k, data[k]))
        keys.append(key)
        data = data[key]
    return keys


def offset_of(text: str, keys: Sequence[str | int]) -> int:
    """Of the entry that the keys lead to. JSON is read as YAML, whose parser keeps places."""
    import yaml

    line = column = 0
    with suppress(yaml.YAMLError, UnicodeError, LookupError):
        loader = getattr(yaml, "CBaseLoader", yaml.BaseLoader)
        node = list(yaml.compose_all(text.replace("\t", " "), loader))[-1]
        for key in keys:
            if isinstance(key, int):
                entry = node = node.value[key]
            else:
                entry, node = [pair for pair in node.value if pair[0].value == key][-1]
            line, column = entry.start_mark.line, entry.start_mark.column
    return line_start(text, line) + column


def line_start(text: str, line: int) -> int:
    return min(sum(len(each) + 1 for each in text.split("\n")[:line]), len(text))
