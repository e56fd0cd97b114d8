"""What buildgraph.toml says about loading."""

from __future__ import annotations

from typing import Annotated, Any

import msgspec

from buildgraph.loading.settings.settings_file import Settings
from buildgraph.starlark.limits import Limits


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
