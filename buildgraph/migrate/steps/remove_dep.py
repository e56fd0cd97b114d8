from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Annotated, ClassVar

from buildgraph.migrate.attribute_step import AttributeStep, check_attribute
from buildgraph.migrate.samples import LIBRARIES
from buildgraph.migrate.step import Example, about, check_label

if TYPE_CHECKING:
    from buildgraph.edit.planner.goals import Goal
    from buildgraph.edit.proposal import Proposal
    from buildgraph.migrate.context import Context


class RemoveDep(AttributeStep, kw_only=True):
    """Removes a dependency, from every branch of every list that has it.

    The entry goes where it is written: in the call, a variable or a macro. If that place also
    feeds a target outside `where`, the step is refused. A list that is left empty goes with its
    argument or its `+`, and so does a load that is left unused. Without `where`, lists of `deps`
    that no target reaches lose the label too, and any other list that has it is listed.

    It is refused where the label is all that an attribute can hold, such as an alias's `actual`,
    or where a `$(location)` needs it. The keys of a `select()` are for
    [`resolve_select`](#resolve_select).
    """

    label: Annotated[str, about("The dependency, which need not exist any more.")]
    attr: Annotated[str | None, about("Only from this attribute. By default, from all.")] = None

    examples: ClassVar[Sequence[Example]] = (
        Example(
            "From a variable, a branch and a whole argument",
            'label = "//lib:gl"',
            given=LIBRARIES,
            before={
                "app/BUILD": """
                    COMMON = [
                        "//lib:gl",
                        "//lib:log",
                    ]

                    cc_library(
                        name = "server",
                        data = ["//lib:gl"],
                        deps = COMMON,
                    )

                    cc_library(
                        name = "client",
                        deps = select({
                            "//config:opt": ["//lib:gl"],
                            "//conditions:default": ["//lib:json"],
                        }),
                    )
                    """
            },
            after={
                "app/BUILD": """
                    COMMON = [
                        "//lib:log",
                    ]

                    cc_library(
                        name = "server",
                        deps = COMMON,
                    )

                    cc_library(
                        name = "client",
                        deps = select({
                            "//config:opt": [],
                            "//conditions:default": ["//lib:json"],
                        }),
                    )
                    """
            },
        ),
        Example(
            "A variable that also feeds a target outside `where`",
            """
            label = "//lib:gl"
            where = "//app:server"
            """,
            given=LIBRARIES,
            before={
                "app/BUILD": """
                    COMMON = ["//lib:gl"]

                    [cc_library(name = name, deps = COMMON) for name in ["client", "server"]]
                    """
            },
            refused="an edit here would also change 'deps' of //app:client",
        ),
    )

    def validate(self) -> None:
        check_label("label", self.label)
        if self.attr is not None:
            check_attribute("attr", self.attr)

    def retired(self) -> Sequence[str]:
        return [self.label]

    def goals(self, context: Context, proposal: Proposal) -> Iterator[Goal | None]:
        from buildgraph.edit.attributes.dependencies import removal_goals, unreached_removals
        from buildgraph.edit.attributes.field import Fields
        from buildgraph.graph.users import Users
        from buildgraph.migrate.fields import report_broken
        from buildgraph.migrate.swap import made_along

        workspace = context.workspace
        label, fields = workspace.parse_label(self.label), Fields(workspace)
        report_broken(context, proposal, lambda broken: broken.may_use(label))
        labels, is_link = workspace.locks.synonyms(label), workspace.locks.is_link
        users = {rule.label: rule for rule, _ in Users(workspace).in_attributes(labels)}
        for name in made_along(workspace, label).keys() & users.keys():
            # The helpers that another repository's macro makes, as `ts_project` does, are its own.
            if not any(workspace.may_edit_file(path) for path, _, _ in users[name].inner_calls):
                del users[name]
        goals = [
            goal
            for rule in users.values()
            if context.selects(rule.label) and not (is_link(label) and is_link(rule.label))
            for goal in removal_goals(fields, rule, set(labels), self.attr)
        ]
        yield from goals
        if context.selection is None:
            yield from unreached_removals(fields.editors, label, self.attr, goals)
