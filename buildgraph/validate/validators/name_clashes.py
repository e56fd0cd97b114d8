"""Two things with one name or one path, of which loading reports neither."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from buildgraph.loading.files import folders_above, is_file
from buildgraph.loading.labels import (
    package_id,
    package_of,
    path_in_repository,
    repository_of,
)
from buildgraph.loading.model.targets import Rule
from buildgraph.validate.fault import Fault, FaultKind

if TYPE_CHECKING:
    from buildgraph.validate.faults import Faults
    from buildgraph.validate.region import Region


def find(region: Region) -> Iterator[Fault]:
    """Only a change is looked at, since such a workspace builds so long as it is built in parts."""
    faults, delta = region.faults, region.delta
    if delta is None:
        return
    for rule in region.rules:
        old = delta.old_rule(rule.label)
        had = {old.label, *old.outputs} if old else set()
        for label in sorted({rule.label, *rule.outputs} - had):
            if _hides_file(delta.before, faults, label):
                message = f"{rule.label} would hide the source file {label} from its users"
                yield Fault(FaultKind.NAME_CLASH, rule.label, "name", label, message)
        for label in sorted(set(_made(rule)) - had):
            for other in _nested(faults, label):
                message = f"the outputs {label} and {other} conflict: one is a folder of the other"
                yield Fault(FaultKind.NAME_CLASH, rule.label, "name", label, message)


def _hides_file(before: Faults, after: Faults, label: str) -> bool:
    path = after.workspace.path_of(label)
    is_there = path is not None and is_file(after.workspace.files, path)
    target = before.likely.target(label) if is_there else None
    return target is not None and target.kind == "source file"


def _made(rule: Rule) -> list[str]:
    """The files that building a rule is known to make."""
    is_program = rule.rule_class.executable and not rule.rule_class.definition
    if is_program:
        return [rule.label]
    return list(rule.outputs) if "outs" in rule.attrs else []


def _nested(faults: Faults, label: str) -> Iterator[str]:
    """An output of another package that lies in the folder of this one's name, or is one above."""
    workspace, repository = faults.workspace, repository_of(label)
    path = path_in_repository(label)
    folders = ["", *folders_above([path])]
    ids = [package_id(repository, folder) for folder in folders]
    if workspace.files.listing(workspace.path_of(label) or ""):
        ids += workspace.package_ids(package_id(repository, path))
    for package in filter(None, map(faults.known.package, ids)):
        if package.id != package_of(label):
            for other in (each for rule in package.rules.values() for each in _made(rule)):
                its_path = path_in_repository(other)
                if path.startswith(its_path + "/") or its_path.startswith(path + "/"):
                    yield other
                    return
