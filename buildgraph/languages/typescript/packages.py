"""The labels of npm packages: rules_js links them into a project, and rules_nodejs has `@npm`."""

from __future__ import annotations

import posixpath
import re
from functools import cache, cached_property
from typing import TYPE_CHECKING

from buildgraph.languages.rule_files import edges_in
from buildgraph.languages.typescript.specifiers import package_name
from buildgraph.loading.labels import folder_of, package_id, package_of, repository_of, shorten

if TYPE_CHECKING:
    from buildgraph.languages.index import Index
    from buildgraph.languages.typescript.configs import Configs

_LINK = re.compile(r"[^:]*:node_modules/((?:@[^/]+/)?[^/@][^/]*)(?:/dir)?")
_LISTS = ("dependencies", "devDependencies", "optionalDependencies", "peerDependencies")


class Packages:
    def __init__(self, index: Index, configs: Configs) -> None:
        self._index, self._configs = index, configs
        self.links = cache(self._links)

    def name_of(self, label: str) -> str:
        """The package that a label stands for; empty if none."""
        if found := _LINK.fullmatch(label):
            return found[1]
        name = folder_of(label)
        is_package = name and package_name(name) == name and ":" not in shorten(label)
        return name if is_package and repository_of(label) in self._installed else ""

    def labels(self, importer: str, name: str) -> list[str]:
        """Those that give a package to a rule: the nearest link, or else any repository's."""
        if links := self.links(package_of(importer), name):
            return links[:1]
        last = posixpath.basename(name)
        return [f"@{x}//{name}:{last}" for x, names in self._installed.items() if name in names]

    def is_project(self, link: str) -> bool:
        """Whether the package is made in the workspace: its entry in the store has a source."""
        rule = self._index.files.rule(link)
        stores = (self._index.files.rule(x.target) for x in edges_in(rule, ["src"])) if rule else ()
        return any(store and "src" in store.attrs for store in stores)

    def _links(self, package: str, name: str) -> list[str]:
        """Node.js looks into each `node_modules` above the importer."""
        label, folder = f"{package}:node_modules/{name}", folder_of(package)
        parent = package_id(repository_of(package), posixpath.dirname(folder))
        own = [label] if self._index.files.rule(label) else []
        return own + (self.links(parent, name) if folder else [])

    @cached_property
    def _installed(self) -> dict[str, set[str]]:
        """By repository. Only the packages that package.json names are visible there."""
        return {
            name: {x.keys[-1] for x in self._configs.entries(path) if x.keys[0] in _LISTS}
            for name, path in self._index.workspace.locks.manifests.items()
        }
