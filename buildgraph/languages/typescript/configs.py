"""What tsconfig.json and package.json say about the meaning of imports."""

from __future__ import annotations

import posixpath
from collections.abc import Iterator
from functools import cache
from typing import TYPE_CHECKING, NamedTuple

from buildgraph.diagnostics import Span
from buildgraph.languages.rule_files import edges_in, execution_path, normal_folder, strings_of
from buildgraph.languages.typescript.specifiers import is_relative
from buildgraph.loading.files import join
from buildgraph.loading.model.targets import GeneratedFile, Rule

if TYPE_CHECKING:
    from tree_sitter import Node

    from buildgraph.languages.index import Index

MANIFEST = "package.json"
ERROR = "$error"
"""The key of the entry that marks a syntax error."""
_OWN_FOLDER = "${configDir}"


class Entry(NamedTuple):
    """A value of a JSON file that holds no other. Those of a list have the list's keys."""

    keys: tuple[str, ...]
    text: str
    """Empty for null, and for an empty list or object."""
    span: Span


class Alias(NamedTuple):
    """The name `pattern` means the module `target`. A `*` stands for the same text in both."""

    pattern: str
    target: str

    def path_of(self, name: str) -> str | None:
        return _substituted(name, self.pattern, self.target)

    def name_of(self, path: str) -> str | None:
        return _substituted(path, self.target, self.pattern)


class Config:
    """A tsconfig with all that it extends. Every path in it is from the workspace's root."""

    def __init__(self, path: str, settings: dict[str, list[tuple[str, Entry]]]) -> None:
        """Each setting has its entries, each with the file that it counts from."""
        self.path, self._settings = path, settings
        self.base_url = next(iter(self.paths("baseUrl")), None)
        self.aliases = [
            Alias(entry.keys[-1], self._placed(file, entry.text, self.base_url))
            for file, entry in settings.get("paths", ())
            if entry.text
        ]

    def entries(self, name: str) -> list[Entry]:
        return [entry for _, entry in self._settings.get(name, ())]

    def paths(self, name: str) -> list[str]:
        return [self._placed(at, x.text) for at, x in self._settings.get(name, ()) if x.text]

    def _placed(self, file: str, text: str, base: str | None = None) -> str:
        if text.startswith(_OWN_FOLDER):
            return beside(self.path, "." + text.removeprefix(_OWN_FOLDER))
        return beside(file, text) if base is None else normal_folder(join(base, text))


