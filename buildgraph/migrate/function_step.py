"""The base of the steps that change the functions whose names match a pattern."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING, Annotated

from buildgraph.migrate.source_step import SourceStep, parsed
from buildgraph.migrate.step import BadKey, about, listed

if TYPE_CHECKING:
    from buildgraph.edit.proposal import Proposal
    from buildgraph.languages.c.outline import Function
    from buildgraph.languages.c.source import Source


class FunctionStep(SourceStep, kw_only=True):
    function: Annotated[
        str | list[str],
        about(
            "The end of a qualified name, with `*` and `?` as wildcards: `Run`, `*Task::Run`, or"
            " `*Task::$CLASS` for constructors. A leading `::` makes it the whole name."
        ),
    ]
    has_parameter: Annotated[
        str | None, about("Only the functions that have a parameter of this name.")
    ] = None

    def validate(self) -> None:
        from buildgraph.languages.c.functions import FunctionPattern

        if not self.function:
            raise BadKey("function", "this names no function")
        for pattern in listed(self.function):
            parsed("function", FunctionPattern.parse, pattern)
        if self.has_parameter is not None:
            check_identifier("has_parameter", self.has_parameter)

    def functions(self, source: Source, proposal: Proposal) -> Iterator[Function]:
        from buildgraph.languages.c.functions import FunctionPattern, matching_functions

        patterns = [FunctionPattern.parse(pattern) for pattern in listed(self.function)]
        for function in matching_functions(source, patterns, proposal):
            if self.has_parameter is None or self.has_parameter in function.parameters:
                yield function

    @property
    def functions_described(self) -> str:
        return ", ".join(listed(self.function))


def check_identifier(key: str, text: str) -> None:
    from buildgraph.languages.c.names import is_identifier

    if not is_identifier(text):
        raise BadKey(key, f"'{text}' is not a name in C")
