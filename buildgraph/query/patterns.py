"""Target patterns: `//a:b`, `//a:all`, `//a:*`, `//a/...`, and their relative forms."""

from __future__ import annotations

from collections.abc import Collection, Iterable
from typing import TYPE_CHECKING, NamedTuple

from buildgraph.diagnostics import Diagnostic, UsageError, suggestion
from buildgraph.loading import model
from buildgraph.loading.files import join
from buildgraph.loading.labels import (
    LabelError,
    folder_of,
    in_label_order,
    is_within,
    name_of,
    package_of,
    parse_label,
    path_fault,
    repository_of,
)
from buildgraph.query.lookup import Lookup

if TYPE_CHECKING:
    from buildgraph.loading.workspace import Workspace

_WILDCARDS = ("all", "*", "all-targets")


class Pattern(NamedTuple):
    package: str
    name: str
    """Of a target, or one of the wildcards."""
    is_wildcard: bool = False
    recursive: bool = False
    is_absolute: bool = True
    """Then a target that has the name of the wildcard wins over it."""

    @property
    def rules_only(self) -> bool:
        return self.name == "all"

    @property
    def is_every_rule(self) -> bool:
        return self.recursive and self.rules_only and self.package == "//"

    def matches(self, label: str) -> bool:
        """By its label alone, whatever kind of target that is."""
        if self.recursive:
            return is_within(package_of(label), self.package)
        if self.is_wildcard:
            return package_of(label) == self.package
        return label == f"{self.package}:{self.name}"


def check_pattern(text: str) -> None:
    """Raises LabelError for a pattern that is malformed."""
    _parse(text, "//", None)


def parse_pattern(text: str, workspace: Workspace, package: str = "//") -> Pattern:
    """`package` is the folder that a relative pattern starts from, which need be no package."""
    try:
        return _parse(text, package, workspace)
    except LabelError as error:
        raise UsageError(str(error)) from None


def _parse(text: str, package: str, workspace: Workspace | None) -> Pattern:
    completed = text.endswith("/") and not text.endswith("//") and text != "/"  # By the shell.
    place, colon, name = (text[:-1] if completed else text).partition(":")
    recursive = place == "..." or place.endswith("/...")
    if recursive:
        if colon and name not in _WILDCARDS:
            raise LabelError(f"invalid pattern '{text}': only :all or :* may follow '...'")
        place, colon, name = place[:-3], ":", name or "all"
        place = place if place.endswith("//") or place == "/" else place.removesuffix("/")
    if text.startswith("*") or not text:
        raise LabelError(f"invalid pattern '{text}': ':*' names the targets of this package")
    is_absolute = place.startswith(("//", "@"))
    if not is_absolute:
        if colon and place[1:].endswith("/"):  # As in `app/:x`, where the shell completed `app/`.
            place = place[:-1]
        if place.startswith("./") or (colon and place == "."):
            place = place[2:]
        if place and (fault := path_fault(place)):
            raise LabelError(f"invalid pattern '{text}': a relative path {fault}")
        folder = join(folder_of(package), place)
        if not colon:
            return _nearest_target(folder, workspace)
        place = f"{package.partition('//')[0]}//{folder}"
    try:
        label = (workspace.parse_label if workspace else parse_label)(place + colon + name)
    except LabelError as error:
        raise LabelError(str(error).replace(f"'{place}{colon}{name}'", f"'{text}'", 1)) from None
    return Pattern(package_of(label), name_of(label), name in _WILDCARDS, recursive, is_absolute)


def _nearest_target(path: str, workspace: Workspace | None) -> Pattern:
    """A bare path is a package's own target, or else a target of the nearest package above."""
    if (
        workspace
        and not workspace.has_package("//" + path)
        and (label := workspace.label_at(path, main_only=True))
    ):
        return Pattern(package_of(label), name_of(label))
    return Pattern("//" + path, path.rpartition("/")[2])


