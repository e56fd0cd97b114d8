"""Which jar has a package: Maven's artifacts, and the jars of `java_import`.

A jar on disk and a lock file say so exactly. Without them an artifact goes by its target's name,
which either is in artifacts.txt or spells the package. Any other library may have any package.
"""

from __future__ import annotations

import io
import posixpath
import re
import zipfile
from collections import defaultdict
from collections.abc import Iterable, Mapping
from functools import cache, cached_property
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from buildgraph.graph.known import forwarding_attribute
from buildgraph.graph.walk import reachable
from buildgraph.languages.java.classpath import JARS
from buildgraph.languages.language import Provision
from buildgraph.languages.rule_files import is_unseen
from buildgraph.loading.labels import folder_of, name_of, repository_of

if TYPE_CHECKING:
    from buildgraph.languages.index import Index
    from buildgraph.languages.java.classpath import Classpath
    from buildgraph.loading.managers.manager import Locked

_PLAIN_WORDS = frozenset(["api", "core", "java"])
_UMBRELLAS = frozenset(["apache", "eclipse", "github", "google", "squareup", "sun"])
"""Organisations whose projects have nothing to do with each other."""
_is_maven_name = re.compile(r"[a-z]\w*_\w+").fullmatch


class Contents(NamedTuple):
    packages: frozenset[str]
    has_services: bool = False


@cache
def _table() -> dict[str, list[str]]:
    lines = Path(__file__).with_name("artifacts.txt").read_text("utf-8").splitlines()
    return {package: names for package, *names in (x.split() for x in lines if x[0] != "#")}


def _listed(package: str) -> list[str]:
    while package and package not in _table():
        package = package.rpartition(".")[0]
    return _table().get(package, [])


def _spells(name: str, package: str) -> bool:
    """As `org_mockito_mockito_core` does `org.mockito.junit`."""
    words, parts = name.split("_"), package.split(".")
    return words[:2] == parts[:2] and set(words) - _PLAIN_WORDS <= set(parts)


def _of_jars(jars: Iterable[bytes | None]) -> Contents | None:
    try:
        names = [x for jar in jars for x in zipfile.ZipFile(io.BytesIO(jar or b"")).namelist()]
    except (zipfile.BadZipFile, NotImplementedError, ValueError):  # Such as a pointer of Git LFS.
        return None
    folders = (posixpath.dirname(x) for x in names if x.endswith(".class"))
    serves = any(x.startswith("META-INF/services/") and x[-1] != "/" for x in names)
    return Contents(frozenset(x.replace("/", ".") for x in folders), serves)


class Artifacts:
    def __init__(self, index: Index, classpath: Classpath) -> None:
        self._index, self._classpath = index, classpath
        self.with_package = cache(self._with_package)
        self.contents = cache(self._contents)
        self.name = cache(self._name)

    def _name(self, label: str) -> str:
        """That of the artifact which a label stands for; empty if it is none."""
        locks, repository = self._index.workspace.locks, repository_of(label)
        hub = locks.hub_of(repository) if repository else None
        if hub and hub.manager == "maven":
            return next(iter(locks.packages_of(hub, label) or ()), name_of(label))
        if not repository or self._index.files.known.is_on_disk(label):
            return ""
        name = repository if name_of(label) == "jar" else "" if folder_of(label) else name_of(label)
        is_maven = name == repository or "mvn" in repository or "maven" in repository
        return name if _is_maven_name(name) and (is_maven or self.is_listed(name)) else ""

    def is_listed(self, name: str) -> bool:
        return any(name in names for names in _table().values())

    def _contents(self, label: str) -> Contents | None:
        """None unless they are known exactly."""
        files = self._index.files
        if (rule := files.rule(label)) and rule.rule_class.kind in JARS:
            paths = map(files.disk_path, files.of(rule, ("jars",)))
            return _of_jars(b"" if is_unseen(x) else files.workspace.files.read(x) for x in paths)
        locked = self._locked(label).get(self.name(label))
        if not locked or locked.contents is None:
            return None
        return Contents(frozenset(locked.contents), locked.has_services)

    def below(self, label: str) -> set[str] | None:
        """The names of an artifact and of all that it depends on; None without a lock file."""
        if not (locked := self._locked(label)):
            return None
        return reachable([self.name(label)], lambda x: locked[x].deps if x in locked else ())

    def _locked(self, label: str) -> Mapping[str, Locked]:
        locks = self._index.workspace.locks
        hub = locks.hub_of(repository_of(label)) if self.name(label) else None
        lock = locks.read(hub).lock if hub else None
        return lock.packages if lock else {}

    @cached_property
    def _labels(self) -> list[str]:
        """Those of the lock files, and any others that rules name."""
        workspace = self._index.workspace
        found: set[str] = set()
        for repository in workspace.repositories.declared:
            if (hub := workspace.locks.hub_of(repository)) and hub.manager == "maven":
                lock = workspace.locks.read(hub).lock
                found.update(f"@{repository}//:{name}" for name in (lock.packages if lock else ()))
        for rule in self._index.rules:
            if rule.rule_class.kind in JARS:
                found.add(rule.label)
            if self._classpath.of(rule.label) != Provision():
                found.update(filter(self.name, self._classpath.links(rule.label)))
        return sorted(found)

    @cached_property
    def _exact(self) -> dict[str, list[str]]:
        found = defaultdict(list)
        for label in self._labels:
            for package in each.packages if (each := self.contents(label)) else ():
                found[package].append(label)
        return found

    def _with_package(self, package: str) -> list[str]:
        rest = [(x, self.name(x)) for x in self._labels if self.contents(x) is None]
        listed = [label for label, name in rest if name in _listed(package)]
        spelt = (x for x, name in rest if _spells(name, package) and not self.is_listed(name))
        return [*self._exact.get(package, ()), *(listed or spelt)]

    def may_have(self, label: str, package: str) -> bool:
        """Whether a library that is not known to have a package may yet have it."""
        if self.contents(label) is not None:
            return False
        if name := self.name(label):
            words = name.split("_")
            project = words[: 3 if set(words[1:2]) & _UMBRELLAS else 2]
            is_akin = project == package.split(".")[: len(project)]
            return is_akin and not (self.is_listed(name) or _listed(package))
        rule = self._index.files.rule(label)
        if rule and forwarding_attribute(rule):
            return False
        provision = self._classpath.of(label)
        return any(map(is_unseen, provision.files)) or bool(
            rule and rule.rule_class.kind == "genrule"
        )
