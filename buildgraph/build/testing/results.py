"""What became of a test."""

from __future__ import annotations

from enum import Enum
from pathlib import Path
from typing import NamedTuple


class Status(Enum):
    PASSED = "PASSED"
    FLAKY = "FLAKY"
    SKIPPED = "SKIPPED"
    FAILED = "FAILED"
    TIMEOUT = "TIMEOUT"
    UNBUILT = "FAILED TO BUILD"

    @property
    def is_failure(self) -> bool:
        return self in (Status.FAILED, Status.TIMEOUT, Status.UNBUILT)


class TestResult(NamedTuple):
    label: str
    status: Status
    reason: str = ""
    """Why it failed, or why it or some of its cases were skipped."""
    seconds: float = 0
    log: Path | None = None
    """None if it did not run."""
    cached: bool = False

    def output(self) -> str:
        return self.log.read_text(errors="replace") if self.log else ""
