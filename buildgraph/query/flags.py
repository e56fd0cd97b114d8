"""The flags that change the answer to a query."""

from typing import NamedTuple


class Flags(NamedTuple):
    """Each but the last means what Bazel's flag of that name does."""

    implicit_deps: bool = True
    tool_deps: bool = True
    nodep_deps: bool = True
    keep_going: bool = False
    strict_test_suite: bool = False
    universe_scope: tuple[str, ...] = ()
    refuse_rejected: bool = False
    """Whether a package's `rejections` break it, as they do for Bazel."""
