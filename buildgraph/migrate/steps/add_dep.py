from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Annotated, ClassVar

from buildgraph.loading.labels import DEFAULT_CONDITION
from buildgraph.migrate.attribute_step import (
    Attr,
    AttributeStep,
    Branch,
    branch_of,
    check_attribute,
    check_branch,
)
from buildgraph.migrate.samples import LIBRARIES
from buildgraph.migrate.step import BadKey, Example, about, check_label

if TYPE_CHECKING:
    from buildgraph.edit.planner.goals import Goal
    from buildgraph.edit.proposal import Proposal
    from buildgraph.migrate.context import Context


class AddDep(AttributeStep, kw_only=True):
    """Adds a dependency.

    It goes into the target's own call, be that of a rule or of a macro, and takes its sorted
    place. A variable is followed by `+ [...]` and keeps its value. A macro's body changes only if
    its call has no way to pass the label on, and if every target that it makes is in `where`.

    A target that has the label in some branches of a `select()` gets it in all, and those entries
    go. Rules without the attribute are passed over, and so is the dependency itself.
    """

    label: Annotated[str, about("The dependency.")]
    attr: Attr = "deps"
    branch: Branch = None

    value_key: ClassVar[str] = "attr"
    examples: ClassVar[Sequence[Example]] = (
        Example(
            "A shared variable keeps its value",
            """
            label = "//lib:log"
            where = "//app:server + //app:client"
            """,
            given=LIBRARIES,
            before={
                "app/BUILD": """
                    COMMON = ["//lib:json"]

                    cc_library(
                        name = "server",
                        deps = COMMON,
                    )

                    cc_library(
                        name = "client",
                        deps = COMMON + ["//lib:vulkan"],
                    )

                    cc_library(
                        name = "other",
                        deps = COMMON,
                    )
                    """
            },
            after={
                "app/BUILD": """
                    COMMON = ["//lib:json"]

                    cc_library(
                        name = "server",
                        deps = COMMON + ["//lib:log"],
                    )

                    cc_library(
                        name = "client",
                        deps = COMMON + [
                            "//lib:log",
                            "//lib:vulkan",
                        ],
                    )

                    cc_library(
                        name = "other",
                        deps = COMMON,
                    )
                    """
            },
        ),
        Example(
            "A macro that would pass it to a target outside `where`",
            """
            label = "//lib:log"
            where = "//app:gemm_f32"
            """,
            given=LIBRARIES,
            before={
                "app/BUILD": """
                    load(":defs.bzl", "kernels")

                    kernels(name = "gemm")
                    """,
                "app/defs.bzl": """
                    def kernels(name, deps = []):
                        for scalar in ["f32", "i8"]:
                            native.cc_library(name = name + "_" + scalar, deps = deps)
                    """,
            },
            refused="an edit here would also change 'deps' of //app:gemm_i8",
        ),
    )

    def validate(self) -> None:
        check_label("label", self.label)
        check_attribute("attr", self.attr)
        check_branch(self.branch)

    def goals(self, context: Context, proposal: Proposal) -> Iterator[Goal | None]:
        from buildgraph.edit.attributes.lists import list_goal
        from buildgraph.migrate.fields import selected_fields

        label, branch = context.workspace.parse_label(self.label), branch_of(context, self.branch)
        fields = selected_fields(context, proposal, self.attr, writing=[label])
        if fields and not any(field.type == "label_list" for field in fields):
            raise BadKey("attr", f"'{self.attr}' is not a list of dependencies")
        for field in fields:
            is_user = field.type == "label_list" and field.name != label
            if is_user and (goal := list_goal(field, [label], branch=branch)):
                proposal.intent.needs |= {label, branch or label} - {DEFAULT_CONDITION}
                yield goal
