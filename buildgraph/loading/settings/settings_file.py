"""The optional buildgraph.toml at the root of a workspace. Each layer reads its own table."""

from __future__ import annotations

from typing import TypeVar

from buildgraph.diagnostics import suggestion
from buildgraph.loading.files import Files
from buildgraph.loading.options import SETTINGS_FILE
from buildgraph.loading.settings.toml_file import TomlFile

T = TypeVar("T")

FORMAT_VERSION = 1
_TABLES = ("cache", "check", "limits", "loading", "migrate", "unused")


class Settings(TomlFile):
    def __init__(self, files: Files) -> None:
        super().__init__(SETTINGS_FILE, files.read(SETTINGS_FILE) or b"")
        self.require_version(FORMAT_VERSION)
        for key in self.data:
            if key != "version" and key not in _TABLES:
                raise self.error(f"unknown key '{key}'{suggestion(key, _TABLES)}", [key])

    def table(self, name: str, kind: type[T]) -> T:
        """A table as a `msgspec.Struct` that forbids unknown fields and has all its defaults."""
        return self.convert(self.data.get(name, {}), kind, [name])
