from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Annotated, ClassVar

import msgspec

from buildgraph.migrate.attribute_step import AttributeStep, InPackage, check_attribute
from buildgraph.migrate.samples import LIBRARIES
from buildgraph.migrate.step import BadKey, Example, about

if TYPE_CHECKING:
    from buildgraph.edit.planner.goals import Goal
    from buildgraph.edit.proposal import Proposal
    from buildgraph.migrate.context import Context


class RenameAttr(AttributeStep, kw_only=True):
    """Moves an attribute's value to another attribute.

    The keyword changes in the target's own call if its macro passes the new one on, and else in
    the macro's body. Targets whose rule lacks either attribute are passed over; one that gives
    both is refused. For a new rule with other names, see [`replace_rule`](#replace_rule).
    """

    old: Annotated[str, about("The attribute that has the value.")] = msgspec.field(name="from")
    new: Annotated[str, about("The attribute that gets it.")] = msgspec.field(name="to")
    package: InPackage = False

    examples: ClassVar[Sequence[Example]] = (
        Example(
            "Private dependencies",
            """
            from = "deps"
            to = "implementation_deps"
            where = "//app"
            """,
            given=LIBRARIES,
            before={
                "app/BUILD": """
                    cc_library(
                        name = "app",
                        tags = ["manual"],
                        deps = ["//lib:json"],
                    )
                    """
            },
            after={
                "app/BUILD": """
                    cc_library(
                        name = "app",
                        implementation_deps = ["//lib:json"],
                        tags = ["manual"],
                    )
                    """
            },
        ),
        Example(
            "A target that gives both",
            """
            from = "defines"
            to = "local_defines"
            """,
            before={
                "app/BUILD": 'cc_library(name = "app", defines = ["A"], local_defines = ["B"])\n'
            },
            refused="//app:app has 'local_defines' already",
        ),
    )

    def describe(self) -> str:
        return f"{self.old} -> {self.new}"

    def validate(self) -> None:
        check_attribute("from", self.old)
        check_attribute("to", self.new)
        if self.old == self.new:
            raise BadKey("to", "this is the same as 'from'")

    def goals(self, context: Context, proposal: Proposal) -> Iterator[Goal | None]:
        from buildgraph.diagnostics import suggestion
        from buildgraph.edit.attributes.arguments import rename_goal
        from buildgraph.edit.attributes.types import attribute_names
        from buildgraph.migrate.fields import selected_fields

        fields = [
            f for f in selected_fields(context, proposal, self.old, self.package) if f.is_stated
        ]
        for old in fields:
            new = old.sibling(self.new)
            if not new.type and not old.is_opaque:
                hint = suggestion(self.new, attribute_names(old.subject))
                proposal.leave(old.span, f"{old.name} has no attribute '{self.new}'{hint}")
            elif not (new.is_stated and new.facts):
                yield rename_goal(old, new)
            elif old.facts:
                proposal.refuse(old.span, f"{old.name} has '{self.new}' already")
