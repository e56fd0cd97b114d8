"""The functions of BUILD files, other than rules, which macros reach through `native`."""

from __future__ import annotations

from buildgraph.diagnostics import suggestion
from buildgraph.loading.bazel.builder import PackageBuilder, call_span
from buildgraph.loading.bazel.context import builder_of, evaluation, note_unsupported
from buildgraph.loading.bazel.conversion import Converter
from buildgraph.loading.bazel.label import Label, canonical_name
from buildgraph.loading.bazel.rules import check_visibility
from buildgraph.loading.bazel.specifications import package_specifications
from buildgraph.loading.labels import folder_of, repository_of
from buildgraph.loading.model.attributes import (
    PACKAGE_ARGUMENTS,
    Attribute,
    Value,
    known_items,
)
from buildgraph.loading.model.targets import EnvironmentGroup, Glob, PackageGroup, SourceFile
from buildgraph.loading.packages import globbing
from buildgraph.starlark.builtin import Builtins
from buildgraph.starlark.errors import LimitError, StarlarkError
from buildgraph.starlark.origins import with_origin_of
from buildgraph.starlark.thread import Thread
from buildgraph.starlark.values import MISSING, Indeterminate, Object, from_unicode

FUNCTIONS = Builtins()
BUILD_ONLY = Builtins()


def _converted(converter: Converter, name: str, kind: str, value: Object) -> Value:
    try:
        return converter.value(Attribute(name, kind, configurable=False), value)
    except LimitError:
        raise
    except StarlarkError as error:
        raise StarlarkError(f"'{name}': {error}") from None


def _known(builder: PackageBuilder, name: str, kind: str, value: Object) -> list[Value]:
    """The entries of a list that are known. Any others make the package opaque."""
    converted = _converted(builder.converter, name, kind, value)
    builder.package.opaque |= type(converted) is not list
    return known_items(converted)


def _legacy_builder(thread: Thread, function: str) -> PackageBuilder:
    builder = builder_of(thread, function)
    if builder.macros:
        raise StarlarkError(f"{function}() cannot be called by a symbolic macro")
    return builder


def package_defaults(converter: Converter, given: dict[str, Object]) -> dict[str, Value]:
    """The arguments of `package()`, or of `repo()` in REPO.bazel."""
    defaults = {}
    for name, value in given.items():
        if name not in PACKAGE_ARGUMENTS:
            raise StarlarkError(f"unknown argument '{name}'{suggestion(name, PACKAGE_ARGUMENTS)}")
        key = name.replace("applicable_licenses", "package_metadata")
        if value is not None:
            defaults[key] = _converted(converter, name, PACKAGE_ARGUMENTS[name], value)
    check_visibility(defaults.get("default_visibility"))
    return defaults


@FUNCTIONS.add
def package(thread: Thread, /, **given: Object) -> None:
    builder = _legacy_builder(thread, "package")
    if builder.has_package_call:
        raise StarlarkError("package() can be called only once in a BUILD file")
    if not given:
        raise StarlarkError("package() needs at least one argument")
    builder.has_package_call = True
    builder.package.defaults |= package_defaults(builder.converter, given)


@BUILD_ONLY.add
def licenses(thread: Thread, license_strings: Object, /) -> None:
    builder = _legacy_builder(thread, "licenses")
    builder.package.defaults |= package_defaults(builder.converter, {"licenses": license_strings})


@BUILD_ONLY.add
def distribs(thread: Thread, distribution_strings: Object, /) -> None:
    _known(_legacy_builder(thread, "distribs"), "distribs", "string_list", distribution_strings)


@FUNCTIONS.add
def exports_files(
    thread: Thread, srcs: Object, visibility: Object = None, licenses: Object = None
) -> None:
    builder = builder_of(thread, "exports_files")
    if visibility is not None:
        visibility = _known(builder, "visibility", "nodep_label_list", visibility)
        check_visibility(visibility)
    for name in _known(builder, "srcs", "string_list", srcs):
        thread.spend(20)
        label = builder.label(with_origin_of(name, from_unicode(name)))
        earlier = builder.package.declared.get(label)
        if not isinstance(earlier, SourceFile):
            builder.declare(SourceFile(label, call_span(thread), True, visibility))
        elif visibility is not None and earlier.visibility not in (None, visibility):
            raise StarlarkError(f"the visibility of the exported file '{name}' is given twice")
        elif visibility is not None:
            builder.package.declared[label] = earlier._replace(visibility=visibility)


