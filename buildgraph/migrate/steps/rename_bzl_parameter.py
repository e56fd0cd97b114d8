from __future__ import annotations

from functools import cache
from typing import TYPE_CHECKING, Annotated

import msgspec

from buildgraph.diagnostics import BuildgraphError, Diagnostic, suggestion
from buildgraph.migrate.load_keys import check_module, defined_in, module_named
from buildgraph.migrate.step import BadKey, Example, Step, about, check_name

if TYPE_CHECKING:
    from buildgraph.edit.proposal import Proposal
    from buildgraph.migrate.context import Context
    from buildgraph.starlark import syntax

_MACROS = """
    def page(name, {0} = []):
        native.filegroup(name = name, srcs = {0})

    def post(name, **kwargs):
        kwargs.setdefault("{0}", ["header.png"])
        page(name, **kwargs)
"""
_CALL = """
    load(":defs.bzl", "post")

    post(name = "news", {} = ["map.png"])
"""
_KEYS = """
    file = "//site:defs.bzl"
    function = "page"
    from = "pics"
    to = "{}"
"""


class RenameBzlParameter(Step, kw_only=True):
    """Renames a parameter of a macro or another .bzl function, and its keyword in every call.

    The keyword is followed through aliases, structs, dicts that are spread with `**`, and wrappers
    that pass on `**kwargs`. A wrapper that has a parameter of that name itself keeps it. The
    function's docstring follows. For a file in another repository, only the calls change. For C and
    C++, see [`rename_parameter`](#rename_parameter).
    """

    file: Annotated[str, about("The .bzl file that defines the function.")]
    function: Annotated[str, about("The function's name.")]
    old: Annotated[str, about("The parameter.")] = msgspec.field(name="from")
    new: Annotated[str, about("Its new name.")] = msgspec.field(name="to")

    examples = (
        Example(
            "Through a wrapper",
            _KEYS.format("images"),
            {"site/defs.bzl": _MACROS.format("pics"), "site/BUILD": _CALL.format("pics")},
            {"site/defs.bzl": _MACROS.format("images"), "site/BUILD": _CALL.format("images")},
        ),
        Example(
            "A name that is taken",
            _KEYS.format("native"),
            {"site/defs.bzl": _MACROS.format("pics")},
            given={"site/BUILD": ""},
            refused="'native' means something else in page",
        ),
    )

    def describe(self) -> str:
        return f"{self.function}: {self.old} -> {self.new}"

    def validate(self) -> None:
        check_module("file", self.file)
        for key, name in (("function", self.function), ("from", self.old), ("to", self.new)):
            check_name(key, name)
        if self.old == self.new:
            raise BadKey("to", "this is the same as 'from'")

    def plan(self, context: Context) -> Proposal:
        from buildgraph.edit.proposal import Proposal
        from buildgraph.edit.starlark.editors import Editors
        from buildgraph.edit.starlark.parameters import Callee, KeywordRenaming
        from buildgraph.edit.starlark.rebinding import Names
        from buildgraph.migrate.context import Context
        from buildgraph.migrate.starlark_files import files_with_words, refuse_embedded_use
        from buildgraph.validate.unchecked import Unchecked

        workspace, proposal = context.workspace, Proposal()
        module, editors = module_named(workspace, self.file), Editors(workspace)
        defined = defined_in(workspace, "file", module)
        if defined is not None and self.function not in defined:
            hint = suggestion(self.function, defined)
            raise BadKey("function", f"{module} defines no '{self.function}'{hint}")

        @cache
        def files_with(word: str) -> list[Names]:
            return list(files_with_words(Context(workspace), proposal, editors, [word], roots=True))

        renaming = KeywordRenaming(files_with, self.old, self.new)
        if workspace.may_edit(module):
            file = Names(workspace, editors[workspace.own_path(module)])
            if (function := self._definition(file.editor.tree.file)) is None:
                return proposal
            renaming.in_definition(file, function)
        for file in files_with(self.function):
            refuse_embedded_use(file, module, self.function, self.old)
        renaming.in_calls(Callee(module, self.function))
        if proposal.refusals:
            raise BuildgraphError(*dict.fromkeys(proposal.refusals))
        for span in sorted(renaming.changed):
            if not context.selects(workspace.package_at(span.path)):
                message = f"this file has '{self.old}' too, but is not selected"
                raise BuildgraphError(Diagnostic(message, span))
        for span in renaming.unfollowed:
            proposal.leave(span, "passed on as a value, so its calls cannot be found")
            proposal.unchecked.append(Unchecked(span.path, f"may still pass '{self.old}'"))
        proposal.edits, proposal.count = editors.edits(), len(renaming.changed)
        return proposal

    def _definition(self, file: syntax.File) -> syntax.Def | None:
        """None if it has the new name already."""
        from buildgraph.starlark import syntax

        functions = {each.name.name: each for each in file.body if isinstance(each, syntax.Def)}
        if self.function not in functions:
            raise BadKey("function", f"'{self.function}' is not defined with 'def'")
        names = [x.name for x in functions[self.function].parameters if not x.stars]
        if self.old not in names and self.new not in names:
            hint = suggestion(self.old, names)
            raise BadKey("from", f"{self.function} has no parameter '{self.old}'{hint}")
        return functions[self.function] if self.old in names else None
