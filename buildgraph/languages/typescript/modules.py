"""Which file a specifier means, and which specifiers mean a file, by the rules of tsc."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Collection, Iterable, Iterator
from functools import cache
from typing import TYPE_CHECKING

from buildgraph.languages.language import Import, Resolution, Root, Status, stem
from buildgraph.languages.rule_files import normal_folder
from buildgraph.languages.search import PathLanguage
from buildgraph.languages.typescript import specifiers
from buildgraph.languages.typescript.configs import MANIFEST, Alias, Configs, beside, matching
from buildgraph.languages.typescript.specifiers import (
    DECLARATIONS,
    FOLDER,
    MODULE,
    PATH,
    is_relative,
    split_query,
)
from buildgraph.loading.files import folders_above, join
from buildgraph.loading.labels import LabelError, package_of, path_fault

if TYPE_CHECKING:
    from buildgraph.languages.index import Index
    from buildgraph.languages.views import View
    from buildgraph.loading.model.targets import Rule

STRICT_KINDS = ("ts_library", "ng_module")
"""Those of rules_nodejs, which also take paths that start with the workspace's name."""
_COPYING_KINDS = ("js_binary", "js_library", "js_test", "ts_config", "ts_project")
_ANY_FILE = "_"
_is_folder = re.compile(r"(?:^|/)\.{0,2}$").search
_has_bare_dots = re.compile(
    r"""(?:from|import|require|resolve|[mM]ock|Actual|module)[\s(]*["'`][./]+["'`]"""
).search


def is_copying(rule: Rule) -> bool:
    """These rules copy their files to the output tree, which only a file's own package can do."""
    kind = rule.rule_class
    return kind.kind in _COPYING_KINDS and "aspect_rules_" in kind.definition


