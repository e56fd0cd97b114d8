"""The table at the end of a test run, laid out as Bazel's."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence

from buildgraph.build.testing.results import Status, TestResult
from buildgraph.diagnostics import counted
from buildgraph.text.terminal import painted

_COLORS = {Status.PASSED: "32", Status.FLAKY: "35", Status.SKIPPED: "33"}
_RED = "31"
_VERBS = {
    Status.PASSED: ("passes", "pass"),
    Status.FLAKY: ("is flaky", "are flaky"),
    Status.SKIPPED: ("was skipped", "were skipped"),
    Status.FAILED: ("fails", "fail"),
    Status.TIMEOUT: ("timed out", "timed out"),
    Status.UNBUILT: ("fails to build", "fail to build"),
}


def summary(results: Sequence[TestResult], *, color: bool) -> Iterator[str]:
    width = max(len(result.label) for result in results)
    for result in sorted(results, key=lambda each: (each.status.is_failure, each.label)):
        start = f"{result.label:{width}}  {'(cached)' if result.cached else '':8} "
        status = result.status.value, _COLORS.get(result.status, _RED)
        is_timed = result.log and result.status is not Status.SKIPPED
        end = f" in {result.seconds:.1f}s" if is_timed else ""
        end += f": {result.reason}" if result.reason else ""
        yield painted((start, ""), status, (end, ""), color=color)
        if result.log and result.status.is_failure:
            yield f"  {result.log}"
    yield ""
    yield _totals(results)


def _totals(results: Sequence[TestResult]) -> str:
    counts = Counter(result.status for result in results)
    parts = []
    for status, (singular, plural) in _VERBS.items():
        if count := counts[status]:
            subject = counted(count, "test") if status is Status.PASSED else count
            parts.append(f"{subject} {singular if count == 1 else plural}")
    executed = sum(1 for result in results if result.log and not result.cached)
    return f"Executed {executed} out of {counted(len(results), 'test')}: {', '.join(parts)}."
