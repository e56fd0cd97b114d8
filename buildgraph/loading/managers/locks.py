"""The lock files of one state of a workspace. Each is parsed once, and cached by its content."""

from __future__ import annotations

import re
from collections.abc import Callable, Collection, Iterable
from importlib import import_module
from typing import TYPE_CHECKING, Any, NamedTuple, cast

from buildgraph.diagnostics import BuildgraphError, Diagnostic, Span
from buildgraph.loading.evaluation.inputs import digest
from buildgraph.loading.files import Files
from buildgraph.loading.labels import folder_of, name_of, package_of, repository_of
from buildgraph.loading.managers.manager import Hub, Lock, LockError, Manager
from buildgraph.text.encodings import searchable_text

if TYPE_CHECKING:
    from buildgraph.loading.setup import Setup

_PACKAGE_LABELS = {"pip": r"//[a-z0-9]\w*:", "maven": r"//:(?!pin_|outdated)[A-Za-z0-9]+_\w+$"}
"""Not those of a hub's own files and tools."""


class Reading(NamedTuple):
    lock: Lock | None
    """None if there is a fault."""
    paths: list[str]
    fault: Diagnostic | None = None


class Locks:
    def __init__(
        self, setup: Setup, files: Files, remembered: Callable[[str, Callable[[], Any]], Any]
    ) -> None:
        self._setup, self._files, self._remembered = setup, files, remembered
        self._readings: dict[tuple[str, str], Reading] = {}
        self.unreadable: set[str] = set()
        """The repositories that were asked about, and whose lock files have a fault."""

    @property
    def hubs(self) -> list[Hub]:
        return self._setup.hubs

    @property
    def manifests(self) -> dict[str, str]:
        """The package.json of each repository that rules_nodejs fills."""
        return self._setup.manifests

    def hub_of(self, repository: str) -> Hub | None:
        """None unless the repository is described from its lock files, for want of the real one."""
        found = self._setup.find(repository)
        return self.hubs[found.hub] if found and found.hub is not None else None

    def describes(self, label: str) -> bool:
        """Whether the targets of its repository are known from a lock file."""
        hub = self.hub_of(repository_of(label))
        if hub and self.read(hub).fault:
            self.unreadable.add(repository_of(label))
        return bool(hub and hub.manager != "pnpm" and self.read(hub).lock)

    def lacks(self, label: str) -> bool:
        """Whether it would name a package of a hub, and the lock file has no such package."""
        hub = self.hub_of(repository_of(label))
        if not (hub and self.describes(label) and re.search(_PACKAGE_LABELS[hub.manager], label)):
            return False
        locked = (self.read(hub).lock or Lock()).packages
        return not any(name in locked for name in self.packages_of(hub, label) or ())

    def is_link(self, label: str) -> bool:
        """Whether it is a target that `npm_link_all_packages` makes from the lock file."""
        hubs = (hub for hub in self.hubs if hub.manager == "pnpm")
        return "node_modules" in label and any(self.packages_of(hub, label) for hub in hubs)

    def synonyms(self, label: str) -> list[str]:
        """With the label itself. A hub of pip has both `//name` and `//name:pkg` for a library."""
        key, names = repository_of(label), [folder_of(label), "pkg"]
        if not (key and names[0] and name_of(label) in names):
            return [label]
        hubs = (hub for hub in self.hubs if hub.manager == "pip")
        if not any(self._name_in(hub, key) == hub.name for hub in hubs):
            return [label]
        return list(dict.fromkeys([label, *(f"{package_of(label)}:{name}" for name in names)]))

    def argument_for(self, text: str, old: str, new: str) -> str:
        """What gives the label `new`, if `requirement()` or `artifact()` gives `old` for a text."""
        if not repository_of(old) or repository_of(old) != repository_of(new):
            return ""
        from buildgraph.loading.managers import maven, pip

        if folder_of(old):
            return pip.argument_for(text, old, new)
        hub = self.hub_of(repository_of(new))
        return maven.argument_for(text, old, new, (hub and self.read(hub).lock) or Lock())

    def faults(self, repositories: Iterable[str]) -> list[Diagnostic]:
        hubs = filter(None, map(self.hub_of, repositories))
        return [fault for hub in hubs if (fault := self.read(hub).fault)]

    def read(self, hub: Hub) -> Reading:
        if hub[:2] not in self._readings:
            self._readings[hub[:2]] = self._read(hub)
        reading = self._readings[hub[:2]]
        for path in reading.paths:
            self._files.read(path)  # Every evaluation that asks has these among its inputs.
        return reading

    def cycles(self, hub: Hub) -> dict[str, list[str]]:
        """For each package that needs itself through others: all the packages of that cycle."""
        edges = {x: each.deps for x, each in (self.read(hub).lock or Lock()).packages.items()}

        def work_out() -> list[list[str]]:
            import networkx

            graph: networkx.DiGraph[str] = networkx.DiGraph(edges)
            found = networkx.strongly_connected_components(graph)
            return [sorted(names) for names in found if len(names) > 1]

        cycles = self._remembered(f"cycles {edges}", work_out) if any(edges.values()) else []
        return {name: cycle for cycle in cycles for name in cycle}

    def packages_of(self, hub: Hub, label: str) -> Collection[str] | None:
        """The locked packages that a label stands for; None if the hub does not make it."""
        key = repository_of(label)
        repository = key and self._name_in(hub, key)
        if repository is None:
            return None
        return _manager(hub).packages_of(hub, self.read(hub).lock or Lock(), repository, label)

    def _name_in(self, hub: Hub, repository: str) -> str | None:
        return hub.name_of(repository, self._setup.extension_parts(repository))

    def _read(self, hub: Hub) -> Reading:
        paths: list[str] = []

        def parse(path: str, parser: Callable[[str], Any], *, optional: bool = False) -> Any:
            paths.append(path)
            content = self._setup.confinement.read_starlark(self._files, path)
            if content is None and optional:
                return None
            return self._parsed(path, content, parser)

        try:
            return Reading(_manager(hub).read(hub, parse), paths)
        except BuildgraphError as error:
            return Reading(None, list(dict.fromkeys([*hub.paths, *paths])), error.diagnostics[0])

    def _parsed(self, path: str, content: bytes | None, parser: Callable[[str], Any]) -> Any:
        if content is None:
            raise BuildgraphError(Diagnostic("there is no such lock file", Span(path, 0, 0)))
        question = f"{parser.__module__}.{parser.__name__} {digest(content).hex()}"
        try:
            return self._remembered(question, lambda: parser(searchable_text(path, content)))
        except LockError as error:
            message, offset = error.message, error.offset
        except RecursionError:
            message, offset = "it is nested too deeply", 0
        raise BuildgraphError(Diagnostic(message, Span(path, offset, offset)))


def _manager(hub: Hub) -> Manager:
    """Imported when it is needed, with its parser."""
    return cast(Manager, import_module(f"{__package__}.{hub.manager}"))
