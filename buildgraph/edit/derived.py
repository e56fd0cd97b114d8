"""Predicts the strings that are computed from a name, once that name changes.

The prediction follows data flow in the old graph, and nothing else. The literals from which a
changing label is made get their new text, and so does `package_name()`; each string that was
computed from them is then put together again. A string that a name only *chooses*, through an `if`
or a table, is a literal of its own, and is predicted to stay.
"""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence

from buildgraph.diagnostics import Span
from buildgraph.edit.starlark.editors import Editors
from buildgraph.edit.starlark.tree import called_name
from buildgraph.loading.labels import folder_of, name_of, package_of, shorten
from buildgraph.starlark.origins import literals_of, origin_of

_PLACEHOLDER = re.compile(r"(%[sdr]|\{[\w!]*\})")
_METHODS = (
    "capitalize", "lower", "lstrip", "removeprefix", "removesuffix", "replace", "rstrip", "strip",
    "title", "upper",
)  # fmt: skip


def forms(label: str, package: str) -> list[str]:
    """The usual spellings of a label in a package. Those of two labels pair up by position."""
    near = package_of(label) == package
    return [label, shorten(label), f":{name_of(label)}" if near else shorten(label)]


def changed_piece(piece: str, old: str, new: str) -> str | None:
    """The text for a piece of `old`, or for a template of it, that alone would make it `new`."""
    fragments = _PLACEHOLDER.split(piece)
    for number, fragment in list(enumerate(fragments))[::2]:
        for found in re.finditer(f"(?={re.escape(fragment)})", old) if fragment else ():
            before, after = old[: found.start()], old[found.start() + len(fragment) :]
            middle = new[len(before) : len(new) - len(after)]
            if middle and before + middle + after == new:
                return "".join([*fragments[:number], middle, *fragments[number + 1 :]])
    return None


class Derivation:
    def __init__(
        self, editors: Editors, changes: Iterable[tuple[str, str]], package: str, home: str
    ) -> None:
        """`changes` pairs traced labels of a package with their new forms. It moves to `home`."""
        self._editors = editors
        self._folders = folder_of(package), folder_of(home)
        self._pairs: dict[Span, list[tuple[str, str]]] = defaultdict(list)
        """For each literal, the old and new spellings of the labels that are made from it."""
        self._halves = {package.rpartition("/")[2]: home.rpartition("/")[2]}
        """What a macro may cut out of a label: its name, its package, or the last folder."""
        for old, new in changes:
            halves = [(half(old), half(new)) for half in (name_of, package_of, folder_of)]
            self._halves |= {was: now for was, now in halves if was != now}
            pairs = [*zip(forms(old, package), forms(new, home), strict=True), *halves]
            for literal in literals_of(old):
                self._pairs[literal.origin.span] += pairs

    def text(self, string: str) -> str:
        """The new text of a traced string."""
        origin = origin_of(string)
        if origin is None:
            return string
        if origin.literal:
            return next(self._literals(string, self._pairs.get(origin.span, ())), string)
        if not origin.parts:
            return self._folders[1] if string == self._folders[0] else string
        parts = [self.text(part) for part in origin.parts]
        if parts == [*origin.parts]:
            return string
        name = called_name(self._editors.node(origin.span))
        if name in _METHODS and _gives(method := getattr(str, name), origin.parts, string):
            return str(method(*parts))
        # By position where that can be done, as a name may be the same text as its package.
        if _filled(*origin.parts) == string and (filled := _filled(*parts)):
            return filled
        return self._redone(string, origin.parts, parts)

    def _literals(self, string: str, pairs: Sequence[tuple[str, str]]) -> Iterator[str]:
        yield from (new for old, new in pairs if old == string)
        yield from filter(None, (changed_piece(string, *pair) for pair in pairs))

    def _redone(self, string: str, old: Sequence[str], new: list[str]) -> str:
        changed = {was: now for was, now in zip(old, new, strict=True) if was != now}
        # Text that stays is matched too, so that the `a` of `cat %s` is not taken for a name.
        table = {each: each for was in old for each in _PLACEHOLDER.split(was)[::2]}
        for was, now in changed.items():
            table |= zip(_PLACEHOLDER.split(was)[::2], _PLACEHOLDER.split(now)[::2], strict=False)
        if any(was in string or _PLACEHOLDER.search(was) for was in changed):
            pattern = "|".join(map(re.escape, sorted(filter(None, table), key=len, reverse=True)))
            return re.sub(pattern, lambda found: table[found[0]], string)
        cuts = (changed_piece(string, was, now) for was, now in changed.items())
        return self._halves.get(string) or next(filter(None, cuts), string)


def _filled(template: str, *values: str) -> str | None:
    pieces = _PLACEHOLDER.split(template)
    if len(pieces) != 2 * len(values) + 1:
        return None
    pieces[1::2] = values
    return "".join(pieces)


def _gives(method: Callable[..., str], arguments: Sequence[str], result: str) -> bool:
    try:
        return method(*arguments) == result
    except TypeError:  # It takes other arguments.
        return False
