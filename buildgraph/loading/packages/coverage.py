"""The packages that a change may edit, and those that its proof must see.

Editable are the packages of the main repository and of the local ones, and the top package of each
repository whose `build_file` is in the workspace. A shadow (ownership.py) is nobody's intention, so
it counts only if a package that counts names it.

Another repository on disk is never edited, but may name what is. One that was given a folder is
seen whole. Of what Bazel has fetched, only the packages that are reached count, and none of a
module whose dependencies do not lead back to the workspace.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable
from functools import cache, cached_property
from itertools import filterfalse

from buildgraph.loading.labels import package_id, repository_of
from buildgraph.loading.packages.ownership import Ownership
from buildgraph.loading.packages.record import Record
from buildgraph.loading.setup import Setup


class Coverage:
    def __init__(
        self,
        setup: Setup,
        ownership: Ownership,
        records: Callable[[Iterable[str]], list[Record]],
        packages_under: Callable[[str], list[str]],
    ) -> None:
        self._setup, self._ownership = setup, ownership
        self._records, self._packages_under = records, packages_under
        self._leads_back = cache(self._may_lead_back)

    @cached_property
    def is_main(self) -> bool:
        """Whether just the packages of `//...` are seen."""
        return self.seen == self._packages_under("//")

    @cached_property
    def editable(self) -> list[str]:
        if self._setup.local_folders:
            return list(filter(self._ownership.may_edit, self.seen))
        return self._starts

    @cached_property
    def _starts(self) -> list[str]:
        setup = self._setup
        tops = [package_id(repository, "") for repository in ("", *setup.local_folders)]
        ids = [package for top in tops for package in self._packages_under(top)]
        ids += (package_id(repository, "") for repository in setup.supplied_build_files)
        if not setup.local_folders:
            return sorted(ids)
        return sorted(filterfalse(self._ownership.is_shadow, dict.fromkeys(ids)))

    @cached_property
    def seen(self) -> list[str]:
        setup, found = self._setup, set(self._starts)
        if not setup.has_other_repositories:
            return self._starts
        for repository in setup.placed.keys() - setup.local_folders.keys():
            # The folder of a `new_local_repository` may be all of /usr.
            if self._leads_back(repository) and not setup.has_supplied_build_file(repository):
                found.update(self._packages_under(package_id(repository, "")))
        level = sorted(found)  # The cache is read quicker in the order in which it was written.
        while level:
            named = "\n".join([record.summary.packages for record in self._records(level)])
            level = list(filter(self._counts, set(named.split("\n")) - found - {""}))
            found.update(level)
        return sorted(found)

    def _counts(self, package: str) -> bool:
        return self._leads_back(repository_of(package)) and self._ownership.exists(package)

    def _may_lead_back(self, repository: str) -> bool:
        """Whether it is on disk, and could name something editable, directly or not."""
        pending, met = [repository], {repository}
        while pending:
            found = self._setup.find(key := pending.pop())
            if found and not found.stand_in:
                is_editable = not key or key in self._setup.local_folders
                if is_editable or (nameable := self._setup.nameable_in(key)) is None:
                    return True
                pending += set(nameable) - met
                met.update(pending)
        return False