class Configs:
    def __init__(self, index: Index) -> None:
        self._index, self._files = index, index.files
        self.entries = cache(self._entries)
        self.at = cache(self._at)
        self.nearest = cache(self._nearest)
        self._named: dict[str, str] = {}

    def of(self, rule: Rule | None, source: str) -> Config:
        """The rule's own or, for want of one, that which an editor takes for the source."""
        own = self._named[rule.label] if rule and self.is_named(rule) else ""
        folder = posixpath.dirname(source)
        return self.at(own or self.nearest(folder, "tsconfig.json", "jsconfig.json"))

    def is_named(self, rule: Rule) -> bool:
        """Whether the rule names a tsconfig that can be read."""
        if rule.label not in self._named:
            self._named[rule.label] = self._named_by(rule)
        return bool(self._named[rule.label])

    def _named_by(self, rule: Rule) -> str:
        seen, edges = set(), edges_in(rule, ("tsconfig",))
        while edges and (inner := self._files.rule(edges[0].target)) and inner.label not in seen:
            seen.add(inner.label)
            edges = edges_in(inner, ("src", "actual", "srcs"))
        path = execution_path(edges[0].target) if edges else ""
        return path if path and (self._files.is_on_disk(path) or self.entries(path)) else ""

    def _nearest(self, folder: str, *names: str) -> str:
        found = filter(self._files.is_on_disk, (join(folder, name) for name in names))
        return next(found, "") or (folder and self.nearest(posixpath.dirname(folder), *names))

    def _at(self, path: str) -> Config:
        settings: dict[str, list[tuple[str, Entry]]] = {}
        for file in reversed(self.chain(path)):
            own: dict[str, list[tuple[str, Entry]]] = {}
            for entry in self.entries(file):
                name = entry.keys[entry.keys[0] == "compilerOptions" and len(entry.keys) > 1]
                own.setdefault(name, []).append((file, entry))
            settings |= own
        return Config(path, settings)

    def chain(self, path: str) -> list[str]:
        """A tsconfig and those that it extends, the strongest first."""
        found: dict[str, None] = {}
        pending = [path] if path else []
        while pending:
            if (file := pending.pop()) not in found:
                found[file] = None
                for entry in self.entries(file):
                    if entry.keys == ("extends",) and is_relative(entry.text):
                        base = beside(file, entry.text)
                        pending.append(base if self.entries(base) else base + ".json")
        return list(found)

    def _entries(self, path: str) -> list[Entry]:
        if not self._files.is_on_disk(path):
            return list(self._generated(path))
        disk = self._files.disk_path(path)
        rows = self._index.facts("JSON entries", [path], _entries_in)[path]
        return [Entry(tuple(keys), text, Span(disk, a, b)) for keys, text, a, b in rows]

    def _generated(self, path: str) -> Iterator[Entry]:
        """`ts_project` writes a file for a `tsconfig` that is a dict."""
        label = self._files.label_at(path)
        target = self._files.known.target(label) if label else None
        rule = self._files.rule(target.rule) if isinstance(target, GeneratedFile) else None
        if rule is None:
            return
        for edge in edges_in(rule, ("extends",)):
            inner = self._files.rule(edge.target)
            base = next(iter(edges_in(inner, ("src", "actual")) if inner else ()), edge).target
            name = posixpath.relpath("/" + execution_path(base), "/" + posixpath.dirname(path))
            yield Entry(("extends",), "./" + name, rule.span)
        for content in strings_of(rule, "content"):
            rows = _entries_in(path, content)
            yield from (Entry(tuple(keys), text, rule.span) for keys, text, _, _ in rows)

    def own_imports(self, source: str) -> list[Alias]:
        """The `#names` of the source's package.json, under every condition."""
        manifest = self.nearest(posixpath.dirname(source), MANIFEST)
        return [
            Alias(entry.keys[1], beside(manifest, entry.text))
            for entry in (self.entries(manifest) if manifest else ())
            if entry.keys[0] == "imports" and len(entry.keys) > 1 and is_relative(entry.text)
        ]

    def main_modules(self, folder: str) -> list[str]:
        manifest = join(folder, MANIFEST)
        entries = self.entries(manifest) if self._files.is_on_disk(manifest) else ()
        named = {entry.keys: entry.text for entry in entries if entry.text}
        keys = ("typings",), ("types",), ("main",)
        return [beside(manifest, named[key]) for key in keys if key in named]


def beside(file: str, name: str) -> str:
    return normal_folder(join(posixpath.dirname(file), name))


def matching(aliases: list[Alias], name: str) -> list[str]:
    """The modules of one pattern: the exact one, or else the one with the longest start."""
    found = [(x.pattern, path) for x in aliases if (path := x.path_of(name)) is not None]
    best = max((x for x, _ in found), key=lambda x: ("*" not in x, x.find("*")), default="")
    return [normal_folder(path) for pattern, path in found if pattern == best]


def _substituted(text: str, old: str, new: str) -> str | None:
    start, star, end = old.partition("*")
    if not star:
        return new if text == old and "*" not in new else None
    fits = len(text) >= len(start + end) and text.startswith(start) and text.endswith(end)
    return new.replace("*", text[len(start) : len(text) - len(end)], 1) if fits else None


def _entries_in(path: str, text: str) -> list[tuple[list[str], str, int, int]]:
    """JSON with comments and trailing commas is a JavaScript expression."""
    from buildgraph.languages.typescript.syntax import parse

    tree = parse(f"[{text}\n]")
    offset, lists = tree.error, tree.root.children[0].children
    top = [x for each in lists for x in each.named_children if x.type != "comment"]
    if offset is not None or [x.type for x in top] not in ([], ["object"]):
        offset = max(min((offset or 0) - 1, len(text)), 0)
        return [([ERROR], "", offset, offset)]
    found = []
    pending: list[tuple[list[str], Node]] = [([], node) for node in top]
    while pending:
        keys, node = pending.pop()
        inner = [child for child in node.named_children[::-1] if child.type != "comment"]
        start, end = node.start_byte - 1, node.end_byte - 1
        if node.type == "pair":
            pending.append(([*keys, text[inner[-1].start_byte : inner[-1].end_byte - 2]], inner[0]))
        elif node.type == "string":
            found.append((keys, text[start + 1 : end - 1], start + 1, end - 1))
        elif inner:
            pending += ((keys, child) for child in inner)
        elif keys:
            found.append((keys, "true" if text[start:end].lower() == "true" else "", start, end))
    return [each for each in found if each[0]]
