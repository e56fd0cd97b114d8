from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Annotated, ClassVar

import msgspec

from buildgraph.migrate.attribute_step import check_attribute
from buildgraph.migrate.load_keys import check_exists, check_module, module_named
from buildgraph.migrate.step import BadKey, Example, Step, about, check_name
from buildgraph.validate.unchecked import undeclared

if TYPE_CHECKING:
    from buildgraph.diagnostics import Span
    from buildgraph.edit.proposal import Proposal
    from buildgraph.migrate.context import Context


class ReplaceRule(Step, kw_only=True):
    """Calls another rule or macro, with its load.

    It matches what is called by its own name, whether built in, `native.` or loaded under an alias.
    A call in a macro changes only if all the targets that come through it are in `where`. The
    files that define the new macro keep their calls, and loads that are left unused go.

    Every target must keep the values that it had. What the new definition adds, in values and in
    helper targets, is reported.
    """

    old: Annotated[str, about("The rule or macro.")] = msgspec.field(name="from")
    new: Annotated[str, about("The one to call instead.")] = msgspec.field(name="to")
    load: Annotated[
        str | None,
        about("Its .bzl file. Without one it is built in, or known to the file already."),
    ] = None
    attrs: Annotated[dict[str, str], about("New keywords for some arguments.")] = msgspec.field(
        default_factory=dict
    )

    unit: ClassVar[str] = "call"
    examples: ClassVar[Sequence[Example]] = (
        Example(
            "A rule becomes a macro",
            """
            from = "cc_test"
            to = "unit_test"
            load = "//tools:test.bzl"
            """,
            given={"tools/BUILD": ""},
            before={
                "app/BUILD": """
                    load("@rules_cc//cc:cc_test.bzl", "cc_test")

                    cc_test(name = "app_test")
                    """,
                "tools/test.bzl": """
                    def unit_test(name, tags = [], **kwargs):
                        native.cc_test(name = name, tags = tags + ["unit"], **kwargs)
                    """,
            },
            after={
                "app/BUILD": """
                    load("//tools:test.bzl", "unit_test")

                    unit_test(name = "app_test")
                    """
            },
        ),
        Example(
            "A macro that would drop a value",
            """
            from = "cc_test"
            to = "unit_test"
            load = "//app:test.bzl"
            """,
            before={
                "app/BUILD": 'cc_test(name = "app_test", tags = ["manual"])\n',
                "app/test.bzl": """
                    def unit_test(name, **kwargs):
                        native.cc_test(name = name)
                    """,
            },
            refused="the edits would also change 'tags' of //app:app_test",
        ),
    )

    def describe(self) -> str:
        return f"{self.old} -> {self.new}"

    def validate(self) -> None:
        check_name("from", self.old)
        check_name("to", self.new)
        for name in (*self.attrs, *self.attrs.values()):
            check_attribute("attrs", name)
        if self.load is not None:
            check_module("load", self.load)
        elif self.old == self.new:
            raise BadKey("to", "this is the same as 'from', so the step needs a 'load'")

    def plan(self, context: Context) -> Proposal:
        from buildgraph.edit.intent import Redefinition
        from buildgraph.edit.proposal import Proposal
        from buildgraph.edit.starlark.editors import tidy_loads
        from buildgraph.edit.starlark.meanings import bound_meanings
        from buildgraph.migrate.calls import labels_fed_by, rename_arguments, selected_calls

        workspace, proposal = context.workspace, Proposal()
        module = self.load and module_named(workspace, self.load)
        done = (module, self.new) if module else None
        names: dict[Span, str] = {}
        for file, calls in selected_calls(context, proposal, self.old, done):
            callees = [call.function for call in calls]
            if module:
                check_exists(workspace, "load", module, [self.new])
                proposal.unchecked += undeclared(workspace, module)
                file.bind(callees, module, self.new)
            elif code := self.new if self.new in file.bound else file.built_in(self.new):
                file.respell(callees, code)
                file.intend(
                    callees, bound_meanings(workspace, file.editor.path).get(code, self.new)
                )
            else:
                raise BadKey("to", f"'{self.new}' is not built in, so the step needs a 'load'")
            for call in calls:
                rename_arguments(file, call, self.attrs)
            names |= file.meanings
            proposal.edits += file.editor.edits()
            proposal.count += len(calls)
        proposal.afterwards.append(tidy_loads(workspace, (e.span.path for e in proposal.edits)))
        proposal.intent.redefinition = Redefinition(
            names, labels_fed_by(context, names), self.attrs
        )
        return proposal
