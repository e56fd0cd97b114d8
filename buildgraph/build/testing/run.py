"""Builds a selection and runs its tests."""

from __future__ import annotations

from typing import NamedTuple

from buildgraph.build.builder import built
from buildgraph.build.console import Console
from buildgraph.build.request import BuildRequest
from buildgraph.build.selection import BuildSelection
from buildgraph.build.testing.launch import attempts, launch_of, shards, time_limits
from buildgraph.build.testing.results import Status, TestResult
from buildgraph.build.testing.runner import Runner
from buildgraph.diagnostics import Diagnostic

# Bazel's default is "summary", which leaves the reader to open the log of a failure.
_OUTPUT_CHOICES = ("errors", "summary", "all", "streamed")


class BuildAndTestResult(NamedTuple):
    results: list[TestResult]
    build_errors: list[Diagnostic]

    @property
    def failed(self) -> bool:
        return bool(self.build_errors) or any(each.status.is_failure for each in self.results)


def build_and_test(
    request: BuildRequest, selection: BuildSelection, console: Console
) -> BuildAndTestResult:
    flags = request.flags
    shown = flags.choice("test_output", _OUTPUT_CHOICES)
    limits = time_limits(flags)
    attempts(flags, "")  # A bad value is told before anything is built.
    jobs = 1 if shown == "streamed" else flags.count("local_test_jobs", request.jobs)
    runner = Runner(jobs, use_cache=flags.enabled("cache_test_results", default=True))
    results = []

    def report(result: TestResult) -> None:
        results.append(result)
        console.progress(f"[{len(results)}/{len(selection.tests)}] {result.label}: Testing")
        wanted = shown in ("all", "streamed") or (shown == "errors" and result.status.is_failure)
        if wanted and (output := result.output()):
            console.message(f"==== Output of {result.label}\n{output.rstrip()}\n====")

    with built(request, selection, console) as build:
        launches = []
        for test in selection.tests:
            if test.label in selection.skipped:
                results.append(
                    TestResult(test.label, Status.SKIPPED, selection.skipped[test.label])
                )
            elif test.label not in build.products:
                results.append(TestResult(test.label, Status.UNBUILT))
            else:
                rule = request.graph.rule(test, request.configuration)
                if (count := shards(rule)) > 1:
                    console.message(
                        f"note: only Bazel splits {rule.label} into {count} shards:"
                        " it runs whole, with the time of them all"
                    )
                launches.append(launch_of(request, rule, build.products[test.label], limits))
        runner.run(launches, report)
    return BuildAndTestResult(sorted(results, key=lambda result: result.label), build.errors)
