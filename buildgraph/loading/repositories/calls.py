"""The calls that MODULE.bazel and WORKSPACE make, and the repositories that those declare."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from buildgraph.diagnostics import Span
from buildgraph.loading.repositories.extensions import Extension
from buildgraph.starlark.thread import Thread
from buildgraph.starlark.values import Bool, Indeterminate, Object, to_unicode

PURE = ("Label", "existing_rule", "existing_rules")
"""The functions that declare nothing."""


class Call(NamedTuple):
    path: str
    """The file whose statement led to it."""
    function: str
    arguments: list[tuple[str, Object]]
    """Each with its keyword, if it has one."""
    source: str = ""
    """What is called, as `@repository//:file.bzl%name`, and `.tag` for a tag; empty if built in."""
    extension: str = ""
    """The workspace's own extension that makes the call, if one does."""
    stack: tuple[Span, ...] = ()
    """The calls that led to it, from the outermost to itself."""

    @property
    def given(self) -> dict[str, Any]:
        """The arguments that have a keyword, as `plain` makes them."""
        return {keyword: plain(value) for keyword, value in self.arguments if keyword}

    @property
    def name(self) -> str:
        name = dict(self.arguments).get("name")
        return plain(name) if isinstance(name, str) else ""

    @property
    def symbol(self) -> str:
        """The name of what is called, in the file that defines it."""
        return self.source.rpartition("%")[2] or self.function

    @property
    def file(self) -> str:
        """The label of the file that defines it, as written."""
        return self.source.rpartition("%")[0]

    @property
    def host(self) -> str:
        """The name of the repository that defines it, as written."""
        return self.source.partition("//")[0].lstrip("@") if self.source[:1] == "@" else ""

    @property
    def is_foreign(self) -> bool:
        """Whether its label names another repository than Bazel's own."""
        return self.host not in ("", "bazel_tools")


class Declaration(NamedTuple):
    span: Span
    module: str = ""
    version: str = ""
    """Of the module, for a `bazel_dep`."""
    extension: Extension | None = None
    exported_as: str = ""
    """For a repository of an extension, or of `use_repo_rule`: that, and its name there."""
    path: str = ""
    """The folder of a local repository, as written."""
    build_file: str = ""
    build_file_content: str | None = None
    """The path of the BUILD file that it is given, or the text."""
    repo_mapping: Mapping[str, str] = {}
    call: Call | None = None
    """None for what `use_repo` imports."""


class Symbol(Indeterminate):
    """A name that is not defined on disk, or the result of calling one."""

    __slots__ = ("extension", "is_dev", "is_extension", "is_rule", "name", "result_of", "source")
    type_name = "unknown"

    def __init__(
        self,
        name: str,
        is_extension: bool = False,
        extension: Extension | None = None,
        *,
        is_dev: bool = False,
        is_rule: bool = False,
        source: str = "",
        result_of: Call | None = None,
    ) -> None:
        self.source = source
        self.extension = extension
        self.is_dev = is_dev
        self.is_rule = is_rule
        self.name = name
        self.is_extension = is_extension
        self.result_of = result_of

    def bound_to(self, name: str) -> None:
        if self.is_rule and self.source.endswith("%"):
            self.source += name

    def field(self, thread: Thread, name: str) -> Object:
        found = Symbol("", True) if self.is_extension or self.is_dev else Symbol(name)
        found.source = self.source and f"{self.source}.{name}"
        return found

    def call(self, thread: Thread, args: Sequence[Object], kwargs: dict[str, Object]) -> Object:
        return thread.host.called(self, args, kwargs)


def plain(value: Object, depth: int = 8) -> Any:
    """As Python's text, booleans, lists and dicts. Any other value stays as it is."""
    if isinstance(value, str):
        return str.__str__(to_unicode(value))
    if isinstance(value, list | tuple) and depth:
        return [plain(entry, depth - 1) for entry in value]
    if isinstance(value, dict) and depth:
        return {plain(key, 0): plain(entry, depth - 1) for key, entry in value.items()}
    return bool(value) if isinstance(value, Bool) else value


def is_known(value: Object, depth: int = 8) -> bool:
    """Whether a result of `plain` is data throughout."""
    if isinstance(value, list | dict):
        entries = [*value, *value.values()] if isinstance(value, dict) else value
        return depth > 0 and all(is_known(entry, depth - 1) for entry in entries)
    return value is None or isinstance(value, str | int | float)
