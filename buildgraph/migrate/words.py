"""One step from the words of a command line: its `op`, then `key=value` for each key.

A key that takes only text gets its value as it stands. Any other value is read as TOML if that
gives what the key takes, and is text otherwise. A repeated key makes a list, and `key.name=value`
an entry of a table.
"""

from __future__ import annotations

import tomllib
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Annotated, Any, get_args, get_origin

import msgspec

from buildgraph.diagnostics import UsageError, suggestion
from buildgraph.migrate.file import Migration
from buildgraph.migrate.manual import described_keys
from buildgraph.migrate.step import Step, step_class, step_ops


def known_step(op: str) -> type[Step]:
    if op not in (ops := step_ops()):
        hint = suggestion(op, ops) or f" (the steps are {', '.join(ops)})"
        raise UsageError(f"unknown step '{op}'{hint}")
    return step_class(op)


def parse_words(op: str, words: Sequence[str]) -> Migration:
    kind = known_step(op)
    fields = {field.encode_name: field for field in msgspec.structs.fields(kind)}
    given: dict[str, dict[str | None, list[str]]] = defaultdict(lambda: defaultdict(list))
    for word in words:
        name, equals, text = word.partition("=")
        key, dot, entry = name.partition(".")
        if not (equals and key):
            raise UsageError(f"{op}: expected KEY=VALUE, and got '{word}'")
        if key not in fields:
            hint = suggestion(key, fields) or f" (the keys are {', '.join(fields)})"
            raise UsageError(f"{op}: unknown key '{key}'{hint}")
        given[key][entry if dot else None].append(text)
    values = {}
    for key, field in fields.items():
        if key in given:
            try:
                values[field.name] = _value(given[key], field.type)
            except ValueError as error:
                takes = next(each.type for each in described_keys(kind) if each.name == key)
                raise UsageError(f"{op}: '{key}' ({takes.partition(',')[0]}) {error}") from None
        elif field.required:
            raise UsageError(f"{op}: the key '{key}' is missing")
    migration = Migration([kind(**values)], names_keys=True)
    migration.validate()
    return migration


def _value(given: dict[str | None, list[str]], kind: Any) -> Any:
    if None in given and len(given) > 1:
        raise ValueError("is given both whole and by its entries")
    if None in given:
        return _first_suiting(_readings(given[None], _is_text(kind)), kind)
    table: dict[str, Any] = {}
    for name, texts in given.items():
        table |= _first_suiting(({name: each} for each in _readings(texts)), kind)
    return table


def _readings(texts: list[str], is_text: bool = False) -> Iterator[Any]:
    """What a key's words may mean, the likeliest first."""
    if len(texts) == 1:
        yield texts[0] if is_text else _as_toml(texts[0])
        yield texts[0]
    yield texts


def _as_toml(text: str) -> Any:
    """`1.10` and `2020-01-01` stay text, as Bazel has no such values. `True` is Starlark's."""
    spelling = text.lower() if text in ("True", "False") else text
    with suppress(tomllib.TOMLDecodeError, RecursionError):
        value = tomllib.loads(f"value = {spelling}")["value"]
        if isinstance(value, list | dict) or (isinstance(value, str) and text[-1] in "'\""):
            return value
        if isinstance(value, int) and str(value).lower() == spelling:
            return value
    if text.startswith(('["', "['", '{"', "{ ")):
        raise ValueError(f"cannot be {text}, which is not valid TOML")
    return text


def _first_suiting(readings: Iterator[Any], kind: Any) -> Any:
    tried = []
    for reading in readings:
        tried.append(reading)
        with suppress(msgspec.ValidationError):
            return msgspec.convert(reading, kind)
    is_repeated = len(tried) == 1
    raise ValueError("is given more than once" if is_repeated else f"cannot be {tried[1]!r}")


def _is_text(kind: Any) -> bool:
    return (get_args(kind)[0] if get_origin(kind) is Annotated else kind) in (str, str | None)
