from __future__ import annotations

from typing import TYPE_CHECKING, Annotated

import msgspec

from buildgraph.diagnostics import suggestion
from buildgraph.migrate.source_step import EXAMPLE_LIBRARY, Sources, SourceStep, parsed
from buildgraph.migrate.step import BadKey, Example, about

if TYPE_CHECKING:
    from buildgraph.edit.proposal import Proposal
    from buildgraph.languages.c.patterns import Pattern


class Rewrite(SourceStep):
    """Rewrites each run of tokens that matches a pattern, also in the bodies of macros.

    `$NAME` takes one argument, whose brackets balance. `$NAME...` takes any number of arguments or
    statements. At either end of a pattern a hole takes one operand, as in `$V.size()`. A hole that
    is used twice takes the same tokens twice. An argument such as `a + b` that comes to stand
    beside an operator gets brackets, and so does a result that its neighbours would take apart.

    A match that lies within a match of `to` is left, unless it is wholly inside one of its holes;
    so a second run does nothing, and a rewrite that only swaps two arguments is an error. These
    are listed and left: a call with other arguments, a macro's own `#define`, a function's own
    declaration, and a name that follows `.`, `->` or a qualifier when the pattern does not.
    """

    old: Annotated[str, about("The pattern.")] = msgspec.field(name="from")
    new: Annotated[str, about("What to write, with any of its holes. Empty deletes.")] = (
        msgspec.field(name="to")
    )

    unit = "place"
    examples = (
        Example(
            "Nested, and over several lines",
            """
            from = "Copy($FROM, $TO)"
            to = "CopyInto($TO, $FROM, kChecked)"
            """,
            {
                "lib/run.cc": """
                    int n = Copy(Read<int, 4>(file, "a, b"),
                                 Copy(header, buffer));
                    int m = SafeCopy(a, b) + Copy(a, b, 3);  // Copy(a, b)
                """
            },
            {
                "lib/run.cc": """
                    int n = CopyInto(CopyInto(buffer, header, kChecked),
                                 Read<int, 4>(file, "a, b"), kChecked);
                    int m = SafeCopy(a, b) + Copy(a, b, 3);  // Copy(a, b)
                """
            },
            EXAMPLE_LIBRARY,
        ),
        Example(
            "Any number of arguments",
            """
            from = "Log($ARGUMENTS...)"
            to = "LogAt(kInfo, $ARGUMENTS...)"
            """,
            {"lib/run.cc": 'void Run() { Log(); Log("%d of %d", i, n); }\n'},
            {"lib/run.cc": 'void Run() { LogAt(kInfo); LogAt(kInfo, "%d of %d", i, n); }\n'},
            EXAMPLE_LIBRARY,
        ),
        Example(
            "What is rewritten already stays",
            """
            from = "Open($PATH)"
            to = "Checked(Open($PATH))"
            """,
            {"lib/run.cc": 'auto file = Checked(Open("data"));\n'},
            given=EXAMPLE_LIBRARY,
        ),
    )

    def describe(self) -> str:
        return " ".join(f"{self.old} -> {self.new or '(nothing)'}".split())

    def validate(self) -> None:
        from buildgraph.languages.c.rewriting import open_matches
        from buildgraph.languages.c.source import Source

        old, new = self._patterns()
        for hole in new.holes:
            if hole not in old.holes:
                hint = suggestion(hole, old.holes) or f" (it has {', '.join(old.holes) or 'none'})"
                raise BadKey("to", f"'from' has no hole {hole}{hint}")
        if not open_matches(Source("", old.as_code()), old, new):
            raise BadKey(
                "to",
                "every match of 'from' also matches this, so a second run could not tell what"
                " is done; give the result a new name or shape",
            )

    def _patterns(self) -> tuple[Pattern, Pattern]:
        from buildgraph.languages.c.patterns import Pattern

        old = parsed("from", Pattern.parse_search, self.old)
        return old, parsed("to", Pattern.parse, self.new).with_lists_of(old)

    def change(self, sources: Sources) -> Proposal:
        from buildgraph.edit.proposal import Proposal
        from buildgraph.languages.c.rewriting import rewrite

        proposal = Proposal()
        old, new = self._patterns()
        for source in sources.files:
            rewrite(source, old, new, proposal)
        return proposal
