"""Starlark values into the plain values of attributes (loading/model/attributes.py), and back."""

from __future__ import annotations

from collections.abc import Callable, Iterable

from buildgraph.loading.bazel.depsets import Depset
from buildgraph.loading.bazel.label import LABEL_VALUES, Label, canonical
from buildgraph.loading.bazel.opaque import Opaque, is_label_like, possible_labels
from buildgraph.loading.bazel.selects import Choice, Selector
from buildgraph.loading.labels import RepositoryMapping, usual_label
from buildgraph.loading.model.attributes import (
    ENTRY_TYPES,
    KEY_AND_VALUE_TYPES,
    LABEL_TYPES,
    Attribute,
    Branches,
    Select,
    Unknown,
    Value,
)
from buildgraph.starlark.errors import StarlarkError
from buildgraph.starlark.origins import with_origin_of
from buildgraph.starlark.sets import Set
from buildgraph.starlark.values import (
    FALSE,
    TRUE,
    Bool,
    Object,
    from_unicode,
    to_unicode,
    type_name,
)


class _UnknownPartError(Exception):
    """An opaque value stands where a plain one should."""

    def __init__(self, part: Opaque) -> None:
        self.part = part


def _wrong(wanted: str, value: Object) -> Exception:
    if type(value) is Opaque:
        return _UnknownPartError(value)
    return StarlarkError(f"expected {wanted}, not a {type_name(value)}")


class Converter:
    """Converts the values that are given in one package."""

    def __init__(self, package: str, mapping: RepositoryMapping, *, trace: bool) -> None:
        self.package = package
        self.labels: set[str] = set()
        """All that it has converted."""
        self.unknowns: set[str] = set()
        """The opaque symbols whose results went into a value."""
        self.select_keys: set[str] = set()
        self.spend: Callable[[int], object] = lambda steps: None
        """Counts its work against the limits of the thread that it works for."""
        self._mapping = mapping
        self._trace = trace
        self._parsed: dict[Object, str] = {}

    def _labels(self, values: Iterable[Object]) -> list[str]:
        found, package = [], self.package
        for written in values:
            usual = type(written) is str and usual_label(written, package)
            found.append(usual or self._unusual(written))
        self.labels.update(found)
        return found

    def _unusual(self, written: Object) -> str:
        if not isinstance(written, LABEL_VALUES):
            raise _wrong("a label", written)
        if self._trace or written not in self._parsed:  # Equal strings differ in their origins.
            self._parsed[written] = canonical(written, self.package, self._mapping)
        return self._parsed[written]

    def label(self, written: Object) -> str:
        return self._labels([written])[0]

    def value(self, attribute: Attribute, value: Object) -> Value:
        kind = attribute.type
        if type(value) is not Selector:
            try:
                return self._list(kind, value) if kind in ENTRY_TYPES else self.plain(kind, value)
            except _UnknownPartError as error:
                return Select(tuple(self._parts(kind, value, error.part)))
        if not attribute.configurable:
            raise StarlarkError("it cannot hold a select()")
        adds = kind in ENTRY_TYPES or kind in KEY_AND_VALUE_TYPES or kind in ("string", "int")
        if len(value.parts) > 1 and not adds and Opaque not in map(type, value.parts):
            raise StarlarkError(f"values of type {kind} cannot be added")
        parts: list[Value] = []
        for part in value.parts:
            if type(part) is Choice:
                parts.append(self._branches(attribute, part))
            else:
                converted = self.value(attribute, part)
                parts += converted.parts if type(converted) is Select else [converted]
        return Select(tuple(parts))

    def _branches(self, attribute: Attribute, choice: Choice) -> Branches | Unknown:
        choices = {}
        self.spend(8 * len(choice.branches))
        for key, branch in choice.branches.items():
            if type(branch) is Selector:
                raise StarlarkError("a branch of a select() cannot hold another select()")
            if type(key) is Opaque:
                return self._unknown(attribute.type, key, choice.branches)
            choices[self.label(key)] = None if branch is None else self.value(attribute, branch)
        self.select_keys.update(choices)
        return Branches(
            choices, self.string(choice.no_match_error), choice.span if self._trace else None
        )

    def _parts(self, kind: str, value: Object, unknown: Opaque) -> list[Value]:
        """A value with something opaque in it, as a sum that keeps what is known."""
        if kind not in ENTRY_TYPES or not isinstance(value, list | tuple):
            return [self._unknown(kind, unknown, value)]
        parts: list[Value] = []
        for entry in value:
            if type(entry) is Opaque:
                parts.append(self._unknown(kind, entry, entry))
            elif parts and type(parts[-1]) is list:
                parts[-1].append(self.plain(ENTRY_TYPES[kind], entry))
            else:
                parts.append([self.plain(ENTRY_TYPES[kind], entry)])
        return parts

    def _unknown(self, kind: str, opaque: Opaque, value: Object) -> Unknown:
        self.unknowns.add(opaque.symbol)
        given = possible_labels([value], self.spend)
        labels = self.valid_labels([x for x in given if kind in LABEL_TYPES or is_label_like(x)])
        return Unknown(opaque.symbol, labels)

    def valid_labels(self, candidates: list[Object]) -> tuple[str, ...]:
        found = []
        for candidate in candidates:
            try:
                found.append(self.label(candidate))
            except StarlarkError:
                continue
        return tuple(found)

    def plain(self, kind: str, value: Object) -> Value:
        if kind in ENTRY_TYPES:
            return self._list(kind, value)
        if kind == "string":
            return self.string(value)
        if kind in KEY_AND_VALUE_TYPES:
            return self._dict(*KEY_AND_VALUE_TYPES[kind], value)
        if kind in LABEL_TYPES:
            return self.label(value)
        if type(value) is not int and (type(value) is not Bool or kind == "int"):
            raise _wrong("an int" if kind == "int" else "True or False", value)
        number = value if type(value) is int else int(bool(value))
        if kind == "bool" and number in (0, 1):
            return number == 1
        if (kind == "tristate" and abs(number) <= 1) or (kind == "int" and abs(number) < 1 << 31):
            return number
        raise StarlarkError(f"{number} is out of range for a value of type {kind}")

    def string(self, value: Object) -> str:
        if not isinstance(value, str):
            raise _wrong("a string", value)
        return value if value.isascii() else with_origin_of(value, to_unicode(value))

    def _list(self, kind: str, value: Object) -> list[Value]:
        if type(value) is not list:
            if isinstance(value, Depset | Set):
                value = value.items
            elif not isinstance(value, tuple | dict) and (
                type(value) is not range or kind != "int_list"
            ):
                raise _wrong("a list", value)
        entry_type = ENTRY_TYPES[kind]
        self.spend(len(value))
        if entry_type == "label":
            return self._labels(value)
        try:  # Nearly every list is right, and this checks it without a loop of ours.
            if entry_type == "string" and all(map(str.isascii, value)):
                return list(value)
        except TypeError:
            pass
        return [self.plain(entry_type, entry) for entry in value]

    def _dict(self, key_type: str, value_type: str, value: Object) -> dict[Value, Value]:
        if type(value) is not dict:
            raise _wrong("a dict", value)
        self.spend(8 * len(value))
        result = {self.plain(key_type, k): self.plain(value_type, v) for k, v in value.items()}
        if len(result) < len(value):
            raise StarlarkError("two of its keys are the same label")
        return result


