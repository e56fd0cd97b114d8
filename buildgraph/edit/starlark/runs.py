"""Where a string goes in a list of labels.

Blank lines, comment lines and entries that are not strings divide a list into *runs*. A changed
entry takes its sorted place in its own run if the run's other entries are sorted, and otherwise
stays. A new entry joins the run whose entries it resembles most.
"""

from __future__ import annotations

from bisect import bisect_right
from os.path import commonprefix
from typing import NamedTuple

from buildgraph.edit.starlark.order import label_order
from buildgraph.edit.starlark.sequences import Sequence, is_sorted
from buildgraph.starlark import syntax
from buildgraph.starlark.values import to_unicode

DO_NOT_SORT = "do not sort"


class NewString(NamedTuple):
    value: str
    code: str
    replaces: int | None = None
    """The number of the entry whose place it takes. Several may take the place of one."""


class _Run:
    def __init__(self, pinned: bool) -> None:
        self.pinned = pinned
        self.numbers: list[int] = []
        self.kept: dict[int, str] = {}
        self.new: list[NewString] = []

    def likeness(self, value: str) -> int:
        values = [*self.kept.values(), *(new.value for new in self.new)]
        shared = (commonprefix([value, other]) for other in values)  # noqa: RUF071
        return max(map(len, shared), default=0)


def place_strings(
    sequence: Sequence, strings: list[NewString], *, pinned: bool, other: set[int]
) -> dict[int, str]:
    """Insert and move the strings; gives the code of those that are replaced where they stand.

    `other` holds the numbers of entries that become something other than a string.
    """
    replaced = {string.replaces for string in strings if string.replaces is not None}
    runs = _runs(sequence, replaced, other, pinned or DO_NOT_SORT in sequence.gap(0).lower())
    run_of = {number: run for run in runs for number in run.numbers}
    for string in strings:
        if string.replaces is not None:
            run_of[string.replaces].new.append(string)
        elif len(runs) > 1:
            max(reversed(runs), key=lambda run: run.likeness(string.value)).new.append(string)
        else:
            runs[0].new.append(string)
    in_place: dict[int, str] = {}
    for run in runs:
        if run.new:
            in_place |= _place_in_run(sequence, run)
    return in_place


def _runs(sequence: Sequence, replaced: set[int], other: set[int], pinned: bool) -> list[_Run]:
    runs: list[_Run] = []
    divided = True
    for number, entry in enumerate(sequence.entries):
        if number not in replaced and (number in other or not isinstance(entry, syntax.String)):
            divided = True
            continue
        gap = sequence.gap(number)
        if divided or gap.count("\n") > 1:
            runs.append(_Run(pinned or DO_NOT_SORT in gap.lower()))
        divided = False
        runs[-1].numbers.append(number)
        stays = number not in replaced and number not in sequence.removed
        if stays and isinstance(entry, syntax.String):
            runs[-1].kept[number] = to_unicode(entry.value)
    return runs or [_Run(pinned)]


def _place_in_run(sequence: Sequence, run: _Run) -> dict[int, str]:
    keys = [label_order(value) for value in run.kept.values()]
    sorting = not run.pinned and is_sorted([*keys])
    strings = sorted(run.new, key=lambda new: label_order(new.value)) if sorting else run.new
    kept = list(run.kept)
    last = run.numbers[-1] if run.numbers else len(sequence.entries) - 1
    if not sorting:
        return _place_unsorted(sequence, strings, last)
    places = [bisect_right(keys, label_order(string.value)) for string in strings]
    numbers = [string.replaces for string in strings if string.replaces is not None]
    if places == [bisect_right(kept, n) for n in numbers] and numbers == sorted(set(numbers)):
        return {number: string.code for number, string in zip(numbers, strings, strict=True)}
    for string, place in zip(strings, places, strict=True):
        neighbour = kept[max(place - 1, 0)] if kept else last
        before = bool(kept) and place == 0
        if string.replaces is None or string.replaces in sequence.removed:
            sequence.insert(string.code, neighbour, before=before)
        else:
            sequence.move(string.replaces, string.code, neighbour, before=before)
    return {}


def _place_unsorted(sequence: Sequence, strings: list[NewString], last: int) -> dict[int, str]:
    in_place: dict[int, str] = {}
    for string in strings:
        if string.replaces is None or string.replaces in in_place:
            sequence.insert(string.code, last if string.replaces is None else string.replaces)
        else:
            in_place[string.replaces] = string.code
    return in_place
