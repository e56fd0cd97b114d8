"""Every Go file of one state of a workspace, by the package that it is compiled in.

A package goes by a *key*: its import path, with ` test` after it for its external tests. A program
without an import path has its label as its key. A file that no rule lists is where `go` would put
it, since generators and checked-in copies must follow a change too.
"""

from __future__ import annotations

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from functools import cache, cached_property
from typing import TYPE_CHECKING

from buildgraph.graph.walk import reachable
from buildgraph.languages.go.header import default_name, is_test
from buildgraph.languages.go.libraries import GENERATED, GoRules
from buildgraph.languages.go.scopes import Declared, Scopes
from buildgraph.languages.go.source import Source
from buildgraph.languages.rule_files import edges_in

if TYPE_CHECKING:
    from buildgraph.languages.index import Index

TESTS = " test"
GO_PACKAGE = re.compile(
    r"""^[ \t]*option\s+go_package\s*=\s*["'](?P<path>[^"';\n]*)(?:;(?P<name>\w+))?["']""", re.M
)
_SKIPPED = re.compile(r"(?:^|/)(?:testdata/|[._])")


class Packages:
    def __init__(self, index: Index, libraries: GoRules, joining: Mapping[str, str] = {}) -> None:
        """`joining` gives files to other rules than those that list them."""
        self.index, self.libraries, self._joining = index, libraries, joining
        self.source = cache(self._source)
        self.scopes = cache(lambda path: Scopes(self.source(path)))
        self.declared = cache(self._declared)
        self.name = cache(self._name)
        self.importing = cache(self._importing)

    def _source(self, path: str) -> Source:
        return Source(self.index.files.disk_path(path), self.index.files.text(path))

    @cached_property
    def all_files(self) -> list[str]:
        return list(map(self.index.files.path_at, self.index.workspace.all_files()))

    @cached_property
    def owners(self) -> dict[str, list[str]]:
        """By source, be it on disk or not, the rules that list it."""
        found = defaultdict(list)
        for rule in self.libraries.rules:
            for path in self.index.files.of(rule):
                found[path].append(rule.label)
        return {**found, **{path: [label] for path, label in self._joining.items()}}

    def key_of(self, label: str) -> str:
        libraries = self.libraries
        related = [label, *libraries.embedders(label)]
        if rule := self.index.files.rule(label):
            related += (x for path in self.index.files.of(rule) for x in self.owners[path])
        return next(filter(None, map(libraries.path, related)), libraries.innermost(label))

    @cached_property
    def home(self) -> dict[str, str]:
        """The key of each Go file on disk."""
        paths = [path for path in self.all_files if path.endswith(".go")]
        key_of, found, neighbours = cache(self.key_of), {}, {}
        for path in sorted(paths, key=lambda path: path not in self.owners):
            source, folder = self.source(path), posixpath.dirname(path)
            name = source.header.package
            name = name.removesuffix("_test") if source.is_external_test else name
            if path in self.owners:
                key = neighbours[folder, name] = key_of(self.owners[path][0])
                neighbours[key, ""] = name
            elif not (key := neighbours.get((folder, name), "")):
                key = self.path_by_module(path)
                is_free = key and name != "main" and neighbours.get((key, ""), name) == name
                key = key if is_free else f"//{folder} {name}"
            found[path] = key + TESTS * source.is_external_test
        return found

    def path_by_module(self, path: str) -> str:
        """The import path that `go` gives a file; empty if it would pass over the file."""
        module = self.libraries.modules.module_at(folder := posixpath.dirname(path))
        is_seen = module and not _SKIPPED.search(path) and "vendor" not in folder.split("/")
        is_ignored = self.source(path).header.constraint == "ignore"
        return module.of(folder) if module and is_seen and not is_ignored else ""

    @cached_property
    def _members(self) -> dict[str, list[str]]:
        found = defaultdict(list)
        for path, key in self.home.items():
            found[key].append(path)
        return found

    def members(self, key: str) -> list[str]:
        return self._members.get(key, [])

    @cached_property
    def _importers(self) -> dict[str, list[str]]:
        found = defaultdict(list)
        for path in self.home:
            for imported in {spec.path for spec in self.source(path).header.specs}:
                found[imported].append(path)
        return found

    def importers(self, key: str) -> list[str]:
        return self._importers.get(key, [])

    def imported(self, key: str) -> set[str]:
        return {spec.path for x in self.members(key) for spec in self.source(x).header.specs}

    def _importing(self, key: str) -> set[str]:
        """The packages that import it outside their tests."""
        return {self.home[path] for path in self.importers(key) if not is_test(path)}

    def users_of(self, key: str) -> list[str]:
        """The files of a package, and of all that import it, however indirectly."""
        keys = reachable([key], lambda each: [self.home[path] for path in self.importers(each)])
        return [path for each in sorted(keys) for path in self.members(each)]

    def exists(self, key: str) -> bool:
        return not all(map(is_test, self.members(key))) or self.is_generated(key)

    def is_generated(self, key: str) -> bool:
        """Whether any of its sources is."""
        return key in self.made or key in self.protos

    @cached_property
    def made(self) -> dict[str, str]:
        """By key, a source that is not on disk."""
        absent = (path for path in self.owners if not self.index.files.is_on_disk(path))
        return {self.key_of(self.owners[path][0]): path for path in absent}

    @cached_property
    def protos(self) -> dict[str, list[str]]:
        """By key, the files from which `go_proto_library` makes sources."""
        files, found = self.index.files, {}
        for rule in self.libraries.rules:
            if rule.rule_class.kind in GENERATED:
                inputs = (files.rule(edge.target) for edge in edges_in(rule, ("proto", "protos")))
                found[self.key_of(rule.label)] = [
                    x for each in inputs if each for x in files.of(each)
                ]
        return found

    def _name(self, key: str) -> str:
        """As its package clauses give it; by convention, if it is not on disk."""
        clauses = (self.source(path).header.package for path in self.members(key))
        return next(filter(None, (*clauses, *self._proto_names(key))), default_name(key))

    def _proto_names(self, key: str) -> Iterator[str]:
        files = self.index.files
        for path in filter(files.is_on_disk, self.protos.get(key, ())):
            option = GO_PACKAGE.search(files.text(path))
            yield (option["name"] or proto_name(option["path"])) if option else ""
        yield from [proto_name(key)] if key in self.protos else ()

    def _declared(self, key: str) -> dict[str, list[tuple[str, Declared]]]:
        """Each name of a package, with the files that declare it."""
        found = defaultdict(list)
        for path in self.members(key):
            for each in self.scopes(path).declared:
                found[each.name].append((path, each))
        found.pop("init", None)
        return dict(found)

    def declares(self, key: str, name: str) -> bool:
        """It parses only the files that have the word."""
        paths = (path for path in self.members(key) if name in self.source(path).text)
        return any(each.name == name for path in paths for each in self.scopes(path).declared)


def proto_name(path: str) -> str:
    """The package name that protoc makes of an import path."""
    return re.sub(r"\W", "_", posixpath.basename(path))
