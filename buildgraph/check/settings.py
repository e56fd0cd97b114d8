"""The `[check]` table of buildgraph.toml, and the choice of checks."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from typing import TYPE_CHECKING, Annotated

import msgspec

from buildgraph.check import checks
from buildgraph.diagnostics import UsageError, suggestion
from buildgraph.loading.labels import is_within, path_fault

if TYPE_CHECKING:
    from buildgraph.loading.settings import Settings

_GROUPS = {"all": checks.ALL, "default": checks.DEFAULT}


class Forbid(msgspec.Struct, forbid_unknown_fields=True):
    source: str = msgspec.field(name="from")
    to: str
    reason: str = ""
    transitive: bool = True


class Layers(msgspec.Struct, forbid_unknown_fields=True):
    order: Annotated[list[str], msgspec.Meta(min_length=2)]
    reason: str = ""


class CheckSettings(msgspec.Struct, forbid_unknown_fields=True):
    enable: list[str] = []
    disable: list[str] = []
    exclude: list[str] = []
    baseline: str = "buildgraph-baseline.toml"
    forbid: list[Forbid] = []
    layers: list[Layers] = []

    def excludes(self, package: str) -> bool:
        return any(
            is_within(package, "//" + pattern[2:-3].rstrip("/"))
            if pattern.endswith("/...")
            else package == pattern
            for pattern in self.exclude
        )


def read_settings(file: Settings) -> CheckSettings:
    settings = file.table("check", CheckSettings)

    def error(key: str, message: str) -> UsageError:
        return file.error(f"'{key}': {message}", ["check", key])

    settings.enable = _expand(settings.enable, lambda message: error("enable", message))
    settings.disable = _expand(settings.disable, lambda message: error("disable", message))
    for pattern in settings.exclude:
        if not pattern.startswith("//") or (pattern[2:] and path_fault(pattern[2:])):
            raise error("exclude", f"'{pattern}' is neither //a/package nor //a/tree/...")
    if fault := path_fault(settings.baseline):
        raise error("baseline", f"a path within the workspace {fault}")
    return settings


def chosen_checks(
    settings: CheckSettings, select: Sequence[str] = (), ignore: Sequence[str] = ()
) -> list[str]:
    """`select` replaces the settings' choice. What does not load would spoil any answer, so that
    check stays on until it is turned off by name."""
    names = {*checks.DEFAULT, *settings.enable} - set(settings.disable)
    if select:
        names &= {"load-error"}
        names.update(_expand(select, lambda message: UsageError(f"--select: {message}")))
    names -= set(_expand(ignore, lambda message: UsageError(f"--ignore: {message}")))
    return [name for name in checks.ALL if name in names]


def _expand(words: Iterable[str], error: Callable[[str], UsageError]) -> list[str]:
    names: list[str] = []
    for name in (part.strip() for word in words for part in word.split(",")):
        if name not in checks.ALL and name not in _GROUPS:
            hint = suggestion(name, checks.ALL) or f" (the checks are {', '.join(checks.ALL)})"
            raise error(f"unknown check '{name}'{hint}")
        names += _GROUPS.get(name, [name])
    return names
