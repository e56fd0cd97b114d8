"""Bounds on what one file may cost, since BUILD files arrive in pull requests."""

from __future__ import annotations

from typing import NamedTuple


class Limits(NamedTuple):
    steps: int = 30_000_000
    """For one BUILD or .bzl file with all that it calls. A step is about one expression."""
    value_size: int = 20_000_000
    """The length of one string, list or dict."""
    memory: int = 1_000_000_000
    """The bytes by which the process may grow while one file is evaluated."""
    nesting: int = 200
    """The depth of brackets, of calls, of loads, and of values within values."""
    file_size: int = 50_000_000
    """The bytes of one BUILD or .bzl file."""
