"""Module extensions, and the names under which they appear in canonical names.

Two extensions of one module may share a name. Bazel then numbers them, `deps` and `deps2`, in the
order of their first use in a breadth-first walk of the modules. Each rule that a module gives to
`use_repo_rule` counts as one more extension of that module.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from itertools import count
from typing import NamedTuple

from buildgraph.loading.releases.table import Release
from buildgraph.loading.repositories.canonical import REPO_RULES


class Extension(NamedTuple):
    owner: str
    """The module that holds it, as its user calls that (empty for itself) or by canonical name."""
    file: str
    """The part of its file's label after `//`; for a rule, the whole label as written."""
    name: str
    is_rule: bool = False


class ExtensionNames:
    """Takes from `usages` no more than it must, so the main module's own need no walk."""

    def __init__(self, usages: Iterator[Extension], release: Callable[[], Release]) -> None:
        """Every `owner` is a canonical name."""
        self._usages, self._release = usages, release
        self._names: dict[Extension, str] = {}
        self._extensions: dict[tuple[str, str], Extension] = {}

    def name_of(self, extension: Extension) -> str:
        while extension not in self._names:
            self._add(next(self._usages, extension))
        return self._names[extension]

    def named(self, owner: str, name: str) -> Extension | None:
        while (owner, name) not in self._extensions and (usage := next(self._usages, None)):
            self._add(usage)
        return self._extensions.get((owner, name))

    def _add(self, extension: Extension) -> None:
        if extension in self._names:
            return
        stem = name = extension.name
        if extension.is_rule and not self._release().names_repo_rules:
            stem = name = REPO_RULES
        if stem != REPO_RULES or self._release().numbers_repo_rules:
            numbers = count(2)
            while (extension.owner, name) in self._extensions:
                name = f"{stem}{next(numbers)}"
        self._names[extension] = name
        self._extensions[extension.owner, name] = extension
