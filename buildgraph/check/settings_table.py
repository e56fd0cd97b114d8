"""Reads the `[check]` table of buildgraph.toml. It stands apart as msgspec is slow to import."""

from __future__ import annotations

from typing import TYPE_CHECKING, Annotated

import msgspec

from buildgraph.check.settings import CheckSettings, expand_checks
from buildgraph.diagnostics import UsageError
from buildgraph.loading.labels import path_fault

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


class _Table(msgspec.Struct, forbid_unknown_fields=True):
    enable: list[str] = []
    disable: list[str] = []
    exclude: list[str] = []
    baseline: str = CheckSettings().baseline
    forbid: list[Forbid] = []
    layers: list[Layers] = []


def read_table(file: Settings) -> CheckSettings:
    table = file.table("check", _Table)

    def error(key: str, message: str) -> UsageError:
        return file.error(f"'{key}': {message}", ["check", key])

    table.enable = expand_checks(table.enable, lambda message: error("enable", message))
    table.disable = expand_checks(table.disable, lambda message: error("disable", message))
    for pattern in table.exclude:
        if not pattern.startswith("//") or (pattern[2:] and path_fault(pattern[2:])):
            raise error("exclude", f"'{pattern}' is neither //a/package nor //a/tree/...")
    if fault := path_fault(table.baseline):
        raise error("baseline", f"a path within the workspace {fault}")
    return CheckSettings(**msgspec.structs.asdict(table))
