from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Annotated, ClassVar

from buildgraph.loading.labels import name_of
from buildgraph.migrate.load_keys import check_module, module_named
from buildgraph.migrate.step import Example, Step, about, check_name

if TYPE_CHECKING:
    from buildgraph.edit.proposal import Proposal
    from buildgraph.migrate.context import Context


class RemoveLoad(Step, kw_only=True):
    """Removes the loads of a file, or of some of its symbols.

    A symbol that is still used becomes Bazel's built-in one of that name: `native.NAME` for a rule
    in a .bzl file. If there is none, the step is refused. The graph must come out the same.
    """

    file: Annotated[str, about("The .bzl file, which need not exist.")]
    symbols: Annotated[list[str] | None, about("Only these. By default, all.")] = None

    unit: ClassVar[str] = "symbol"
    examples: ClassVar[Sequence[Example]] = (
        Example(
            "Back to the built-in rules",
            'file = "@rules_cc//cc:defs.bzl"',
            before={
                "app/BUILD": """
                    load("@rules_cc//cc:defs.bzl", "cc_binary", "cc_library")

                    cc_library(name = "app")
                    """,
                "app/defs.bzl": """
                    load("@rules_cc//cc:defs.bzl", "cc_test")

                    def unit_test(name):
                        cc_test(name = name)
                    """,
            },
            after={
                "app/BUILD": 'cc_library(name = "app")\n',
                "app/defs.bzl": """
                    def unit_test(name):
                        native.cc_test(name = name)
                    """,
            },
        ),
        Example(
            "A symbol that is still needed",
            'file = "//app:opts.bzl"',
            before={
                "app/BUILD": """
                    load(":opts.bzl", "COPTS")

                    cc_library(name = "app", copts = COPTS)
                    """,
                "app/opts.bzl": "COPTS = []\n",
            },
            refused="'COPTS' is still used here",
        ),
    )

    def validate(self) -> None:
        check_module("file", self.file)
        for symbol in self.symbols or ():
            check_name("symbols", symbol)

    def plan(self, context: Context) -> Proposal:
        from buildgraph.edit.intent import Redefinition
        from buildgraph.edit.proposal import Proposal
        from buildgraph.edit.starlark.editors import Editors
        from buildgraph.edit.starlark.modules import loaded_names
        from buildgraph.migrate.starlark_files import files_with_words

        workspace, proposal, editors = context.workspace, Proposal(), Editors(context.workspace)
        module = module_named(workspace, self.file)
        words = [name_of(module).rpartition("/")[2]]
        redefinition = proposal.intent.redefinition = Redefinition()
        for file in files_with_words(context, proposal, editors, words, roots=True):
            for name in loaded_names(workspace, file.editor, module):
                symbol, uses = name.original.value, file.uses.get(name.local, [])
                if self.symbols is not None and symbol not in self.symbols:
                    continue
                code = file.built_in(symbol)
                if uses and (code is None or (code != name.local and code in file.bound)):
                    proposal.refuse(file.editor.span(uses[0]), f"'{name.local}' is still used here")
                else:
                    file.editor.remove(name)
                    file.respell(uses, code or "")
                    file.intend([name, *uses], symbol)
                    proposal.count += 1
            redefinition.names |= file.meanings
        proposal.edits += editors.edits()
        return proposal
