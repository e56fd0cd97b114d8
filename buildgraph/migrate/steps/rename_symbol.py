from __future__ import annotations

from typing import TYPE_CHECKING, Annotated, Literal

import msgspec

from buildgraph.migrate.source_step import EXAMPLE_LIBRARY, Sources, SourceStep, parsed
from buildgraph.migrate.step import BadKey, Example, about

if TYPE_CHECKING:
    from buildgraph.edit.proposal import Proposal
    from buildgraph.languages.renaming import RenamesSymbols
    from buildgraph.migrate.context import Context


class RenameSymbol(SourceStep):
    """Renames a function, type, variable, macro or namespace, also in the bodies of macros.

    Shorter spellings follow where the file shows what they mean: inside the namespace or class,
    after a `using` declaration, or through a namespace alias. Those that it cannot be sure of are
    listed and left: through `using namespace`, made by `##`, or after `.` and `->`.

    If only the last part changes, the declarations are renamed too. If `to` is in another scope or
    is declared already, the uses move to it, and the old symbol's own code is listed and left.

    In Python, Go and Java the names are fully qualified, and the imports follow the uses: see
    [languages](languages.md).
    """

    old: Annotated[str, about("The name, such as `clock64` or `legacy::Label`.")] = msgspec.field(
        name="from"
    )
    new: Annotated[str, about("The new name, with all its qualifiers.")] = msgspec.field(name="to")
    language: Annotated[
        Literal["c", "python", "go", "java"], about("That of the sources; `c` is C++ too.")
    ] = "c"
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

    @property
    def rewrites_imports(self) -> bool:
        return not self.source_language().is_textual

    def source_language(self) -> type[RenamesSymbols]:
        from buildgraph.languages.index import LANGUAGES
        from buildgraph.languages.renaming import RenamesSymbols

        able = (each for each in LANGUAGES if issubclass(each, RenamesSymbols))
        return next(each for each in able if each.key == self.language)

    def validate(self) -> None:
        from buildgraph.languages.renaming import RenamesMembers

        language = self.source_language()
        if parsed("from", language.symbol, self.old) == parsed("to", language.symbol, self.new):
            raise BadKey("to", "this is the same name as 'from'")
        if self.members and not issubclass(language, RenamesMembers):
            raise BadKey("members", f"members cannot be renamed in {language.name}")

    def plan(self, context: Context) -> Proposal:
        """A symbol whose file is named after it is renamed by moving that."""
        from buildgraph.languages.index import Index
        from buildgraph.migrate.steps.move import Move

        index = Index(context.workspace)
        language = index.language(self.source_language())
        is_whole = self.where is None and self.files == "*"
        paths = language.symbol_file(self.old, self.new) if is_whole else None
        labels = list(map(index.files.label_at, paths or ()))
        if labels and all(labels):
            return Move(old=labels[0], new=labels[1]).plan(context)
        return super().plan(context)

    def change(self, sources: Sources) -> Proposal:
        from buildgraph.edit.proposal import Proposal
        from buildgraph.languages.renaming import RenamesMembers

        language = sources.index.language(self.source_language())
        rename = language.rename_symbol
        if self.members and isinstance(language, RenamesMembers):
            rename = language.rename_member
        return Proposal(**vars(rename(sources.paths, self.old, self.new)))
