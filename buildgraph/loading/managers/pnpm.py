"""pnpm-lock.yaml, in versions 5, 6 and 9.

A package is named as its folder in rules_js's store is, such as `@types+node@22.1.0`. A project of
the workspace that another links to is a package too, of version 0.0.0.
"""

from __future__ import annotations

import json
import posixpath
import re
from collections.abc import Collection
from typing import Any

import msgspec
import yaml

from buildgraph.loading.labels import folder_of, name_of
from buildgraph.loading.managers.manager import Hub, Lock, Locked, LockError, Parse
from buildgraph.loading.managers.shapes import line_start, shaped

STORE = ".aspect_rules_js/node_modules/"
_Loader = getattr(yaml, "CBaseLoader", yaml.BaseLoader)  # Every scalar stays a string.
_DEEPEST = 50


class _Reference(msgspec.Struct):
    version: str


class _Entry(msgspec.Struct, rename="camel"):
    """A project, a package or a snapshot."""

    dependencies: dict[str, str | _Reference] = {}
    optional_dependencies: dict[str, str | _Reference] = {}
    dev_dependencies: dict[str, str | _Reference] = {}
    resolution: dict[str, Any] = {}

    def needs(self, *, dev: bool = False) -> dict[str, str]:
        found = self.dev_dependencies if dev else self.dependencies | self.optional_dependencies
        return {name: x if isinstance(x, str) else x.version for name, x in found.items()}


class _File(_Entry):
    importers: dict[str, _Entry] = {}
    packages: dict[str, _Entry] = {}
    snapshots: dict[str, _Entry] = {}
    patched_dependencies: dict[str, Any] = {}


def read(hub: Hub, parse: Parse) -> Lock:
    packages, links = parse(hub.paths[0], _parse)
    root = posixpath.dirname(hub.paths[0])

    def placed(folder: str) -> str:
        path = posixpath.normpath(posixpath.join(root, folder))
        return "" if path == "." else path

    return Lock(
        {
            name: Locked(version, pin, tuple(deps), None if folder is None else placed(folder))
            for name, (version, pin, deps, folder) in packages.items()
        },
        links={placed(folder): found for folder, found in links.items()},
    )


def packages_of(hub: Hub, lock: Lock, repository: str, label: str) -> Collection[str] | None:
    folder, name = folder_of(label), name_of(label)
    links = lock.links.get(folder, {})
    if repository == hub.name:  # `@npm//app:tool/package_json.bzl` defines a package's binaries.
        tool = posixpath.dirname(name)
        return [links[tool][0]] if tool in links else ()
    if repository or (lock.links and folder not in lock.links):
        return None
    if name.startswith(STORE):
        return [name.removeprefix(STORE).partition("/")[0]]
    if f"{name}/".startswith("node_modules/"):
        wanted = f"{name}/".removeprefix("node_modules/")
        return [
            package
            for alias, (package, _) in links.items()
            if f"{alias}/".startswith(wanted) or wanted == f"{alias}/dir/"
        ]
    return None


def _parse(text: str) -> tuple[dict[str, Any], dict[str, Any]]:
    data = _last_document(text)
    version = data.get("lockfileVersion") if isinstance(data, dict) else None
    major = str(version).partition(".")[0]
    if major not in ("5", "6", "9"):
        message = f"the lock file's version is {version or 'not given'}, and not 5, 6 or 9"
        raise LockError(message, max(text.rfind("lockfileVersion"), 0))
    return _Graph(shaped(data, _File, text, "pnpm"), major).plain()


def _last_document(text: str) -> Any:
    """pnpm 11 locks itself in a document before the projects'."""
    try:
        depth = 0
        for event in yaml.parse(text, _Loader):  # These two could exhaust the stack or the memory.
            depth += isinstance(event, yaml.CollectionStartEvent)
            depth -= isinstance(event, yaml.CollectionEndEvent)
            if depth > _DEEPEST or isinstance(event, yaml.AliasEvent):
                line = event.start_mark.line if event.start_mark else 0
                raise LockError(
                    "pnpm writes no aliases and no deep nesting", line_start(text, line)
                )
        return [None, *yaml.load_all(text, _Loader)][-1]
    except yaml.MarkedYAMLError as error:
        is_key = "simple key" in (error.context or "")  # That fault is noticed on a later line.
        mark = error.context_mark if is_key else error.problem_mark
        offset = line_start(text, mark.line if mark else 0)
        raise LockError(f"this is not YAML: {error.problem}", offset) from None
    except (yaml.YAMLError, UnicodeError):
        found = re.search(r"[\0-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\ud800-\udfff]", text)
        raise LockError("this is not text in UTF-8", found.start() if found else 0) from None


class _Graph:
    def __init__(self, file: _File, major: str) -> None:
        self._file, self._major = file, major
        self._entries = file.snapshots or file.packages
        self._projects = file.importers or {".": file}
        self._packages: dict[str, Any] = {}
        self._linked: dict[str, str] = {}
        """The folder of each project that is linked to, by its name as a package."""

    def plain(self) -> tuple[dict[str, Any], dict[str, Any]]:
        links = {
            folder: {
                alias: (self._package(alias, reference, folder), dev)
                for dev in (True, False)
                for alias, reference in project.needs(dev=dev).items()
            }
            for folder, project in self._projects.items()
        }
        for key, entry in self._entries.items():
            self._add(key, entry)
        for name, folder in self._linked.items():
            deps = sorted({x for x, dev in links.get(folder, {}).values() if not dev})
            self._packages[name] = "0.0.0", " ".join(deps), deps, folder
        return self._packages, links

    def _add(self, key: str, entry: _Entry) -> None:
        bare = self._modern(key).partition("(")[0]
        name, _, version = bare[1:].partition("@")
        resolution = self._file.packages.get(bare, entry).resolution
        patches = [self._file.patched_dependencies.get(x) for x in (bare, bare[:1] + name)]
        folder = resolution.get("directory")
        folder = folder if isinstance(folder, str) else None
        deps = sorted({self._package(*pair, folder or ".") for pair in entry.needs().items()})
        pin = json.dumps([resolution, patches, deps], sort_keys=True)
        self._packages[_store_name(self._modern(key))] = version, pin, deps, folder

    def _package(self, alias: str, reference: str, project: str) -> str:
        """A reference is a version, a link, or the key of a package of another name."""
        if reference.startswith("link:"):
            path = reference.removeprefix("link:")
            folder = posixpath.normpath(posixpath.join(project, path))
            # In a package, a link may also start from the lock file's folder.
            folder = path if folder not in self._projects and path in self._projects else folder
            name = _store_name(f"{alias}@0.0.0")
            if self._linked.setdefault(name, folder) != folder:
                self._linked[name := _store_name(f"{alias}@0.0.0({folder})")] = folder
            return name
        is_key = reference in self._entries
        return _store_name(self._modern(reference) if is_key else f"{alias}@{reference}")

    def _modern(self, key: str) -> str:
        """As version 9 writes it: 6 has `/name@1.0`, and 5 `/name/1.0`."""
        if self._major == "5" and key.startswith("/"):
            return "@".join(key[1:].rsplit("/", 1))
        return key.removeprefix("/")


def _store_name(key: str) -> str:
    return re.sub(r"[^A-Za-z0-9.+@-]+", "_", re.sub("[/:]", "+", key)).rstrip("_-.")
