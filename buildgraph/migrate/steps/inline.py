from __future__ import annotations

from typing import TYPE_CHECKING, Annotated

import msgspec

from buildgraph.diagnostics import some_of
from buildgraph.migrate.step import BadKey, Example, Step, about, check_rule_label, listed

if TYPE_CHECKING:
    from buildgraph.edit.proposal import Proposal
    from buildgraph.migrate.context import Context


class Inline(Step, kw_only=True):
    """Takes aliases, and libraries that only forward others, out of the graph.

    All their users get what they stood for. Give `target`, or a `where` that selects the targets
    to take out; those of it that are neither stay. See [Reshaping](reshaping.md).
    """

    target: Annotated[str | list[str], about("Rules that must go.")] = msgspec.field(
        default_factory=list
    )

    unit = "target"
    examples = (
        Example(
            "An old name and a bundle of libraries",
            'where = "//old:all"',
            {
                "old/BUILD": """
                package(default_visibility = ["//visibility:public"])

                alias(name = "zip", actual = "@zlib")

                cc_library(name = "codecs", deps = [":zip", "@png"])
                """,
                "app/BUILD": 'cc_library(name = "app", deps = ["//old:codecs"])\n',
            },
            {
                "old/BUILD": None,
                "app/BUILD": 'cc_library(name = "app", deps = ["@png", "@zlib"])\n',
            },
        ),
        Example(
            "A library that adds something is no mere forwarder",
            'target = "//a"',
            {"a/BUILD": 'cc_library(name = "a", defines = ["FAST"], deps = ["@zlib"])\n'},
            refused="it has 'defines' too",
        ),
    )

    def describe(self) -> str:
        return some_of(listed(self.target)) if self.target else self.where or ""

    def retired(self) -> list[str]:
        """Its package may go with a target."""
        return listed(self.target) or self.patterns_in_where()

    def validate(self) -> None:
        for label in listed(self.target):
            check_rule_label("target", label)

    def plan(self, context: Context) -> Proposal:
        from buildgraph.migrate.restructure.inlining import plan_inline
        from buildgraph.migrate.restructure.rules import refusing

        if not self.target and context.selection is None:
            raise BadKey("op", "give 'target', or 'where' as in '//old:all'")
        return refusing(lambda: plan_inline(context, listed(self.target)))
