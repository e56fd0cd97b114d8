from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, ClassVar

from buildgraph.migrate.attribute_step import Attr, AttributeStep, InPackage, check_attribute
from buildgraph.migrate.step import Example

if TYPE_CHECKING:
    from buildgraph.edit.planner.goals import Goal
    from buildgraph.edit.proposal import Proposal
    from buildgraph.migrate.context import Context


class RemoveAttr(AttributeStep, kw_only=True):
    """Removes an attribute, so that it has its default.

    The argument goes from the target's own call and, if a macro gives a value of its own and all
    its targets are in `where`, from the macro's body. Without `visibility` a target has its
    package's default, which may be wider; [`remove_value`](#remove_value) never widens.
    """

    attr: Attr
    package: InPackage = False

    examples: ClassVar[Sequence[Example]] = (
        Example(
            "From a rule and from a macro",
            'attr = "srcs_version"',
            before={
                "app/BUILD": """
                    load(":defs.bzl", "script")

                    py_library(
                        name = "app",
                        srcs_version = "PY3",
                    )

                    script(name = "tool")
                    """,
                "app/defs.bzl": """
                    def script(name):
                        native.py_library(name = name, srcs_version = "PY3")
                    """,
            },
            after={
                "app/BUILD": """
                    load(":defs.bzl", "script")

                    py_library(
                        name = "app",
                    )

                    script(name = "tool")
                    """,
                "app/defs.bzl": """
                    def script(name):
                        native.py_library(name = name)
                    """,
            },
        ),
        Example(
            "A macro that only passes it on stays as it is",
            'attr = "copts"',
            before={
                "app/BUILD": 'load(":defs.bzl", "library")\n\nlibrary(name = "app")\n',
                "app/defs.bzl": """
                    def library(name, copts = []):
                        native.cc_library(name = name, copts = copts)
                    """,
            },
        ),
    )

    def validate(self) -> None:
        check_attribute("attr", self.attr)

    def goals(self, context: Context, proposal: Proposal) -> Iterator[Goal | None]:
        from buildgraph.edit.attributes.arguments import remove_goal
        from buildgraph.migrate.fields import selected_fields

        yield from map(remove_goal, selected_fields(context, proposal, self.attr, self.package))
