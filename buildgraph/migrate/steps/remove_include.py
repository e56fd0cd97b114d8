from __future__ import annotations

from typing import TYPE_CHECKING, Annotated

from buildgraph.migrate.header_spelling import Spelling
from buildgraph.migrate.source_step import EXAMPLE_LIBRARY, Sources, SourceStep, parsed
from buildgraph.migrate.step import Example, about

if TYPE_CHECKING:
    from buildgraph.edit.proposal import Proposal
    from buildgraph.languages.c.includes import Include


class RemoveInclude(SourceStep):
    """Removes the includes of a header.

    They match as in `replace_include`. A block that is left empty takes its blank line along.
    """

    header: Annotated[str, about("The header, written like `from` in `replace_include`.")]
    unless_uses: Annotated[
        str | None, about("Not in the files whose code matches this pattern, as in `rewrite`.")
    ] = None

    rewrites_imports = True
    unit = "include"
    examples = (
        Example(
            "Only where it is no longer needed",
            """
            header = "base/logging.h"
            unless_uses = "LOG($LEVEL)"
            """,
            {
                "lib/pool.cc": """
                    #include <vector>

                    #include "base/logging.h"

                    void Drain() {}
                """,
                "lib/task.cc": """
                    #include "base/logging.h"

                    void Run() { LOG(INFO) << "running"; }
                """,
            },
            {
                "lib/pool.cc": """
                    #include <vector>

                    void Drain() {}
                """
            },
            EXAMPLE_LIBRARY,
        ),
    )

    def validate(self) -> None:
        from buildgraph.languages.c.patterns import Pattern

        parsed("header", Spelling.parse, self.header)
        if self.unless_uses is not None:
            parsed("unless_uses", Pattern.parse_search, self.unless_uses)

    def change(self, sources: Sources) -> Proposal:
        from buildgraph.edit.proposal import Proposal
        from buildgraph.languages.c.include_edits import remove_includes
        from buildgraph.languages.c.includes import tested_includes
        from buildgraph.languages.c.patterns import Pattern, find

        proposal = Proposal()
        header = Spelling.parse(self.header)
        use = None if self.unless_uses is None else Pattern.parse_search(self.unless_uses)

        def is_unwanted(include: Include) -> bool:
            matches = header.match(include, sources) is not None
            proposal.count += matches
            return matches

        for source in header.mentioned_in(sources):
            if not (use and find(source, use)):
                proposal.edits += remove_includes(source.path, source.text, is_unwanted)
                for test in tested_includes(source.path, source.text):
                    if header.match(test, sources):
                        proposal.leave(test.span, "in __has_include")
        if not proposal.count and not use:
            proposal.notes += header.near_misses(sources)
        return proposal
