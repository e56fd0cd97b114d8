"""Which rules a change can have broken, besides those that it changed.

A rule's faults rest on the targets that it names, and on what those forward: an alias its target,
a filegroup its files, a package group its members to whatever is visible to it. So the walk to
the users goes on through those alone. `check` and the proof differ only in how well they know
what changed: the proof has both states and gives labels, while `check` has only files, and mostly
gives whole packages.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from functools import cached_property

from buildgraph.graph.known import FORWARDING
from buildgraph.graph.references.packages import GENERATED_BY
from buildgraph.graph.visibility import is_setting, names_group
from buildgraph.loading.labels import PUBLIC, package_of
from buildgraph.loading.model.edges import Edge
from buildgraph.loading.model.targets import MACRO_USERS, Package, PackageGroup, Rule
from buildgraph.validate.faults import NOWHERE, Faults
from buildgraph.validate.file_sets import is_native, members_attribute

_SAME_LIBRARIES = {"android": "java", "ios": "cc", "kt": "java", "objc": "cc", "pybind": "cc"}
_FORWARDING_KINDS = {f"{kind} rule" for kind in FORWARDING}
_PROPAGATING = ("visibility", "default_visibility", "includes", GENERATED_BY)


class ChangeImpact:
    def __init__(
        self,
        faults: Faults,
        labels: Iterable[str],
        packages: Iterable[str] = (),
        repositories: bool = False,
        *,
        main_only: bool = False,
    ) -> None:
        """`labels` changed for their users, anything in `packages` may have, and with
        `repositories` anything in another repository."""
        self._faults, self._workspace = faults, faults.workspace
        self._main_only = main_only
        self._labels, self._packages, self._repositories = set(labels), set(packages), repositories

    def concerns(self, label: str) -> bool:
        """Whether a use of the label may have broken."""
        return label in self._suspects or (self._repositories and label[:1] == "@")

    @cached_property
    def users(self) -> list[str]:
        """The packages that may have such a use."""
        if self._repositories:
            return self._workspace.package_ids()
        return sorted({user for users in self._suspects.values() for user in users})

    def rules_in(self, packages: Iterable[Package]) -> list[Rule]:
        """The rules that have such a use."""
        return [
            rule
            for package in packages
            for rule in package.rules.values()
            if any(map(self.concerns, self._named(rule)))
        ]

    def _named(self, rule: Rule) -> list[str]:
        groups = rule.attrs.get("visibility")
        defined = (edge.target for edge in rule.rule_class.references)
        labels = self._faults.likely.labels(rule)
        return [*labels, *defined, *(groups if isinstance(groups, list) else ())]

    @cached_property
    def _suspects(self) -> dict[str, set[str]]:
        """The packages that may be at fault for each label. The index spares loading the others."""
        found: dict[str, set[str]] = {}
        known = filter(None, map(self._faults.known.package, sorted(self._packages)))
        labels = self._labels.union(*map(self._with_transitive_limits, known))
        for edge in self._uses(labels) if labels else ():
            found.setdefault(edge.target, set()).add(package_of(edge.source))
        for package in self._packages:
            named = self._workspace.labels_named_in(package, main_only=self._main_only)
            for label in filter(names_group, named):
                if users := self._packages_at_risk(label, named[label]):
                    found.setdefault(label, set()).update(users)
        return found

    def _uses(self, labels: set[str]) -> Iterator[Edge]:
        from buildgraph.graph.users import Users

        workspace = self._workspace
        users = Users(workspace, main_only=True) if self._main_only else workspace.shared(Users)
        return users.walk(sorted(labels), self._propagates)

    def _propagates(self, edge: Edge) -> bool:
        user = self._faults.likely.target(edge.source)
        is_member = isinstance(user, Rule) and members_attribute(user) == edge.attribute
        return is_member or edge.attribute in _PROPAGATING

    def _with_transitive_limits(self, package: Package) -> set[str]:
        """The targets whose limits reach past their direct users."""
        faults = self._faults
        groups = {x for x, target in package.declared.items() if isinstance(target, PackageGroup)}
        limited = {
            label
            for label, rule in package.rules.items()
            if (is_setting(rule) and PUBLIC not in faults.visibility.declared(rule))
            or (faults.is_testonly(label) and not rule.rule_class.test)
        }
        # Only an alias forwards those limits.
        named = self._workspace.labels_named_in(package.id, main_only=self._main_only)
        for label in limited & named.keys():
            kinds = self._workspace.rule_kinds(named[label]).values()
            if any(_FORWARDING_KINDS & each for each in kinds):
                groups.add(label)
        return groups

    def _packages_at_risk(self, label: str, packages: list[str]) -> list[str]:
        """A library is taken to suit a package that has rules of its language."""
        faults = self._faults
        rules = [t for t in (faults.target(label), *faults.actuals(label)) if isinstance(t, Rule)]
        if any(r.value("deprecation") or is_native(r, "filegroup", "genrule") for r in rules):
            return packages
        needed = {_language(rule.kind) for rule in rules if rule.rule_class.provides}
        unsuited = {
            package
            for package, kinds in (self._workspace.rule_kinds(packages) if needed else {}).items()
            if not needed.issubset(map(_language, kinds))
        }
        is_limited = faults.is_suspect(label, NOWHERE, strict=False)
        # What a symbolic macro names must be visible to the package that defines the macro.
        homes = dict(
            self._workspace.derived("macro packages", packages, _macro_packages)
            if is_limited
            else ()
        )
        return [
            each
            for each in packages
            if each in unsuited
            or any(faults.is_suspect(label, user) for user in (each, *homes.get(each, ())))
        ]


def _macro_packages(package: Package) -> tuple[str, list[str]]:
    users = (rule.defaults.get(MACRO_USERS, {}) for rule in package.rules.values())
    return package.id, sorted({x for each in users for ids in each.values() for x in ids})


def _language(kind: str) -> str:
    prefix = kind.partition("_")[0]
    return _SAME_LIBRARIES.get(prefix, prefix)
