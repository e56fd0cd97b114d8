"""Reads the `[check]` table of buildgraph.toml. It stands apart as msgspec is slow to import."""

from __future__ import annotations

from typing import TYPE_CHECKING, Annotated, Any

import msgspec

from buildgraph.loading.labels import path_fault
from buildgraph.loading.options import BASELINE_FILE

if TYPE_CHECKING:
    from buildgraph.loading.settings.settings_file import Settings


class Forbid(msgspec.Struct, forbid_unknown_fields=True):
    source: str = msgspec.field(name="from")
    to: str
    reason: str = ""
    transitive: bool = True


class Layers(msgspec.Struct, forbid_unknown_fields=True):
    order: Annotated[list[str], msgspec.Meta(min_length=2)]
    reason: str = ""


class CheckTable(msgspec.Struct, forbid_unknown_fields=True):
    enable: list[str] = []
    disable: list[str] = []
    exclude: list[str] = []
    baseline: str = BASELINE_FILE
    forbid: list[Forbid] = []
    layers: list[Layers] = []


def read_table(file: Settings) -> dict[str, Any]:
    table = file.table("check", CheckTable)
    for pattern in table.exclude:
        if not pattern.startswith("//") or (pattern[2:] and path_fault(pattern[2:])):
            reason = f"'{pattern}' is neither //a/package nor //a/tree/..."
            raise file.error(f"'exclude': {reason}", ["check", "exclude"])
    if fault := path_fault(table.baseline):
        raise file.error(f"'baseline': a path within the workspace {fault}", ["check", "baseline"])
    return msgspec.structs.asdict(table)
