"""Resolution for the languages whose imports are paths, tried in one root after another."""

from __future__ import annotations

import posixpath
from collections.abc import Iterable, Iterator, Sequence
from functools import cache, lru_cache
from typing import TYPE_CHECKING

from buildgraph.languages.language import Import, Language, Need, Resolution, Root, Status
from buildgraph.languages.rule_files import (
    execution_path,
    folder_in_package,
    is_unseen,
    normal_folder,
    repository_folder,
    strings_of,
)
from buildgraph.languages.views import View
from buildgraph.loading.labels import package_of
from buildgraph.loading.model.targets import Rule

if TYPE_CHECKING:
    from buildgraph.languages.index import Index, ResolvedImport

WORKSPACE_ROOT = Root(0, "")
_OUTSIDE = Resolution(Status.OUTSIDE)


class PathLanguage(Language):
    def __init__(self, index: Index) -> None:
        super().__init__(index)
        self.file_in = cache(self._file_in)

    def candidates(
        self, view: View, path: str, wanted: Import
    ) -> Iterator[tuple[Root | None, str]]:
        """The files that the name could give, seen or not, in the order of the search."""
        for root in (WORKSPACE_ROOT, *view.roots):
            if file := self.file_in(root, wanted.name):
                yield root, file

    def _file_in(self, root: Root, name: str) -> str:
        path = root.path_of(name)
        if not path or self.files.origin(path) is None:
            return ""
        return path if root.only is None or self._provided_as(path) in root.only else ""

    def _provided_as(self, file: str) -> str:
        """A file that is named after a schema is there for those who depend on the schema."""
        origin = self.files.origin(file)
        return execution_path(origin) if origin and not self.files.rule(origin) else file

    def resolve(self, view: View, path: str, wanted: Import) -> Resolution:
        if not wanted.name:
            return Resolution(Status.AMBIGUOUS)
        seen: dict[str, Root | None] = {}
        hidden: dict[str, Root | None] = {}
        always = False
        for root, file in self.candidates(view, path, wanted):
            is_sure = self._sees(view, file, always=True)
            if is_sure or self._sees(view, file, always=False):
                seen.setdefault(file, root)
                always = is_sure and (not root or root.always)
                if always and (not (root and root.rank) or view.tracks(file)):
                    break
            elif not seen:
                hidden.setdefault(file, root)
        passed = next(iter(hidden)) if hidden else ""
        if not seen:
            return Resolution(Status.UNOWNED, (passed,), hidden[passed]) if passed else _OUTSIDE
        status = Status.FOUND if len(seen) == 1 else Status.AMBIGUOUS
        return Resolution(status, tuple(seen), next(iter(seen.values())), True, always, passed)

    def _sees(self, view: View, file: str, *, always: bool) -> bool:
        return view.sees(file, always=always) or view.sees(self._provided_as(file), always=always)

    def guess(self, view: View, path: str, wanted: Import, roots: Iterable[Root]) -> Resolution:
        found = {file: root for root in roots if (file := self.file_in(root, wanted.name))}
        if not found:
            return _OUTSIDE
        # What we cannot read may well have a file of its own with so short a name.
        is_clear = len(found) == 1 and ("/" in wanted.name or not view.has_unseen)
        status = Status.UNOWNED if is_clear else Status.AMBIGUOUS
        return Resolution(status, tuple(found), next(iter(found.values())))

    def spellings(
        self, view: View, path: str, old: Import, was: Resolution, file: str
    ) -> Iterator[Import]:
        plain = Root(0, repository_folder(self.files.label_at(file) or "//"))
        kind = was.root or WORKSPACE_ROOT
        roots = sorted(
            (root for root in view.roots if root.rank),
            key=lambda root: (
                root.rank != kind.rank,
                root.prefix != kind.prefix,
                -len(root.folder),
            ),
        )
        if not kind.rank:
            roots.insert(0, plain if kind.folder else WORKSPACE_ROOT)
        for root in (*roots, plain):
            if name := root.name_of(file):
                yield old._replace(name=name)

    def needs(self, use: ResolvedImport) -> list[Need]:
        found = use.found
        is_clear = found.status is not Status.AMBIGUOUS
        needed = found.files[:1] if is_clear else () if self.is_textual else found.files
        owners = [(x, file) for file in needed for x in self.index.owners(file) if self.builds(x)]
        public = {x.label: 1 for x, at in owners if at in self.files.of(x, self.public_attributes)}
        if not public:
            return []
        label = self.files.label_at(found.file)
        # A target that only an opaque macro declares may be the one that provides the file.
        others = (*(x.label for x, _ in owners), package_of(label))
        return [Need(label if is_clear else use.wanted.name, tuple(public), others)]

    def is_idle(self, view: View, label: str, uses: Sequence[ResolvedImport]) -> bool:
        listed, actuals = self.files.of, self.files.known.actuals(label)
        libraries = [each for each in actuals if isinstance(each, Rule) and self.builds(each)]
        if not actuals or libraries != actuals or any("exports" in x.attrs for x in libraries):
            return False
        files = {file for library in libraries for file in listed(library)}
        is_public = all(listed(x, self.public_attributes) for x in libraries)
        if any(map(is_unseen, files)) or not is_public:
            return False
        if not self.is_textual:
            return all(files.isdisjoint(use.found.files) for use in uses)
        provisions = (view.views.provision(x.label) for x in libraries)
        roots = {root for each in provisions for root in each.roots if root.rank}
        # An import that was not found may rest on an option that only the toolchain gives.
        names = set(map(posixpath.basename, files))
        return not any(
            not files.isdisjoint(found.files) or found.root in roots
            if found.files
            else posixpath.basename(wanted.name) in names
            for _, _, wanted, found in uses
        )

    def repository_root(self, rule: Rule) -> list[Root]:
        return [Root(0, folder)] if (folder := repository_folder(rule.label)) else []

    def virtual_root(self, rule: Rule, rank: int, of: str, strip: str, prefix: str) -> list[Root]:
        """The folder of links that Bazel makes for the files `of`, if they have a prefix."""
        if not strings_of(rule, strip, prefix):
            return []
        stripped, added = strings_of(rule, strip), strings_of(rule, prefix)
        default = (
            rule.rule_class.attributes[strip].default if strip in rule.rule_class.attributes else ""
        )
        only = frozenset(self.files.of(rule, (of,)))
        return [
            Root(rank, folder_in_package(rule, folder), normal_folder(name), only)
            for folder in stripped or [default or ""]
            for name in added or [""]
        ]


@lru_cache(64)
def beside(path: str) -> Root:
    return Root(0, posixpath.dirname(path))
