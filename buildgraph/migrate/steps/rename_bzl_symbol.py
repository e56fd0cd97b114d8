from __future__ import annotations

import re
from collections.abc import Sequence
from typing import TYPE_CHECKING, Annotated, ClassVar

import msgspec

from buildgraph.diagnostics import BuildgraphError, Diagnostic, Span, suggestion
from buildgraph.migrate.load_keys import check_module, defined_in, module_named
from buildgraph.migrate.step import BadKey, Example, Step, about, check_name

if TYPE_CHECKING:
    from buildgraph.edit.proposal import Proposal
    from buildgraph.migrate.context import Context


class RenameBzlSymbol(Step, kw_only=True):
    """Renames a function, a rule or a constant of a .bzl file, at its definition, loads and uses.

    Local variables, keywords and fields of the same name stay. A file that loads it under an alias
    keeps the alias, and one that has another use for the new name gets the old one as an alias.
    Comments and strings that mention it are listed. For a file in another repository, only the
    loads and uses change. For C and C++, see [`rename_symbol`](#rename_symbol).
    """

    file: Annotated[str, about("The .bzl file that defines it.")]
    old: Annotated[str, about("Its name.")] = msgspec.field(name="from")
    new: Annotated[str, about("Its new name.")] = msgspec.field(name="to")

    examples: ClassVar[Sequence[Example]] = (
        Example(
            "A constant",
            """
            file = "//app:defs.bzl"
            from = "OPTS"
            to = "WARNINGS"
            """,
            before={
                "app/BUILD": """
                    load(":defs.bzl", "OPTS", "STRICT")

                    cc_library(name = "app", copts = OPTS + STRICT)
                    """,
                "app/defs.bzl": """
                    OPTS = ["-Wall"]
                    STRICT = OPTS + ["-Werror"]

                    def quiet(OPTS):
                        return OPTS + ["-w"]
                    """,
            },
            after={
                "app/BUILD": """
                    load(":defs.bzl", "STRICT", "WARNINGS")

                    cc_library(name = "app", copts = WARNINGS + STRICT)
                    """,
                "app/defs.bzl": """
                    WARNINGS = ["-Wall"]
                    STRICT = WARNINGS + ["-Werror"]

                    def quiet(OPTS):
                        return OPTS + ["-w"]
                    """,
            },
        ),
        Example(
            "A name that is taken",
            """
            file = "//app:defs.bzl"
            from = "OPTS"
            to = "WARNINGS"
            """,
            before={"app/BUILD": "", "app/defs.bzl": 'OPTS = []\nWARNINGS = ["-Wall"]\n'},
            refused="'WARNINGS' means something else in this file",
        ),
    )

    def describe(self) -> str:
        return f"{self.file} {self.old} -> {self.new}"

    def validate(self) -> None:
        check_module("file", self.file)
        check_name("from", self.old)
        check_name("to", self.new)
        if self.old == self.new:
            raise BadKey("to", "this is the same as 'from'")

    def plan(self, context: Context) -> Proposal:
        from buildgraph.edit.intent import Redefinition
        from buildgraph.edit.proposal import Proposal
        from buildgraph.edit.starlark.editors import Editors
        from buildgraph.edit.starlark.meanings import symbol_meaning, used_meanings
        from buildgraph.edit.starlark.renaming import Renaming
        from buildgraph.graph.references.flags import flag_references
        from buildgraph.migrate.context import Context
        from buildgraph.migrate.starlark_files import files_with_words, refuse_embedded_use
        from buildgraph.text.edits import Edit

        workspace, proposal = context.workspace, Proposal()
        module = module_named(workspace, self.file)
        defined = defined_in(workspace, "file", module)
        if defined is not None and not defined & {self.old, self.new}:
            raise BadKey("from", f"{module} defines no '{self.old}'{suggestion(self.old, defined)}")
        redefinition = proposal.intent.redefinition = Redefinition(kinds={self.old: self.new})
        old, new = (symbol_meaning(module, name) for name in (self.old, self.new))
        renaming = Renaming(module, self.old, self.new)
        everywhere = Context(workspace) if workspace.may_edit(module) else context
        for file in files_with_words(
            everywhere, proposal, Editors(workspace), [self.old], roots=True
        ):
            refuse_embedded_use(file, module, self.old)
            if edits := renaming.edits(file, proposal):
                proposal.edits += edits
                used = used_meanings(workspace, file.editor.path)
                places = [Span(file.editor.path, 0, 0), *(k for k, v in used.items() if v == old)]
                redefinition.names |= dict.fromkeys(places, new)
                if not context.selects(workspace.package_at(file.editor.path)):
                    message = f"this file uses '{self.old}' too, but is not selected"
                    raise BuildgraphError(Diagnostic(message, edits[0].span))
        proposal.count = renaming.count
        for edge in flag_references(workspace):
            if edge.target == module and edge.origin:  # As in `--aspects=//a:b.bzl%name`.
                path, _, end = edge.origin.span
                if re.match(rf"%{self.old}\b", (workspace.read_text(path) or "")[end:]):
                    proposal.edit(Edit(Span(path, end + 1, end + 1 + len(self.old)), self.new))
        return proposal
