"""Migration files: reading one, and finding those of a workspace and those that come with us."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator, Sequence
from typing import Annotated, Any, NamedTuple

import msgspec

from buildgraph import bundled
from buildgraph.diagnostics import Diagnostic, Span, UsageError, suggestion
from buildgraph.loading.files import FILE, FOLDER, Files
from buildgraph.loading.settings.toml_file import TomlFile
from buildgraph.migrate.step import BadKey, Step, about, step_class, step_ops

FOLDER_NAME = "migrations"
FORMAT_VERSION = 1


class Header(msgspec.Struct, forbid_unknown_fields=True):
    version: Annotated[int, about("The version of the file format.")] = FORMAT_VERSION
    description: Annotated[str, about("What the migration does, for `migrate --list`.")] = ""
    after: Annotated[list[str], about("Migrations that come with buildgraph, to run first.")] = []
    step: Annotated[list[dict[str, Any]], about("The steps, in the order in which they run.")] = []


class Migration(NamedTuple):
    steps: Sequence[Step]
    description: str = ""
    file: TomlFile | None = None
    """None for a migration that was given on the command line."""
    labels_only: bool = False
    """Whether the sources are left to the user, so that their imports are not proved."""
    names_keys: bool = False
    """Whether the command line gave the step by its keys, so that a message should name them."""

    included: int = 0
    """How many of the steps, at the start, are those of other files."""

    def span(self, index: int, key: str = "op") -> Span | None:
        """Where a key of a step stands in the file."""
        return (
            self.file.span(["step", index - self.included, key])
            if self.file and index >= self.included
            else None
        )

    def key_error(self, index: int, error: BadKey) -> UsageError:
        if self.file is None:
            key = f"{self.steps[index].op}: '{error.key}': " if self.names_keys else ""
            return UsageError(key.replace("'op': ", "") + error.message)
        message = f"{_subject(index, self.steps[index].op)}: '{error.key}': {error.message}"
        span = self.file.span(["step", index, error.key])
        if found := error.text and re.search(
            f"[\"']{re.escape(error.text)}[\"']", self.file.text[span.start :]
        ):
            span = Span(span.path, span.start + found.start() + 1, span.start + found.end() - 1)
        return UsageError(Diagnostic(message, span))

    def with_registry(self, folder: str) -> Migration:
        """Every step that has the key `registry` is given this one."""
        if not any(hasattr(step, "registry") for step in self.steps):
            raise UsageError("--registry: no step of this migration reads a registry")
        steps = [
            msgspec.structs.replace(step, registry=folder) if hasattr(step, "registry") else step
            for step in self.steps
        ]
        return self._replace(steps=steps)

    def validate(self) -> None:
        for index, step in enumerate(self.steps):
            try:
                step.validate()
            except BadKey as error:
                raise self.key_error(index, error) from None


def parse_migration(path: str, content: bytes) -> Migration:
    file = TomlFile(path, content)
    file.require_version(FORMAT_VERSION)
    if isinstance(file.data.get("step"), dict):
        raise file.error("a step starts with [[step]], in two pairs of brackets", ["step"])
    header = file.convert(file.data, Header)
    if not header.step:
        raise file.error("this migration has no [[step]]")
    steps = [_parse_step(file, index, keys) for index, keys in enumerate(header.step)]
    for name in header.after:
        if not (bundled.folder("migrations") / f"{name}.toml").is_file() or "/" in name:
            raise file.error(f"no migration '{name}' comes with buildgraph", ["after"])
    first = [step for name in header.after for step in bundled_steps(name)]
    migration = Migration([*first, *steps], header.description, file, included=len(first))
    migration.validate()
    return migration


def bundled_steps(name: str) -> Sequence[Step]:
    path = bundled.folder("migrations") / f"{name}.toml"
    return parse_migration(path.as_posix(), path.read_bytes()).steps


def _parse_step(file: TomlFile, index: int, keys: dict[str, Any]) -> Step:
    op, ops = keys.get("op"), step_ops()
    if op is None:
        raise file.error(f"step {index + 1}: the key 'op' is missing", ["step", index])
    if op not in ops:
        hint = suggestion(str(op), ops) or f" (the steps are {', '.join(ops)})"
        raise file.error(f"step {index + 1}: unknown op '{op}'{hint}", ["step", index, "op"])
    return file.convert(keys, step_class(op), ["step", index], subject=_subject(index, op))


def _subject(index: int, op: str) -> str:
    return f"step {index + 1} ({op})"


def read_migration(files: Files, path: str) -> Migration:
    """The migration at a path, which is relative to the workspace or absolute."""
    content = files.read(path)
    if content is None:
        raise UsageError(f"{path}: no such migration file")
    return parse_migration(path, content)


def workspace_migrations(files: Files) -> dict[str, str]:
    """The paths of a workspace's own migration files, by name."""
    return dict(_files_under(files, FOLDER_NAME))


def bundled_migrations(files: Files) -> dict[str, str]:
    """The absolute paths of the migration files that come with buildgraph, by name."""
    return dict(_files_under(files, bundled.folder("migrations").as_posix()))


def _files_under(files: Files, folder: str, prefix: str = "") -> Iterator[tuple[str, str]]:
    for name, kind in sorted(files.listing(folder).items()):
        stem, extension = os.path.splitext(name)
        if kind == FOLDER:
            yield from _files_under(files, f"{folder}/{name}", f"{prefix}{name}/")
        elif kind == FILE and extension == ".toml" and not name.startswith("."):
            yield prefix + stem, f"{folder}/{name}"
