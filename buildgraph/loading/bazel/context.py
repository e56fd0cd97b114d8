"""What Bazel's built-ins know about the evaluation that calls them: a thread's `host`."""

from __future__ import annotations

from typing import TYPE_CHECKING

from buildgraph.diagnostics import Diagnostic, Note
from buildgraph.loading.labels import package_of
from buildgraph.starlark.errors import StarlarkError
from buildgraph.starlark.thread import Thread

if TYPE_CHECKING:
    from buildgraph.loading.bazel.builder import PackageBuilder
    from buildgraph.loading.evaluation.evaluator import Evaluator
    from buildgraph.loading.model.edges import Edge


class Evaluation:
    """The run of one BUILD or .bzl file, with all that it calls."""

    def __init__(
        self, evaluator: Evaluator, label: str, builder: PackageBuilder | None = None
    ) -> None:
        self.evaluator = evaluator
        self.label = label
        self.builder = builder
        self.inputs: set[str] = set()
        self.literals: set[int] = set()
        """See loading/evaluation/literals.py."""
        self.loads: dict[str, None] = {}
        """The labels of the files loaded so far, directly or not."""
        self.guessed: set[str] = set()
        """The repositories whose symbols those loads took to be opaque."""
        self.unsupported: dict[Diagnostic, None] = {}
        """See `Package.unsupported`. It has those of the files loaded."""
        self.doubtful: set[str] = set()
        """See `Thread.doubtful`."""
        self.visibility: list[str] | None = None
        """The packages that may load this file, if it says."""
        self.references: list[Edge] = []
        """The labels in the attributes, rules, aspects and transitions that it has defined."""


def evaluation(thread: Thread) -> Evaluation:
    host: Evaluation = thread.host
    return host


def builder_of(thread: Thread, function: str) -> PackageBuilder:
    builder: PackageBuilder | None = thread.host.builder
    if builder is None:
        raise StarlarkError(f"{function}() can be called only by a BUILD file or its macros")
    return builder


def note_unsupported(thread: Thread, message: str) -> None:
    """The workspace's release of Bazel refuses the current call."""
    host, (*outer, (span, _)) = evaluation(thread), thread.calls
    is_doubtful = outer and thread.guesses  # A guess may have led a macro astray.
    if not is_doubtful and host.evaluator.is_held_to_release(host.label, span.path):
        notes = tuple(Note("reached through this call", at) for at, _ in outer[:1])
        host.unsupported[Diagnostic(message, span, notes)] = None


def require_bzl_file(thread: Thread, function: str) -> None:
    if thread.host.builder is not None:
        raise StarlarkError(f"{function}() can be called only while a .bzl file is being loaded")


def calling_package(thread: Thread) -> str:
    """The package of the file in which the current call is written."""
    host = evaluation(thread)
    return package_of(host.evaluator.label_of_file.get(thread.calls[-1][0].path, host.label))
