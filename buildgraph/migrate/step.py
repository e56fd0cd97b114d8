"""The base of every kind of step, and the search for the kinds.

A kind is one module in `steps/`, named after its `op`, with one subclass of `Step` named the same
in CamelCase. The class's docstring, its keys' descriptions and its examples are its page of the
manual and its part of the JSON Schema, and the examples run as tests.

`check` reads migration files on every commit, so a step's module imports what is slow (libcst,
tree-sitter, networkx, the query language) inside `plan`, never at the top.
"""

from __future__ import annotations

import importlib
import os
import re
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Annotated, ClassVar, NamedTuple

import msgspec

from buildgraph.loading.labels import LabelError, parse_label
from buildgraph.migrate import steps

if TYPE_CHECKING:
    from buildgraph.edit.proposal import Proposal
    from buildgraph.migrate.context import Context


class Example(NamedTuple):
    """Every text is dedented, and loses its first line end."""

    title: str
    step: str
    """The step's keys in TOML, without `[[step]]` and `op`."""
    before: Mapping[str, str]
    after: Mapping[str, str | None] = {}
    """The files that change; None for one that goes."""
    given: Mapping[str, str] = {}
    """Files that the example needs and the manual does not show."""
    refused: str = ""
    """Part of the message, if the step is refused."""


class BadKey(Exception):
    """A wrong value in a step. The engine adds the file, the line and the step, and exits 2."""

    def __init__(self, key: str, message: str, text: str = "") -> None:
        """`text` is the string within the key's value that is at fault."""
        super().__init__(key, message)
        self.key = key
        self.message = message
        self.text = text


def about(description: str) -> msgspec.Meta:
    """Describes a key: `label: Annotated[str, about("The dependency to add.")]`."""
    return msgspec.Meta(description=description)


def _op_of(class_name: str) -> str:
    return re.sub(r"(?<!^)(?=[A-Z])", "_", class_name).lower()


class Step(msgspec.Struct, tag_field="op", tag=_op_of, forbid_unknown_fields=True, kw_only=True):
    where: Annotated[
        str | None, about("A query for the targets that the step may change. By default, all.")
    ] = None

    examples: ClassVar[Sequence[Example]] = ()
    reads_workspace_file: ClassVar[bool] = False
    """Whether the migration must start from what WORKSPACE declares, whatever the release."""
    unit: ClassVar[str] = "place"
    """What `Proposal.count` counts, in the singular."""

    @property
    def rewrites_imports(self) -> bool:
        """Whether the step is meant to take imports out of sources, or to change what they name."""
        return False

    @property
    def op(self) -> str:
        return str(self.__struct_config__.tag)

    def describe(self) -> str:
        """What follows the `op` in the summary, such as `//a -> //b`."""
        values = (getattr(self, key.name) for key in msgspec.structs.fields(self) if key.required)
        return " ".join(map(str, values))

    def validate(self) -> None:
        """Raise `BadKey` for what is wrong in any workspace. Runs before any step is planned."""

    def retired(self) -> Sequence[str]:
        """The labels and patterns that the step takes away, as they are written in it.

        On a second run they are gone, and a `where` of the same file that names them is no error.
        """
        return ()

    def patterns_in_where(self) -> list[str]:
        """For `retired`, in a step that takes away what `where` gives."""
        from buildgraph.query.parser import parse
        from buildgraph.query.syntax import patterns_in

        return list(patterns_in(parse(self.where))) if self.where else []

    def plan(self, context: Context) -> Proposal:
        raise NotImplementedError


def listed(value: str | Sequence[str]) -> list[str]:
    """For a key that takes one string or several."""
    return [value] if isinstance(value, str) else list(dict.fromkeys(value))


def check_label(key: str, text: str) -> None:
    """For `validate`: a label in a migration file must be well formed, and absolute."""
    try:
        parse_label(text)
    except LabelError as error:
        raise BadKey(key, str(error)) from None
    if not text.startswith(("//", "@")):
        raise BadKey(key, f"the label '{text}' must start with '//' or '@'")


def check_rule_label(key: str, text: str) -> None:
    if text.endswith(("...", ":all", ":*")):
        raise BadKey(key, f"'{text}' is a pattern, and this must be one label")
    check_label(key, text)


def check_name(key: str, name: str) -> None:
    from buildgraph.starlark.keywords import KEYWORDS

    if not (name.isascii() and name.isidentifier()) or name in KEYWORDS:
        raise BadKey(key, f"'{name}' is not a Starlark name")


def step_ops() -> list[str]:
    names = (name for name in os.listdir(steps.__path__[0]) if name.endswith(".py"))
    return sorted(name.removesuffix(".py") for name in names if not name.startswith("_"))


def step_class(op: str) -> type[Step]:
    """The class of one of `step_ops`. Only its own module is imported."""
    module = importlib.import_module(f"{steps.__name__}.{op}")
    found: type[Step] = getattr(module, op.title().replace("_", ""))
    return found
