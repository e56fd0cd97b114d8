"""Runs tests in parallel, each in a session of its own, and remembers the passes."""

from __future__ import annotations

import errno
import signal
import subprocess
import threading
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import suppress
from pathlib import Path
from typing import IO

from buildgraph.build.links import remove
from buildgraph.build.processes import stop, sweep
from buildgraph.build.testing.junit import junit_xml, read_skips
from buildgraph.build.testing.launch import Launch
from buildgraph.build.testing.results import Status, TestResult

_NEVER_CACHED = {"external", "no-cache"}
_POLL_SECONDS = 0.1


class Runner:
    def __init__(self, jobs: int, *, use_cache: bool) -> None:
        self._jobs = jobs
        self._use_cache = use_cache
        self._interrupted = threading.Event()

    def run(self, launches: Sequence[Launch], report: Callable[[TestResult], None]) -> None:
        shared = [launch for launch in launches if "exclusive" not in launch.tags]
        exclusive = [launch for launch in launches if "exclusive" in launch.tags]
        for batch, jobs in [(shared, self._jobs), (exclusive, 1)]:
            pool = ThreadPoolExecutor(jobs)
            try:
                for future in as_completed([pool.submit(self._test, each) for each in batch]):
                    report(future.result())
            except BaseException:
                self._interrupted.set()
                raise
            finally:
                pool.shutdown(cancel_futures=True)

    def _test(self, launch: Launch) -> TestResult:
        log, last_pass = launch.records / "test.log", launch.records / "last_pass"
        fingerprint = launch.fingerprint()
        if self._use_cache and _NEVER_CACHED.isdisjoint(launch.tags) and log.is_file():
            with suppress(OSError, ValueError):
                recorded, seconds = last_pass.read_text().split()
                if recorded == fingerprint:
                    return TestResult(
                        launch.label, Status.PASSED, "", float(seconds), log, cached=True
                    )

        remove(last_pass)
        result = self._attempt(launch, log)
        for failures in range(1, launch.attempts):
            if result.status.is_failure and not self._interrupted.is_set():
                result = self._attempt(launch, log)
                if result.status is Status.PASSED:
                    reason = f"failed in {failures} of {failures + 1} attempts"
                    result = result._replace(status=Status.FLAKY, reason=reason)
        report = Path(launch.env["XML_OUTPUT_FILE"])
        if not report.exists():
            report.write_bytes(junit_xml([result]))
        # A skip is tried again: what it lacked is outside the build, and may be there next time.
        if result.status is Status.PASSED and not result.reason:
            last_pass.write_text(f"{fingerprint} {result.seconds}")
        return result

    def _attempt(self, launch: Launch, log: Path) -> TestResult:
        for name in ("TEST_PREMATURE_EXIT_FILE", "XML_OUTPUT_FILE"):
            remove(Path(launch.env[name]))
        for name in ("TEST_TMPDIR", "TEST_UNDECLARED_OUTPUTS_DIR"):
            remove(Path(launch.env[name]))
            Path(launch.env[name]).mkdir(parents=True)
        start = time.monotonic()
        with log.open("wb") as output:
            try:
                code = self._wait(_start(launch, output), start + launch.seconds)
            except OSError as error:
                return TestResult(launch.label, Status.FAILED, _start_fault(error), log=log)
        return TestResult(launch.label, *_verdict(launch, code), time.monotonic() - start, log)

    def _wait(self, process: subprocess.Popen[bytes], deadline: float) -> int | None:
        """The exit code, or None if the test had to be stopped."""
        while time.monotonic() < deadline and not self._interrupted.is_set():
            with suppress(subprocess.TimeoutExpired):
                code = process.wait(_POLL_SECONDS)
                sweep(process)
                return code
        stop(process)
        return None


def _start(launch: Launch, output: IO[bytes]) -> subprocess.Popen[bytes]:
    def start(command: list[str]) -> subprocess.Popen[bytes]:
        return subprocess.Popen(
            command,
            cwd=launch.folder,
            env=launch.env,
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=subprocess.STDOUT,
            start_new_session=True,
        )

    try:
        return start(launch.command)
    except OSError as error:
        if error.errno != errno.ENOEXEC:
            raise
        return start(["bash", *launch.command])  # Bazel runs a script with no "#!" line so.


def _start_fault(error: OSError) -> str:
    advice = "; a script must be executable (chmod +x)" if error.errno == errno.EACCES else ""
    return f"cannot be started: {error.strerror}{advice}"


def _verdict(launch: Launch, code: int | None) -> tuple[Status, str]:
    if code is None:
        return Status.TIMEOUT, f"stopped at its limit of {launch.seconds}s"
    if code < 0:
        return Status.FAILED, f"killed by signal {-code} ({signal.strsignal(-code)})"
    if code > 0:
        return Status.FAILED, f"exit status {code}"
    if Path(launch.env["TEST_PREMATURE_EXIT_FILE"]).exists():
        return Status.FAILED, "it exited before its cases had finished"
    skips = read_skips(Path(launch.env["XML_OUTPUT_FILE"]))
    reasons = "; ".join(dict.fromkeys(skips.reasons))
    if not skips.reasons:
        return Status.PASSED, ""
    if len(skips.reasons) == skips.cases:
        return Status.SKIPPED, reasons
    return Status.PASSED, f"{len(skips.reasons)} of {skips.cases} cases skipped: {reasons}"
