"""The edits that are timed. Each run starts from the same files, with a warm cache."""

from __future__ import annotations

import sys
import time
from collections.abc import Iterator

from benchmarks.measure import SETTLING_SECONDS, Bench, Run, median_run
from benchmarks.works import ALL_RULES, FLAGS, Result, in_turn

_ADDED = "//benchmark_added"
_LIBRARIES = "where=kind('^cc_library rule$', //...)"


class Snapshot:
    """The BUILD and .bzl files as they are."""

    def __init__(self, bench: Bench) -> None:
        self._bench = bench
        paths = (
            p for p in bench.root.rglob("*") if p.name.startswith("BUILD") or p.suffix == ".bzl"
        )
        self._originals = {path: path.read_bytes() for path in paths if path.is_file()}

    def restore(self) -> None:
        for path, content in self._originals.items():
            if path.read_bytes() != content:
                path.write_bytes(content)

    def ours(self, *arguments: str, watch: bool = False) -> Run:
        self.restore()
        return _proved(self._bench, *arguments, watch=watch)

    def buildozer(self, *arguments: str) -> Run:
        self.restore()
        return self._bench.run(["buildozer", *arguments])


def _proved(bench: Bench, *arguments: str, watch: bool = False) -> Run:
    time.sleep(SETTLING_SECONDS)
    bench.ours("query", ALL_RULES, *FLAGS)
    run = bench.ours(*arguments, watch=watch)
    if run.exit_code:
        sys.exit(f"'{' '.join(arguments)}' was refused")
    return run


def _count(bench: Bench, query: str) -> int:
    return len(bench.ours("query", query, *FLAGS).lines)


def _users(label: str) -> str:
    return f"rdeps(//..., {label}, 1) - {label}"


def _compared(
    bench: Bench, runs: int, work: str, ours: list[str], theirs: list[str], changing: str
) -> Result:
    """The size of the query `changing` tells how much each has done. Our edit stays."""
    files, before = Snapshot(bench), _count(bench, changing)
    megabytes = files.ours(*ours, watch=True).megabytes
    files.buildozer(*theirs)
    by_peer = abs(_count(bench, changing) - before)
    peer, own = in_turn(runs, lambda: files.buildozer(*theirs), lambda: files.ours(*ours))
    by_us = abs(_count(bench, changing) - before)
    if by_us < max(by_peer, 1):
        sys.exit(f"{work}: we changed {by_us} targets, and buildozer {by_peer}")
    remark = f"we change {by_us:,} targets, buildozer {by_peer:,}"
    return Result(work, "buildozer", own.seconds, peer.seconds, megabytes, remark)


def swap(bench: Bench, runs: int, old: str, new: str) -> Result:
    ours, theirs = ["migrate", "--from", old, "--to", new], [f"replace deps {old} {new}", "//...:*"]
    result = _compared(bench, runs, "The proved swap", ours, theirs, _users(old))
    if left := _count(bench, _users(old)):
        sys.exit(f"the swap left {left} users")
    return result


def attributes(bench: Bench, runs: int) -> Iterator[Result]:
    """Every `cc_library` gains a new library, loses it again, and is linked statically."""
    (folder := bench.root / _ADDED[2:]).mkdir()
    library = f'cc_library(name = "{folder.name}", visibility = ["//visibility:public"])\n'
    (folder / "BUILD").write_text(library)
    files, libraries, users = Snapshot(bench), "//...:%cc_library", _users(_ADDED)
    static = "attr(linkstatic, 1, //...)"
    for step, words, theirs, changing in (
        ("add_dep", [f"label={_ADDED}", _LIBRARIES], [f"add deps {_ADDED}", libraries], users),
        ("remove_dep", [f"label={_ADDED}"], [f"remove deps {_ADDED}", "//...:*"], users),
        (
            "set_attr",
            ["attr=linkstatic", "value=true", _LIBRARIES],
            ["set linkstatic True", libraries],
            static,
        ),
    ):
        yield _compared(bench, runs, f"`{step}`", ["edit", step, *words], theirs, changing)
    files.restore()


def move(bench: Bench, runs: int, old: str, new: str) -> Result:
    def there_and_back(*, watch: bool = False) -> Run:
        run = _proved(bench, "move", old, new, watch=watch)
        if bench.ours("undo").exit_code:
            sys.exit("the move could not be undone")
        return run

    watched = there_and_back(watch=True)
    seconds = median_run(runs, there_and_back).seconds
    return Result(f"Moving {old}", "", seconds, 0, watched.megabytes, "proved, includes and all")