class Modules(PathLanguage):
    def __init__(self, index: Index) -> None:
        super().__init__(index)
        self.configs = Configs(index)
        self.files_at = cache(self._files_at)
        self._aliases_at = cache(self._all_aliases)

    def reads(self, path: str) -> bool:
        return path.endswith(specifiers.SUFFIXES) and not specifiers.is_installed(path)

    def _files_at(self, path: str, is_folder: bool = False) -> list[str]:
        """Those that a module's path can mean, seen or not, in the order of the search."""
        if path and path_fault(path):
            return []
        found = [] if is_folder else list(filter(self._exists, specifiers.files_for(path)))
        for inner in () if found else (*self.configs.main_modules(path), join(path, "index")):
            found += filter(self._exists, specifiers.files_for(inner))
        return list(dict.fromkeys(found))

    def _exists(self, path: str) -> bool:
        if self.files.is_on_disk(path):
            return True
        is_file_name = "." in posixpath.basename(path) and self.files.origin(path) is not None
        return is_file_name and not self.files.rule(self.files.label_at(path))

    def _file_in(self, root: Root, name: str) -> str:
        path = root.folder if name == root.prefix else root.path_of(name)
        files = self.files_at(path) if path is not None and root.only else ()
        return next((file for file in files if root.only and file in root.only), "")

    def candidates(
        self, view: View, path: str, wanted: Import
    ) -> Iterator[tuple[Root | None, str]]:
        name = split_query(wanted.name)[0]
        if wanted.style == PATH and self._exists(file := beside(path, name)):
            yield None, file
        elif wanted.style in (MODULE, PATH):
            for place in self._places(view.rule, path, name, wanted.style):
                yield from ((None, x) for x in self.files_at(place, bool(_is_folder(name))))
            for root in () if is_relative(name) else view.roots:
                if file := self.file_in(root, name):
                    yield root, file

    def _places(self, rule: Rule | None, path: str, name: str, style: str) -> Iterator[str]:
        config = self.configs.of(rule, path)
        if is_relative(name) or style == PATH:
            yield (place := beside(path, name))
            roots = [Root(0, folder) for folder in config.paths("rootDirs")]
            inner = [x for root in roots if (x := root.name_of(place))]
            yield from (join(root.folder, min(inner, key=len)) for root in roots if inner)
        elif not name.startswith("/"):
            yield from (mapped := matching(config.aliases, name))
            if config.base_url is not None and not mapped:
                yield normal_folder(join(config.base_url, name))
            yield from matching(self._other_aliases(rule, path, name), name)

    def _other_aliases(self, rule: Rule | None, path: str, name: str) -> list[Alias]:
        if name.startswith("#"):
            return self.configs.own_imports(path)
        first = name.partition("/")[0]
        try:
            is_strict = rule and rule.rule_class.kind in STRICT_KINDS
            is_own = is_strict and self.index.workspace.parse_label(f"@{first}//:_") == "//:_"
        except LabelError:
            return []
        return [Alias(f"{first}/*", "*")] if is_own else []

    def resolve(self, view: View, path: str, wanted: Import) -> Resolution:
        """A declaration file stands for the script beside it too."""
        found = super().resolve(view, path, wanted)
        if found.status is Status.FOUND and found.file.endswith(DECLARATIONS):
            bare, suffix = specifiers.split_suffix(found.file)
            script = bare + suffix.removeprefix(".d").replace("t", "j")
            if wanted.style == MODULE and self.files.is_on_disk(script) and view.sees(script):
                return found._replace(files=(found.file, script))
        return found

    def guess(self, view: View, path: str, wanted: Import, roots: Iterable[Root]) -> Resolution:
        """A path to no known file is taken for that of a generated one, and follows its package."""
        name = split_query(wanted.name)[0]
        if is_relative(name) or wanted.style == PATH:
            file = beside(path, name + _ANY_FILE * (wanted.style == FOLDER))
            is_inside = file and not path_fault(file)
            return Resolution(Status.FOUND, (file,)) if is_inside else Resolution(Status.OUTSIDE)
        found = {file: root for root in roots if (file := self.file_in(root, name))}
        if wanted.style != MODULE or not found:
            return Resolution(Status.OUTSIDE)
        status = Status.UNOWNED if len(found) == 1 else Status.AMBIGUOUS
        return Resolution(status, tuple(found), next(iter(found.values())))

    def spellings(
        self, view: View, path: str, old: Import, was: Resolution, file: str
    ) -> Iterator[Import]:
        yield old
        name, query = split_query(old.name)
        for new in self._names(view, path, old._replace(name=name), was.file, file):
            yield old._replace(name=new + query)

    def _names(self, view: View, path: str, old: Import, was: str, file: str) -> Iterator[str]:
        folder, name = posixpath.dirname(path), old.name
        if old.style == FOLDER:
            yield specifiers.relative(posixpath.dirname(file), folder) + "/"
            return
        places = list(specifiers.paths_for(file, name, was))
        if old.style == PATH:
            is_exact = posixpath.basename(name) == posixpath.basename(was)
            new = specifiers.relative(file if is_exact else places[0], folder)
            yield new if is_relative(name) else new.removeprefix("./")
            return
        if not is_relative(name):
            yield from self._aliased(view, path, name, file, places)
        for place in places:
            new = specifiers.relative(place, folder)
            if place != posixpath.dirname(file):
                yield new
            elif name.endswith("/") or not _is_folder(new) or _is_folder(name):
                yield new + "/" * name.endswith("/")

    def _aliased(self, view: View, path: str, old: str, file: str, places: list[str]) -> list[str]:
        """Those first that start as the old name does."""
        config = self.configs.of(view.rule, path)
        aliases = [*config.aliases, *self._other_aliases(view.rule, path, old)]
        aliases += [] if config.base_url is None else [Alias("*", join(config.base_url, "*"))]
        for root in filter(lambda root: root.only, view.roots):
            aliases += (
                Alias(root.prefix, root.folder),
                Alias(f"{root.prefix}/*", f"{root.folder}/*"),
            )
        names = [
            x.pattern for x in aliases if "*" not in x.target and file in self.files_at(x.target)
        ]
        for place in places:
            found = (x.name_of(place) for x in aliases if "*" in x.pattern)
            names += sorted(filter(None, found), key=lambda name: name.count("/"))
        start = old.partition("/")[0]
        return sorted((x for x in names if "*" not in x), key=lambda x: x.split("/")[0] != start)

    def file_stems(self, path: str) -> Collection[str]:
        """A folder's name is a stem of the files that stand for the folder."""
        if any(other.reads(path) for other in self.index.languages if other is not self):
            return ()
        folder, name = posixpath.split(path)
        folders = [folder] if stem(name) in ("index", "BUILD", "package") else []
        if self.reads(path):
            folders += (
                x for x in folders_above([path]) if self.files.is_on_disk(join(x, MANIFEST))
            )
        return {stem(name), *map(stem, folders)}

    def import_stems(self, path: str, wanted: Import) -> Collection[str]:
        name = split_query(wanted.name)[0]
        if not name:
            return ()
        if is_relative(name):
            is_plain = wanted.style == MODULE and self.files_at(beside(path, name))
            parts = [] if is_plain else name.split("/")
            return {stem(beside(path, name)), *map(stem, (x for x in parts if x.strip(".")))}
        places = [x for alias in self._aliases_at(path) if (x := alias.path_of(name)) is not None]
        return {stem(name.rstrip("/")), *(stem(normal_folder(x)) for x in places)}

    def may_import(self, path: str, text: str, stems: Collection[str]) -> bool:
        if super().may_import(path, text, stems) or _has_bare_dots(text):
            return True
        hiding = (x for x in self._aliases_at(path) if "*" not in posixpath.basename(x.target))
        return any(x.pattern.partition("*")[0] in text for x in hiding if stem(x.target) in stems)

    def _all_aliases(self, path: str) -> list[Alias]:
        """Under each tsconfig with which the source's own package compiles it."""
        label = self.files.label_at(path) if path else ""
        package = self.files.known.package(package_of(label)) if label else None
        rules = [x for x in package.rules.values() if "tsconfig" in x.attrs] if package else []
        configs = {self.configs.of(rule, path) for rule in (None, *rules)}
        return [*(x for each in configs for x in each.aliases), *self.configs.own_imports(path)]
