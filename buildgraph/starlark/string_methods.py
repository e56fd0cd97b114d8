"""The methods of strings. Letters, digits and case are those of ASCII."""

from __future__ import annotations

import re
from collections.abc import Callable

from buildgraph.starlark.builtin import Builtin, Builtins
from buildgraph.starlark.errors import StarlarkError
from buildgraph.starlark.formatting import format_fields, joined
from buildgraph.starlark.sequences import to_list
from buildgraph.starlark.thread import Thread
from buildgraph.starlark.values import FALSE, Bool, Object, type_name

METHODS = Builtins()

_WHITESPACE = " \t\n\r\v\f\x1c\x1d\x1e\x1f"


def _spend_on_search(thread: Thread, text: str, wanted: str) -> None:
    """A search from the right may compare much of the wanted string at each place."""
    thread.spend(max(0, len(text) - len(wanted)) * len(wanted) // 1024)


def _on_bytes(name: str) -> Callable[..., Object]:
    def method(thread: Thread, this: str, /) -> Object:
        result = getattr(this.encode("latin-1", "replace"), name)()
        return result if isinstance(result, bool) else result.decode("latin-1")

    return method


def _search(name: str) -> Callable[..., Object]:
    def method(
        thread: Thread, this: str, sub: str, start: int | None = None, end: int | None = None, /
    ) -> Object:
        lower = slice(start, end).indices(len(this))[0]
        part = this[start:end]
        _spend_on_search(thread, part, sub)
        if name == "count":
            return part.count(sub)
        found = part.rfind(sub) if name.startswith("r") else part.find(sub)
        if found < 0 and name.endswith("index"):
            raise StarlarkError(f"{name}(): the substring is not found")
        return found if found < 0 else lower + found

    return method


def _affix_test(name: str) -> Callable[..., Object]:
    test = getattr(str, name)

    def method(
        thread: Thread,
        this: str,
        sub: str | tuple[str, ...],
        start: int | None = None,
        end: int | None = None,
        /,
    ) -> Object:
        if not isinstance(sub, str):
            sub = tuple(_strings(thread, sub, name))
            thread.spend(len(sub) * (1 + len(this) // 1024))
        return test(this if start is end is None else this[start:end], sub)

    return method


def _strip(name: str) -> Callable[..., Object]:
    def method(thread: Thread, this: str, chars: str | None = None, /) -> Object:
        thread.spend(len(chars or "") // 8)
        return getattr(this, name)(_WHITESPACE if chars is None else "".join(set(chars)))

    return method


def _split(name: str) -> Callable[..., Object]:
    def method(thread: Thread, this: str, /, sep: str, maxsplit: int | None = None) -> Object:
        thread.spend(this.count(sep))
        _spend_on_search(thread, this, sep)
        return getattr(this, name)(sep, -1 if maxsplit is None else maxsplit)

    return method


def _with_string(name: str) -> Callable[..., Object]:
    def method(thread: Thread, this: str, text: str, /) -> Object:
        _spend_on_search(thread, this, text)
        return getattr(this, name)(text)

    return method


for _make, _names in [
    (_on_bytes, "capitalize lower title upper"),
    (_on_bytes, "isalnum isalpha isdigit islower isspace istitle isupper"),
    (_search, "count find index rfind rindex"),
    (_affix_test, "endswith startswith"),
    (_strip, "lstrip rstrip strip"),
    (_split, "rsplit split"),
    (_with_string, "partition removeprefix removesuffix rpartition"),
]:
    METHODS.update({name: Builtin(_make(name), name) for name in _names.split()})


def _strings(thread: Thread, values: Object, method: str) -> list[str]:
    items = to_list(thread, values)
    for item in items:
        if not isinstance(item, str):
            raise StarlarkError(f"{method}() takes strings, not a {type_name(item)}")
    return items


@METHODS.add
def elems(thread: Thread, this: str, /) -> list[str]:
    thread.spend(len(this) // 8)
    return list(this)


@METHODS.add
def format_(thread: Thread, this: str, /, *args: Object, **kwargs: Object) -> str:
    return format_fields(thread, this, args, kwargs)


@METHODS.add
def join(thread: Thread, this: str, elements: Object, /) -> str:
    return joined(thread, this, _strings(thread, elements, "join"))


@METHODS.add
def replace(thread: Thread, this: str, old: str, new: str, count: int = -1, /) -> str:
    replaced = this.count(old) if count < 0 else min(count, this.count(old))
    thread.allocate(len(this) + replaced * (len(new) - len(old)))
    return this.replace(old, new, count)


@METHODS.add
def splitlines(thread: Thread, this: str, keepends: Bool = FALSE, /) -> list[str]:
    thread.spend(len(this) // 16)
    lines = re.findall(r"[^\r\n]*(?:\r\n|[\r\n])|[^\r\n]+", this)
    thread.spend(len(lines))
    return lines if keepends else [line.rstrip("\r\n") for line in lines]
