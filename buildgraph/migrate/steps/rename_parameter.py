from __future__ import annotations

from typing import TYPE_CHECKING, Annotated

import msgspec

from buildgraph.migrate.function_step import FunctionStep, check_identifier
from buildgraph.migrate.source_step import EXAMPLE_LIBRARY
from buildgraph.migrate.step import BadKey, Example, about

if TYPE_CHECKING:
    from buildgraph.edit.proposal import Proposal
    from buildgraph.migrate.source_step import Sources


class RenameParameter(FunctionStep):
    """Renames a parameter in the functions that match, and in their prototypes.

    Its uses in the initialiser list and the body follow. Members and inner variables of the same
    name stay. A function in which the new name would hide something, or be hidden, is refused.
    """

    old: Annotated[str, about("The parameter's name.")] = msgspec.field(name="from")
    new: Annotated[str, about("Its new name.")] = msgspec.field(name="to")

    unit = "function"
    examples = (
        Example(
            "Constructors",
            """
            function = "*Task::$CLASS"
            from = "opts"
            to = "options"
            """,
            {
                "lib/task.cc": """
                    CopyTask::CopyTask(const Options& opts) : Task(opts), opts(opts) {
                      for (const Options& opts : opts.children) Add(opts);
                      this->opts.depth = opts.depth + 1;
                    }
                    void CopyTask::Add(const Options& opts) {}
                """
            },
            {
                "lib/task.cc": """
                    CopyTask::CopyTask(const Options& options) : Task(options), opts(options) {
                      for (const Options& opts : options.children) Add(opts);
                      this->opts.depth = options.depth + 1;
                    }
                    void CopyTask::Add(const Options& opts) {}
                """
            },
            EXAMPLE_LIBRARY,
        ),
        Example(
            "The new name is in use",
            """
            function = "Scale"
            from = "f"
            to = "factor"
            """,
            {"lib/scale.c": "int factor = 2;\nint Scale(int f) { return f * factor; }\n"},
            given=EXAMPLE_LIBRARY,
            refused="the parameter would hide this 'factor'",
        ),
    )

    def describe(self) -> str:
        return f"{self.old} -> {self.new} in {self.functions_described}"

    def validate(self) -> None:
        super().validate()
        check_identifier("from", self.old)
        check_identifier("to", self.new)
        if self.old == self.new:
            raise BadKey("to", "this is the same name as 'from'")

    def change(self, sources: Sources) -> Proposal:
        from buildgraph.edit.proposal import Proposal
        from buildgraph.languages.c.parameters import ParameterRenaming

        proposal = Proposal()
        for source in (source for source in sources.files if source.may_hold(self.old)):
            renaming = ParameterRenaming(source, self.old, self.new)
            for function in self.functions(source, proposal):
                if self.old in function.parameters:
                    renaming.rename(function, proposal)
        return proposal
