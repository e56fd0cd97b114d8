"""The `[check]` table of buildgraph.toml, whose policies bind the proof too."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

from buildgraph.loading.labels import is_within, top_of
from buildgraph.loading.options import BASELINE_FILE, SETTINGS_FILE

if TYPE_CHECKING:
    from buildgraph.loading.workspace import Workspace
    from buildgraph.validate.settings_table import Forbid, Layers


class CheckSettings(NamedTuple):
    enable: Sequence[str] = ()
    disable: Sequence[str] = ()
    exclude: Sequence[str] = ()
    baseline: str = BASELINE_FILE
    forbid: Sequence[Forbid] = ()
    layers: Sequence[Layers] = ()

    def excludes(self, package: str) -> bool:
        return any(
            is_within(package, top) if (top := top_of(pattern)) else package == pattern
            for pattern in self.exclude
        )


def read_settings(workspace: Workspace) -> CheckSettings:
    if not (workspace.files.read(SETTINGS_FILE) or workspace.options.bounds):
        return CheckSettings()
    from buildgraph.validate.settings_table import read_table

    return CheckSettings(**read_table(workspace.settings))