class Expander:
    """Gives the labels that patterns name, and reports to a `Lookup` what it cannot find."""

    def __init__(self, lookup: Lookup, *, as_used: bool = False) -> None:
        """`as_used` takes a wildcard over an absent repository for the labels that are in use."""
        self._lookup, self._as_used = lookup, as_used
        self._workspace = lookup.workspace
        self.kinds: dict[str, str] = {}
        """Of the rules that came from the index, whose packages may never be read."""
        self.every_rule: Collection[str] = ()
        """In the order of their labels, once `//...` has been expanded."""
        self.unseen: set[str] = set()
        """The labels that were named, and that only may exist."""
        self.unlisted: set[str] = set()
        """The absent repositories of which wildcards gave the labels in use."""

    def labels(self, pattern: Pattern) -> Iterable[str]:
        label = f"{pattern.package}:{pattern.name}"
        if pattern.is_wildcard and self._as_used and not self._lookup.is_on_disk(label):
            return list(filter(pattern.matches, self._used(repository_of(label))))
        if pattern.recursive:
            return self._within(pattern)
        if not pattern.is_wildcard:
            target = self._lookup.find(label)
            if isinstance(target, model.UnseenTarget):
                self.unseen.add(label)
            return [label] if target else []
        if not self._is_listable(pattern.package):
            return []
        package = self._lookup.package(pattern.package)
        if package is None:
            self._lookup.report(Diagnostic(self._lookup.no_such_package(pattern.package)))
            return []
        self._lookup.report(*self._lookup.faults(package))
        if pattern.is_absolute and (label in package.rules or label in package.declared):
            return [label]
        return package.rules if pattern.rules_only else package.targets

    def _used(self, repository: str) -> set[str]:
        """The labels of a repository on which the workspace, or one of those labels, depends."""
        self.unlisted.add(f"@{repository}")
        workspace, prefix = self._workspace, f"@{repository}//"
        named = (label for label in workspace.loose_labels() if label.startswith(prefix))
        users = workspace.packages(workspace.packages_using(named))
        rules = [rule for package in users for rule in package.rules.values()]
        used: set[str] = set()
        while rules:
            new = {label for label in rules.pop().dependencies() if label.startswith(prefix)} - used
            used |= new
            rules += (each for each in map(self._lookup.peek, new) if isinstance(each, model.Rule))
        return used

    def _packages_under(self, top: str) -> list[str]:
        if not self._is_listable(top):
            return []
        found = self._workspace.package_ids(top)
        if not found:
            hint = suggestion(top, self._workspace.package_ids(top.partition("//")[0] + "//"))
            self._lookup.report(Diagnostic(f"no targets found beneath '{top}'{hint}"))
        return found

    def _is_listable(self, package_id: str) -> bool:
        if package_id == "//external":
            self._lookup.report(Diagnostic("the targets of //external cannot be listed"))
            return False
        name = repository_of(package_id)
        if name and not self._workspace.has_repository(name):
            message = f"the targets of {package_id} cannot be listed: @{name} is not on disk"
            self._lookup.report(Diagnostic(f"{message} (see --override_repository)"))
            return False
        return True

    def _within(self, pattern: Pattern) -> Iterable[str]:
        package_ids, rules_only = self._packages_under(pattern.package), pattern.rules_only
        if rules_only and not repository_of(pattern.package):
            return self._indexed(None if pattern.is_every_rule else package_ids)
        labels: list[str] = []
        for package in self._workspace.packages(package_ids):
            self._lookup.report(*self._lookup.faults(package))
            labels += package.rules if rules_only else package.targets
        return labels

    def _indexed(self, package_ids: list[str] | None) -> Iterable[str]:
        """The rules of these packages, or of all, from their summaries."""
        if package_ids is None:
            kinds = self.every_rule = self._workspace.all_kinds
        else:
            kinds = self._workspace.kinds(package_ids)
        self.kinds.update(kinds)
        for package in self._workspace.broken(package_ids, rejected=self._lookup.refuse_rejected):
            self._lookup.report(*self._lookup.faults(package))
        return kinds


def expand(
    workspace: Workspace, patterns: Iterable[str], package: str = "//", skip_manual: bool = False
) -> list[str]:
    """What a command line's patterns name, where one that starts with `-` takes targets away."""
    lookup = Lookup(workspace)
    expander = Expander(lookup)
    found: set[str] = set()
    for text in patterns:
        pattern = parse_pattern(text.removeprefix("-"), workspace, package)
        labels = expander.labels(pattern)
        lookup.check()
        if text.startswith("-"):
            found.difference_update(labels)
        elif skip_manual and pattern.is_wildcard:
            lookup.load(map(package_of, labels))
            found.update(label for label in labels if not _is_manual(lookup.peek(label)))
        else:
            found.update(labels)
    return in_label_order(found)


def _is_manual(target: model.Target | None) -> bool:
    from buildgraph.query.values import is_manual

    return isinstance(target, model.Rule) and is_manual(target)