def to_starlark(
    kind: str,
    value: Value,
    label: Callable[[str], Object] = Label,
    sequence: Callable[[list[Object]], Object] = list,
) -> Object:
    """A plain value as Starlark code is given it."""

    def back(kind: str, value: Value) -> Object:
        if value is None:
            return None
        if type(value) is Select:
            parts = [back(kind, part) for part in value.parts]
            if Choice in map(type, parts):
                return Selector(parts)
            if kind in ENTRY_TYPES:
                return sequence([x for p in parts for x in ([p] if type(p) is Opaque else p)])
            return next(part for part in parts if type(part) is Opaque)
        if type(value) is Branches:
            branches = {Label(key): back(kind, branch) for key, branch in value.choices.items()}
            return Choice(branches, from_unicode(value.no_match_error), value.span)
        if type(value) is Unknown:
            return Opaque(value.symbol, map(Label, value.labels))
        if kind in ENTRY_TYPES:
            return sequence([back(ENTRY_TYPES[kind], entry) for entry in value])
        if kind in KEY_AND_VALUE_TYPES:
            key_type, value_type = KEY_AND_VALUE_TYPES[kind]
            return {back(key_type, k): back(value_type, v) for k, v in value.items()}
        if kind in LABEL_TYPES:
            return label(value)
        if kind == "string":
            return with_origin_of(value, from_unicode(value))
        return (TRUE if value else FALSE) if kind == "bool" else value

    return back(kind, value)
