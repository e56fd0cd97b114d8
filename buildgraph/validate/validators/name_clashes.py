"""Two things with one name or one path, of which loading reports neither."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import partial
from typing import TYPE_CHECKING

from buildgraph.loading.files import folders_above, is_file
from buildgraph.loading.labels import (
    name_of,
    package_id,
    package_of,
    path_in_repository,
    repository_of,
)
from buildgraph.loading.model.targets import Rule
from buildgraph.validate.fault import Fault, FaultKind
from buildgraph.validate.file_sets import is_native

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
        clashes = list(_clashes(faults, rule)) if not old or _made(old) != _made(rule) else []
        if clashes and len(clashes) > len(list(_clashes(delta.before, old) if old else ())):
            yield from clashes


def _clashes(faults: Faults, rule: Rule) -> Iterator[Fault]:
    rules = faults.workspace.package(package_of(rule.label)).rules
    for label in _made(rule):
        fault = partial(Fault, FaultKind.NAME_CLASH, rule.label, "name", label)
        library = re.sub(r":lib(.+)\.(?:a|so)$", r":\1", label)
        for other in filter(None, map(rules.get, {label, library} - {rule.label})):
            if label in _made(other):
                yield fault(f"{rule.label} and {other.label} would both make {label}")
        for path in _nested(faults, label) if label in (rule.label, *rule.outputs) else ():
            yield fault(f"the outputs {label} and {path} conflict: one is a folder of the other")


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
    if is_native(rule, "cc_library") and rule.attrs.get("srcs"):
        start = f"{package_of(rule.label)}:lib{name_of(rule.label)}"
        archives = [] if rule.value("alwayslink") else [f"{start}.a"]
        return archives + ([] if rule.value("linkstatic") else [f"{start}.so"])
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
