from __future__ import annotations

from typing import TYPE_CHECKING, Annotated

import msgspec

from buildgraph.diagnostics import some_of
from buildgraph.loading.labels import parse_label
from buildgraph.migrate.step import BadKey, Example, Step, about, check_rule_label, listed
from buildgraph.migrate.steps.move import AdjustGlobs, Guards

if TYPE_CHECKING:
    from buildgraph.edit.proposal import Proposal
    from buildgraph.migrate.context import Context


class Merge(Step, kw_only=True):
    """Merges targets into one, which takes over their files, dependencies and users.

    Files move to its package, and a BUILD file that is left without targets goes. See
    [Reshaping](reshaping.md).
    """

    old: Annotated[str | list[str], about("The rules that go.")] = msgspec.field(name="from")
    into: Annotated[str, about("The rule that stays. If there is none, the first gets this label.")]
    adjust_globs: AdjustGlobs = False
    guards: Guards = False

    unit = "target"
    examples = (
        Example(
            "A library joins one in another package",
            'from = "//pad"\ninto = "//text"',
            {
                "pad/BUILD": 'cc_library(name = "pad", hdrs = ["pad.h"], deps = ["//text"])\n',
                "pad/pad.h": '#include "text/text.h"\n',
                "text/BUILD": """
                cc_library(
                    name = "text",
                    hdrs = ["text.h"],
                    visibility = ["//visibility:public"],
                )
                """,
            },
            {
                "pad/BUILD": None,
                "pad/pad.h": None,
                "text/pad.h": '#include "text/text.h"\n',
                "text/BUILD": """
                cc_library(
                    name = "text",
                    hdrs = [
                        "pad.h",
                        "text.h",
                    ],
                    visibility = ["//visibility:public"],
                )
                """,
            },
            {"text/text.h": ""},
        ),
        Example(
            "A macro cannot have two values",
            'from = "//a:b"\ninto = "//a"',
            {
                "a/BUILD": """
                cc_library(name = "a", defines = ["BITS=32"])
                cc_library(name = "b", defines = ["BITS=64"])
                """
            },
            refused="they define BITS differently",
        ),
    )

    def describe(self) -> str:
        return f"{some_of(self.retired())} -> {self.into}"

    def retired(self) -> list[str]:
        return listed(self.old)

    def validate(self) -> None:
        check_rule_label("into", self.into)
        for label in self.retired():
            check_rule_label("from", label)
        if not set(map(parse_label, self.retired())) - {parse_label(self.into)}:
            raise BadKey("from", f"there is nothing here to merge into {self.into}")

    def plan(self, context: Context) -> Proposal:
        from buildgraph.migrate.restructure.merging import plan_merge
        from buildgraph.migrate.restructure.rules import refusing

        return refusing(lambda: plan_merge(self, context))
