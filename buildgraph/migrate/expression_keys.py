"""The Starlark expression that a step may have in place of a plain value, and its loads."""

from __future__ import annotations

from typing import TYPE_CHECKING, Annotated

from buildgraph.diagnostics import Diagnostic
from buildgraph.migrate.load_keys import check_exists, check_module, module_named
from buildgraph.migrate.step import BadKey, about
from buildgraph.validate.unchecked import undeclared

if TYPE_CHECKING:
    from buildgraph.edit.attributes.expressions import Expression
    from buildgraph.edit.attributes.field import Field
    from buildgraph.edit.proposal import Proposal
    from buildgraph.loading.model.attributes import Value
    from buildgraph.migrate.context import Context

Code = Annotated[str | None, about("A Starlark expression, in place of `value`.")]
Loads = Annotated[
    str | dict[str, str] | None,
    about("The .bzl file that has the names in `expression`, or a table of each name's file."),
]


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
    from buildgraph.edit.attributes.expressions import BUILT_IN, Expression
    from buildgraph.edit.starlark.scopes import global_uses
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
    from buildgraph.edit.attributes.expressions import values_of

    for symbol, module in expression.loads.items() if fields else ():
        check_exists(context.workspace, "load", module, [symbol])
        proposal.unchecked += undeclared(context.workspace, module)
    values = values_of(context.workspace, expression, ((f.package, f.type) for f in fields))
    proposal.refusals += [value for value in values.values() if type(value) is Diagnostic]
    pairs = ((field, values[field.package, field.type]) for field in fields)
    return [(field, value) for field, value in pairs if type(value) is not Diagnostic]
