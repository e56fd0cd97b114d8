from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Annotated, ClassVar

import msgspec

from buildgraph.loading.labels import name_of, repository_of
from buildgraph.migrate.load_keys import check_exists, check_module, module_named
from buildgraph.migrate.step import BadKey, Example, Step, about, check_name
from buildgraph.validate.unchecked import undeclared

if TYPE_CHECKING:
    from buildgraph.diagnostics import Span
    from buildgraph.edit.proposal import Proposal
    from buildgraph.migrate.context import Context


class ReplaceLoad(Step, kw_only=True):
    """Loads symbols from another file.

    Loads match by meaning, aliases stay, and the symbols join any load of the new file that is
    there. Within the workspace, the graph must come out the same. Another repository's rules may
    add to it, but not lose what the calls give them. For a different macro, see
    [`replace_rule`](#replace_rule).
    """

    old: Annotated[str, about("The .bzl file, which need not exist.")] = msgspec.field(name="from")
    new: Annotated[str, about("The file to load from instead.")] = msgspec.field(name="to")
    symbols: Annotated[list[str] | None, about("Only these. By default, all.")] = None

    unit: ClassVar[str] = "symbol"
    examples: ClassVar[Sequence[Example]] = (
        Example(
            "One symbol of several",
            """
            from = "@rules_cc//cc:defs.bzl"
            to = "@rules_cc//cc:cc_test.bzl"
            symbols = ["cc_test"]
            """,
            before={
                "app/BUILD": 'load("@rules_cc//cc:defs.bzl", "cc_library", test = "cc_test")\n'
            },
            after={
                "app/BUILD": """
                    load("@rules_cc//cc:cc_test.bzl", test = "cc_test")
                    load("@rules_cc//cc:defs.bzl", "cc_library")
                    """
            },
        ),
        Example(
            "A constant with another value",
            """
            from = "//app:old.bzl"
            to = "//app:new.bzl"
            """,
            before={
                "app/BUILD": """
                    load(":old.bzl", "COPTS")

                    cc_library(name = "app", copts = COPTS)
                    """,
                "app/new.bzl": 'COPTS = ["-O3"]\n',
                "app/old.bzl": 'COPTS = ["-O2"]\n',
            },
            refused="the edits would also change 'copts' of //app:app",
        ),
    )

    def describe(self) -> str:
        return f"{self.old} -> {self.new}"

    def validate(self) -> None:
        check_module("from", self.old)
        check_module("to", self.new)
        for symbol in self.symbols or ():
            check_name("symbols", symbol)

    def plan(self, context: Context) -> Proposal:
        from buildgraph.edit.intent import Redefinition
        from buildgraph.edit.proposal import Proposal
        from buildgraph.edit.starlark.editors import Editors
        from buildgraph.edit.starlark.meanings import symbol_meaning
        from buildgraph.edit.starlark.modules import loaded_names, move_names
        from buildgraph.graph.references.starlark_files import loaded_files
        from buildgraph.migrate.calls import labels_fed_by
        from buildgraph.migrate.starlark_files import files_with_words

        workspace, proposal, editors = context.workspace, Proposal(), Editors(context.workspace)
        old, new = module_named(workspace, self.old), module_named(workspace, self.new)
        if old == new:
            raise BadKey("to", "this is the same file as 'from'")
        inside = loaded_files(workspace, new)
        words = [name_of(old).rpartition("/")[2]]
        meanings: dict[Span, str] = {}
        for file in files_with_words(context, proposal, editors, words, roots=True):
            names = list(loaded_names(workspace, file.editor, old))
            names = [n for n in names if self.symbols is None or n.original.value in self.symbols]
            if names and file.editor.path in inside:
                proposal.leave(file.editor.span(names[0]), f"{new} needs this file itself")
            elif names:
                check_exists(workspace, "to", new, (name.original.value for name in names))
                proposal.unchecked += undeclared(workspace, new)
                move_names(workspace, file.editor, names, new)
                proposal.count += len(names)
                for name in names:
                    uses = [name, *file.uses.get(name.local, ())]
                    file.intend(uses, symbol_meaning(new, name.original.value))
                meanings |= file.meanings
        proposal.edits += editors.edits()
        may_grow = labels_fed_by(context, meanings) if repository_of(new) else set()
        proposal.intent.redefinition = Redefinition(meanings, may_grow)
        return proposal