@FUNCTIONS.add
def package_group(
    thread: Thread, *, name: str, packages: Object = (), includes: Object = ()
) -> None:
    builder = builder_of(thread, "package_group")
    written = _known(builder, "packages", "string_list", packages)
    group = PackageGroup(
        builder.label(name),
        call_span(thread),
        package_specifications(thread, written, builder.package.id),
        _known(builder, "includes", "label_list", includes),
        builder.calls(thread),
        builder.inner_calls(thread),
    )
    builder.declare(group)


@BUILD_ONLY.add
def environment_group(thread: Thread, *, name: str, environments: Object, defaults: Object) -> None:
    builder = builder_of(thread, "environment_group")
    group = EnvironmentGroup(
        builder.label(name),
        call_span(thread),
        _known(builder, "environments", "label_list", environments),
        _known(builder, "defaults", "label_list", defaults),
    )
    builder.package.environment_groups[group.label] = group


def _matches(
    thread: Thread,
    function: str,
    include: Object,
    exclude: Object,
    wanted: int,
    allow_empty: Object,
) -> list[str]:
    builder = _legacy_builder(thread, function)
    included = _known(builder, "include", "string_list", include)
    excluded = _known(builder, "exclude", "string_list", exclude)
    try:
        found = globbing.glob(builder.layout, builder.package.id, included, excluded, wanted)
    except globbing.GlobError as error:
        raise StarlarkError(f"{function}(): {error}") from None
    is_on_disk = builder.layout.folder(builder.package.id) is not None
    empty = ""
    if is_on_disk and found.unmatched and wanted != globbing.PACKAGES:
        empty = f"'{found.unmatched[0]}' matches nothing"
    elif is_on_disk and not found.paths and not builder.package.opaque:
        empty = "nothing matches that is not excluded"
    if empty and allow_empty is MISSING:
        is_allowed = evaluation(thread).evaluator.setup.features.allows_empty_globs
        if not is_allowed and (found.unmatched or not thread.guesses):
            note_unsupported(thread, f"glob(): {empty}, and allow_empty is False by default")
    elif empty and not allow_empty and not isinstance(allow_empty, Indeterminate):
        raise StarlarkError(f"{empty}, and allow_empty is False")
    thread.spend(4 * len(found.paths) + 1000 * len(included))
    if wanted != globbing.PACKAGES:
        span = thread.calls[-1][0] if builder.trace else call_span(thread)
        builder.package.globs.append(Glob(included, excluded, found.paths, span))
    return [":" * path.startswith("@") + from_unicode(path) for path in found.paths]


@FUNCTIONS.add
def glob(
    thread: Thread,
    include: Object = (),
    exclude: Object = (),
    exclude_directories: int = 1,
    allow_empty: Object = MISSING,
) -> list[str]:
    wanted = globbing.FILES if exclude_directories else globbing.FILES_AND_FOLDERS
    return _matches(thread, "glob", include, exclude, wanted, allow_empty)


@FUNCTIONS.add
def subpackages(
    thread: Thread, *, include: Object, exclude: Object = (), allow_empty: Object = False
) -> list[str]:
    return _matches(thread, "subpackages", include, exclude, globbing.PACKAGES, allow_empty)


@FUNCTIONS.add
def package_name(thread: Thread) -> str:
    return from_unicode(folder_of(builder_of(thread, "package_name").package.id))


@FUNCTIONS.add
def repo_name(thread: Thread) -> str:
    return canonical_name(thread, builder_of(thread, "repo_name").package.id)


@FUNCTIONS.add
def repository_name(thread: Thread) -> str:
    return "@" + canonical_name(thread, builder_of(thread, "repository_name").package.id)


def _module(thread: Thread, function: str) -> tuple[str | None, str | None]:
    evaluator = evaluation(thread).evaluator
    repository = repository_of(builder_of(thread, function).package.id)
    if not evaluator.uses_modules:
        return None, None
    return evaluator.setup.repositories.names.module_and_version(repository)


@FUNCTIONS.add
def module_name(thread: Thread) -> str | None:
    return _module(thread, "module_name")[0]


@FUNCTIONS.add
def module_version(thread: Thread) -> str | None:
    return _module(thread, "module_version")[1]


@FUNCTIONS.add
def package_relative_label(thread: Thread, input: Object) -> Object:
    if isinstance(input, Indeterminate):
        return input
    return Label(builder_of(thread, "package_relative_label").converter.label(input))


@FUNCTIONS.add
def package_default_visibility(thread: Thread) -> Object:
    own = builder_of(thread, "package_default_visibility").package
    labels = known_items(own.defaults.get("default_visibility"))
    return [Label(label) for label in (*labels, f"{own.id}:__pkg__")]
