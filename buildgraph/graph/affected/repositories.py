"""The targets that use a repository, by the labels that they name or the code that makes them."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cache, cached_property

from buildgraph.graph.affected.used_graph import UsedGraph
from buildgraph.graph.references.starlark_files import loads
from buildgraph.graph.walk import reachable
from buildgraph.loading.labels import package_of, repository_of
from buildgraph.loading.model.attributes import Branches, Select, Unknown, Value
from buildgraph.loading.model.targets import Package, Rule
from buildgraph.loading.repositories import stand_ins
from buildgraph.loading.workspace import Workspace

_BEHIND_BUILT_IN_RULES = {
    "android_": r"rules_android|androidsdk|androidndk|android_tools",
    "cc_": r"rules_cc|apple_support|local_config_cc",
    "java_": r"rules_java|local_jdk|remotejdk.*|remote_java_tools.*",
    "objc_": r"rules_cc|apple_support|local_config_xcode",
    "proto_": r"protobuf",
    "py_": r"rules_python",
    "sh_": r"rules_shell",
}
"""The modules that implement the rules with such a word in their kind, or give their toolchains."""


class RepositoryUsers:
    def __init__(self, workspace: Workspace, graph: UsedGraph) -> None:
        self._workspace, self._graph = workspace, graph
        self._own_loads = cache(self._loads_of)
        self.module = cache(self._module)

    def _module(self, key: str) -> str:
        """Bazel knows a repository of WORKSPACE only by its customary name."""
        aliases = stand_ins.aliases()
        customary = aliases.get(key, "" if key in aliases.values() else key)
        return self._workspace.repositories.names.module(key) or customary

    @cached_property
    def labels(self) -> dict[str, list[str]]:
        """The labels that are named in each other repository."""
        found = defaultdict(list)
        for label in self._graph.labels:
            found[repository_of(label)].append(label)
        return found

    @cached_property
    def code(self) -> dict[str, dict[str, Rule]]:
        """By repository, the rules that its code has a part in."""
        found: dict[str, dict[str, Rule]] = defaultdict(dict)
        for package in self._graph.packages.values():
            for key, rule in self._code_in(package):
                found[key][rule.label] = rule
        return found

    def _code_in(self, package: Package) -> Iterator[tuple[str, Rule]]:
        # What the macros of a repository in a folder of its own declare is compared as it is.
        loaded = {*map(repository_of, package.loads)} - {"", *self._workspace.repositories.placed}
        rules, unexplained = package.rules.values(), set(loaded)
        for rule in rules if package.loads else ():
            keys = {repository_of(x) for value in rule.attrs.values() for x in _unknowns(value)}
            keys |= self._own_loads(rule.rule_class.definition) | (loaded if rule.macro else set())
            yield from ((key, rule) for key in keys)
            unexplained -= keys
        for key in unexplained:  # It gives a constant or a function, which any rule may use.
            if not any(self._is_behind(key, rule) or _names(rule, key) for rule in rules):
                yield from ((key, rule) for rule in rules)

    def _loads_of(self, definition: str) -> set[str]:
        def loaded_by(label: str) -> list[str]:
            is_real = self._workspace.has_repository(repository_of(label))
            path = self._workspace.path_of(label) if is_real else None
            return (
                [x.target for x in loads(self._workspace, path, package_of(label))] if path else []
            )

        return {*map(repository_of, reachable(filter(None, [definition]), loaded_by))}

    def _is_behind(self, key: str, rule: Rule) -> bool:
        return any(word in f"_{rule.rule_class.kind}" for word in _words_of(self.module(key)))

    def rules(self, key: str) -> list[Rule]:
        """Those that a repository defines, declares or gives a toolchain."""
        behind = self._graph.rules() if _words_of(self.module(key)) else ()
        return [*self.code[key].values(), *(x for x in behind if self._is_behind(key, x))]


@cache
def _words_of(module: str) -> list[str]:
    return [f"_{x}" for x, names in _BEHIND_BUILT_IN_RULES.items() if re.fullmatch(names, module)]


def _names(rule: Rule, key: str) -> bool:
    return key in map(repository_of, rule.dependencies())


def _unknowns(value: Value) -> Iterator[str]:
    """The labels of the files whose opaque symbols went into a value."""
    for part in value.parts if type(value) is Select else ():
        if type(part) is Unknown and part.symbol.startswith("@"):
            yield part.symbol.partition("%")[0]
        elif type(part) is Branches:
            yield from (label for branch in part.choices.values() for label in _unknowns(branch))
