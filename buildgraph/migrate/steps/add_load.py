from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Annotated, ClassVar

from buildgraph.loading.labels import repository_of
from buildgraph.migrate.load_keys import check_exists, check_module, module_named
from buildgraph.migrate.step import BadKey, Example, Step, about, check_name
from buildgraph.validate.unchecked import undeclared

if TYPE_CHECKING:
    from buildgraph.diagnostics import Span
    from buildgraph.edit.proposal import Proposal
    from buildgraph.migrate.context import Context


class AddLoad(Step, kw_only=True):
    """Loads symbols in the files that use them without a load.

    In a .bzl file `native.NAME` becomes the loaded `NAME`, or `_NAME` if the file has its own.
    A file that already takes the name from elsewhere is left alone. A repository may be named by
    its module: the load gets the `repo_name` that the workspace gives it.

    Without `where` it also reaches the BUILD files that are written for other repositories, such
    as `zlib.BUILD` and, for the rules that Bazel 9 lacks, a `build_file_content`. With it, the
    files are the BUILD and .bzl files of the selected packages.
    """

    symbols: Annotated[
        list[str] | dict[str, str], about("The names in `file`, or a table of each name's file.")
    ]
    file: Annotated[str | None, about("The label of the .bzl file.")] = None

    unit: ClassVar[str] = "symbol"
    examples: ClassVar[Sequence[Example]] = (
        Example(
            "In a BUILD file and in a macro",
            """
            file = "@rules_cc//cc:defs.bzl"
            symbols = ["cc_library", "cc_test"]
            """,
            before={
                "app/BUILD": """
                    load(":defs.bzl", "cc_test")

                    cc_library(name = "app")

                    cc_test(name = "app_test")
                    """,
                "app/defs.bzl": """
                    def cc_test(**kwargs):
                        native.cc_test(size = "small", **kwargs)
                    """,
            },
            after={
                "app/BUILD": """
                    load("@rules_cc//cc:defs.bzl", "cc_library")
                    load(":defs.bzl", "cc_test")

                    cc_library(name = "app")

                    cc_test(name = "app_test")
                    """,
                "app/defs.bzl": """
                    load("@rules_cc//cc:defs.bzl", _cc_test = "cc_test")

                    def cc_test(**kwargs):
                        _cc_test(size = "small", **kwargs)
                    """,
            },
        ),
        Example(
            "A parameter, a string or a comment needs no load",
            'symbols = { sh_test = "@rules_shell//shell:sh_test.bzl" }',
            before={
                "defs.bzl": """
                    def check(name, sh_test):
                        sh_test(name = name, tags = ["sh_test"])  # any sh_test
                    """
            },
        ),
    )

    def describe(self) -> str:
        repositories = (text.partition("//")[0] or text for text in self._modules().values())
        return self.file or ", ".join(dict.fromkeys(repositories))

    def validate(self) -> None:
        if isinstance(self.symbols, dict) == (self.file is not None):
            raise BadKey("file", "give 'file' with a list of symbols, and not with a table")
        if not self.symbols:
            raise BadKey("symbols", "this is empty")
        for symbol, module in self._modules().items():
            check_name("symbols", symbol)
            check_module("file" if self.file else "symbols", module)

    def plan(self, context: Context) -> Proposal:
        from buildgraph.edit.intent import Redefinition
        from buildgraph.edit.proposal import Proposal
        from buildgraph.edit.starlark.editors import Editors
        from buildgraph.graph.references.starlark_files import loaded_files
        from buildgraph.migrate.calls import labels_fed_by
        from buildgraph.migrate.modules.contents import load_in_contents
        from buildgraph.migrate.starlark_files import files_with_words

        workspace, proposal, editors = context.workspace, Proposal(), Editors(context.workspace)
        modules = {s: module_named(workspace, text) for s, text in self._modules().items()}
        inside = {module: loaded_files(workspace, module) for module in modules.values()}
        foreign = all(map(repository_of, modules.values()))
        needed = {}
        meanings: dict[Span, str] = {}
        for names in files_with_words(context, proposal, editors, modules, foreign=foreign):
            for symbol, module in modules.items():
                if names.editor.path not in inside[module] and (
                    uses := names.built_in_uses(symbol)
                ):
                    names.bind(uses, module, symbol)
                    needed[symbol] = module
                    proposal.count += 1
            meanings |= names.meanings
        if foreign and context.selection is None:
            needed |= load_in_contents(workspace, editors, modules, proposal)
        proposal.edits += editors.edits()
        for symbol, module in needed.items():
            check_exists(workspace, "symbols", module, [symbol])
            proposal.unchecked += undeclared(workspace, module)
        proposal.intent.redefinition = Redefinition(meanings, labels_fed_by(context, meanings))
        return proposal

    def _modules(self) -> dict[str, str]:
        if isinstance(self.symbols, dict):
            return self.symbols
        return dict.fromkeys(self.symbols, self.file or "")
