"""Go's rules: the import path of each, and the paths that its sources may import.

As in rules_go, `embed` merges another rule's sources and `deps` into a rule, and gives it the
other's `importpath` if it has none. Only direct dependencies can be imported.
"""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from functools import cache, cached_property
from typing import TYPE_CHECKING, NamedTuple

from buildgraph.graph.walk import reachable
from buildgraph.languages.go.modules import OLD_NAME, Modules, without_version
from buildgraph.languages.go.source import Source
from buildgraph.languages.rule_files import edges_in, has_unknown, strings_of
from buildgraph.loading.labels import folder_of, name_of, package_of, repository_of

if TYPE_CHECKING:
    from buildgraph.languages.index import Index
    from buildgraph.loading.model.targets import Rule

PROGRAMS = ("go_binary", "go_non_executable_binary", "go_test")
COMPILED = ("go_library", "go_tool_library", *PROGRAMS)
GENERATED = ("go_proto_library", "go_grpc_library")
_KINDS = frozenset([*COMPILED, *GENERATED, "go_source"])
_PROTO_RUNTIME = re.compile(r"protobuf|grpc|genproto|golang\.org/x/net")
"""What the compilers of a `go_proto_library` add to its `deps`."""


class Importable(NamedTuple):
    """What a rule's sources may import."""

    labels: dict[str, str]
    """By import path, the dependency that provides it."""
    unknown: set[str]
    """The dependencies whose import paths cannot be told."""


