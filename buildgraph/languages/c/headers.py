"""Which file an `#include` names when a given target compiles it, and which targets own that file.

The search is the one that Bazel sets up for the compiler. A quoted name is tried beside the
including file and from the root of each repository in use. Then any name is tried in the folders
of the rule's own `-I` options, and in those that it and its transitive dependencies offer through
`includes`, `strip_include_prefix` and `include_prefix`. Every branch of a `select()` counts.
"""

from __future__ import annotations

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

from buildgraph.loading.files import is_file, join
from buildgraph.loading.labels import folder_of, name_of, package_id, path_fault, repository_of
from buildgraph.loading.model.attributes import plain_values
from buildgraph.loading.model.edges import EdgeKind, edges_of
from buildgraph.loading.model.targets import GeneratedFile, Rule

if TYPE_CHECKING:
    from buildgraph.loading.workspace import Workspace

PUBLIC_SOURCES = ("hdrs", "textual_hdrs")
SOURCES = ("srcs", "non_arc_srcs", *PUBLIC_SOURCES)

_INCLUDE_OPTION = re.compile(r"(?:^|\s)(-I|-iquote|-isystem|-idirafter)\s*(\S+)")
_OUTPUT_FOLDER = re.compile(r"^\$\((?:BINDIR|GENDIR)\)/?")
_C_KIND = re.compile(r"(?:^|_)(?:cc|objc|cuda)_")


class SearchPath(NamedTuple):
    """A place in which the name `prefix/x.h` is the file `folder/x.h`."""

    repository: str
    folder: str
    prefix: str = ""
    only_of: str = ""
    """A rule, if no other files than its `hdrs` are to be found here."""
    quoted_only: bool = False

    def spelling(self, path: str) -> str | None:
        """The name under which this place would give a file of its repository."""
        return _rebased(path, self.folder, self.prefix)


class Header(NamedTuple):
    label: str
    """Empty for a file that is in no package."""
    path: str
    """Within its repository. A generated file has the path that a source file would have."""
    found_in: SearchPath


def compiles_c(rule: Rule) -> bool:
    attributes = rule.rule_class.attributes
    return "hdrs" in attributes or bool(_C_KIND.search(rule.rule_class.kind))


class Headers:
    """Loads packages as it needs them; `owners` and `guess` need the whole main repository."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._sources: dict[tuple[str, tuple[str, ...]], dict[str, None]] = {}
        self._offered: dict[str, tuple[SearchPath, ...]] = {}
        self._paths: dict[str, tuple[SearchPath, ...]] = {}
        self._found: dict[tuple[SearchPath, str], Header | None] = {}

    def sources(self, rule: Rule, attributes: tuple[str, ...] = SOURCES) -> Iterable[str]:
        """The labels of a rule's files, also through filegroups, aliases and generating rules."""
        if (rule.label, attributes) not in self._sources:
            files: dict[str, None] = {}
            pending, seen = _labels(rule, attributes)[::-1], {rule.label}
            while pending:
                if (label := pending.pop()) in seen:
                    continue
                seen.add(label)
                if not isinstance(target := self._workspace.target(label), Rule):
                    files[label] = None
                elif target.rule_class.kind in ("filegroup", "alias"):
                    pending += _labels(target, ("srcs", "actual"))[::-1]
                else:
                    pending += target.outputs[::-1]
            self._sources[rule.label, attributes] = files
        return self._sources[rule.label, attributes].keys()

    def is_public(self, label: str, owner: Rule) -> bool:
        """Whether the rule's dependents may include this file."""
        return label in self.sources(owner, PUBLIC_SOURCES)

    def owners(self, label: str) -> list[Rule]:
        """The C and C++ rules of the main repository that have this file among their sources."""
        return self._owners.get(label, [])

    def resolve(self, rule: Rule | None, including: str, name: str, angled: bool) -> Header | None:
        """What the file at the path `including` gets, when a rule compiles it (if one does).

        Whether the rule may include that file is another matter: see `owners` and `is_public`.
        """
        repository = repository_of(rule.label) if rule else ""
        if not angled:
            for folder in (posixpath.dirname(including), ""):
                if found := self._find(SearchPath(repository, folder, quoted_only=True), name):
                    return found
        places = self.search_paths(rule) if rule else ()
        matches = (self._find(p, name) for p in places if not (angled and p.quoted_only))
        return next(filter(None, matches), None)

    def guess(self, name: str) -> list[Header]:
        """What a name that does not resolve could mean, with one more dependency."""
        return list(filter(None, (self._find(place, name) for place in self._all_offered)))

    def search_paths(self, rule: Rule) -> tuple[SearchPath, ...]:
        if rule.label not in self._paths:
            places = [*_private_paths(rule), *self._offered_through(rule)]
            for dependency in self._rules(rule, ("implementation_deps",)):
                places += self._offered_through(dependency)
            self._paths[rule.label] = tuple(dict.fromkeys(places))
        return self._paths[rule.label]

    def _offered_through(self, start: Rule) -> tuple[SearchPath, ...]:
        """Without recursion, since chains of dependencies can be long."""
        pending: list[tuple[Rule, list[Rule] | None]] = [(start, None)]
        while pending:
            rule, dependencies = pending.pop()
            if dependencies is not None:
                theirs = (place for each in dependencies for place in self._offered[each.label])
                self._offered[rule.label] = tuple(dict.fromkeys([*_offered_by(rule), *theirs]))
            elif rule.label not in self._offered:
                self._offered[rule.label] = ()
                dependencies = self._rules(rule, ("deps", "actual"))
                pending += [(rule, dependencies), *((each, None) for each in dependencies)]
        return self._offered[start.label]

    def _rules(self, rule: Rule, attributes: tuple[str, ...]) -> list[Rule]:
        targets = map(self._workspace.target, _labels(rule, attributes))
        return [target for target in targets if isinstance(target, Rule)]

    def _find(self, place: SearchPath, name: str) -> Header | None:
        if (place, name) not in self._found:
            path = _rebased(name, place.prefix, place.folder)
            self._found[place, name] = self._file(place, posixpath.normpath(path)) if path else None
        return self._found[place, name]

    def _file(self, place: SearchPath, path: str) -> Header | None:
        if path_fault(path):
            return None
        workspace = self._workspace
        if place.only_of:
            owner = workspace.target(place.only_of)
            listed = self.sources(owner, ("hdrs",)) if isinstance(owner, Rule) else ()
            label = next((each for each in listed if path_in_repository(each) == path), "")
            return Header(label, path, place) if label else None
        label = self._label(place.repository, path)
        on_disk = workspace.path_of(label) if place.repository and label else path
        exists = on_disk is not None and is_file(workspace.files, on_disk)
        if exists or (label and isinstance(workspace.target(label), GeneratedFile)):
            return Header(label, path, place)
        return None

    def _label(self, repository: str, path: str) -> str:
        folder = path
        while folder:
            folder = posixpath.dirname(folder)
            if self._workspace.has_package(package := package_id(repository, folder)):
                return f"{package}:{_rebased(path, folder, '')}"
        return ""

    @cached_property
    def _c_rules(self) -> list[Rule]:
        return [r for p in self._workspace.packages() for r in p.rules.values() if compiles_c(r)]

    @cached_property
    def _owners(self) -> dict[str, list[Rule]]:
        owners = defaultdict(list)
        for rule in self._c_rules:
            for label in self.sources(rule):
                owners[label].append(rule)
        return owners

    @cached_property
    def _all_offered(self) -> list[SearchPath]:
        return list(dict.fromkeys(place for rule in self._c_rules for place in _offered_by(rule)))


