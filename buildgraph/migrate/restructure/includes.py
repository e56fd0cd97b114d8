"""Makes `#include` lines, and the imports of .proto files, follow the files that moved."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterator
from functools import cached_property
from typing import TYPE_CHECKING

from buildgraph.languages.c.headers import Header as Found
from buildgraph.languages.c.headers import Headers, SearchPath, path_in_repository
from buildgraph.languages.c.include_edits import Header, replace_includes
from buildgraph.languages.c.includes import is_c_source, tested_includes
from buildgraph.languages.proto.imports import proto_imports
from buildgraph.loading.files import is_bzl_file, is_file, join, scan_text
from buildgraph.loading.labels import folder_of, name_of, package_of, path_fault
from buildgraph.loading.model.targets import GeneratedFile, Rule, SourceFile
from buildgraph.migrate.restructure.moves import Moves
from buildgraph.text.edits import Edit

if TYPE_CHECKING:
    from buildgraph.loading.workspace import Workspace

_may_be_include = re.compile(
    r'(?:include|include_next|import)(?:[ \t(]|\\\r?\n|/\*.*?\*/)*(["<])([^">\n]+)[">]'
)
_made_from_source = re.compile(r"(?P<stem>.*?)(?P<rest>(?:_generated|_mock)?\.[^/]*)")
_SCHEMAS = (".proto", ".fbs", ".capnp", ".y", ".yy", ".l", ".ll", ".lex", ".td")


class Includes:
    """Finds what each line names in the old workspace, and spells that for the new one."""

    def __init__(self, before: Workspace, after: Workspace, moves: Moves) -> None:
        self._before, self._after, self._moves = before, after, moves
        self._old, self._new = Headers(before), Headers(after)
        paths = [*moves.files, *map(path_in_repository, moves.targets)]
        self._stems = set(map(_stem, paths))
        self._tops = tuple(join(folder_of(top), "*")[:-1] for top in moves.trees)

    def edits(self) -> Iterator[Edit]:
        if not (self._stems or self._tops):
            return
        inputs = {
            path_in_repository(label)
            for package in self._before.packages()
            for label, target in package.targets.items()
            if isinstance(target, SourceFile) and not label.endswith((":BUILD", ":BUILD.bazel"))
        }
        for path in self._before.all_files():
            if path.endswith(".proto"):
                yield from self._imports(path)
            elif is_c_source(path) or (path in inputs and not is_bzl_file(path)):
                yield from self._includes(path)

    def _includes(self, path: str) -> list[Edit]:
        new_path = self._moves.path(path)
        text = self._after.read_text(new_path) if is_c_source(path) else None
        text = text or scan_text(self._after.files, new_path)
        spellings = {}
        for mark, name in set(_may_be_include.findall(text)):
            if path != new_path or _stem(name) in self._stems or self._is_in_tree(name):
                spelling = self._spelling(path, name, angled=mark == "<")
                if spelling not in (None, name):
                    spellings[name, mark == "<"] = Header(str(spelling), mark == "<")
        if not spellings:
            return []
        edits = replace_includes(new_path, text, lambda i: spellings.get((i.header, i.angled)))
        for test in tested_includes(new_path, text):
            if header := spellings.get((test.header, test.angled)):
                edits.append(Edit(test.span, str(header)))
        return edits

    def _is_in_tree(self, name: str) -> bool:
        return name.startswith(self._tops) or (bool(self._tops) and name.startswith(".."))

    def _spelling(self, path: str, name: str, angled: bool) -> str | None:
        label = self._before.label_at(path)
        owners: list[Rule | None] = [*self._old.owners(label or "")] or [None]
        for owner in owners:
            if found := self._old.resolve(owner, path, name, angled):
                return (
                    None
                    if found.found_in.repository
                    else self._of(found, owner, path, name, angled)
                )
        # A file that no rule compiles, or one that is built with flags which we do not see.
        guesses = self._old.guess(name) if owners == [None] else []
        if "/" in name and angled and (found := self._old.resolve(None, "", name, False)):
            guesses = [found]
        if len({guess.path for guess in guesses}) == 1:
            return self._of(guesses[0], None, path, name, angled)
        return self._of_unseen(name)

    def _of(self, found: Found, owner: Rule | None, path: str, name: str, angled: bool) -> str:
        place, new_path = found.found_in, self._moves.path(path)
        target = self._moves.path(found.path)
        if found.label and target == found.path and not is_file(self._before.files, target):
            target = path_in_repository(self._moves(found.label))
        if place == SearchPath("", "", quoted_only=True):
            return target
        if place.quoted_only and place.folder == posixpath.dirname(path):
            beside = posixpath.relpath(target, posixpath.dirname(new_path) or ".")
            if posixpath.normpath(name) == beside:
                return name
            return target if beside.startswith("../") and not name.startswith("../") else beside
        rule = self._after.target(self._moves(owner.label)) if owner else None
        if isinstance(rule, Rule):
            for spelling in [name, *(p.spelling(target) for p in self._new.search_paths(rule))]:
                now = spelling and self._new.resolve(rule, new_path, spelling, angled)
                if spelling and now and now.path == target and now.found_in.prefix == place.prefix:
                    return spelling
            return target
        moved = place._replace(folder=folder_of(self._moves("//" + place.folder)))
        return moved.spelling(target) or target

    def _of_unseen(self, name: str) -> str | None:
        """A header that no rule lists, such as `x.pb.h`, follows the file that it is made from."""
        if not (parts := _made_from_source.fullmatch(name)):
            return None
        for suffix in _SCHEMAS:
            if source := self._schema(parts["stem"] + suffix):
                return posixpath.splitext(source)[0] + parts["rest"]
        if (label := self._label_at(name)) is None:
            return None
        package = self._before.package(package_of(label))  # An opaque macro may have it in `outs`.
        is_named = f'"{name_of(label)}"' in (self._before.read_text(package.build_file) or "")
        return path_in_repository(self._moves(label)) if package.guessed and is_named else None

    def _label_at(self, name: str) -> str | None:
        return None if path_fault(name) else self._before.label_at(name)

    def _imports(self, path: str) -> Iterator[Edit]:
        new_path = self._moves.path(path)
        for name, span in proto_imports(new_path, self._after.read_text(new_path) or ""):
            if (new := self._schema(name)) and new != name:
                yield Edit(span, new)

    def _schema(self, name: str) -> str | None:
        """The new name of a file that other schemas import, if this is its old one."""
        if (path := self._prefixed.get(name)) is not None:
            new = self._moves(path[1])
            rule = self._after.target(self._moves(path[0]))
            return _import_name(rule, new) if isinstance(rule, Rule) else None
        if is_file(self._before.files, name):
            return self._moves.path(name)
        label = self._label_at(name)
        if label and isinstance(self._before.target(label), GeneratedFile):
            return path_in_repository(self._moves(label))
        return None

    @cached_property
    def _prefixed(self) -> dict[str, tuple[str, str]]:
        """The rule and the label of each .proto file that is imported under another name."""
        return {
            _import_name(rule, label): (rule.label, label)
            for package in self._before.packages()
            for rule in package.rules.values()
            if "strip_import_prefix" in rule.attrs or "import_prefix" in rule.attrs
            for label in self._old.sources(rule, ("srcs",))
        }


def _import_name(rule: Rule, label: str) -> str:
    strip, prefix = (rule.attrs.get(name) for name in ("strip_import_prefix", "import_prefix"))
    folder = posixpath.join(folder_of(rule.label), strip) if isinstance(strip, str) else ""
    place = SearchPath(
        "", folder.strip("/").removesuffix("/."), prefix if isinstance(prefix, str) else ""
    )
    path = path_in_repository(label)
    return place.spelling(path) or path


def _stem(path: str) -> str:
    name = posixpath.basename(path).partition(".")[0]
    return name.removesuffix("_generated").removesuffix("_mock")
