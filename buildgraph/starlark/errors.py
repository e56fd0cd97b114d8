"""A fault in a Starlark file, with the chain of calls and loads that led to it."""

from __future__ import annotations

from buildgraph.diagnostics import BuildgraphError, Diagnostic, Note, Span

_MOST_NOTES = 40


class StarlarkError(BuildgraphError):
    """Raised without a place by operations and built-ins; the evaluator adds it on the way out."""

    def __init__(self, message: str, span: Span | None = None, notes: tuple[Note, ...] = ()):
        super().__init__(Diagnostic(message, span, notes))

    @property
    def diagnostic(self) -> Diagnostic:
        return self.diagnostics[0]

    def at(self, span: Span) -> StarlarkError:
        """Give it a place, unless it has one."""
        if self.diagnostic.span is None:
            self.diagnostics[0] = self.diagnostic._replace(span=span)
        return self

    def through(self, span: Span, message: str) -> StarlarkError:
        """Record that it came out of a call or a load."""
        if self.diagnostic.span is None:
            return self.at(span)
        notes = (*self.diagnostic.notes[:_MOST_NOTES], Note(message, span))
        self.diagnostics[0] = self.diagnostic._replace(notes=notes)
        return self


class LimitError(StarlarkError):
    """The evaluation went past one of its `Limits`."""

    @classmethod
    def of(cls, what: str, limit: str, value: int) -> LimitError:
        return cls(f"{what} (the limit '{limit}' is {value:,})")
