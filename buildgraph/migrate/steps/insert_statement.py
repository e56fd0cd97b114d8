from __future__ import annotations

import re
from typing import TYPE_CHECKING, Annotated

from buildgraph.diagnostics import Span, suggestion
from buildgraph.migrate.function_step import FunctionStep
from buildgraph.migrate.source_step import EXAMPLE_LIBRARY, Sources, parsed
from buildgraph.migrate.step import BadKey, Example, about

if TYPE_CHECKING:
    from buildgraph.edit.proposal import Proposal
    from buildgraph.languages.c.outline import Function

_HOLE = re.compile(r"\$(?:\$|\{(\w*)\}|(CLASS|FUNCTION|[A-Za-z_]\w*))")
_HOLES = ("CLASS", "FUNCTION")


class InsertStatement(FunctionStep):
    """Puts a statement at the start of each function that matches.

    `$CLASS` and `$FUNCTION` stand for the names of the class and the function, in strings too;
    `${CLASS}` is the same, and `$$` is a dollar sign. A function whose body holds the statement
    already is left.
    """

    statement: Annotated[
        str, about("One or more lines. A blank line at its end is kept before the old first line.")
    ]

    unit = "function"
    examples = (
        Example(
            "A label in every task",
            """
            function = "*Task::Run*"
            statement = 'Trace trace("${CLASS}_$FUNCTION");'
            """,
            {
                "lib/task.cc": """
                    void CopyTask::Run() {
                      Copy();
                    }
                    struct IdleTask {
                      void RunOnce() { Sleep(); }
                      void Stop() {}
                    };
                """
            },
            {
                "lib/task.cc": """
                    void CopyTask::Run() {
                      Trace trace("CopyTask_Run");
                      Copy();
                    }
                    struct IdleTask {
                      void RunOnce() { Trace trace("IdleTask_RunOnce"); Sleep(); }
                      void Stop() {}
                    };
                """
            },
            EXAMPLE_LIBRARY,
        ),
        Example(
            "A function that is in no class",
            """
            function = "Run"
            statement = 'Trace trace("$CLASS");'
            """,
            {"lib/task.cc": "void Run() {}\n"},
            given=EXAMPLE_LIBRARY,
            refused="Run is in no class",
        ),
    )

    def describe(self) -> str:
        return f"in {self.functions_described}"

    def validate(self) -> None:
        from buildgraph.languages.c.patterns import Pattern

        super().validate()
        for hole in self._holes():
            if hole not in _HOLES:
                hint = suggestion(hole.upper(), _HOLES) or " (the holes are $CLASS and $FUNCTION)"
                raise BadKey("statement", f"there is no hole ${hole}{hint}")
        code = _HOLE.sub("name", self.statement)
        if not parsed("statement", Pattern.parse, code).elements:
            raise BadKey("statement", "this holds no code")

    def _holes(self) -> list[str]:
        return [a or b for a, b in _HOLE.findall(self.statement.replace("$$", ""))]

    def _filled(self, function: Function) -> str:
        values = {"CLASS": function.class_name, "FUNCTION": function.name, None: "$"}
        return _HOLE.sub(lambda hole: values[hole[1] or hole[2]], self.statement)

    def change(self, sources: Sources) -> Proposal:
        from buildgraph.edit.proposal import Proposal
        from buildgraph.languages.c.statements import holds_statement, insert_statement

        proposal = Proposal()
        for source in sources.files:
            for function in self.functions(source, proposal):
                if function.body is None:
                    continue
                if not function.class_name and "CLASS" in self._holes():
                    span = Span(source.path, function.offset, function.offset + len(function.name))
                    proposal.refuse(span, f"{function.name} is in no class, so $CLASS has no value")
                elif not holds_statement(source, function, code := self._filled(function)):
                    proposal.edit(*insert_statement(source, function, code))
        return proposal
