"""What buildgraph.toml and the workspace's .bazelrc say about loading."""

from __future__ import annotations

from typing import Annotated, Any

import msgspec

from buildgraph.loading.files import Files
from buildgraph.loading.flags.bazelrc import WORKSPACE_RC, Bazelrc
from buildgraph.loading.settings.settings_file import Settings
from buildgraph.starlark.limits import Limits

_QUERY_SECTIONS = ("startup", "always", "common", "query")


class LoadingSettings(msgspec.Struct, forbid_unknown_fields=True):
    """The `[loading]` table. Its paths start from the root of the workspace."""

    repositories: dict[str, str] = {}
    """The folder of a repository, by its name."""
    stand_ins: list[str] = []
    """Folders that hold a folder for each repository that they stand in for."""
    vendor_dir: str = ""
    output_base: bool | str = True
    """Whether to look among what Bazel has fetched, or where its output base is."""
    deleted_packages: list[str] = []


def chosen_limits(settings: Settings) -> Limits:
    """The `[limits]` table."""
    positive: Any = Annotated[int, msgspec.Meta(gt=0)]
    fields = [(name, positive, default) for name, default in Limits()._asdict().items()]
    table = msgspec.defstruct("limits", fields, forbid_unknown_fields=True)
    return Limits(*msgspec.structs.astuple(settings.table("limits", table)))


class RcFlags:
    """The flags that a `bazel query` would take from the workspace's .bazelrc."""

    def __init__(self, files: Files) -> None:
        sections = Bazelrc(files, [WORKSPACE_RC], missing_ok=True).sections
        self._words = [word.text for name in _QUERY_SECTIONS for word in sections.get(name, ())]

    def values(self, flag: str) -> list[str]:
        found = []
        for word, following in zip(self._words, [*self._words[1:], ""], strict=False):
            name, equals, value = word.partition("=")
            if name == f"--{flag}":
                found.append((value if equals else following).replace("%workspace%", "."))
        return found

    def last(self, flag: str) -> str:
        return "".join(self.values(flag)[-1:])

    def pairs(self, flag: str) -> dict[str, str]:
        """The values of a flag that takes `name=value`."""
        return dict(value.split("=", 1) for value in self.values(flag) if "=" in value)
