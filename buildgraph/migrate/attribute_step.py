"""The bases of the steps that change one attribute of the selected targets."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING, Annotated, ClassVar

from buildgraph.loading.labels import LabelError
from buildgraph.migrate.step import BadKey, Step, about, check_label

if TYPE_CHECKING:
    from buildgraph.loading.attributes import Value
    from buildgraph.migrate.context import Context
    from buildgraph.rewrite.attributes.expressions import Expression
    from buildgraph.rewrite.attributes.field import Field
    from buildgraph.rewrite.attributes.goals import Goal
    from buildgraph.rewrite.proposal import Proposal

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
Code = Annotated[str | None, about("A Starlark expression, in place of `value`.")]
Loads = Annotated[
    str | dict[str, str] | None,
    about("The .bzl file that has the names in `expression`, or a table of each name's file."),
]


class AttributeStep(Step, kw_only=True):
    unit: ClassVar[str] = "target"
    value_key: ClassVar[str] = "value"
    """The key to blame for a value of the wrong type."""

    def goals(self, context: Context, proposal: Proposal) -> Iterable[Goal | None]:
        """None stands for a target that is as it should be."""
        raise NotImplementedError

    def plan(self, context: Context) -> Proposal:
        from buildgraph.rewrite.attributes.trial import reach
        from buildgraph.rewrite.attributes.types import WrongType
        from buildgraph.rewrite.proposal import Proposal

        proposal = Proposal()
        try:
            goals = [goal for goal in self.goals(context, proposal) if goal]
        except (WrongType, LabelError) as error:
            raise BadKey(self.value_key, str(error)) from None
        return reach(context.workspace, goals, proposal)


def check_attribute(key: str, names: str | list[str]) -> None:
    if not names:
        raise BadKey(key, "this is empty")
    for name in listed(names):
        if name == "name":
            raise BadKey(key, "a target's name is changed by the step 'move'")
        check_name(key, name)


def listed(names: str | list[str]) -> list[str]:
    return [names] if isinstance(names, str) else list(dict.fromkeys(names))


def check_name(key: str, name: str) -> None:
    from buildgraph.starlark.keywords import KEYWORDS

    if not (name.isascii() and name.isidentifier()) or name in KEYWORDS:
        raise BadKey(key, f"'{name}' is not a Starlark name")


def branch_of(context: Context, branch: str | None) -> str | None:
    return None if branch is None else context.workspace.parse_label(branch)


def check_branch(branch: str | None) -> None:
    if branch is not None:
        check_label("branch", branch)


def check_value(value: object, code: str | None, load: str | dict[str, str] | None) -> None:
    """A step has either a value or an expression, and loads only for an expression."""
    if (value is None) == (code is None):
        raise BadKey("value", "give either 'value' or 'expression'")
    if code is None and load is not None:
        raise BadKey("load", "only an 'expression' needs a load")
    if code is not None:
        parse_expression(code, load)


def parse_expression(
    code: str, load: str | dict[str, str] | None, context: Context | None = None
) -> Expression:
    """Given a context, the labels of its loads are canonical."""
    from buildgraph.migrate.load_keys import check_module, module_named
    from buildgraph.rewrite.attributes.expressions import BUILT_IN, Expression
    from buildgraph.rewrite.starlark.scopes import global_uses
    from buildgraph.starlark import syntax
    from buildgraph.starlark.errors import StarlarkError
    from buildgraph.starlark.parser import parse

    code = code.strip()
    try:
        body = parse(code, "expression").body
    except StarlarkError as error:
        raise BadKey("expression", str(error)) from None
    node = body[0].expression if body and type(body[0]) is syntax.ExpressionStatement else None
    if node is None or (node.start, node.end) != (0, len(code)) or type(node) is syntax.Tuple:
        raise BadKey("expression", "this must be one expression, and nothing else")
    names = global_uses(node).keys() - BUILT_IN
    loads = dict.fromkeys(sorted(names), load) if isinstance(load, str) else load or {}
    if load is not None and (not loads or loads.keys() - names):
        unused = ", ".join(sorted(loads.keys() - names)) or "anything from this file"
        raise BadKey("load", f"the expression does not use {unused}")
    for module in loads.values():
        check_module("load", module)
    if context:
        loads = {name: module_named(context.workspace, module) for name, module in loads.items()}
    return Expression(code, node, loads)


def with_values(
    context: Context, proposal: Proposal, fields: list[Field], expression: Expression
) -> list[tuple[Field, Value]]:
    """Each field with the expression's value in its package. Where there is none, it is refused."""
    from buildgraph.diagnostics import Diagnostic
    from buildgraph.migrate.load_keys import check_exists, note_undeclared
    from buildgraph.rewrite.attributes.expressions import values_of

    for symbol, module in expression.loads.items() if fields else ():
        check_exists(context.workspace, "load", module, [symbol])
        note_undeclared(context.workspace, module, proposal)
    values = values_of(context.workspace, expression, ((f.package, f.type) for f in fields))
    proposal.refusals += [value for value in values.values() if type(value) is Diagnostic]
    pairs = ((field, values[field.package, field.type]) for field in fields)
    return [(field, value) for field, value in pairs if type(value) is not Diagnostic]
