"""The packages that the main repository uses, with the users of every label.

What a macro that is not on disk makes and reads can only be guessed. The guesses are added here as
possible edges, and they err towards too many.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from functools import cache
from typing import TYPE_CHECKING

from buildgraph.graph.known import KnownTargets
from buildgraph.graph.references.packages import references_of
from buildgraph.graph.references.patterns import read_target
from buildgraph.graph.users import Users
from buildgraph.graph.walk import reachable
from buildgraph.loading.files import is_file
from buildgraph.loading.labels import name_of, package_of
from buildgraph.loading.model.attributes import plain_strings
from buildgraph.loading.model.edges import Certainty, Edge, EdgeKind
from buildgraph.loading.model.targets import Package, Rule

if TYPE_CHECKING:
    from buildgraph.loading.workspace import Workspace

_NO_TARGETS = (":__pkg__", ":__subpackages__")
_NO_INPUTS = ("deprecation", "features", "out", "outs", "size", "tags", "timeout")
_is_name = re.compile(r"(?:(?:@[\w.+~-]*)?//[\w./-]*)?:?\w[\w./+-]*").fullmatch
_name_ends = re.compile(r"[./_-]|$").finditer


class UsedGraph:
    def __init__(self, workspace: Workspace, also: Iterable[str]) -> None:
        """`also` are labels that are used by no package, such as registered toolchains."""
        self._workspace = workspace
        self.packages = {x.id: x for x in workspace.packages(workspace.seen_package_ids())}
        self.users = Users(workspace)
        self.labels = self.users.index.entries
        """Every label that is named, with the references to it."""
        self._read_used_packages(list(also))
        guesses = [edge for package in self.packages.values() for edge in self._in_strings(package)]
        self.users.index.add((edge.target, edge) for edge in guesses)
        guesses = [edge for label in self.labels for edge in self._makers(label)]
        self.users.index.add((edge.target, edge) for edge in guesses)

    def rules(self) -> Iterator[Rule]:
        return (rule for package in self.packages.values() for rule in package.rules.values())

    def rule(self, label: str) -> Rule | None:
        package = self.packages.get(package_of(label))
        return package.rules.get(label) if package else None

    def _read_used_packages(self, also: list[str]) -> None:
        known, fresh = KnownTargets(self._workspace), set(self.packages)
        while fresh:
            self.users.index.read(fresh)
            named = {package_of(label) for label in (*self.labels, *also) if label[0] == "@"}
            found = filter(None, map(known.package, named - self.packages.keys()))
            packages = {package.id: package for package in found}
            self.packages |= packages
            fresh = set(packages)

    def _in_strings(self, package: Package) -> Iterator[Edge]:
        """A string of an opaque rule may be a label, a neighbour, or an output named after one.

        It is none of these if that target needs the rule, since Bazel allows no cycle.
        """

        def named_by(label: str) -> list[str]:
            target = package.rules.get(label) or package.declared.get(label)
            edges = references_of(target) if target else ()
            return [edge.target for edge in edges if edge.kind is not EdgeKind.REFERENCE]

        needs = cache(lambda label: reachable([label], named_by))
        for rule in opaque_rules(package):
            for text in _strings(rule):
                if text.startswith(("//", "@")):
                    labels = [read_target(self._workspace, text, package.id) or ""]
                else:
                    starts = (text[: end.start()].lstrip(":") for end in _name_ends(text))
                    labels = [
                        x for name in starts if (x := f"{package.id}:{name}") in package.targets
                    ]
                for label in filter(None, labels):
                    if rule.label not in needs(label):
                        yield _guess(rule.label, label)

    def _makers(self, label: str) -> Iterator[Edge]:
        """To the opaque rules that may make a name which nothing declares and no file has."""
        package = self.packages.get(package_of(label))
        if not (package and package.opaque) or label in package.rules or label in package.declared:
            return
        path = self._workspace.path_of(label)
        if label.endswith(_NO_TARGETS) or (path and is_file(self._workspace.files, path)):
            return
        for rule in opaque_rules(package):
            if not rule.stands_for_tests or name_of(rule.label) in name_of(label):
                yield _guess(label, rule.label)


def opaque_rules(package: Package) -> list[Rule]:
    return [rule for rule in package.rules.values() if rule.rule_class.opaque]


def _strings(rule: Rule) -> Iterator[str]:
    """Those that were not taken for labels already."""
    known = set(rule.dependencies())
    for name, value in rule.attrs.items():
        if name not in _NO_INPUTS and "string" in rule.rule_class.attributes[name].type:
            found = plain_strings(value)
            yield from (text for text in found if _is_name(text) and text not in known)


def _guess(source: str, target: str) -> Edge:
    return Edge(source, target, "", EdgeKind.POSSIBLE, certainty=Certainty.POSSIBLE)
