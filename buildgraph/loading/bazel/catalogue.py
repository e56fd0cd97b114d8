"""Bazel's native rules, which rules/native describes in Starlark. Each file is run when needed."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from functools import cached_property

from buildgraph.loading.bazel.context import note_unsupported
from buildgraph.loading.bazel.schema import Schema, named_schemas
from buildgraph.loading.releases.features import Features
from buildgraph.starlark.thread import Thread
from buildgraph.starlark.values import Object, Value

PACKAGE = "@~native//"
"""Where its files are taken to be. No label that a user writes can name this repository."""
_WITH_MACROS = f"{PACKAGE}:java_binary.bzl"


def is_description(label: str) -> bool:
    """Whether it is one of the files that declare no target, and so are run without origins."""
    return label.startswith(PACKAGE) and label != _WITH_MACROS


class Catalogue:
    def __init__(self, run: Callable[[str], Mapping[str, Object]], features: Features) -> None:
        self.features = features
        self.symbols_of = run
        """Gives the globals of one of its files."""
        self._shared: dict[tuple[bool, bool], dict[str, Schema]] = {}

    def holds(self, label: str) -> bool:
        return label.startswith(PACKAGE)

    @cached_property
    def rules(self) -> dict[str, NativeRule]:
        files = self.symbols_of("index.bzl")["RULES"]
        return {str(name): NativeRule(str(name), file, self) for name, file in files.items()}

    @cached_property
    def rules_of_release(self) -> dict[str, NativeRule]:
        """The same as fields of `native`, for the workspace's own files."""
        lacking = self.features.lacking
        return {
            name: _MissingRule(name, rule.file, self) if name in lacking else rule
            for name, rule in self.rules.items()
        }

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
        self.file = file
        self._catalogue = catalogue
        self._definition: Object = None

    def definition(self) -> Object:
        if self._definition is None:
            self._definition = self._catalogue.symbols_of(self.file)[self.name]
        return self._definition

    def show(self, inner: Callable[[Object], str]) -> str:
        return f"<built-in rule {self.name}>"

    def call(self, thread: Thread, args: Sequence[Object], kwargs: dict[str, Object]) -> Object:
        return (self._definition or self.definition()).call(thread, args, kwargs)


class _MissingRule(NativeRule):
    """One that the workspace's release does not have built in."""

    @property
    def is_hidden(self) -> bool:
        return self.name in self._catalogue.features.hidden

    def call(self, thread: Thread, args: Sequence[Object], kwargs: dict[str, Object]) -> Object:
        note_unsupported(thread, self._catalogue.features.lacking[self.name])
        return super().call(thread, args, kwargs)