class GoRules:
    def __init__(self, index: Index, planned: Mapping[str, str] = {}) -> None:
        """`planned` gives rules other import paths than they have."""
        self._index, self._files, self._planned = index, index.files, planned
        self.modules = Modules(index)
        self.actuals = cache(index.files.actuals)
        self.parts = cache(self._parts)
        self.paths = cache(self._paths)
        self.importable = cache(self._importable)
        self.named_path = cache(self._named_path)
        self._embedders = cache(self._embedders_in)

    def builds(self, rule: Rule) -> bool:
        return rule.rule_class.kind in _KINDS

    def may_build(self, rule: Rule) -> bool:
        kind = rule.rule_class
        if self.builds(rule) or not (kind.opaque or kind.definition):
            return self.builds(rule)
        if "importpath" in rule.attrs:
            return "srcs" in rule.attrs or "embed" in rule.attrs
        takes_libraries = "embed" in kind.attributes or (
            kind.opaque and "go" in kind.kind.split("_")
        )
        return takes_libraries and any(x.endswith(".go") for x in self._files.of(rule))

    def _embedded(self, label: str) -> list[str]:
        rule = self._files.rule(label)
        return [y for x in _labels(rule, "embed") for y in self.actuals(x)] if rule else []

    def _parts(self, label: str) -> list[str]:
        """A rule, and then all that it embeds."""
        return [label, *sorted(reachable([label], self._embedded) - {label})]

    def innermost(self, label: str) -> str:
        """What the rules of one package have in common, if they have no import path."""
        return next((x for x in self.parts(label) if not self._embedded(x)), label)

    def path(self, label: str) -> str:
        """Empty for a program that has none, and where it cannot be told."""
        return next(iter(self.paths(label)), "")

    def _paths(self, label: str) -> list[str]:
        rule = self._files.rule(label)
        if rule is None:
            return list(filter(None, [self.modules.path_of(label)]))
        for part in filter(None, map(self._files.rule, self.parts(label))):
            if has_unknown(part, ("importpath",)):
                return []
            if own := list(filter(None, strings_of(part, "importpath"))):
                own = [self._planned[part.label]] if part.label in self._planned else own
                return own + strings_of(rule, "importpath_aliases")
        if rule.rule_class.kind != "go_library" or rule.macro or self.embedders(label):
            return []
        folder, name = folder_of(label), name_of(label)
        inferred = folder if folder.endswith(name) or name == OLD_NAME else f"{folder}/{name}"
        return [inferred.rpartition("/vendor/")[2].lstrip("/")]

    def dependencies(self, label: str) -> Iterator[str]:
        """With those of what it embeds."""
        for part in filter(None, map(self._files.rule, self.parts(label))):
            yield from _labels(part, "deps")

    def _importable(self, label: str) -> Importable:
        found = Importable({}, set())
        for dependency in self.dependencies(label):
            for actual in self.actuals(dependency):
                for path in self.paths(actual):
                    found.labels.setdefault(path, dependency)
                    if "/v" in path and repository_of(actual):
                        found.labels.setdefault(without_version(path), dependency)
                found.unknown.update(() if self.paths(actual) else [dependency])
        for part in self.parts(label):
            rule = self._files.rule(part)
            if rule is None or has_unknown(rule, ("deps", "embed")):
                found.unknown.add(part)
        if rule := self._files.rule(label):
            is_test = rule.rule_class.test or rule.rule_class.kind.endswith("_test")
            if is_test and (own := self.path(label)):  # Its external tests import that.
                found.labels[own] = label
        return found

    def provider(self, label: str, path: str) -> str:
        """The dependency from which a rule gets an import path; empty if none is known to."""
        labels = self.importable(label).labels
        if path in labels:
            return labels[path]
        other = labels.get(without_version(path), "") if "/v" in path else ""
        if other and repository_of(other) and self.modules.package_for(path) == package_of(other):
            return other
        told = self._index.directives.resolved(label, ("go",), path)
        if told:
            return told if told in self.dependencies(label) else ""
        return min((x for x in self.importable(label).unknown if self.gives(x, path)), default="")

    def gives(self, label: str, path: str) -> bool:
        if self.is_absent(label) and self.modules.is_named_for(label, path):
            return True
        return any(path in self.paths(actual) for actual in self.actuals(label))

    def is_absent(self, label: str) -> bool:
        """Whether it is of a repository that is not on disk."""
        return not (self._files.rule(label) or self._files.known.is_on_disk(label))

    def _named_path(self, label: str) -> str:
        """For a library without `paths`: that which a user imports, and which it `is_named_for`."""
        users = self.users([label], "deps") if self.is_absent(label) else []
        files = (x for rule in users for x in self.sources(rule) if x.endswith(".go"))
        sources = (Source(x, self._files.text(x)) for x in files if self._files.is_on_disk(x))
        paths = (spec.path for source in sources for spec in source.header.specs)
        return next((x for x in paths if self.modules.is_named_for(label, x)), "")

    def unexplained(self, label: str) -> set[str]:
        """A rule's dependencies that may provide any import path."""
        return {x for x in self.importable(label).unknown if not self.named_path(x)}

    def sources(self, rule: Rule) -> list[str]:
        """With those of an embedded `go_source`, which is not compiled by itself."""
        parts = filter(None, map(self._files.rule, self.parts(rule.label)[1:]))
        rules = [rule, *(part for part in parts if part.rule_class.kind == "go_source")]
        return [path for each in rules for path in self._files.of(each)]

    def may_get(self, label: str, library: str) -> bool:
        """Whether something that cannot be seen may give a rule what a library would."""
        parts = self.parts(label)
        unknown = self.importable(label).unknown
        if not repository_of(library):
            return any(x in parts or not repository_of(x) for x in unknown)
        kinds = (rule.rule_class.kind for rule in map(self._files.rule, parts) if rule)
        is_runtime = _PROTO_RUNTIME.search(self.modules.path_of(library))
        return bool(unknown) or (bool(is_runtime) and any(x in GENERATED for x in kinds))

    def embedders(self, label: str) -> list[str]:
        """Those in its own package that embed a rule, however indirectly."""
        return self._embedders(package_of(label)).get(label, [])

    def _embedders_in(self, package_id: str) -> dict[str, list[str]]:
        package, found = self._files.known.package(package_id), defaultdict(list)
        for rule in package.rules.values() if package else ():
            for part in self.parts(rule.label)[1:] if "embed" in rule.attrs else ():
                found[part].append(rule.label)
        return found

    def users(self, labels: Iterable[str], attribute: str) -> list[Rule]:
        """The rules of any package that name a label in an attribute, or an alias of it."""
        passing = ("actual", "embed") if attribute == "embed" else ("actual",)
        edges = self._index.users.walk(labels, lambda edge: edge.attribute in passing)
        users = dict.fromkeys(edge.source for edge in edges if edge.attribute == attribute)
        return list(filter(self.may_build, filter(None, map(self._files.rule, users))))

    @cached_property
    def rules(self) -> list[Rule]:
        return list(filter(self.may_build, self._index.rules))

    @cached_property
    def by_path(self) -> dict[str, list[str]]:
        """The libraries on disk. One that another embeds is only a part of that one."""
        found = defaultdict(list)
        for rule in self.rules:
            kind = rule.rule_class.kind
            if kind not in (*PROGRAMS, "go_source") and not kind.endswith(("_test", "_binary")):
                for path in self.paths(rule.label):
                    found[path].append(rule.label)
        return {
            path: [x for x in labels if not any(x in self.parts(each)[1:] for each in labels)]
            for path, labels in found.items()
        }

    def candidates(self, label: str, path: str) -> list[str]:
        """The libraries that a rule could depend on for an import path."""
        if told := self._index.directives.resolved(label, ("go",), path):
            return [told]
        if path in self.by_path:
            return self.by_path[path]
        package = self.modules.package_for(path) if "." in path else ""
        if not package or self._files.known.is_on_disk(package):
            return self._on_disk(package, path)
        named = [x for x in self._external if package_of(x) == package and self.modules.path_of(x)]
        is_old = 2 * sum(name_of(x) == OLD_NAME for x in self._external) > len(self._external)
        is_old = is_old if self._external else name_of(label).startswith("go_default_")
        return named if len(named) == 1 else [self.modules.label_for(path, label, is_old)]

    def _on_disk(self, package_id: str, path: str) -> list[str]:
        package = self._files.known.package(package_id) if package_id else None
        rules = package.rules.values() if package else ()
        libraries = (rule.label for rule in rules if rule.rule_class.kind == "go_library")
        return [label for label in libraries if path in self.paths(label)]

    @cached_property
    def _external(self) -> set[str]:
        """The libraries of modules that the workspace names already."""
        labels = {label for rule in self.rules for label in _labels(rule, "deps")}
        return set(filter(self.modules.path_of, labels))


def _labels(rule: Rule, attribute: str) -> Iterable[str]:
    """A plain list needs no edges made, which would take a tenth of a check's time."""
    value = rule.attrs.get(attribute, [])
    if type(value) is list and all(type(each) is str and "//" in each for each in value):
        return value
    return (edge.target for edge in edges_in(rule, (attribute,)))
