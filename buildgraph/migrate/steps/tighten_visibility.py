from __future__ import annotations

from typing import TYPE_CHECKING

from buildgraph.migrate.step import Example, Step

if TYPE_CHECKING:
    from buildgraph.edit.proposal import Proposal
    from buildgraph.migrate.context import Context

_LIBRARIES = """
    package(default_visibility = ["//visibility:public"])

    cc_library(
        name = "arena",{}
    )

    cc_library(
        name = "pool",{}
        deps = [":arena"],
    )
"""


class TightenVisibility(Step):
    """Makes each target visible to the packages that use it, and to no other.

    Uses in every branch of a `select()` count. The targets of one macro call get one list. A
    workspace's public API stays as it is, and so does what a flag or a rule's definition names: see
    [Cleaning up](cleaning.md#tightening-visibility).
    """

    unit = "target"
    examples = (
        Example(
            "One library has a user elsewhere, and one has none",
            'where = "//mem:all"',
            {
                "mem/BUILD": _LIBRARIES.format("", ""),
                "app/BUILD": 'cc_binary(name = "app", deps = ["//mem:pool"])\n',
            },
            {
                "mem/BUILD": _LIBRARIES.format(
                    '\n        visibility = ["//visibility:private"],',
                    '\n        visibility = ["//app:__pkg__"],',
                )
            },
        ),
        Example(
            "What is private stays as it is",
            'where = "//mem:all"',
            {"mem/BUILD": 'cc_library(name = "arena")\n'},
        ),
    )

    def describe(self) -> str:
        return self.where or "//..."

    def plan(self, context: Context) -> Proposal:
        from buildgraph.migrate.cleaning.tightening import Tightening

        return Tightening(context).plan()
