"""What a check is shown: the part of a workspace to look at, and what all checks share."""

from __future__ import annotations

from collections.abc import Callable, Collection, Container, Iterable, Iterator
from contextlib import suppress
from functools import cached_property
from typing import TYPE_CHECKING

from buildgraph.check.changed_files import ChangedFiles, is_in_inner_workspace, is_starlark
from buildgraph.check.finding import Finding, Sighting
from buildgraph.check.locator import Locator
from buildgraph.check.settings import check_settings
from buildgraph.diagnostics import BuildgraphError, Diagnostic, Note
from buildgraph.graph.walk import reachable
from buildgraph.loading.files import is_file, join
from buildgraph.loading.labels import folder_of, package_of
from buildgraph.loading.model.edges import Edge
from buildgraph.loading.model.targets import Package, Rule
from buildgraph.loading.releases.features import Features
from buildgraph.loading.releases.version import VERSION_FILES
from buildgraph.loading.repositories.root import REPOSITORY_FILES
from buildgraph.validate.fault import Fault, FaultKind
from buildgraph.validate.faults import Faults
from buildgraph.validate.region import Region
from buildgraph.validate.validators import find_faults

if TYPE_CHECKING:
    from buildgraph.check.libraries import JudgedLibraries
    from buildgraph.loading.workspace import Workspace

_SHAPE_EVERYTHING = {".bazelignore", "REPO.bazel", *VERSION_FILES}


class Scope:
    def __init__(
        self,
        workspace: Workspace,
        paths: Collection[str] | None = None,
        before: Workspace | None = None,
    ) -> None:
        """`paths` are the files that changed since `before`; None looks at the whole workspace."""
        self.workspace = workspace
        self.settings = check_settings(workspace)
        self.faults = Faults(workspace)
        self.known = self.faults.known
        self.locator = Locator(workspace)
        self.notes: list[str] = []
        """What the checks say about themselves."""
        self.accepted: Container[tuple[str, str, str]] = ()
        """The baseline's entries, for a check that can save work on them."""
        self.passed_over: set[tuple[str, str]] = set()
        """Each a check, and a rule of `packages` that it had no need to look at."""
        self.changes: ChangedFiles | None = None
        """None if the whole workspace is looked at."""
        if paths is not None and {*_SHAPE_EVERYTHING, self.settings.baseline}.isdisjoint(paths):
            is_stricter = _is_stricter(workspace, paths, before)
            self.changes = None if is_stricter else ChangedFiles(workspace, self.faults, paths)

    @cached_property
    def packages(self) -> list[Package]:
        """The packages that are checked whole."""
        ids = sorted(self.changes.own) if self.changes else self.workspace.package_ids()
        return self._load(ids)

    @cached_property
    def users(self) -> list[Package]:
        """Other packages, in which only the labels count that the change concerns."""
        if self.changes is None:
            return []
        return self._load([x for x in self.changes.impact.users if x not in self.changes.own])

    def _load(self, ids: list[str]) -> list[Package]:
        return self.workspace.packages([name for name in ids if not self.settings.excludes(name)])

    @cached_property
    def libraries(self) -> JudgedLibraries:
        from buildgraph.check.libraries import JudgedLibraries

        return JudgedLibraries(self.workspace)

    def leading_to(self, packages: Iterable[str]) -> set[str]:
        """At least these packages and those from which a chain of labels leads to them."""
        return reachable(
            packages, lambda package: self.workspace.packages_naming([package], main_only=True)
        )

    def rules(self) -> Iterator[Rule]:
        """The rules of `packages`, but for opaque ones."""
        rules = (rule for package in self.packages for rule in package.rules.values())
        return (rule for rule in rules if not rule.rule_class.opaque)

    def holds(self, subject: str) -> bool:
        """Whether a target, package or file is checked whole."""
        if self.changes is None:
            return True
        if not is_label(subject) and (is_starlark(subject) or subject == ".bazelrc"):
            return subject in self.changes.paths  # Its package's check does not read it.
        return subject in self.changes.paths or self.package_of(subject) in self.changes.own

    def is_left_out(self, subject: str) -> bool:
        """Whether it is excluded, or lies in a workspace within this one, where labels mean
        something else."""
        path = join(folder_of(subject), "BUILD") if is_label(subject) else subject
        bounds = self.workspace.options.bounds
        if is_in_inner_workspace(self.workspace.files, path, bounds.markers if bounds else ()):
            return True
        return bool(self.settings.exclude) and self.settings.excludes(self.package_of(subject))

    def covers(self, use: Edge | Fault) -> bool:
        if self.changes is None or self.holds(use.source):
            return True
        if not is_label(use.source):
            return package_of(use.target) in self.changes.changed
        # A fault of an attribute as a whole shows only in a rule that the change concerns.
        return not is_label(use.target) or self.changes.impact.concerns(use.target)

    def is_given(self, path: str) -> bool:
        return self.changes is None or path in self.changes.paths

    @cached_property
    def starlark_files(self) -> list[str]:
        """The BUILD, .bzl and repository files that are there, of those that were given."""
        if self.changes:
            paths = sorted(filter(is_starlark, self.changes.paths))
        else:
            paths = [*REPOSITORY_FILES, *self.workspace.starlark_files(main_only=True)]
        return [path for path in paths if is_file(self.workspace.files, path)]

    def package_of(self, subject: str) -> str:
        label = subject if is_label(subject) else self.workspace.label_at(subject, main_only=True)
        return package_of(label or "//")

    @cached_property
    def region(self) -> Region:
        changes = self.changes
        users = changes.impact.rules_in(self.users) if changes else []
        region = Region.of(self.faults, self.packages, users)
        region.users = self.users
        region.has_setting_files = not changes or changes.may_concern_settings()
        if changes:
            # A cycle through some packages keeps to those that lead to them, as the index knows.
            region.within = lambda: self.leading_to(changes.own)
        return region

    def faults_of_kind(self, *kinds: FaultKind) -> list[Fault]:
        return [fault for fault in find_faults(self.region, kinds) if self.covers(fault)]

    def finding(
        self,
        fault: Fault,
        hint: Callable[[Scope, Fault], str] = lambda scope, fault: "",
        notes: Callable[[Scope, Fault], list[Note]] = lambda scope, fault: [],
    ) -> Finding:
        """A fault as a finding. `hint` gives the end of its message."""

        def locate() -> list[Sighting]:
            message = fault.message + hint(self, fault)
            if fault.span:
                return [Sighting(Diagnostic(message, fault.span))]
            return self.locator.of_label(*fault[1:4], message, *fault.notes, *notes(self, fault))

        return Finding(fault.source, fault.target or fault.attribute, locate)


def _is_stricter(workspace: Workspace, paths: Collection[str], before: Workspace | None) -> bool:
    """With no earlier state, all that a changed .bazelrc says is taken to be new."""
    if before is None:
        words = (word for section in workspace.bazelrc.sections.values() for word in section)
        read = {word.span.path for word in words if word.span}
        if not (given := read.intersection(paths)):
            return False
        before = workspace.edited(dict.fromkeys(given, b""))
    with suppress(BuildgraphError):  # The change may be what mends the file.
        return bool(Features(workspace.bazelrc).demands - Features(before.bazelrc).demands)
    return True


def is_label(subject: str) -> bool:
    return subject.startswith(("//", "@"))
