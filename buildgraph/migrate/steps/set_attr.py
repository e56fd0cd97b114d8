from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Annotated, ClassVar

from buildgraph.migrate.attribute_step import Attr, AttributeStep, InPackage, check_attribute
from buildgraph.migrate.expression_keys import (
    Code,
    Loads,
    check_value,
    parse_expression,
    with_values,
)
from buildgraph.migrate.step import Example, about

if TYPE_CHECKING:
    from buildgraph.edit.planner.goals import Goal
    from buildgraph.edit.proposal import Proposal
    from buildgraph.migrate.context import Context


class SetAttr(AttributeStep, kw_only=True):
    """Gives an attribute a value, in place of any that it has.

    The argument is written in the target's own call, where buildifier would put it. A macro's
    body changes only if its call cannot give that value, and if every target that it makes is in
    `where`. A constant never takes the place of a parameter or a loop's variable; in a table, the
    target's cell changes. A value that equals the default is written all the same, which keeps it
    when the default changes. Rules without the attribute are passed over.
    """

    attr: Attr
    value: Annotated[
        str | bool | int | list[str | int] | dict[str, str | list[str]] | None,
        about("The new value."),
    ] = None
    expression: Code = None
    load: Loads = None
    package: InPackage = False

    examples: ClassVar[Sequence[Example]] = (
        Example(
            "Through a macro's `**kwargs`",
            """
            attr = "size"
            value = "small"
            """,
            before={
                "app/BUILD": """
                    load(":defs.bzl", "unit_test")

                    unit_test(
                        name = "app_test",
                        tags = ["local"],
                    )
                    """,
                "app/defs.bzl": """
                    def unit_test(name, **kwargs):
                        native.cc_test(name = name, **kwargs)
                    """,
            },
            after={
                "app/BUILD": """
                    load(":defs.bzl", "unit_test")

                    unit_test(
                        name = "app_test",
                        size = "small",
                        tags = ["local"],
                    )
                    """
            },
        ),
        Example(
            "Another spelling of the value stays as it is",
            """
            attr = "alwayslink"
            value = true
            """,
            before={"app/BUILD": 'cc_library(name = "app", alwayslink = 1)\n'},
        ),
    )

    def describe(self) -> str:
        return f"{self.attr} = {self.expression or self.value}"

    def validate(self) -> None:
        check_attribute("attr", self.attr)
        check_value(self.value, self.expression, self.load)

    def goals(self, context: Context, proposal: Proposal) -> Iterator[Goal | None]:
        from buildgraph.edit.attributes.arguments import set_goal
        from buildgraph.migrate.fields import selected_fields

        writing = [] if self.value is None else self.value
        fields = selected_fields(context, proposal, self.attr, self.package, writing=writing)
        if self.expression is None:
            yield from (set_goal(field, self.value, field.meaning(self.value)) for field in fields)
            return
        expression = parse_expression(self.expression, self.load, context)
        for field, value in with_values(context, proposal, fields, expression):
            yield set_goal(field, expression, value)
