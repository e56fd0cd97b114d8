"""Sets of packages, as `package_group()` and a .bzl file's `visibility()` take them."""

from __future__ import annotations

from buildgraph.loading.bazel.context import evaluation, require_bzl_file
from buildgraph.loading.labels import LabelError, is_within, package_of, parse_label
from buildgraph.starlark.builtin import Builtins
from buildgraph.starlark.errors import StarlarkError
from buildgraph.starlark.origins import with_origin_of
from buildgraph.starlark.thread import Thread
from buildgraph.starlark.values import Indeterminate, Object, to_unicode

FUNCTIONS = Builtins()
LOAD_DENIED = "the visibility() of {label} does not allow {package}"


def package_specifications(thread: Thread, written: list[str], package: str) -> list[str]:
    """In the form that `PackageGroup.packages` describes."""
    mapping, found = evaluation(thread).evaluator.mapping(package), []
    for text in written:
        path = text.removeprefix("-")
        if text in ("public", "private"):
            found.append(text)
            continue
        if not path.startswith(("//", "@")) or "//" not in path or ":" in path:
            raise StarlarkError(f"'{text}' names no packages: it starts with '//', and has no ':'")
        below = "..." if path.endswith("//...") else "/..." if path.endswith("/...") else ""
        try:
            named = package_of(parse_label(path.removesuffix(below) + ":all", package, mapping))
        except LabelError:
            raise StarlarkError(f"'{text}' is no valid name of a package") from None
        found.append(with_origin_of(text, "-" * text.startswith("-") + named + below))
    return found


def may_load(package: str, visibility: list[str]) -> bool:
    return any(
        entry in ("public", package)
        or (entry.endswith("//...") and is_within(package, entry[:-3]))
        or (entry.endswith("/...") and is_within(package, entry[:-4]))
        for entry in visibility
    )


@FUNCTIONS.add
def visibility(thread: Thread, value: Object, /) -> None:
    require_bzl_file(thread, "visibility")
    host = evaluation(thread)
    if host.visibility is not None:
        raise StarlarkError("visibility() can be called only once in a file")
    entries = value if isinstance(value, list | tuple) else [value]
    if any(isinstance(entry, Indeterminate) for entry in entries):
        entries = ["public"]
    if not all(isinstance(entry, str) and entry[:1] != "-" for entry in entries):
        raise StarlarkError("visibility() takes packages as strings, and no exclusions")
    written = [to_unicode(entry) for entry in entries]
    host.visibility = package_specifications(thread, written, package_of(host.label))
