"""One state of a workspace: the disk, the disk under pending edits, or a revision.

It never changes, and loads nothing until it is asked. Questions about the whole main repository
are answered from the packages' summaries (record.py), without touching the packages themselves.

There are three sets of packages: those of `//...`, those that may be edited, and those that a proof
must see (coverage.py). A question about users or changes is asked of the last, unless `main_only`.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cache, cached_property, lru_cache
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from buildgraph.diagnostics import BuildgraphError, Span, TextReader
from buildgraph.loading.cache.derived import by_content, derived
from buildgraph.loading.evaluation.inputs import CONTENT, ENTRY, LISTING
from buildgraph.loading.files import FILE, DiskFiles, EditedFiles, Files, is_bzl_file, is_file, join
from buildgraph.loading.git.checkout import checkout_files
from buildgraph.loading.labels import in_label_order, package_of, parse_label, repository_of
from buildgraph.loading.model.targets import Package, Rule, Target
from buildgraph.loading.options import Options
from buildgraph.loading.packages.coverage import Coverage
from buildgraph.loading.packages.difference import Difference
from buildgraph.loading.packages.index import Index
from buildgraph.loading.packages.layout import BUILD_FILES, Layout
from buildgraph.loading.packages.ownership import Ownership
from buildgraph.loading.packages.record import Record
from buildgraph.loading.packages.store import BuildFiles, Earlier, Store

if TYPE_CHECKING:
    from buildgraph.loading.bazel.catalogue import Catalogue
    from buildgraph.loading.flags.workspace_rc import WorkspaceRc
    from buildgraph.loading.managers.locks import Locks
    from buildgraph.loading.model.edges import Edge
    from buildgraph.loading.releases.version import Version
    from buildgraph.loading.repositories.index import Repositories
    from buildgraph.loading.settings.settings_file import Settings
    from buildgraph.starlark.syntax import File
    from buildgraph.text.changes import Held

T = TypeVar("T")
_TEXTS_KEPT = 32
"""Each message about a file asks for its text again."""


class NoSuchPackage(BuildgraphError):
    def __init__(self, package_id: str) -> None:
        super().__init__(f"no such package '{package_id}': its folder has no BUILD file")
        self.package_id = package_id


class Workspace:
    def __init__(
        self,
        root: Path,
        options: Options | None = None,
        files: Files | None = None,
        earlier: Earlier | None = None,
    ) -> None:
        self.root = root
        self.options = options or Options()
        self.files = files or checkout_files(root)
        self._store = Store(root, self.files, self.options, earlier)
        self._setup = self._store.setup
        self._layout = Layout(self.files, self._setup)
        self._ownership = Ownership(self._setup, self.build_file)
        self._coverage = Coverage(self._setup, self._ownership, self._records, self.package_ids)
        self._origin = self
        self._edited_paths: frozenset[str] = frozenset()
        self._keeps_paths = False
        """Whether it is an edited state in which no file has come or gone."""
        self._build_files: dict[str, str | None] = {}
        self._packages_under = cache(self._walk)
        self.placeholder = cache(_placeholder)
        self._files_of = cache(self._list_files)
        self._index = cache(self._new_index)
        self.traced = cache(self.trace)
        self.read_text: TextReader = lru_cache(_TEXTS_KEPT)(self._read_text)
        self.syntax = cache(self._syntax)
        self.differing = cache(self._differing)

    @property
    def settings(self) -> Settings:
        return self._setup.settings

    @property
    def repositories(self) -> Repositories:
        return self._setup.repositories

    @cached_property
    def locks(self) -> Locks:
        from buildgraph.loading.managers.locks import Locks

        return Locks(self._setup, self.files, self.remembered)

    @property
    def version(self) -> Version:
        """That of the Bazel that it is for."""
        return self._setup.version

    @property
    def bazelrc(self) -> WorkspaceRc:
        return self._setup.features.bazelrc

    def is_set_up_by(self, paths: Iterable[str]) -> bool:
        """Whether any of these files has a say in the limits, or in what is left out."""
        _ = self._setup.left_out, self._setup.limits
        return not self._setup.files.inputs.isdisjoint(CONTENT + path for path in paths)

    @property
    def deleted_packages(self) -> frozenset[str]:
        return self._setup.deleted_packages

    def has_repository(self, name: str) -> bool:
        """Whether it is really on disk, which a stand-in is not."""
        found = self._setup.find(name)
        return found is not None and not found.stand_in

    @property
    def guessed_repositories(self) -> set[str]:
        """Those whose symbols were taken to be opaque, in the packages loaded so far."""
        found = {name for record in self._store.loaded.values() for name in record.summary.guessed}
        return found | self.locks.unreadable if "locks" in vars(self) else found

    def parse_label(self, text: str, package: str = "//") -> str:
        return parse_label(text, package, self._setup.mapping(package))

    def spell(
        self,
        label: str,
        path: str,
        *,
        like: str = "",
        readers: Iterable[str] = (),
        relative: bool = True,
    ) -> str | None:
        """How a file writes a label; None if it has no name for the label's repository.

        `like` is the text that stood there, whose repository prefix stays if it still fits.
        `readers` are the packages in which the text is resolved, if that is not the file's own: the
        callers of a macro, or a package that the file is about to be part of. Only a BUILD file
        gets `:name`, and none does without `relative`.
        """
        from buildgraph.loading.spelling import spell

        is_build_file = path.rpartition("/")[2] in BUILD_FILES or path in self._ownership.supplied
        readers = list(readers) or [self.package_at(path)]
        return spell(self._setup, label, readers, like, relative=relative and is_build_file)

    def canonical_label(self, label: str) -> str:
        """With Bazel's canonical name of its repository, less the marks: `rules_go+//go:go`."""
        return f"{self.canonical_name(repository_of(label))}//{label.partition('//')[2]}"

    def canonical_name(self, repository: str) -> str:
        return self._setup.canonical_name(repository)

    def in_order(self, labels: Iterable[str]) -> list[str]:
        """As Bazel lists them, which is by the canonical names of their repositories."""
        ordered = in_label_order(labels)
        if ordered and ordered[-1][0] == "@":
            ordered.sort(key=lambda label: self.canonical_name(repository_of(label)))
        return ordered

    def may_edit(self, label_or_package: str) -> bool:
        """Whether its package's BUILD file is, or would be, a file of the workspace's own."""
        return self._ownership.may_edit(package_of(label_or_package))

    def may_edit_file(self, path: str) -> bool:
        return self._ownership.may_edit_file(path)

    def setup_paths(self) -> list[str]:
        """At least the files that declare repositories, with all that they load, and .bazelrc's."""
        self._setup.local_folders, self._setup.deleted_packages  # noqa: B018 (They read them.)
        return sorted(each[1:] for each in self._setup.files.inputs if each[0] == CONTENT)

    def remembered(self, question: str, work_out: Callable[[], Any]) -> Any:
        """Plain data from the cache, for a question whose answer depends on no file."""
        return self._store.entries.remembered(question, work_out)

    # Files

    def _read_text(self, path: str) -> str | None:
        return self._setup.confinement.read_text(self.files, path)

    def path_of(self, label: str) -> str | None:
        """Where the file of a label is or would be; None if its repository is not on disk."""
        folder = self._layout.folder(label)
        return None if folder is None else join(folder, label.partition(":")[2])

    def own_path(self, label: str) -> str:
        """The same, but empty unless the workspace holds that place."""
        path = self.path_of(label)
        return path if path and self.may_edit_file(path) else ""

    def package_in(self, repository: str, folder: str) -> str | None:
        """The id that a folder has, or would have, as a package of a repository that holds it."""
        top = self.path_of(f"@{repository}//" if repository else "//")
        if top is None or (top and not f"{folder}/".startswith(f"{top}/")):
            return None
        return f"@{repository}" * bool(repository) + "//" + folder[len(top) :].lstrip("/")

    def labels_at(self, path: str) -> list[str]:
        """The label of a file in each editable repository that holds it, its owner's first."""
        return self._ownership.labels_at(path)

    def label_at(self, path: str, *, main_only: bool = False) -> str | None:
        """The label of a file, in the nearest package above it."""
        return next((x for x in self.labels_at(path) if not main_only or x[0] != "@"), None)

    def package_at(self, path: str) -> str:
        """The package in which a file's own labels are resolved: `@zlib//` for zlib.BUILD."""
        return self._ownership.package_at(path)

    def is_ignored(self, folder: str, repository: str = "") -> bool:
        return self._layout.is_ignored(repository, folder)

    def all_files(self, *, main_only: bool = False) -> list[str]:
        """The files of the repositories that may be edited."""
        if main_only or not self._setup.local_folders:
            return list(self._files_of("//"))
        tops = ["//", *(f"@{name}//" for name in self._setup.local_folders)]
        return sorted({path for top in tops for path in self._files_of(top)})

    def _list_files(self, top: str) -> list[str]:
        return sorted(
            join(folder, name)
            for _, folder, listing in self._layout.walk(top)
            for name, kind in listing.items()
            if kind == FILE
        )

    def starlark_files(self, *, main_only: bool = False) -> list[str]:
        """Their BUILD and .bzl files, loaded or not, and the files such as zlib.BUILD."""
        return (
            self._starlark_among(self.all_files(main_only=True))
            if main_only
            else list(self._starlark_files)
        )

    @cached_property
    def _starlark_files(self) -> list[str]:
        return sorted({*self._starlark_among(self.all_files()), *self._ownership.supplied})

    def _starlark_among(self, paths: list[str]) -> list[str]:
        return [p for p in paths if p.rpartition("/")[2] in BUILD_FILES or is_bzl_file(p)]

    def _syntax(self, path: str) -> File:
        from buildgraph.loading.evaluation.programs import source_text
        from buildgraph.starlark.parser import parse

        limits = self._setup.limits
        content = self._setup.confinement.read_starlark(self.files, path)
        return parse(source_text(content, path, limits), path, nesting=limits.nesting)

    # Packages

    def package_ids(self, under: str = "//") -> list[str]:
        """What `under/...` matches, in order."""
        return list(self._packages_under(under))

    def editable_package_ids(self) -> list[str]:
        """Those of the main and the local repositories, and of the files such as zlib.BUILD."""
        return list(self._coverage.editable)

    def seen_package_ids(self) -> list[str]:
        """Those, and the packages of other repositories on disk that could name one of theirs."""
        return list(self._coverage.seen)

    def _walk(self, under: str) -> BuildFiles:
        origin = self._origin
        if under == "//" and self._keeps_paths and self._setup.left_out == origin._setup.left_out:
            found = origin._packages_under(under)
        else:
            with self.options.observer.phase("find packages"):
                found = self._store.build_files(under)
        self._build_files |= found
        return found

    def build_file(self, package_id: str) -> str | None:
        """Its path, which takes no evaluation; None if there is no such package."""
        if package_id not in self._build_files:
            self._build_files[package_id] = self._layout.build_file(package_id)
        return self._build_files[package_id]

    def has_package(self, package_id: str) -> bool:
        """A repository that is not on disk may hold any package, and `bind()` fills //external."""
        if self.build_file(package_id):
            return True
        if package_id.endswith("//external") and self._setup.features.reads_workspace_file:
            return True
        return not self.has_repository(repository_of(package_id))

    def package(self, package_id: str) -> Package:
        record = self._store.loaded.get(package_id)
        return record.package if record else self.packages([package_id])[0]

    def packages(self, ids: Iterable[str] | None = None) -> list[Package]:
        """By default, those of the main repository. Asking for many at once is quicker."""
        ids = self.package_ids() if ids is None else list(ids)
        self._store.prefetch(self._records(ids))
        loaded = self._store.loaded
        return [loaded[x].package if x in loaded else self.placeholder(x) for x in ids]

    def _records(self, ids: Iterable[str] | None = None) -> list[Record]:
        """Of those that are on disk."""
        if ids is None:
            return self._all_records
        wanted = {}
        for package_id in ids:
            if path := self.build_file(package_id):
                wanted[package_id] = path
            elif not self.has_package(package_id):
                raise NoSuchPackage(package_id)
        return self._store.records(wanted)

    @cached_property
    def _all_records(self) -> list[Record]:
        return self._store.records(self._packages_under("//"))

    def derived(self, question: str, ids: list[str], work_out: Callable[[Package], T]) -> list[T]:
        """Plain data about each of these packages, in any order, from the cache if it is there."""
        entries = self._store.entries
        if not entries.writes:
            return list(map(work_out, self.packages(ids)))
        return derived(entries, question, self._records(ids), work_out)

    def by_content(
        self, question: str, paths: Iterable[str], work_out: Callable[[str], T]
    ) -> dict[str, T]:
        """Plain data that depends on one file's content alone, from the cache if it is there."""
        contents = {path: self.files.read(path) or b"" for path in paths}
        return by_content(self._store.entries, question, contents, work_out) if contents else {}

    def target(self, label: str) -> Target | None:
        package_id = package_of(label)
        return self.package(package_id).target(label) if self.has_package(package_id) else None

    def trace(self, package_id: str) -> Package:
        """The package with the origin of every string, and the calls that made every target.

        `traced` gives the same, and keeps it.
        """
        path = self.build_file(package_id)
        return self._store.traced(package_id, path) if path else self.package(package_id)

    def calls_of(self, rule: Rule) -> list[Span]:
        """From the call in the BUILD file down to that of the rule."""
        # A package outlives an edit of a literal that it never ran, but its offsets do not.
        if any(path in self._edited_paths for path, _, _ in rule.inner_calls):
            rule = self.traced(package_of(rule.label)).rules.get(rule.label, rule)
        return [rule.span, *map(Span._make, rule.inner_calls)]

    def definitions(self, label: str) -> list[Edge]:
        """The labels in the rules, aspects and transitions that a .bzl file defines, traced."""
        return self._store.definitions(label)

    @property
    def catalogue(self) -> Catalogue:
        """The rules and the other names that Bazel has built in."""
        return self._store.evaluator.catalogue

    # Answers from summaries

    def kinds(self, ids: Iterable[str] | None = None) -> dict[str, str]:
        """The kind of every rule of these packages, as in `cc_library rule`, by label, in order."""
        summaries = [r.summary for r in self._records(ids) if r.summary.rules]
        labels = chain.from_iterable(summary.rules.split("\n") for summary in summaries)
        return dict(zip(labels, chain.from_iterable(s.kinds for s in summaries), strict=True))

    def rule_kinds(self, ids: Iterable[str]) -> dict[str, set[str]]:
        """The kinds of rules that each of these packages has."""
        return {record.summary.id: set(record.summary.kinds) for record in self._records(ids)}

    @cached_property
    def all_kinds(self) -> Mapping[str, str]:
        return self.kinds()

    def broken(self, ids: Iterable[str] | None = None, *, rejected: bool = False) -> list[Package]:
        """The packages that have errors or, if asked, `rejections`."""
        return [
            record.package
            for record in self._records(ids)
            if record.summary.has_errors or (rejected and record.summary.has_rejections)
        ]

    def _covered(self, main_only: bool) -> list[Record]:
        return self._all_records if main_only else self._seen_records

    @cached_property
    def _seen_records(self) -> list[Record]:
        return self._records(None if self._coverage.is_main else self._coverage.seen)

    def _new_index(self, main_only: bool) -> Index:
        if not main_only and self._coverage.is_main:
            return self._index(True)
        return Index([record.summary for record in self._covered(main_only)])

    def packages_using(self, labels: Iterable[str], *, main_only: bool = False) -> list[str]:
        """At least the packages that name any of these labels, in any way."""
        labels, index = set(labels), self._index(main_only)
        return sorted(({*map(package_of, labels)} & index.ids) | index.users(labels))

    def packages_naming(self, ids: Iterable[str], *, main_only: bool = False) -> list[str]:
        """At least the packages that name any label of these packages."""
        ids, index = set(ids), self._index(main_only)
        users = (user for x in ids for found in index.labels_in(x).values() for user in found)
        return sorted({*users, *ids & index.ids})

    def labels_named_in(self, package_id: str, *, main_only: bool = False) -> dict[str, list[str]]:
        """At least the labels of a package that other packages name, each with those packages."""
        return self._index(main_only).labels_in(package_id)

    def loose_labels(self, *, main_only: bool = False) -> set[str]:
        """At least the labels that a package names, but for its own and the rules of `//...`."""
        return self._index(main_only).labels_other_than(self.all_kinds)

    def packages_reading(self, paths: Iterable[str], *, main_only: bool = False) -> list[str]:
        """The packages whose evaluation read, or looked for, any of these files."""
        inputs, of_loads = set(), set()
        for path in paths:
            inputs |= {CONTENT + path, ENTRY + path, LISTING + path.rpartition("/")[0]}
            of_loads.add((CONTENT if is_file(self.files, path) else ENTRY) + path)
        reads_shared = cache(lambda shared: not of_loads.isdisjoint(shared))
        return [
            record.summary.id
            for record in self._covered(main_only)
            if not inputs.isdisjoint(record.summary.inputs) or reads_shared(record.shared_inputs)
        ]

    # Other states

    def edited(self, changes: Mapping[str, Held]) -> Workspace:
        """The state after some files are written or, for None, deleted. The disk is not touched."""
        files = EditedFiles(self.files, changes)
        difference = Difference(self.files, files, changes)

        def unaffected(wanted: BuildFiles) -> dict[str, Record]:
            same = {x: path for x, path in wanted.items() if self.build_file(x) == path}
            return {x: r for x, r in self._store.known(same).items() if not difference.affects(r)}

        after = Workspace(self.root, self.options, files, unaffected)
        after._origin, after._edited_paths = self._origin, self._edited_paths.union(changes)
        after._keeps_paths = all(
            is_file(files, path) and is_file(self._origin.files, path)
            for path in after._edited_paths
        )
        in_all = Difference(self._origin.files, files, after._edited_paths)
        after._store.sharing = self._store.sharing._replace(edited=in_all.changed)
        return after

    def _differing(self, other: Workspace, *, main_only: bool = False) -> Sequence[str]:
        """At least the packages that differ, or are in one of the two only."""
        old, new = sorted(
            [self, other], key=lambda w: (len(w._edited_paths), not isinstance(w.files, DiskFiles))
        )
        paths = old._edited_paths | new._edited_paths if old._origin is new._origin else None
        difference = Difference(old.files, new.files, paths)
        was, now = (w._packages_under("//").items() for w in (old, new))
        records, moved = old._covered(main_only), {package_id for package_id, _ in was ^ now}
        if not main_only and not (old._coverage.is_main and new._coverage.is_main):
            # A package may come into sight, or leave it, and be the same all the while.
            ids = {*old._coverage.seen, *new._coverage.seen}
            others = ids.difference(package_id for package_id, _ in was)
            moved = moved & ids | {x for x in others if old.build_file(x) != new.build_file(x)}
            new_in_sight = filter(old.build_file, ids.difference(old._coverage.seen))
            records = [*records, *old._records(new_in_sight)]
        return sorted({*moved, *(r.summary.id for r in records if difference.affects(r))})


def _placeholder(package_id: str) -> Package:
    """A package of a repository that is not on disk."""
    package = Package(package_id, "")
    package.opaque = True
    return package
