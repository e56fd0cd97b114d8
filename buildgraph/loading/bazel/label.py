"""`Label`, and the reading of labels that are written as strings."""

from __future__ import annotations

from collections.abc import Callable, Iterable

from buildgraph.diagnostics import Span
from buildgraph.loading import labels
from buildgraph.loading.bazel.context import calling_package, evaluation
from buildgraph.starlark.builtin import Builtins, Method
from buildgraph.starlark.comparison import Structural
from buildgraph.starlark.errors import StarlarkError
from buildgraph.starlark.origins import with_origin_of
from buildgraph.starlark.thread import Thread
from buildgraph.starlark.tracing import used_at
from buildgraph.starlark.values import MISSING, Object, from_unicode, to_unicode, type_name

FUNCTIONS = Builtins()
_METHODS = Builtins()


def canonical_name(thread: Thread, label_or_package: str) -> str:
    """Of its repository."""
    return evaluation(thread).evaluator.setup.canonical_name(
        str(labels.repository_of(label_or_package))
    )


_FIELDS: dict[str, Callable[[Thread, str], str]] = {
    "name": lambda _, label: labels.name_of(label),
    "package": lambda _, label: labels.folder_of(label),
    "repo_name": canonical_name,
    "workspace_name": canonical_name,
    "workspace_root": lambda thread, x: (name := canonical_name(thread, x)) and f"external/{name}",
}


class Label(Structural):
    __slots__ = ("canonical",)
    type_name = "Label"

    def __init__(self, canonical: str) -> None:
        self.canonical = canonical

    def identity(self) -> tuple[Object, ...]:
        return (self.canonical,)

    def text(self, thread: Thread) -> str:
        marks = "@@" if evaluation(thread).evaluator.uses_modules else "@"
        within = self.canonical[self.canonical.index("//") :]
        return marks + from_unicode(canonical_name(thread, self.canonical) + within)

    def show(self, inner: Callable[[Object], str]) -> str:
        return f"Label({inner(from_unicode(self.canonical))})"

    def field(self, thread: Thread, name: str) -> Object:
        if name in _FIELDS:
            return from_unicode(_FIELDS[name](thread, self.canonical))
        return Method(_METHODS[name], self) if name in _METHODS else MISSING

    def field_names(self) -> Iterable[str]:
        return [*_FIELDS, *_METHODS]

    def source_text(self) -> str:
        return self.canonical

    def used_at(self, span: Span) -> Label:
        return Label(used_at(self.canonical, span))

    def order_key(self) -> Object:
        return labels.sort_key(self.canonical)


LABEL_VALUES = (str, Label)


def canonical(value: Object, package: str, mapping: labels.RepositoryMapping) -> str:
    """The label that a string or a `Label` stands for, with the origin that it had."""
    try:
        if type(value) is str and value.isascii():
            return labels.parse_label(value, package, mapping)
        if type(value) is Label:
            return value.canonical
        if not isinstance(value, str):
            raise StarlarkError(f"a label must be a string or a Label, not a {type_name(value)}")
        return with_origin_of(value, labels.parse_label(to_unicode(value), package, mapping))
    except labels.LabelError as error:
        raise StarlarkError(str(error)) from None


def label_in(thread: Thread, value: Object, package: str) -> Label:
    thread.spend(30)
    return Label(canonical(value, package, evaluation(thread).evaluator.mapping(package)))


@FUNCTIONS.add
def Label_(thread: Thread, input: Object) -> Label:
    return label_in(thread, input, calling_package(thread))


@_METHODS.add
def relative(thread: Thread, base: Label, relName: str) -> Label:
    return label_in(thread, relName, labels.package_of(base.canonical))


@_METHODS.add
def same_package_label(thread: Thread, base: Label, target_name: str) -> Label:
    name = with_origin_of(target_name, ":" + target_name)
    return label_in(thread, name, labels.package_of(base.canonical))
