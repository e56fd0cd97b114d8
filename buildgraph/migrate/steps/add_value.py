from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Annotated, Any, ClassVar

from buildgraph.migrate.attribute_step import (
    Attr,
    AttributeStep,
    Branch,
    InPackage,
    branch_of,
    check_attribute,
    check_branch,
)
from buildgraph.migrate.expression_keys import (
    Code,
    Loads,
    check_value,
    parse_expression,
    with_values,
)
from buildgraph.migrate.samples import LIBRARIES
from buildgraph.migrate.step import BadKey, Example, about

if TYPE_CHECKING:
    from buildgraph.edit.planner.goals import Goal
    from buildgraph.edit.proposal import Proposal
    from buildgraph.migrate.context import Context


class AddValue(AttributeStep, kw_only=True):
    """Adds entries to a list or a dict, such as `copts`, `tags`, `visibility` or `flag_values`.

    It finds its place as [`add_dep`](#add_dep) does. Labels, `tags`, `features` and a package
    group's lists keep their sorted order; options go at the end, and several stay together. An
    `expression` is appended with `+`, with the load that it needs.

    A default that the new argument would hide, such as the package's visibility, is written out
    beside the new entry. A target that is public stays so, and `//visibility:private` gives way.
    """

    attr: Attr
    value: Annotated[
        str | int | list[str | int] | None, about("The entry, a list of them, or the key's value.")
    ] = None
    key: Annotated[str | None, about("For a dict, the new key.")] = None
    expression: Code = None
    load: Loads = None
    branch: Branch = None
    package: InPackage = False

    examples: ClassVar[Sequence[Example]] = (
        Example(
            "A feature in every `package()`",
            """
            attr = "features"
            value = "header_modules"
            package = true
            """,
            before={
                "a/BUILD": 'package(features = ["layering_check"])\n',
                "b/BUILD": 'cc_library(name = "b")\n',
            },
            after={
                "a/BUILD": """
                    package(features = [
                        "header_modules",
                        "layering_check",
                    ])
                    """,
                "b/BUILD": 'package(features = ["header_modules"])\n\ncc_library(name = "b")\n',
            },
        ),
        Example(
            "A constant, with its load",
            """
            attr = "linkopts"
            expression = "LINKOPTS"
            load = "//tools:opts.bzl"
            """,
            given={"tools/BUILD": "", "tools/opts.bzl": 'LINKOPTS = ["-Wl,-z,now"]'},
            before={
                "app/BUILD": """
                    cc_binary(
                        name = "app",
                        linkopts = ["-lm"],
                    )
                    """
            },
            after={
                "app/BUILD": """
                    load("//tools:opts.bzl", "LINKOPTS")

                    cc_binary(
                        name = "app",
                        linkopts = ["-lm"] + LINKOPTS,
                    )
                    """
            },
        ),
        Example(
            "In one branch",
            """
            attr = "copts"
            value = "-O3"
            branch = "//config:opt"
            """,
            given=LIBRARIES | {"lib/BUILD": ""},
            before={"app/BUILD": 'cc_library(name = "app")\n'},
            after={
                "app/BUILD": """
                    cc_library(
                        name = "app",
                        copts = select({
                            "//config:opt": ["-O3"],
                            "//conditions:default": [],
                        }),
                    )
                    """
            },
        ),
        Example(
            "A target that has it through a variable stays as it is",
            """
            attr = "tags"
            value = "manual"
            """,
            before={"app/BUILD": 'TAGS = ["manual"]\n\nfilegroup(name = "app", tags = TAGS)\n'},
        ),
    )

    def describe(self) -> str:
        return f"{self.attr} += {self.expression or self.key or self.value}"

    def validate(self) -> None:
        check_attribute("attr", self.attr)
        check_value(self.value, self.expression, self.load)
        check_branch(self.branch)
        if self.key is not None and self.expression is not None:
            raise BadKey("key", "an 'expression' for a dict gives the whole entry, as in {'k': V}")

    def goals(self, context: Context, proposal: Proposal) -> Iterator[Goal | None]:
        from buildgraph.edit.attributes.lists import expression_goal, list_goal
        from buildgraph.edit.attributes.types import element_types
        from buildgraph.migrate.fields import selected_fields

        entries: Any = self.value if isinstance(self.value, list) else [self.value]
        entries = entries if self.key is None else {self.key: self.value}
        branch = branch_of(context, self.branch)
        fields = selected_fields(context, proposal, self.attr, self.package, writing=entries)
        for field in fields:
            if not element_types(field.type):
                raise BadKey("attr", f"'{self.attr}' of {field.name} is no list: use set_attr")
            if self.value is not None and field.is_dict != (self.key is not None):
                needs = "a dict, and needs a" if field.is_dict else "a list, and takes no"
                raise BadKey("key", f"'{self.attr}' of {field.name} is {needs} 'key'")
        if self.expression is None:
            yield from (list_goal(field, entries, branch=branch) for field in fields)
            return
        expression = parse_expression(self.expression, self.load, context)
        for field, value in with_values(context, proposal, fields, expression):
            yield expression_goal(field, expression, value, branch)
