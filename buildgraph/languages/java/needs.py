"""The direct dependency that a name calls for."""

from __future__ import annotations

from functools import cache
from typing import TYPE_CHECKING

from buildgraph.graph.visibility import Visibility
from buildgraph.languages.java import jdk
from buildgraph.languages.java.lookup import Meaning, Way
from buildgraph.languages.language import Need
from buildgraph.loading.labels import package_of, repository_of

if TYPE_CHECKING:
    from buildgraph.languages.java.artifacts import Artifacts
    from buildgraph.languages.java.lookup import Lookup

_CLEAR_LEAD = 3
"""By how many users a wrapper must lead a library of the workspace, to be its customary name."""


def package_in(name: tuple[str, ...]) -> str:
    """That of a class which we cannot see: the parts before the first capital."""
    return ".".join(name[: next((n for n, x in enumerate(name) if x[:1].isupper()), len(name))])


class NeedFinder:
    def __init__(self, lookup: Lookup, artifacts: Artifacts) -> None:
        self._lookup, self._classes, self._artifacts = lookup, lookup.classes, artifacts
        self._index, self._classpath = lookup.classes.index, lookup.classes.classpath
        self._visibility = Visibility(self._index.workspace, self._index.files.known)
        self._customary = cache(self._customary_for)
        self._linked = cache(lambda label: self._classpath.linked([label]))
        self._wrappers, self._users = cache(self._wrappers_of), cache(self._count_users)
        self._of_files, self.of_package = cache(self._for_files), cache(self._for_package)

    def of(self, label: str, meaning: Meaning) -> list[Need]:
        if not (meaning.steps and meaning.is_sure):
            return []
        if not meaning.classes:
            is_named = meaning.way is not Way.SCOPE and not meaning.steps[0].member
            return self.of_package(label, package_in(meaning.steps[0].name)) if is_named else []
        first, *others = dict.fromkeys(each.file for each in meaning.classes)
        rivals = tuple(each.file for each in meaning.rivals if meaning.rivals[0].file == first)
        groups = (rivals or (first,), *((file,) for file in others))
        return [need for files in groups for need in self._of_files(label, files)]

    def _directed(self, label: str, package: str) -> list[Need]:
        """Gazelle's directives name a Java import by its package."""
        found = self._index.directives.resolved(label, ("java",), package)
        return [Need(package, (found,))] if found else []

    def _for_files(self, label: str, files: tuple[str, ...]) -> list[Need]:
        providers = [x for file in files for x in self._classpath.providers(file)]
        if label in providers:
            return []
        if directed := self._directed(label, self._classes.outlines[files[0]].package):
            return [directed[0]._replace(others=tuple(providers))]
        libraries = [x for x in providers if not self._is_program(x)]
        libraries = (
            self._preferred(label, libraries) if libraries[1:] and not files[1:] else libraries
        )
        chosen = tuple(dict.fromkeys(self._customary(x, label) for x in libraries))
        subject = self._index.files.label_at(files[0]) or files[0]
        if files[1:]:
            subject = ".".join(
                self._classes.name(next(iter(self._classes.nested(files[0]).values())))
            )
        # A target that only an opaque macro declares may be the one that provides the file.
        others = (*providers, package_of(self._index.files.label_at(files[0])))
        return [Need(subject, chosen, others)] if chosen else []

    def _for_package(self, label: str, package: str) -> list[Need]:
        artifacts = self._artifacts
        if not package or jdk.is_standard(package):
            return []
        if directed := self._directed(label, package):
            return directed
        found = artifacts.with_package(package)
        hubs = self._index.directives.at(package_of(label), "java_maven_repository_name")[:1]
        near = [x for x in found if hubs and repository_of(x) == hubs[0].value]
        # One with the version in its name is the same artifact.
        firsts = {(repository_of(x), artifacts.name(x) or x): x for x in (near or found)[::-1]}
        chosen = sorted({self._customary(each, label) for each in firsts.values()})
        direct = self._classpath.direct(label) - {label}
        others = (*found, *(x for x in direct if artifacts.may_have(x, package)))
        return [Need(package, tuple(chosen), others)] if chosen else []

    def _preferred(self, label: str, libraries: list[str]) -> list[str]:
        """Of several with one file: that which the rule needs anyway, or is part of the rest."""
        classpath = self._classpath
        libraries = [x for x in libraries if label not in self._linked(x)] or libraries
        sources = filter(self._classes.is_source, classpath.of(label).files)
        named = {x for path in sources for x in self._lookup.named_files(path)}
        needed = [x for x in libraries if any(classpath.providers(file) == [x] for file in named)]
        files = {x: classpath.of(x).files.keys() for x in libraries}
        parts = [x for x in libraries if all(files[x] < files[y] for y in libraries if y != x)]
        return needed[:1] or parts or libraries

    def _is_program(self, label: str) -> bool:
        rule = self._index.files.rule(label)
        return bool(rule and rule.rule_class.kind.endswith(("_binary", "_test", "_plugin")))

    def _customary_for(self, library: str, user: str) -> str:
        """The library, or the narrowest wrapper that exports it, if others go through that."""
        package, allows, users = package_of(user), self._visibility.allows, self._users
        visible = (x for x in self._wrappers(library) if allows(x, package))
        wrappers = [x for x in visible if user not in self._linked(x)]
        if not wrappers:
            return library
        processes = {x: self._classpath.has(x, "exported_plugins") for x in wrappers}
        sizes = {x: len(self._classpath.exported([x])) for x in wrappers}
        best = min(wrappers, key=lambda x: (not processes[x], not users(x), sizes[x], -users(x)))
        if processes[best] or not allows(library, package):
            return self._customary(best, user)
        if not repository_of(library):
            return best if users(best) >= users(library) + _CLEAR_LEAD else library
        is_its_own = sizes[best] == 2 and not users(library)
        return best if is_its_own or users(best) > users(library) else library

    def _wrappers_of(self, library: str) -> list[str]:
        """The aliases and the libraries without sources that export it, however indirectly."""

        def wrapped(label: str) -> list[str]:
            provision = self._classpath.of(label)
            return [
                x.target for x in provision.dependencies if not (provision.files or x.condition)
            ]

        above = self._index.users.above([library], wrapped)
        return sorted(above - self._classpath.exported([library]))

    def _count_users(self, label: str) -> int:
        """How many packages have it in `deps`, its own aside."""
        classpath, pairs = self._classpath, self._index.users.in_attributes([label])
        rules = (x for x, edge in pairs if edge.attribute == "deps" and classpath.may_compile(x))
        packages = {package_of(rule.label) for rule in rules if classpath.of(rule.label).files}
        return len(packages - {package_of(label)})
