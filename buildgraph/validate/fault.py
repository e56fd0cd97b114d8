"""One thing that is wrong with a workspace.

A fault names labels and no places, so it needs no tracing, and the faults of a workspace before
and after an edit can be compared.
"""

from __future__ import annotations

from enum import StrEnum
from typing import NamedTuple

from buildgraph.diagnostics import Note, Span
from buildgraph.loading.model.edges import Certainty, Edge


class FaultKind(StrEnum):
    MISSING_PACKAGE = "missing-package"
    MISSING_TARGET = "missing-target"
    MISSING_FILE = "missing-file"
    DUPLICATE = "duplicate"
    CYCLE = "cycle"
    VISIBILITY = "visibility"
    NOT_A_GROUP = "not-a-group"
    TESTONLY = "testonly"
    WRONG_KIND = "wrong-kind"
    WRONG_COUNT = "wrong-count"
    SELECT_KEY = "select-key"
    VALUE = "value"
    EXPANSION = "expansion"
    INFERENCE = "inference"
    NAME_CLASH = "name-clash"
    MISNAMED = "misnamed"
    INCOMPATIBLE = "incompatible"
    FORBIDDEN = "forbidden-dep"
    LAYERS = "layers"
    LOADING = "loading"
    IMPORT = "import"
    LOSS = "loss"


MISSING = (FaultKind.MISSING_PACKAGE, FaultKind.MISSING_TARGET, FaultKind.MISSING_FILE)


class Fault(NamedTuple):
    kind: FaultKind
    source: str
    """The target, package or file that names the label."""
    attribute: str
    target: str
    """The label that is wrong; empty if the attribute as a whole is."""
    message: str
    certainty: Certainty = Certainty.CERTAIN
    """A likely fault is too little to report, but enough not to make the edit that brings it."""
    notes: tuple[Note, ...] = ()
    chain: tuple[Edge, ...] = ()
    """The edges of a cycle, or of a forbidden dependency."""
    span: Span | None = None
    """Only if the source is no target or package."""
    edge: Edge | None = None
    """The reference that is wrong, which tells its branch even if it stands in a text."""

    @classmethod
    def of(cls, kind: FaultKind, edge: Edge, message: str, *notes: Note) -> Fault:
        source, target, attribute = edge[:3]
        return cls(kind, source, attribute, target, message, edge.certainty, notes, edge=edge)

    @classmethod
    def at(cls, kind: FaultKind, message: str, span: Span | None, *notes: Note) -> Fault:
        """One that only a comparison of two states shows, and that is therefore new."""
        return cls(kind, "", "", "", message, notes=notes, span=span)

    def likely(self, is_doubtful: object = True) -> Fault:
        return (
            self._replace(certainty=min(self.certainty, Certainty.LIKELY)) if is_doubtful else self
        )
