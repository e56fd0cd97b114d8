from __future__ import annotations

from typing import TYPE_CHECKING, Annotated

import msgspec

from buildgraph.diagnostics import some_of
from buildgraph.migrate.step import BadKey, Example, Step, about, check_rule_label, listed
from buildgraph.migrate.steps.move import AdjustGlobs, Guards

if TYPE_CHECKING:
    from buildgraph.edit.proposal import Proposal
    from buildgraph.migrate.context import Context

_BUILD = """
    cc_library(
        name = "io",
        hdrs = [
            "file.h",
            "socket.h",
        ],
        copts = ["-Wall"],
        deps = [":dns"],
    )

    cc_library(
        name = "dns",
        hdrs = ["dns.h"],
    )

    cc_binary(
        name = "cat",
        srcs = ["cat.cc"],
        deps = [":io"],
    )
    """


class Split(Step, kw_only=True):
    """Splits a target by its files, within its package or into others.

    Each part keeps the target's other attributes. Parts and users get the dependencies that their
    imports need. Without `into` nothing changes, and a split is proposed as a migration file. See
    [Reshaping](reshaping.md).
    """

    target: Annotated[str, about("The rule to split. It keeps the files that no part takes.")]
    into: Annotated[
        dict[str, str | list[str]],
        about("For each new label, its files: names in the target's package, with `*` and `?`."),
    ] = msgspec.field(default_factory=dict)
    adjust_globs: AdjustGlobs = False
    guards: Guards = False

    unit = "part"
    examples = (
        Example(
            "A program stops depending on what it does not include",
            'target = "//io"\ninto = { "//io:file" = ["file.*"] }',
            {
                "io/BUILD": _BUILD,
                "io/socket.h": '#include "io/dns.h"\n',
                "io/cat.cc": '#include "io/file.h"\n',
            },
            {
                "io/BUILD": """
                cc_library(
                    name = "io",
                    hdrs = [
                        "socket.h",
                    ],
                    copts = ["-Wall"],
                    deps = [":dns"],
                )

                cc_library(
                    name = "file",
                    hdrs = ["file.h"],
                    copts = ["-Wall"],
                )

                cc_library(
                    name = "dns",
                    hdrs = ["dns.h"],
                )

                cc_binary(
                    name = "cat",
                    srcs = ["cat.cc"],
                    deps = [":file"],
                )
                """
            },
            {"io/file.h": "", "io/dns.h": ""},
        ),
        Example(
            "Files that include each other cannot be parted",
            'target = "//io"\ninto = { "//io:file" = ["file.*"] }',
            {"io/file.h": '#include "io/socket.h"\n', "io/socket.h": '#include "io/file.h"\n'},
            given={"io/BUILD": _BUILD, "io/cat.cc": "", "io/dns.h": ""},
            refused="would be a cycle",
        ),
    )

    def parts(self) -> dict[str, list[str]]:
        return {label: listed(patterns) for label, patterns in self.into.items()}

    def describe(self) -> str:
        return f"{self.target} -> {some_of(list(self.into))}" if self.into else self.target

    def retired(self) -> list[str]:
        return [self.target]

    def validate(self) -> None:
        check_rule_label("target", self.target)
        for label, patterns in self.parts().items():
            check_rule_label("into", label)
            if not (patterns and all(patterns)):
                raise BadKey("into", f"{label} has no files")

    def plan(self, context: Context) -> Proposal:
        from buildgraph.migrate.restructure.rules import refusing
        from buildgraph.migrate.restructure.splitting import plan_split

        return refusing(lambda: plan_split(self, context))
