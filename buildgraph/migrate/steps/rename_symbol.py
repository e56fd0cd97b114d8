from __future__ import annotations

from typing import TYPE_CHECKING, Annotated

import msgspec

from buildgraph.migrate.source_step import EXAMPLE_LIBRARY, Sources, SourceStep, parsed
from buildgraph.migrate.step import BadKey, Example, about

if TYPE_CHECKING:
    from buildgraph.edit.proposal import Proposal


class RenameSymbol(SourceStep):
    """Renames a function, type, variable, macro or namespace, also in the bodies of macros.

    Shorter spellings follow where the file shows what they mean: inside the namespace or class,
    after a `using` declaration, or through a namespace alias. Those that it cannot be sure of are
    listed and left: through `using namespace`, made by `##`, or after `.` and `->`.

    If only the last part changes, the declarations are renamed too. If `to` is in another scope or
    is declared already, the uses move to it, and the old symbol's own code is listed and left.
    """

    old: Annotated[str, about("The name, such as `clock64` or `legacy::Label`.")] = msgspec.field(
        name="from"
    )
    new: Annotated[str, about("The new name, with all its qualifiers.")] = msgspec.field(name="to")
    members: Annotated[
        bool, about("Also rename the name after `.` and `->`, whatever the object's class.")
    ] = False

    unit = "name"
    examples = (
        Example(
            "A qualified name",
            """
            from = "legacy::Label"
            to = "profiler::Scope"
            """,
            {
                "lib/run.cc": """
                    #define TRACE(name) \\
                      ::legacy::Label label(name)

                    using legacy::Label;
                    void Run(const Label& outer) {
                      legacy::LabelSet set("legacy::Label");  // Not a legacy::Label.
                      other::Label mine;
                    }
                """
            },
            {
                "lib/run.cc": """
                    #define TRACE(name) \\
                      ::profiler::Scope label(name)

                    using profiler::Scope;
                    void Run(const Scope& outer) {
                      legacy::LabelSet set("legacy::Label");  // Not a legacy::Label.
                      other::Label mine;
                    }
                """
            },
            EXAMPLE_LIBRARY,
        ),
        Example(
            "A class, with its declaration",
            """
            from = "net::Pipe"
            to = "net::Channel"
            """,
            {
                "lib/pipe.h": """
                    namespace net {
                    struct Pipe {
                      ~Pipe();
                    };
                    }
                    namespace plumbing {
                    struct Pipe;
                    }
                """,
                "lib/pipe.cc": "net::Pipe::~Pipe() = default;\n",
            },
            {
                "lib/pipe.h": """
                    namespace net {
                    struct Channel {
                      ~Channel();
                    };
                    }
                    namespace plumbing {
                    struct Pipe;
                    }
                """,
                "lib/pipe.cc": "net::Channel::~Channel() = default;\n",
            },
            EXAMPLE_LIBRARY,
        ),
        Example(
            "What is not certain is listed, and stays",
            """
            from = "legacy::Label"
            to = "profiler::Scope"
            """,
            {
                "lib/run.cc": """
                    #define MAKE(kind) legacy::La##kind
                    using namespace legacy;
                    Label label;
                """
            },
            given=EXAMPLE_LIBRARY,
        ),
    )

    def describe(self) -> str:
        return f"{self.old} -> {self.new}"

    def validate(self) -> None:
        from buildgraph.languages.c.names import QualifiedName

        old = parsed("from", QualifiedName.parse, self.old)
        if old[:2] == parsed("to", QualifiedName.parse, self.new)[:2]:
            raise BadKey("to", "this is the same name as 'from'")

    def change(self, sources: Sources) -> Proposal:
        from buildgraph.edit.proposal import Proposal
        from buildgraph.languages.c.names import QualifiedName
        from buildgraph.languages.c.symbols import rename_symbol

        old, new = QualifiedName.parse(self.old), QualifiedName.parse(self.new)
        return Proposal(**vars(rename_symbol(sources.files, old, new, members=self.members)))
