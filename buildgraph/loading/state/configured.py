"""What the files at a workspace's root decide: its settings, repositories and release of Bazel."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from buildgraph.loading.evaluation.inputs import CONTENT
from buildgraph.loading.files import Files
from buildgraph.loading.git.checkout import checkout_files
from buildgraph.loading.labels import in_label_order, parse_label, repository_of
from buildgraph.loading.options import Options
from buildgraph.loading.packages.store import Earlier, Store
from buildgraph.loading.releases.table import RULE_SETS

if TYPE_CHECKING:
    from buildgraph.loading.bazel.catalogue import Catalogue
    from buildgraph.loading.flags.workspace_rc import WorkspaceRc
    from buildgraph.loading.managers.locks import Locks
    from buildgraph.loading.releases.version import Version
    from buildgraph.loading.repositories.index import Repositories
    from buildgraph.loading.settings.settings_file import Settings
    from buildgraph.loading.setup import Declaring


class ConfiguredState:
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
        self._guessed_elsewhere: set[str] = set()
        """By the packages that another process loaded for us."""

    @property
    def settings(self) -> Settings:
        return self._setup.settings

    @property
    def repositories(self) -> Repositories:
        return self._setup.repositories

    @property
    def declaring(self) -> Declaring:
        return self._setup.declaring

    @property
    def local_folders(self) -> dict[str, str]:
        """By key, those of the repositories that lie inside the workspace."""
        return self._setup.local_folders

    @cached_property
    def locks(self) -> Locks:
        from buildgraph.loading.managers.locks import Locks

        return Locks(self._setup, self.files, self.remembered)

    @property
    def go_repositories(self) -> tuple[dict[str, str], dict[str, str]]:
        """Their keys: by module where a call gives that, and by Gazelle's name for the others."""
        return self._setup.go_repositories

    @property
    def version(self) -> Version:
        """That of the Bazel that it is for."""
        return self._setup.version

    @property
    def bazelrc(self) -> WorkspaceRc:
        return self._setup.features.bazelrc

    @property
    def rules_to_load(self) -> set[str]:
        """The rules and providers that the release takes only from their rule sets."""
        return self._setup.features.lacking.keys() & " ".join(RULE_SETS.values()).split()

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
        guessed = {name for x in self._store.loaded.values() for name in x.summary.guessed}
        return guessed | self._guessed_elsewhere | self._unreadable_hubs()

    def guesses_used_in(self, ids: Iterable[str] | None) -> set[str]:
        """Those of them that can have shaped these packages; by default, any that is loaded."""
        loaded = self._store.loaded
        records = loaded.values() if ids is None else filter(None, map(loaded.get, ids))
        return {name for x in records for name in x.summary.used_guesses} | self._unreadable_hubs()

    def _unreadable_hubs(self) -> set[str]:
        return self.locks.unreadable if "locks" in vars(self) else set()

    def parse_label(self, text: str, package: str = "//") -> str:
        return parse_label(text, package, self._setup.mapping(package))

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

    def setup_paths(self) -> list[str]:
        """At least the files that declare repositories, with all that they load, and .bazelrc's."""
        self._setup.local_folders, self._setup.deleted_packages  # noqa: B018 (They read them.)
        return sorted(each[1:] for each in self._setup.files.inputs if each[0] == CONTENT)

    def remembered(self, question: str, work_out: Callable[[], Any]) -> Any:
        """Plain data from the cache, for a question whose answer depends on no file."""
        return self._store.entries.remembered(question, work_out)

    @property
    def catalogue(self) -> Catalogue:
        """The rules and the other names that Bazel has built in."""
        return self._store.evaluator.catalogue
