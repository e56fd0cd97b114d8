"""Two things with one name or one path, of which loading reports neither."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from functools import cache, partial
from typing import TYPE_CHECKING

from buildgraph.diagnostics import Span
from buildgraph.graph.users import Users
from buildgraph.languages.c.linking import is_shared_library
from buildgraph.loading.files import folders_above, is_file
from buildgraph.loading.labels import (
    name_of,
    package_id,
    package_of,
    path_in_repository,
    repository_of,
)
from buildgraph.loading.model.edges import EdgeKind
from buildgraph.loading.model.targets import Rule
from buildgraph.validate.fault import Fault, FaultKind
from buildgraph.validate.file_sets import is_native
from buildgraph.validate.implementations import Implementations
from buildgraph.validate.unchecked import Unchecked

if TYPE_CHECKING:
    from buildgraph.validate.delta import Delta
    from buildgraph.validate.faults import Faults
    from buildgraph.validate.region import Region


def find(region: Region) -> Iterator[Fault | Unchecked]:
    """Only a change is looked at, since such a workspace builds so long as it is built in parts."""
    faults, delta = region.faults, region.delta
    if delta is None:
        return
    yield from _in_reserved_folders(delta)
    was, now = _Outputs(delta.before), _Outputs(faults)
    for rule in region.rules:
        old = delta.old_rule(rule.label)
        had = {old.label, *old.outputs} if old else set()
        for label in sorted({rule.label, *rule.outputs} - had):
            if _hides_file(delta.before, faults, label):
                message = f"{rule.label} would hide the source file {label} from its users"
                yield Fault(FaultKind.NAME_CLASH, rule.label, "name", label, message)
        clashes = list(_clashes(now, rule)) if not old or _made(old) != _made(rule) else []
        if clashes and len(clashes) > len(list(_clashes(was, old) if old else ())):
            yield from clashes
        if rule.rule_class.definition and not (old and _stays_with_its_peers(delta, old, rule)):
            yield from _undeclared_clashes(faults, rule)


def _clashes(outputs: _Outputs, rule: Rule) -> Iterator[Fault]:
    for label in _made(rule):
        fault = partial(Fault, FaultKind.NAME_CLASH, rule.label, "name", label)
        for other in outputs.makers(package_of(label)).get(label, ()):
            if other != rule.label:
                yield fault(f"{rule.label} and {other} would both make {label}")
        if label in (rule.label, *rule.outputs) and (path := outputs.nested(label)):
            yield fault(f"the outputs {label} and {path} conflict: one is a folder of the other")


def _hides_file(before: Faults, after: Faults, label: str) -> bool:
    path = after.workspace.path_of(label)
    is_there = path is not None and is_file(after.workspace.files, path)
    target = before.likely.target(label) if is_there else None
    return target is not None and target.kind == "source file"


def _made(rule: Rule) -> list[str]:
    """The files that building a rule is known to make."""
    is_program = rule.rule_class.executable and not rule.rule_class.definition
    is_shared = rule.attrs.get("linkshared") if is_program else is_native(rule, "cc_shared_library")
    if is_shared and not is_shared_library(rule.label):
        name = rule.attrs.get("shared_lib_name") or f"lib{name_of(rule.label)}.so"
        return [f"{package_of(rule.label)}:{name}"] if isinstance(name, str) else []
    if is_program:
        return [rule.label]
    if is_native(rule, "cc_library") and rule.attrs.get("srcs"):
        start = f"{package_of(rule.label)}:lib{name_of(rule.label)}"
        archives = [] if rule.value("alwayslink") else [f"{start}.a"]
        return archives + ([] if rule.value("linkstatic") else [f"{start}.so"])
    return list(rule.outputs) if "outs" in rule.attrs else []


class _Outputs:
    """The files that the packages of one state are known to make, and the folders of those."""

    def __init__(self, faults: Faults) -> None:
        self._faults, self._of, self.makers = faults, cache(self._in_package), cache(self._makers)

    def _makers(self, package: str) -> dict[str, list[str]]:
        found, makers = self._faults.known.package(package), defaultdict(list)
        for rule in found.rules.values() if found else ():
            for label in _made(rule):
                makers[label].append(rule.label)
        return makers

    def _in_package(self, package: str) -> tuple[dict[str, str], dict[str, str]]:
        files = {path_in_repository(label): label for label in self.makers(package)}
        nearest = {path.rpartition("/")[0]: path for path in files}.values()
        return files, {x: files[path] for path in nearest for x in folders_above([path])}

    def nested(self, label: str) -> str:
        """An output that lies in the folder of this one's name, or is one above."""
        workspace, repository = self._faults.workspace, repository_of(label)
        path = path_in_repository(label)
        above = sorted(folders_above([path]))
        ids = [package_id(repository, folder) for folder in ("", *above)]
        if workspace.files.listing(workspace.path_of(label) or ""):
            ids += workspace.package_ids(package_id(repository, path))
        for files, folders in map(self._of, ids):
            if other := folders.get(path) or next(filter(None, map(files.get, above)), ""):
                return other
        return ""


def _in_reserved_folders(delta: Delta) -> Iterator[Fault]:
    """The execution root has folders of its own by these names, and so none of the workspace."""
    workspace, sources = delta.draft.workspace, delta.draft.sources
    is_free = delta.after.visibility.flags.enabled("experimental_sibling_repository_layout")
    folders = ("bazel-out/",) if is_free else ("bazel-out/", "external/")
    for path in (x for x in delta.draft.contents if x.startswith(folders)):
        old, label = sources.get(path, path), workspace.label_at(path) or "@"
        is_new = not (old.startswith(folders) and is_file(delta.draft.original.files, old))
        if is_new and label[0] != "@" and is_file(workspace.files, path):
            users = (x for x in Users(workspace).of([label]) if x.kind is EdgeKind.VALUE)
            if path == workspace.build_file(package_of(label)) or any(users):
                top = path.partition("/")[0]
                message = f"{path} would lie in {top}/, a name that Bazel keeps for itself"
                yield Fault.at(FaultKind.NAME_CLASH, message, Span(path, 0, 0))
                return


def _stays_with_its_peers(delta: Delta, old: Rule, new: Rule) -> bool:
    return delta.renamed(package_of(old.label)) == package_of(new.label)


def _undeclared_clashes(faults: Faults, rule: Rule) -> Iterator[Unchecked]:
    """Bazel lets two rules make one file if their actions are the same, which cannot be told."""
    workspace, package = faults.workspace, package_of(rule.label)
    fixed_outputs = workspace.shared(Implementations).fixed_outputs
    names = fixed_outputs(rule.rule_class)
    for other in workspace.package(package).rules.values() if names else ():
        made = {*map(name_of, _made(other)), *fixed_outputs(other.rule_class)}
        for name in sorted(names & made) if other.label != rule.label else ():
            yield Unchecked(rule.label, f"may make {name}, as {other.label} does")
