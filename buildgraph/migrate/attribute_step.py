"""The bases of the steps that change one attribute of the selected targets."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING, Annotated, ClassVar

from buildgraph.loading.labels import LabelError
from buildgraph.migrate.step import BadKey, Step, about, check_label, check_name, listed

if TYPE_CHECKING:
    from buildgraph.edit.planner.goals import Goal
    from buildgraph.edit.proposal import Proposal
    from buildgraph.migrate.context import Context

Attr = Annotated[str, about("The attribute.")]
Attrs = Annotated[
    str | list[str], about("The attribute, or several, such as those that share a variable.")
]
InPackage = Annotated[
    bool,
    about(
        "Change the `package()` call of each package in `where`, and not its targets. "
        "For `default_visibility` and its kin, that goes without saying."
    ),
]
Branch = Annotated[
    str | None,
    about("Only in the `select()` branch of this setting, or of `//conditions:default`."),
]


class AttributeStep(Step, kw_only=True):
    unit: ClassVar[str] = "target"
    value_key: ClassVar[str] = "value"
    """The key to blame for a value of the wrong type."""

    def goals(self, context: Context, proposal: Proposal) -> Iterable[Goal | None]:
        """None stands for a target that is as it should be."""
        raise NotImplementedError

    def plan(self, context: Context) -> Proposal:
        from buildgraph.edit.attributes.types import WrongType
        from buildgraph.edit.planner.chooser import find_edits
        from buildgraph.edit.proposal import Proposal
        from buildgraph.edit.starlark.editors import Editors

        proposal = Proposal()
        try:
            goals = [goal for goal in self.goals(context, proposal) if goal]
        except WrongType as error:
            raise BadKey(error.key or self.value_key, str(error)) from None
        except LabelError as error:
            raise BadKey(self.value_key, str(error)) from None
        return find_edits(Editors(context.workspace), goals, proposal)


def check_attribute(key: str, names: str | list[str]) -> None:
    if not names:
        raise BadKey(key, "this is empty")
    for name in listed(names):
        if name == "name":
            raise BadKey(key, "a target's name is changed by the step 'move'")
        check_name(key, name)


def branch_of(context: Context, branch: str | None) -> str | None:
    return None if branch is None else context.workspace.parse_label(branch)


def check_branch(branch: str | None) -> None:
    if branch is not None:
        check_label("branch", branch)
