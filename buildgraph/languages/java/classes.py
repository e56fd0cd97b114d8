"""The classes of one state of a workspace, by the packages that their files declare.

Every source is outlined, and only those that a question leads to are parsed.
"""

from __future__ import annotations

import posixpath
from collections import defaultdict
from collections.abc import Iterable
from functools import cache, cached_property, lru_cache
from typing import TYPE_CHECKING, NamedTuple

import msgspec

from buildgraph.languages.java.outline import SUFFIXES, Outline, origins, outline_of
from buildgraph.languages.java.roots import bazel_root, declared_root, package_under
from buildgraph.languages.java.unit import Access, Context, Declaration, Name, Unit

if TYPE_CHECKING:
    from buildgraph.languages.index import Index
    from buildgraph.languages.java.classpath import Classpath
    from buildgraph.languages.java.scanner import Scanner

Qualified = tuple[str, ...]

_decode = msgspec.msgpack.Decoder(Unit).decode


class Class(NamedTuple):
    file: str
    number: int
    """Its index among the file's declarations."""


@lru_cache(1 << 12)
def _encoded(text: str) -> bytes:
    """Remembered, as the index and this module each ask for a file's names."""
    from buildgraph.languages.java.scanner import Scanner

    # A byte that is no UTF-8 becomes `?`, which is an error unless it is in a comment or a string.
    return msgspec.msgpack.encode(Scanner(text.encode(errors="replace").decode()).unit.brief())


def unit_of(text: str) -> Unit:
    return _decode(_encoded(text))


def split(package: str) -> Qualified:
    return tuple(package.split(".")) if package else ()


class Classes:
    def __init__(self, index: Index, classpath: Classpath) -> None:
        self.index, self.classpath = index, classpath
        self.text = index.files.text
        self._units: dict[str, Unit] = {}
        self.scanned = cache(self._scanned)
        self.find = cache(self._find)
        self.nested = cache(self._nested)

    @cached_property
    def outlines(self) -> dict[str, Outline]:
        index = self.index
        paths = [
            index.files.path_at(x) for x in index.workspace.all_files() if x.endswith(SUFFIXES)
        ]
        java = [path for path in paths if path.endswith(".java")]
        rows = index.facts("outline Java", paths, lambda at, text: outline_of(at, text)[:])
        found = {path: Outline(*row) for path, row in rows.items()}
        for path in self.classpath.generated():
            folder, name = posixpath.split(path)
            beside = (x for x in java if posixpath.dirname(x) == folder)
            roots = (declared_root(x, found[x].package) for x in beside)
            root = next((x for x in roots if x is not None), bazel_root(path) or "")
            found[path] = Outline(package_under(root, path), (name.removesuffix(".java"),))
        return dict(sorted(found.items()))

    @cached_property
    def packages(self) -> dict[str, list[str]]:
        found = defaultdict(list)
        for path, outline in self.outlines.items():
            found[outline.package].append(path)
        return dict(found)

    @cached_property
    def _declaring(self) -> dict[tuple[str, str], list[str]]:
        found = defaultdict(list)
        for path, outline in self.outlines.items():
            for name in outline.names:
                found[outline.package, name].append(path)
        return dict(found)

    def is_source(self, path: str) -> bool:
        """Whether it is Java that can be read."""
        return path.endswith(".java") and self.index.files.is_on_disk(path)

    def _scanned(self, path: str) -> Scanner:
        """With every occurrence of a name, and the uses of members."""
        from buildgraph.languages.java.scanner import Scanner

        return Scanner(self.text(path))

    def unit(self, path: str) -> Unit:
        if path not in self._units:
            self.read([path])
        return self._units[path]

    def read(self, paths: Iterable[str]) -> None:
        """Many at once take one query of the cache."""
        paths = [path for path in paths if path not in self._units]
        sources = filter(self.is_source, paths)
        for path, data in self.index.facts("unit Java", sources, lambda _, x: _encoded(x)).items():
            self._units[path] = _decode(data)
        for path in set(paths) - self._units.keys():
            package, names, _ = self.outlines.get(path, Outline("", ()))
            declared = [Declaration(name, 0, Access.PUBLIC) for name in names]
            self._units[path] = Unit(Name(split(package), (), Context.IMPORT), classes=declared)

    def declaration(self, of: Class) -> Declaration:
        return self.unit(of.file).classes[of.number]

    def name(self, of: Class) -> Qualified:
        unit, number, names = self.unit(of.file), of.number, []
        while number >= 0:
            names.append(unit.classes[number].name)
            number = unit.classes[number].outer
        return (*split(unit.package_name), *names[::-1])

    def _nested(self, file: str) -> dict[tuple[int, str], Class]:
        """By the index of the outer class, which is -1 at the top, and by name."""
        declared = enumerate(self.unit(file).classes)
        return {(x.outer, x.name): Class(file, n) for n, x in declared if not x.is_local}

    def _find(self, package: str, name: str) -> list[Class]:
        """The top-level classes of a name, or else those from which a processor makes one."""
        if found := self._declared(package, name):
            return found
        return [
            each
            for origin, marks in origins(name)
            for each in self._declared(package, origin)
            if any(x.parts[-1] in marks for x in self.unit(each.file).names)
        ]

    def _declared(self, package: str, name: str) -> list[Class]:
        files = self._declaring.get((package, name), ())
        return [each for file in files if (each := self.nested(file).get((-1, name)))]