def path_in_repository(label: str) -> str:
    return join(folder_of(label), name_of(label))


def _offered_by(rule: Rule) -> Iterator[SearchPath]:
    """The places that a rule adds for itself and for all that depends on it."""
    repository = repository_of(rule.label)
    if repository:
        yield SearchPath(repository, "", quoted_only=True)
    strip, prefix = (_strings(rule, name) for name in ("strip_include_prefix", "include_prefix"))
    if strip or prefix:
        folder = _in_package(rule, strip[0] if strip else "")
        yield SearchPath(repository, folder, _folder(prefix[0]) if prefix else "", rule.label)
    for folder in _strings(rule, "includes"):
        yield SearchPath(repository, _in_package(rule, folder))


def _private_paths(rule: Rule) -> Iterator[SearchPath]:
    options = " ".join(
        o for name in ("copts", "cxxopts", "conlyopts") for o in _strings(rule, name)
    )
    for option, folder in _INCLUDE_OPTION.findall(options):
        folder = _folder(_OUTPUT_FOLDER.sub("", folder.strip("'\"")))
        yield SearchPath("", folder, quoted_only=option == "-iquote")
    for folder in _strings(rule, "local_includes"):
        yield SearchPath(repository_of(rule.label), _in_package(rule, folder))


def _in_package(rule: Rule, folder: str) -> str:
    return _folder(posixpath.join(folder_of(rule.label), folder).lstrip("/"))


def _folder(path: str) -> str:
    return "" if (normal := posixpath.normpath(path)) == "." else normal


def _rebased(path: str, old: str, new: str) -> str | None:
    if old and not path.startswith(old + "/"):
        return None
    return join(new, path[len(old) + 1 :] if old else path)


def _strings(rule: Rule, attribute: str) -> list[str]:
    values = filter(None, plain_values(rule.attrs.get(attribute)))
    entries = (entry for v in values for entry in (v if isinstance(v, list) else [v]))
    return [entry for entry in entries if isinstance(entry, str)]


def _labels(rule: Rule, attributes: tuple[str, ...]) -> list[str]:
    return [
        edge.target
        for name in attributes
        if name in rule.attrs
        for edge in edges_of(rule.label, rule.rule_class.attributes[name], rule.attrs[name])
        if edge.kind in (EdgeKind.VALUE, EdgeKind.POSSIBLE)
    ]
