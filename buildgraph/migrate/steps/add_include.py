from __future__ import annotations

from typing import TYPE_CHECKING, Annotated

from buildgraph.migrate.header_spelling import Spelling
from buildgraph.migrate.source_step import EXAMPLE_LIBRARY, Sources, SourceStep, parsed
from buildgraph.migrate.step import BadKey, Example, about

if TYPE_CHECKING:
    from buildgraph.edit.proposal import Proposal


class AddInclude(SourceStep):
    """Includes a header in each source that does not include it yet.

    It goes into the block that it resembles most, outside any `#if`, in its sorted place. A file
    with no includes gets it under its include guard or its opening comment. The step adds no
    dependency: that is `add_dep`.
    """

    header: Annotated[str, about("`a/b.h` for quotes, or `<a/b.h>`.")]
    if_uses: Annotated[
        str | None, about("Only in the files whose code matches this pattern, as in `rewrite`.")
    ] = None

    unit = "include"
    examples = (
        Example(
            "Only where it is needed",
            """
            header = "<memory>"
            if_uses = "std::unique_ptr"
            """,
            {
                "lib/pool.h": """
                    #include <map>
                    #include <vector>

                    std::vector<std::unique_ptr<Task>> Drain();
                """,
                "lib/task.h": """
                    // Held by a std::unique_ptr.
                    struct Task {};
                """,
            },
            {
                "lib/pool.h": """
                    #include <map>
                    #include <memory>
                    #include <vector>

                    std::vector<std::unique_ptr<Task>> Drain();
                """
            },
            EXAMPLE_LIBRARY,
        ),
        Example(
            "Never twice, and never in itself",
            'header = "lib/task.h"',
            {"lib/pool.cc": '#include "task.h"\n', "lib/task.h": "struct Task {};\n"},
            given=EXAMPLE_LIBRARY,
        ),
    )

    def validate(self) -> None:
        from buildgraph.languages.c.patterns import Pattern

        if parsed("header", Spelling.parse, self.header).is_folder:
            raise BadKey("header", "this is a folder, not a header")
        if self.if_uses is not None:
            parsed("if_uses", Pattern.parse_search, self.if_uses)

    def change(self, sources: Sources) -> Proposal:
        from buildgraph.edit.proposal import Proposal
        from buildgraph.languages.c.include_edits import Header, add_include
        from buildgraph.languages.c.patterns import Pattern, find

        proposal = Proposal()
        spelling = Spelling.parse(self.header)
        header, any_kind = (
            Header(spelling.name, bool(spelling.angled)),
            Spelling(spelling.name, None),
        )
        use = None if self.if_uses is None else Pattern.parse_search(self.if_uses)
        for source in sources.files:
            is_itself = source.path in sources.resolve(source.path, *header)
            if is_itself or (use and not find(source, use)):
                continue
            edits = add_include(
                source.path,
                source.text,
                header,
                lambda include: any_kind.match(include, sources) is not None,
            )
            if edits:
                proposal.edit(*edits)
        return proposal
