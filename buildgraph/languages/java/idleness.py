"""Whether a dependency gives a rule nothing. In doubt it gives something.

Besides the classes that the rule names, it may give a supertype of one, a processor, what a
processor's code needs, or something that only the running program looks for. Each dependency is
judged so that it can go together with all the other idle ones.
"""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cache, cached_property
from typing import TYPE_CHECKING

from buildgraph.graph.known import forwarding_attribute
from buildgraph.languages.java import jdk
from buildgraph.languages.java.classes import Class
from buildgraph.languages.java.classpath import COMPILERS, PROTOS
from buildgraph.languages.java.lookup import Lookup, Meaning
from buildgraph.languages.java.needs import NeedFinder, package_in
from buildgraph.languages.java.programs import named_classes, parts_of
from buildgraph.languages.java.unit import Context, Name
from buildgraph.languages.rule_files import is_unseen

if TYPE_CHECKING:
    from buildgraph.languages.java.artifacts import Artifacts

_RESOURCES = ("resources", "resource_jars", "resource_files", "assets", "manifest", "idl_srcs")
_OF_ITS_USERS = ("exported_plugins", "runtime_deps", "data", "proguard_specs", "add_exports")
_FOUND_BY_SCANNING = ("@AutoService", "org.springframework.", "dagger.hilt.")


