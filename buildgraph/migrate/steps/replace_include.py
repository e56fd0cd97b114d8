from __future__ import annotations

import re
from typing import TYPE_CHECKING, Annotated

import msgspec

from buildgraph.loading.files import is_file
from buildgraph.migrate.header_spelling import Spelling
from buildgraph.migrate.source_step import EXAMPLE_LIBRARY, Sources, SourceStep, parsed
from buildgraph.migrate.step import BadKey, Example, about

if TYPE_CHECKING:
    from buildgraph.edit.proposal import Proposal
    from buildgraph.languages.c.include_edits import Header
    from buildgraph.languages.c.includes import Include


class ReplaceInclude(SourceStep):
    """Includes one header instead of another.

    An include matches by its text, or by the file that it names: from its own folder, or through
    `includes`, `strip_include_prefix` and `-I`. A sorted block stays sorted, and no header is
    included twice. One that changes between quotes and angle brackets joins a block of its new
    kind. `__has_include` follows.
    """

    old: Annotated[
        str,
        about('`a/b.h`; as `<a/b.h>` or `"a/b.h"`, only that kind. `a/` is all headers under it.'),
    ] = msgspec.field(name="from")
    new: Annotated[
        str,
        about(
            "The new header or folder. Unless it says, angle brackets stay only where they work."
        ),
    ] = msgspec.field(name="to")

    rewrites_imports = True
    unit = "include"
    examples = (
        Example(
            "A sorted block stays sorted",
            """
            from = "old/clock.h"
            to = "time/clock.h"
            """,
            {
                "lib/run.cc": """
                    #include "old/clock.h"  // Now()
                    #include "queue.h"
                    #include "util.h"
                """
            },
            {
                "lib/run.cc": """
                    #include "queue.h"
                    #include "time/clock.h"  // Now()
                    #include "util.h"
                """
            },
            EXAMPLE_LIBRARY,
        ),
        Example(
            "From quotes to angle brackets",
            """
            from = "compat/optional.h"
            to = "<optional>"
            """,
            {
                "lib/run.cc": """
                    #include <map>
                    #include <vector>

                    #include "compat/optional.h"
                    #include "lib/queue.h"
                """
            },
            {
                "lib/run.cc": """
                    #include <map>
                    #include <optional>
                    #include <vector>

                    #include "lib/queue.h"
                """
            },
            EXAMPLE_LIBRARY,
        ),
        Example(
            "Comments, strings and other headers stay",
            """
            from = "old/clock.h"
            to = "time/clock.h"
            """,
            {
                "lib/run.cc": """
                    #include "very/old/clock.h"
                    // #include "old/clock.h"
                    const char* kProgram = R"(
                    #include "old/clock.h"
                    )";
                """
            },
            given=EXAMPLE_LIBRARY,
        ),
    )

    def describe(self) -> str:
        return f"{self.old} -> {self.new}"

    def validate(self) -> None:
        old, new = self._spellings()
        if new.is_folder and not old.is_folder:
            raise BadKey("to", "a header cannot become a folder: end both in '/', or neither")
        if old == new:
            raise BadKey("to", "this is the same as 'from'")

    def _spellings(self) -> tuple[Spelling, Spelling]:
        return parsed("from", Spelling.parse, self.old), parsed("to", Spelling.parse, self.new)

    def change(self, sources: Sources) -> Proposal:
        from buildgraph.edit.proposal import Proposal
        from buildgraph.languages.c.include_edits import replace_includes
        from buildgraph.languages.c.includes import tested_includes
        from buildgraph.text.edits import Edit

        proposal = Proposal()
        old, new = self._spellings()

        def replacement(include: Include) -> Header | None:
            header = _replacement(include, old, new, sources)
            if header is None or header == (include.header, include.angled):
                return None
            if header.name == include.span.path:
                proposal.leave(include.span, "in the new header itself")
                return None
            proposal.count += 1
            return header

        for source in old.mentioned_in(sources):
            proposal.edits += replace_includes(source.path, source.text, replacement)
            for test in tested_includes(source.path, source.text):
                if header := replacement(test):
                    proposal.edits.append(Edit(test.span, str(header)))
            if not old.is_folder and source.may_hold(old.name):
                pattern = re.compile(rf"(?<![\w/.-]){re.escape(old.name)}(?![\w/])")
                for span, where in source.in_prose(pattern) if "." in old.name else ():
                    proposal.leave(span, where)
        if not proposal.count:
            proposal.notes += old.near_misses(sources, new.name)
        return proposal


def _replacement(include: Include, old: Spelling, new: Spelling, sources: Sources) -> Header | None:
    from buildgraph.languages.c.include_edits import Header

    matched = old.match(include, sources)
    is_deeper = new.is_folder and new.name != old.name and new.name.startswith(old.name)
    if matched is None or (is_deeper and matched.startswith(new.name)):
        return None
    if include.header == new.name and new.angled is None and old.angled is None:
        return None
    name = new.name + matched.removeprefix(old.name) if new.is_folder else new.name
    if new.angled is not None:
        return Header(name, new.angled)
    angled = include.angled and old.angled is None
    if angled and is_file(sources.workspace.files, name):
        angled = all(sources.resolve(include.span.path, name, angled=True))
    return Header(name, angled)
