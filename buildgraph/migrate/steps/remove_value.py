from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Annotated, ClassVar

from buildgraph.migrate.attribute_step import (
    AttributeStep,
    Attrs,
    Branch,
    InPackage,
    branch_of,
    check_attribute,
    check_branch,
)
from buildgraph.migrate.expression_keys import check_value, parse_expression, with_values
from buildgraph.migrate.samples import LIBRARIES
from buildgraph.migrate.step import BadKey, Example, about, listed

if TYPE_CHECKING:
    from buildgraph.edit.planner.goals import Goal
    from buildgraph.edit.proposal import Proposal
    from buildgraph.migrate.context import Context


class RemoveValue(AttributeStep, kw_only=True):
    """Removes entries from a list or a dict.

    An entry goes where it is written, as in [`remove_dep`](#remove_dep). An argument that is left
    empty goes too, unless the default would differ: so an emptied `visibility` stays as `[]` in a
    package whose default is wider. What a target only inherits is removed from its `package()`:
    to be rid of a package group, name `visibility`, `default_visibility` and `includes`.

    Each entry of `value` goes on its own, wherever it stands: `["-framework", "Metal"]` takes
    every `-framework`.
    """

    attr: Attrs
    value: Annotated[
        str | int | list[str | int] | None,
        about("The entry, or a list of them. With `key`, the value that the key must have."),
    ] = None
    key: Annotated[str | None, about("For a dict, the key to remove.")] = None
    expression: Annotated[
        str | None, about("In place of `value`, a term of a sum as it is written, such as `COPTS`.")
    ] = None
    branch: Branch = None
    package: InPackage = False

    examples: ClassVar[Sequence[Example]] = (
        Example(
            "An emptied `visibility` does not widen",
            """
            attr = "visibility"
            value = "//old:__pkg__"
            """,
            before={
                "app/BUILD": """
                    package(default_visibility = ["//visibility:public"])

                    cc_library(
                        name = "internal",
                        visibility = ["//old:__pkg__"],
                    )
                    """
            },
            after={
                "app/BUILD": """
                    package(default_visibility = ["//visibility:public"])

                    cc_library(
                        name = "internal",
                        visibility = [],
                    )
                    """
            },
        ),
        Example(
            "A constant, and the load that it leaves unused",
            """
            attr = "copts"
            expression = "OLD_COPTS"
            """,
            given={"tools/BUILD": "", "tools/opts.bzl": 'OLD_COPTS = ["-std=c++11"]'},
            before={
                "app/BUILD": """
                    load("//tools:opts.bzl", "OLD_COPTS")

                    cc_library(
                        name = "app",
                        copts = OLD_COPTS + ["-Wall"],
                    )
                    """
            },
            after={
                "app/BUILD": """
                    cc_library(
                        name = "app",
                        copts = ["-Wall"],
                    )
                    """
            },
        ),
        Example(
            "Other branches and other attributes stay as they are",
            """
            attr = "copts"
            value = "-g"
            branch = "//config:opt"
            """,
            given=LIBRARIES,
            before={
                "app/BUILD": """
                    cc_library(
                        name = "app",
                        copts = select({
                            "//config:opt": [],
                            "//conditions:default": ["-g"],
                        }),
                        linkopts = ["-g"],
                    )
                    """
            },
        ),
    )

    def describe(self) -> str:
        return f"{', '.join(listed(self.attr))} -= {self.expression or self.key or self.value}"

    def validate(self) -> None:
        check_attribute("attr", self.attr)
        check_branch(self.branch)
        if self.key is None or self.expression is not None:
            check_value(self.value if self.key is None else self.key, self.expression, None)
        if self.expression is not None and self.branch is not None:
            raise BadKey("branch", "an 'expression' is removed from sums only, not from branches")

    def goals(self, context: Context, proposal: Proposal) -> Iterator[Goal | None]:
        from buildgraph.edit.attributes.arguments import remove_expression_goal, spellings
        from buildgraph.edit.attributes.lists import entries_matching, list_goal
        from buildgraph.edit.attributes.types import element_types
        from buildgraph.migrate.fields import note_inherited, stated_fields

        fields = stated_fields(context, proposal, listed(self.attr), self.package)
        if fields and not any(element_types(field.type) for field in fields):
            raise BadKey("attr", f"'{fields[0].attribute}' is no list and no dict: use remove_attr")
        fields = [field for field in fields if element_types(field.type)]
        if self.expression is None:
            branch = branch_of(context, self.branch)
            values: list[object] = [*self.value] if isinstance(self.value, list) else [self.value]
            if self.key is None:
                note_inherited(context, proposal, listed(self.attr), values)
            for field in fields:
                yield list_goal(field, [], entries_matching(field, self.key, self.value, branch))
            return
        expression = parse_expression(self.expression, None)
        fields = [field for field in fields if spellings(field, expression)]
        for field, value in with_values(context, proposal, fields, expression):
            yield remove_expression_goal(field, expression, value)
