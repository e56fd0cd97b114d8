"""The settings of `check`, and the choice of checks."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from typing import TYPE_CHECKING

from buildgraph.check import checks
from buildgraph.diagnostics import UsageError, suggestion
from buildgraph.validate.settings import CheckSettings, read_settings

if TYPE_CHECKING:
    from buildgraph.loading.workspace import Workspace

_GROUPS = {"all": checks.ALL, "default": checks.DEFAULT}


def check_settings(workspace: Workspace) -> CheckSettings:
    """With the names of the checks expanded."""
    settings = read_settings(workspace)

    def expanded(key: str, words: Sequence[str]) -> list[str]:
        return expand_checks(
            words, lambda message: workspace.settings.error(f"'{key}': {message}", ["check", key])
        )

    return settings._replace(
        enable=expanded("enable", settings.enable), disable=expanded("disable", settings.disable)
    )


def chosen_checks(
    settings: CheckSettings, select: Sequence[str] = (), ignore: Sequence[str] = ()
) -> list[str]:
    """`select` replaces the settings' choice. What does not load would spoil any answer, so that
    check stays on until it is turned off by name."""
    names = {*checks.DEFAULT, *settings.enable} - set(settings.disable)
    if select:
        names &= {"load-error"}
        names.update(expand_checks(select, lambda message: UsageError(f"--select: {message}")))
    names -= set(expand_checks(ignore, lambda message: UsageError(f"--ignore: {message}")))
    return [name for name in checks.ALL if name in names]


def expand_checks(words: Iterable[str], error: Callable[[str], UsageError]) -> list[str]:
    """The checks that some words name, with commas and groups."""
    names: list[str] = []
    for name in (part.strip() for word in words for part in word.split(",")):
        if name not in checks.ALL and name not in _GROUPS:
            hint = suggestion(name, checks.ALL) or f" (the checks are {', '.join(checks.ALL)})"
            raise error(f"unknown check '{name}'{hint}")
        names += _GROUPS.get(name, [name])
    return names
