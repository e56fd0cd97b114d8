"""The paths in tsconfig.json and package.json follow a move, so that an alias keeps its name."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

from buildgraph.languages.rule_files import normal_folder, package_folder
from buildgraph.languages.typescript.configs import MANIFEST, Entry
from buildgraph.languages.typescript.specifiers import (
    is_installed,
    is_relative,
    paths_for,
    relative,
)
from buildgraph.loading.files import join
from buildgraph.text.edits import Edit

if TYPE_CHECKING:
    from buildgraph.languages.change import Change
    from buildgraph.languages.typescript.modules import Modules

_is_config = re.compile(r"(?:^|/)(?:[^/]*[jt]sconfig[^/]*|package)\.json$").search
_MANIFEST_KEYS = ("bin", "browser", "exports", "imports", "main", "module", "types", "typings")
_TSCONFIG_KEYS = ("exclude", "extends", "files", "include", "references")
_OPTIONS = ("baseUrl", "paths", "rootDir", "rootDirs", "typeRoots")
_PATTERN = re.compile(r"(?:^|/)[^/]*[*?].*")


class ConfigPaths:
    def __init__(self, before: Modules, after: Modules, change: Change) -> None:
        self._before, self._after, self._change = before, after, change
        self._files, self._configs = before.files, before.configs

    def edits(self) -> Iterator[Edit]:
        index, configs = self._before.index, self._configs
        named = (x for x in index.workspace.all_files() if x.endswith(".json") and _is_config(x))
        paths = [self._files.path_at(x) for x in named if not is_installed(x)]
        paths += (configs.of(rule, "").path for rule in index.rules if "tsconfig" in rule.attrs)
        chained = {base for each in paths for base in configs.chain(each)}
        for path in sorted(filter(self._files.is_on_disk, chained)):
            entries = self._after.configs.entries(self._change.file(path))
            # In a file that a script reads too, some paths have followed already.
            for old, now in zip(configs.entries(path), entries, strict=False):
                is_left = old[:2] == now[:2] and _is_path(path, old)
                if is_left and (new := self._followed(path, old)) != old.text:
                    yield Edit(now.span, new)

    def _followed(self, path: str, entry: Entry) -> str:
        base, new_base = posixpath.dirname(path), posixpath.dirname(self._change.file(path))
        base_url = self._configs.at(path).base_url if entry.keys[1:2] == ("paths",) else None
        if base_url is not None:
            base, new_base = base_url, self._folder(base_url)
        written = _PATTERN.sub("", entry.text)
        pattern, old = entry.text[len(written) :], normal_folder(join(base, written))
        is_module = entry.keys[0] != "compilerOptions" or entry.keys[1] == "paths"
        new = self._folder(old) if pattern or not is_module else self._module(old)
        if normal_folder(join(new_base, written)) == new or old.startswith(".."):
            return entry.text
        name = relative(new, new_base)
        name = name if is_relative(written) else name.removeprefix("./")
        if pattern:
            name = f"{name}/{pattern.lstrip('/')}"
            return name if is_relative(written) else name.removeprefix("./")
        return name + "/" * written.endswith("/")

    def _module(self, old: str) -> str:
        """A folder stays a folder while it keeps its index file, or is named for what is in it."""
        file = next(iter(self._before.files_at(old)), "")
        if not file or self._change.file(file) == file:
            return old if file else self._folder(old)
        new = self._change.file(file)
        return new if file == old else next(paths_for(new, old, file))

    def _folder(self, old: str) -> str:
        if old.startswith(("..", "external/")):
            return old
        if (new := package_folder(self._change.label("//" + old))) != old:
            return new
        # A plain folder moves as its files do. One that only a package has left has not moved.
        inside = (x for x in self._change.moved if x.startswith(old + "/"))
        is_plain = old and not any(posixpath.basename(x).startswith("BUILD") for x in inside)
        return posixpath.dirname(self._change.file(f"{old}/_")) if is_plain else old


def _is_path(path: str, entry: Entry) -> bool:
    keys, text = entry.keys, entry.text
    if not text or text.startswith(("/", "$")):
        return False
    if keys[0] in ("extends", "exports", "imports", "browser") and not is_relative(text):
        return False  # It names a package.
    if posixpath.basename(path) == MANIFEST:
        return keys[0] in _MANIFEST_KEYS
    if keys[0] == "compilerOptions":
        return len(keys) > 1 and keys[1] in _OPTIONS
    return keys[0] in _TSCONFIG_KEYS and text != "true"
