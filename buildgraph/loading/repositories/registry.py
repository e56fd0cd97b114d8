"""A registry of modules on disk, in the layout of Bazel's own."""

from __future__ import annotations

import json
import re
from collections import defaultdict
from collections.abc import Iterable, Mapping
from contextlib import suppress
from functools import cache, cached_property
from pathlib import Path
from typing import Any

from buildgraph.diagnostics import UsageError, file_text
from buildgraph.loading.repositories.downloads import Download, is_commit, version_order
from buildgraph.starlark import syntax
from buildgraph.starlark.errors import StarlarkError
from buildgraph.starlark.parser import parse

is_module_name = re.compile(r"[a-z](?:[a-z0-9._-]*[a-z0-9])?").fullmatch


class Registry:
    def __init__(self, folder: Path) -> None:
        self._modules = folder / "modules"
        if not (self._modules.is_dir() or (folder / "bazel_registry.json").is_file()):
            reason = "it has no folder 'modules'" if folder.is_dir() else "there is no such folder"
            raise UsageError(f"{folder} is no registry: {reason}")
        self.versions = cache(self._versions)
        self.dependencies = cache(self._dependencies)

    def _versions(self, module: str) -> list[str]:
        """In ascending order."""
        files = (self._modules / module).glob("*/MODULE.bazel") if is_module_name(module) else ()
        return sorted((file.parent.name for file in files), key=version_order)

    def source(self, module: str, version: str) -> Download:
        return Download.of(self._json(module, version, "source.json"))

    def is_yanked(self, module: str, version: str) -> bool:
        return version in (self._json(module, "metadata.json").get("yanked_versions") or ())

    def projects(self, module: str) -> set[str]:
        """See `Download.projects`. A project may have moved, so there can be several."""
        listed = self._json(module, "metadata.json").get("repository")
        named = {str(x).partition("github:")[2].lower() for x in listed or ()} - {""}
        return named.union(*(self.source(module, x).projects for x in self.versions(module)))

    def modules_from(self, download: Download) -> list[str]:
        """Those of which some version has the same archive, or else is of the same project."""
        keys = (download.integrity, *download.urls, *sorted(download.projects))
        return list(dict.fromkeys(module for key in keys for module in self._index.get(key, ())))

    def raised(self, roots: Mapping[str, str]) -> dict[str, tuple[str, str]]:
        """The version that Bazel would select in place of each lower one of these, and the module
        that asks for it."""
        pending, found = list(roots.items()), dict[str, tuple[str, str]]()
        seen = set(pending)
        for module, version in pending:
            for name, wanted in self.dependencies(module, version):
                best = found[name][0] if name in found else roots.get(name)
                if best and version_order(wanted) > version_order(best):
                    found[name] = wanted, module
                pending += [(name, wanted)] * ((name, wanted) not in seen)
                seen.add((name, wanted))
        return found

    def nearest(self, module: str, version: str) -> list[str]:
        """The versions on either side of one, or the newest if it is no number."""
        known = [each for each in self.versions(module) if not self.is_yanked(module, each)]
        if is_commit(version) or not version[:1].isdigit():
            return known[-1:]
        lower = [each for each in known if version_order(each) < version_order(version)]
        return [*lower[-1:], *known[len(lower) :][:1]]

    def _dependencies(self, module: str, version: str) -> Iterable[tuple[str, str]]:
        found = []
        with suppress(OSError, StarlarkError):
            path = self._modules / module / version / "MODULE.bazel"
            for statement in parse(file_text(path.read_bytes()), str(path)).body:
                call = getattr(statement, "expression", None)
                if isinstance(call, syntax.Call) and syntax.last_name(call.function) == "bazel_dep":
                    given = {x.keyword: x.value[2] for x in call.arguments}
                    if given.get("dev_dependency") != "True":
                        found.append((str(given.get("name")), str(given.get("version", ""))))
        return [(name, x) for name, x in found if x in self.versions(name)]

    @cached_property
    def _index(self) -> dict[str, list[str]]:
        found = defaultdict(list)
        for path in sorted(self._modules.glob("*/*/source.json")):
            with suppress(UsageError):  # It matters only if the module does.
                source = self.source(module := path.parent.parent.name, path.parent.name)
                for key in filter(None, (source.integrity, *source.urls, *source.projects)):
                    found[key].append(module)
        return found

    def _json(self, *parts: str) -> dict[str, Any]:
        path = self._modules.joinpath(*parts)
        try:
            data = json.loads(file_text(path.read_bytes()))
        except FileNotFoundError:
            return {}
        except OSError as error:
            raise UsageError(f"{path}: {error.strerror}") from None
        except json.JSONDecodeError as error:
            raise UsageError(f"{path}:{error.lineno}: this is no JSON: {error.msg}") from None
        if not isinstance(data, dict):
            raise UsageError(f"{path}:1: expected a JSON object")
        return data