class Idleness:
    def __init__(self, lookup: Lookup, artifacts: Artifacts, needs: NeedFinder) -> None:
        self._lookup, self._artifacts, self._needs = lookup, artifacts, needs
        self._classes, self._classpath = lookup.classes, lookup.classes.classpath
        self._files = lookup.classes.index.files
        self._used, self._kept = cache(self._used_by), cache(self._kept_by)
        self._acts = cache(self._acts_by_itself)

    def is_idle(self, label: str, dependency: str) -> bool:
        classpath = self._classpath
        has_resources = classpath.has(label, "resource_files", "manifest")
        if has_resources or not self._is_unused(label, dependency):
            return False
        lost = classpath.linked([dependency]) - self._kept(label)
        if any(map(self._acts, lost)):
            return False
        namers = ((x, user) for x in lost for user in self._namers.get(x, ()))
        return not any(self._relies(user, label, library) for library, user in namers)

    def _is_unused(self, label: str, dependency: str) -> bool:
        exported = self._classpath.exported([dependency])
        is_read = all(self._is_read(each) for each in exported)
        return is_read and exported.isdisjoint(self._used(label))

    def _is_read(self, label: str) -> bool:
        """Whether we know all that a library gives."""
        artifacts, classpath, rule = self._artifacts, self._classpath, self._files.rule(label)
        if classpath.has(label, *_OF_ITS_USERS):
            return False
        if (contents := artifacts.contents(label)) or artifacts.name(label):
            is_known = contents.packages if contents else artifacts.is_listed(artifacts.name(label))
            return bool(is_known)
        provision = classpath.of(label)
        if rule and not provision.files:
            return bool(forwarding_attribute(rule) or classpath.has(label, "exports"))
        is_plain = rule and rule.rule_class.kind in (*COMPILERS, *PROTOS)
        return bool(is_plain) and all(
            x.endswith((".java", ".proto")) and not is_unseen(x) for x in provision.files
        )

    def _kept_by(self, label: str) -> set[str]:
        """What the rule links without its idle dependencies."""
        deps = self._classpath.named(label, "deps")
        others = self._classpath.named(label, "exports", "runtime_deps")
        return self._classpath.linked(
            [*others, *(x for x in deps if not self._is_unused(label, x))]
        )

    def _used_by(self, label: str) -> set[str]:
        """The libraries that give it something at compile time."""
        classpath, lookup, found = self._classpath, self._lookup, set()
        paths = list(filter(self._classes.is_source, classpath.of(label).files))
        processors = classpath.processors(label)
        meanings = [x for path in paths for x in self._meanings(label, path)]
        named = {each for meaning in meanings for each in (*meaning.classes, *meaning.rivals)}
        own = [Class(x, n) for x in paths for n in range(len(self._classes.unit(x).classes))]
        for each in {x for start in (*named, *own) for x in lookup.lineage(start)}:
            found.update(classpath.providers(each.file))
            names = (x for x in self._classes.declaration(each).supertypes if isinstance(x, Name))
            meanings += (lookup.meaning(each.file, name) for name in names)
        for each in {x for start in own for x in lookup.lineage(start)} if processors else ():
            found.update(y for x in lookup.named_files(each.file) for y in classpath.providers(x))
        for meaning in meanings:
            found.update(x for need in self._needs.of(label, meaning) for x in need.libraries)
            if meaning.steps and not meaning.classes:
                found.update(self._artifacts.with_package(package_in(meaning.steps[0].name)))
        return found | {*self._by_packages(label, paths), *self._by_processors(label, processors)}

    def _meanings(self, label: str, path: str) -> Iterator[Meaning]:
        unit = self._classes.unit(path)
        for name in (*(line.name for line in unit.imports), *unit.names):
            if name.context is not Context.JAVADOC:
                yield self._lookup.meaning(path, name)

    def _by_packages(self, label: str, paths: list[str]) -> Iterator[str]:
        """Those that a wildcard import needs in order to compile."""
        classes, classpath = self._classes, self._classpath
        for path in paths:
            unit = classes.unit(path)
            named = {classes.outlines[x].package for x in self._lookup.named_files(path)}
            whole = {x.name.text for x in unit.imports if x.is_wildcard}
            for package in (x for x in {*whole, unit.package_name} if not jdk.is_standard(x)):
                yield from self._artifacts.with_package(package)
                yield from (
                    x for need in self._needs.of_package(label, package) for x in need.libraries
                )
            for package in whole - named:
                yield from (
                    x
                    for file in classes.packages.get(package, ())
                    for x in classpath.providers(file)
                )

    def _by_processors(self, label: str, processors: list[str]) -> Iterator[str]:
        """Generated code may use what a processor's sources mention, or its artifact depends on."""
        classes, classpath, artifacts = self._classes, self._classpath, self._artifacts
        code = (file for x in classpath.linked(processors) for file in classpath.of(x).files)
        text = " ".join(map(classes.text, filter(classes.is_source, code)))
        unread = [x for x in processors if not any(map(classes.is_source, classpath.of(x).files))]
        below = [artifacts.below(x) for x in classpath.linked(unread) if not self._files.rule(x)]
        packages = set(re.findall(r"\b[a-z]\w*(?:\.[a-z]\w*)+", text))
        yield from (x for package in packages for x in artifacts.with_package(package))
        for library in classpath.direct(label) if processors else ():
            outlines = filter(None, map(classes.outlines.get, classpath.of(library).files))
            name = artifacts.name(library)
            if name and any(names is None or name in names for names in below):
                yield library
            if any(x.package in text and any(name in text for name in x.names) for x in outlines):
                yield library

    def _acts_by_itself(self, label: str) -> bool:
        contents = self._artifacts.contents(label)
        if self._classpath.has(label, *_RESOURCES) or (contents and contents.has_services):
            return True
        return self.is_scanned_for(self._classpath.of(label).files)

    def is_scanned_for(self, paths: Iterable[str]) -> bool:
        sources = filter(self._classes.is_source, paths)
        return any(
            word in text for text in map(self._classes.text, sources) for word in _FOUND_BY_SCANNING
        )

    def _relies(self, user: str, label: str, library: str) -> bool:
        """Whether a rule that names a library's class may get it only through `label`."""
        linked = self._classpath.linked
        if user == label:
            return True
        is_own = user == library or library in self._classpath.links(user)
        return not is_own and (user in self._kept(label) or label in linked([user]))

    @cached_property
    def _namers(self) -> dict[str, set[str]]:
        """For each library, the rules that name its classes and need no direct dependency to."""
        classes, classpath = self._classes, self._classpath
        found: dict[str, set[str]] = defaultdict(set)
        for rule in classes.index.rules:
            paths = [x for x in classpath.of(rule.label).files if x in classes.outlines]
            names = [x for path in paths for x in classes.outlines[path].quoted]
            names += named_classes(self._files, rule).values()
            meanings = [self._lookup.in_full("", parts_of(name)) for name in names]
            for path in filter(classes.is_source, paths) if not classpath.is_strict else ():
                meanings += self._meanings(rule.label, path)
            for meaning in filter(lambda each: each.steps, meanings):
                libraries = [
                    y
                    for x in (*meaning.classes, *meaning.rivals)
                    for y in classpath.providers(x.file)
                ]
                for library in libraries or self._artifacts.with_package(
                    package_in(meaning.steps[0].name)
                ):
                    found[library].add(rule.label)
        return found
