from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Annotated, ClassVar

import msgspec

from buildgraph.migrate.load_keys import check_module
from buildgraph.migrate.step import BadKey, Example, Step, about, check_name, check_rule_label

if TYPE_CHECKING:
    from buildgraph.edit.proposal import Proposal
    from buildgraph.migrate.context import Context

_Value = str | bool | int | list[str] | dict[str, str]
_LISTS = (
    "srcs",
    "hdrs",
    "deps",
    "data",
    "opts",
    "tags",
    "defines",
    "visibility",
    "includes",
    "outs",
    "args",
    "tools",
    "exports",
    "embed",
    "imports",
    "resources",
    "features",
    "tests",
)


class Create(Step, kw_only=True):
    """Writes a new target, with its load and the dependencies that its sources need.

    See [Reshaping](reshaping.md).
    """

    target: Annotated[str, about("Its label. The package need not exist.")]
    rule: Annotated[str, about("The rule or macro to call.")]
    attrs: Annotated[
        dict[str, _Value], about("Its attributes. A list of files with a `*` becomes a `glob`.")
    ] = msgspec.field(default_factory=dict)
    load: Annotated[
        str | None, about("The .bzl file of `rule`. By default, the one that other packages use.")
    ] = None

    may_widen: ClassVar[bool] = True
    """Whether its dependencies may be made visible to it."""
    unit = "target"
    examples = (
        Example(
            "A test gets the library that it includes",
            """
            target = "//text:text_test"
            rule = "cc_test"
            attrs = { srcs = ["text_test.cc"] }
            """,
            {
                "text/BUILD": 'cc_library(name = "text", hdrs = ["text.h"])\n',
                "text/text_test.cc": '#include "text/text.h"\n',
            },
            {
                "text/BUILD": """
                cc_library(name = "text", hdrs = ["text.h"])

                cc_test(
                    name = "text_test",
                    srcs = ["text_test.cc"],
                    deps = [":text"],
                )
                """
            },
            {"text/text.h": ""},
        ),
    )

    def __post_init__(self) -> None:
        """One word on the command line is a list of one."""
        for name, value in self.attrs.items():
            if isinstance(value, str) and name.endswith(_LISTS):
                self.attrs[name] = [value]

    def codes(self) -> Mapping[str, str]:
        """Further arguments, as Starlark."""
        return {}

    def validate(self) -> None:
        check_rule_label("target", self.target)
        check_name("rule", self.rule)
        if self.load is not None:
            check_module("load", self.load)
        if "name" in self.attrs:
            raise BadKey("attrs", "'target' gives the name")
        for name in self.attrs:
            check_name("attrs", name)

    def plan(self, context: Context) -> Proposal:
        from buildgraph.migrate.restructure.creating import Creation
        from buildgraph.migrate.restructure.rules import refusing

        return refusing(Creation(self, context.workspace).plan)
