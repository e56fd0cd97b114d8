"""Bazel's native rules, which rules/native describes in Starlark. Each file is run when needed."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from functools import cached_property

from buildgraph.loading.bazel.schema import Schema, named_schemas
from buildgraph.loading.files import Files
from buildgraph.loading.repositories.root import bazel_version
from buildgraph.starlark.thread import Thread
from buildgraph.starlark.values import Object, Value

PACKAGE = "@~native//"
"""Where its files are taken to be. No label that a user writes can name this repository."""


class Catalogue:
    def __init__(self, run: Callable[[str], Mapping[str, Object]], files: Files) -> None:
        self._files = files
        self.symbols_of = run
        """Gives the globals of one of its files."""
        self._shared: dict[tuple[bool, bool], dict[str, Schema]] = {}

    def major_version(self) -> int:
        return bazel_version(self._files)

    def holds(self, label: str) -> bool:
        return label.startswith(PACKAGE)

    @cached_property
    def rules(self) -> dict[str, NativeRule]:
        files = self.symbols_of("index.bzl")["RULES"]
        return {str(name): NativeRule(str(name), file, self) for name, file in files.items()}

    @cached_property
    def analysis_names(self) -> list[str]:
        return list(self.symbols_of("index.bzl")["GLOBALS"])

    def shared_attributes(
        self, *, test: bool = False, executable: bool = False
    ) -> dict[str, Schema]:
        """The attributes that a rule has without declaring them."""
        if (test, executable) not in self._shared:
            common = self.symbols_of("common.bzl")
            more = common["TEST_ATTRS"] if test else common["BINARY_ATTRS"] if executable else {}
            self._shared[test, executable] = named_schemas(common["COMMON_ATTRS"] | more, "rule")
        return self._shared[test, executable]


class NativeRule(Value):
    type_name = "rule"

    def __init__(self, name: str, file: str, catalogue: Catalogue) -> None:
        self.name = name
        self._file = file
        self._catalogue = catalogue
        self._definition: Object = None

    def definition(self) -> Object:
        if self._definition is None:
            self._definition = self._catalogue.symbols_of(self._file)[self.name]
        return self._definition

    def show(self, inner: Callable[[Object], str]) -> str:
        return f"<built-in rule {self.name}>"

    def call(self, thread: Thread, args: Sequence[Object], kwargs: dict[str, Object]) -> Object:
        return (self._definition or self.definition()).call(thread, args, kwargs)
