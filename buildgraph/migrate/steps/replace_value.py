from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Annotated, ClassVar

import msgspec

from buildgraph.migrate.attribute_step import (
    AttributeStep,
    Attrs,
    Branch,
    InPackage,
    branch_of,
    check_attribute,
    check_branch,
)
from buildgraph.migrate.step import BadKey, Example, about, listed

if TYPE_CHECKING:
    from buildgraph.edit.planner.goals import Goal
    from buildgraph.edit.proposal import Proposal
    from buildgraph.migrate.context import Context


class ReplaceValue(AttributeStep, kw_only=True):
    """Replaces a string in one attribute: an entry of a list, a dict's key or value, or all of it.

    The string changes where it is written, unless that also feeds a target outside `where` or
    another attribute. In a list whose order means nothing, such as `tags`, it takes its sorted
    place and is not repeated. To replace a label in all attributes, see
    [`replace_dep`](#replace_dep).
    """

    attr: Attrs
    old: Annotated[str, about("The whole string to replace.")] = msgspec.field(name="from")
    new: Annotated[str, about("What takes its place.")] = msgspec.field(name="to")
    key: Annotated[str | None, about("In a dict, only the value of this key.")] = None
    branch: Branch = None
    package: InPackage = False

    value_key: ClassVar[str] = "from"
    examples: ClassVar[Sequence[Example]] = (
        Example(
            "An option in a .bzl file",
            """
            attr = "copts"
            from = "-std=c++14"
            to = "-std=c++17"
            """,
            before={
                "app/BUILD": """
                    load(":opts.bzl", "COPTS")

                    cc_library(name = "app", copts = COPTS)
                    """,
                "app/opts.bzl": 'COPTS = ["-std=c++14", "-Wall"]\n',
            },
            after={"app/opts.bzl": 'COPTS = ["-std=c++17", "-Wall"]\n'},
        ),
        Example(
            "The value of one key",
            """
            attr = "define_values"
            key = "gl"
            from = "0"
            to = "no"
            """,
            before={
                "app/BUILD": 'config_setting(name = "c", define_values = {"cl": "0", "gl": "0"})\n'
            },
            after={
                "app/BUILD": 'config_setting(name = "c", define_values = {"cl": "0", "gl": "no"})\n'
            },
        ),
        Example(
            "A part of a string stays as it is",
            """
            attr = "copts"
            from = "-O"
            to = "-O2"
            """,
            before={"app/BUILD": 'cc_library(name = "app", copts = ["-O3"], linkopts = ["-O"])\n'},
        ),
    )

    def describe(self) -> str:
        return f"{', '.join(listed(self.attr))}: {self.old} -> {self.new}"

    def validate(self) -> None:
        check_attribute("attr", self.attr)
        check_branch(self.branch)
        if self.old == self.new:
            raise BadKey("to", "this is the same as 'from'")

    def goals(self, context: Context, proposal: Proposal) -> Iterator[Goal | None]:
        from buildgraph.edit.attributes.replacing import replace_goal
        from buildgraph.migrate.fields import note_inherited, stated_fields

        branch = branch_of(context, self.branch)
        note_inherited(context, proposal, listed(self.attr), [self.old])
        for field in stated_fields(context, proposal, listed(self.attr), self.package):
            yield replace_goal(field, self.old, self.new, self.key, branch)
