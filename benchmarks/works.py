"""The queries that are timed. Each runs buildgraph and a peer in turn, and compares the answers."""

from __future__ import annotations

import itertools
import shutil
import statistics
import sys
import time
from collections.abc import Callable, Iterator
from functools import partial
from typing import NamedTuple

from benchmarks.measure import SETTLING_SECONDS, Bench, Run, median_run

ALL_RULES = "kind(rule, //...)"
FLAGS = ("--keep_going", "--noimplicit_deps")
_edits = itertools.count()


class Result(NamedTuple):
    work: str
    peer: str
    ours: float
    theirs: float
    megabytes: float
    """Ours, in one more run."""
    remark: str


def in_turn(runs: int, ours: Callable[[], Run], theirs: Callable[[], Run]) -> tuple[Run, Run]:
    """The last run of each, with the median of its times."""
    sides = zip(*[(ours(), theirs()) for _ in range(runs)], strict=True)
    first, second = (s[-1]._replace(seconds=statistics.median(r.seconds for r in s)) for s in sides)
    return first, second


def _agreed(work: str, peer: str, ours: Run, theirs: Run, watched: Run) -> Result:
    answers = [{line for line in run.lines if line.startswith("//")} for run in (ours, theirs)]
    if answers[0] != answers[1] or not answers[0]:
        sys.exit(
            f"{work}: the answers are empty, or differ in {sorted(answers[0] ^ answers[1])[:5]}"
        )
    remark = f"the same {len(answers[0]):,} labels"
    return Result(work, peer, ours.seconds, theirs.seconds, watched.megabytes, remark)


def _bazel(bench: Bench, query: str, *flags: str) -> Run:
    return bench.run(["bazel", "query", query, *FLAGS, *flags])


def edit(bench: Bench, build_file: str) -> None:
    with (bench.root / build_file).open("a") as file:
        file.write(f'\nfilegroup(name = "added_{next(_edits)}")\n')


def listing_rules(bench: Bench, runs: int) -> Iterator[Result]:
    def ours(*, cold: bool = False, watch: bool = False) -> Run:
        if cold:
            bench.empty_cache()
        return bench.ours("query", ALL_RULES, *FLAGS, watch=watch)

    def cold_bazel() -> Run:
        bench.run(["bazel", "shutdown"])
        return _bazel(bench, ALL_RULES)

    _bazel(bench, ALL_RULES)  # Bazel unpacks itself at its first run.
    watched = ours(cold=True, watch=True)
    runs_of_both = in_turn(runs, lambda: ours(cold=True), cold_bazel)
    cold = _agreed("All rules, empty cache", "Bazel, cold", *runs_of_both, watched)
    yield cold._replace(remark=f"{cold.remark}; Bazel holds {bench.bazel_megabytes():,.0f} MB")
    for _ in range(3):  # Bazel's server gets quicker over its first few answers.
        _bazel(bench, ALL_RULES)
    runs_of_both = in_turn(runs, ours, lambda: _bazel(bench, ALL_RULES))
    yield _agreed("All rules, again", "Bazel, warm", *runs_of_both, ours(watch=True))


def rdeps_after_an_edit(bench: Bench, runs: int, target: str, build_file: str) -> Result:
    query = f"rdeps(//..., {target})"

    def ours(*, watch: bool = False) -> Run:
        edit(bench, build_file)
        return bench.ours("query", query, *FLAGS, watch=watch)

    watched = ours(watch=True)
    _bazel(bench, query), _bazel(bench, query)
    timed, theirs = in_turn(runs, ours, lambda: _bazel(bench, query))
    if theirs.exit_code:  # Past an error, only Bazel's far slower, ordered output has every label.
        theirs = _bazel(bench, query, "--order_output=full")._replace(seconds=theirs.seconds)
    return _agreed("`rdeps` after an edit", "Bazel, warm", timed, theirs, watched)


def checking_a_file(bench: Bench, runs: int, build_file: str) -> Result:
    query = f"rdeps(//..., //{build_file.rpartition('/')[0]}:all)"

    def check(*, watch: bool = False) -> Run:
        edit(bench, build_file)
        return bench.ours("check", build_file, watch=watch)

    megabytes = check(watch=True).megabytes
    _bazel(bench, query)
    ours, theirs = in_turn(runs, check, lambda: _bazel(bench, query))
    work, remark = "`check` of an edited file", f"`check` exits with {ours.exit_code}"
    return Result(work, "Bazel's `rdeps`, warm", ours.seconds, theirs.seconds, megabytes, remark)


def ranking_hotspots(bench: Bench, runs: int, since: str) -> Result:
    def ours(*, watch: bool = False) -> Run:
        return bench.ours("hotspots", "--since", since, watch=watch)

    time.sleep(SETTLING_SECONDS)
    ours()  # It fills the cache.
    timed = median_run(runs, ours)
    advised = sum(line.lstrip().startswith("buildgraph ") for line in timed.lines)
    if not advised:
        sys.exit(f"hotspots: it gives no advice, and exits with {timed.exit_code}")
    remark = f"{advised} with advice; CPU {timed.cpu_seconds:.2f} s"
    return Result(
        "`hotspots`, warm cache", "", timed.seconds, 0, ours(watch=True).megabytes, remark
    )


def checking_imports(bench: Bench, runs: int) -> Iterator[Result]:
    """Gazelle gets an empty WORKSPACE, whose macros it cannot read, and looks up no module."""
    files = [path for path in bench.root.glob("WORKSPACE*") if path.is_file()]
    copy = Bench(bench.root.with_name("for-gazelle"), bench.root.parent)
    shutil.copytree(bench.root, copy.root, symlinks=True)
    for path in files:
        (copy.root / path.name).unlink()
        (copy.root / path.name).touch()
    time.sleep(SETTLING_SECONDS)

    def ours(*, cold: bool, watch: bool = False) -> Run:
        if cold:
            bench.empty_cache()
        return bench.ours("check", "--select", "missing-dep,unused-dep", watch=watch)

    def gazelle() -> Run:
        return copy.run(["gazelle", "-mode=diff", "-external=static"])

    for work, cold in ("Imports against `deps`, empty cache", True), ("The same, again", False):
        megabytes = ours(cold=cold, watch=True).megabytes
        timed, theirs = in_turn(runs, partial(ours, cold=cold), gazelle)
        findings = sum(line.endswith("-dep]") for line in timed.lines)
        remark = (
            f"{findings:,} findings; CPU {timed.cpu_seconds:.2f} s and {theirs.cpu_seconds:.2f} s"
        )
        yield Result(work, "Gazelle", timed.seconds, theirs.seconds, megabytes, remark)
