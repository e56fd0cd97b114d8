"""A runfile that Bazel leaves out, since the program has the name of its folder."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from buildgraph.graph.walk import reachable
from buildgraph.loading.files import FOLDER, folders_above
from buildgraph.loading.labels import path_in_repository, repository_of
from buildgraph.loading.model.edges import EdgeKind
from buildgraph.loading.model.targets import Rule
from buildgraph.validate.fault import Fault, FaultKind
from buildgraph.validate.file_sets import members_attribute
from buildgraph.validate.implementations import Implementations
from buildgraph.validate.unchecked import Unchecked

if TYPE_CHECKING:
    from buildgraph.validate.delta import Delta
    from buildgraph.validate.faults import Faults
    from buildgraph.validate.region import Region

_SCRIPTS = ("py_", "sh_")


def find(region: Region) -> Iterator[Fault | Unchecked]:
    if (delta := region.delta) is None:
        return
    implementations = delta.draft.workspace.shared(Implementations)
    for rule in _programs_with_folders(delta):
        is_sure = _makes_own_name(region.faults, rule)
        if not (is_sure or implementations.may_make_own_name(rule.rule_class)):
            continue
        old = delta.old_rule(rule.label)
        had = set(map(delta.renamed, _in_own_folder(delta.before, old) if old else ()))
        if label := min(_in_own_folder(region.faults, rule) - had, default=""):
            message = f"{rule.label} would hide {label}, in the folder of its name, in its runfiles"
            fault = Fault.at(FaultKind.NAME_CLASH, message, rule.span)
            yield fault if is_sure else Unchecked(rule.label, f"may hide the runfile {label}")


def _makes_own_name(faults: Faults, program: Rule) -> bool:
    """Other rules name their programs as they like: Go's is `name_/name`."""
    kind = program.rule_class
    if not kind.definition:
        return not program.attrs.get("linkshared")
    return kind.kind.startswith(_SCRIPTS) and not faults.workspace.may_edit(kind.definition)


def _programs_with_folders(delta: Delta) -> Iterator[Rule]:
    """Those that changed or whose folders gain files, and that have a folder of their name."""
    workspace = delta.draft.workspace
    folders = folders_above(delta.draft.sources)
    labels = sorted(filter(None, map(workspace.label_at, folders)))
    named = (x for x in map(delta.after.target, labels) if isinstance(x, Rule))
    for rule in {x.label: x for x in (*delta.rules, *named) if x.rule_class.executable}.values():
        parent, _, name = (workspace.path_of(rule.label) or "").rpartition("/")
        if workspace.files.listing(parent).get(name) == FOLDER:
            yield rule


def _in_own_folder(faults: Faults, program: Rule) -> set[str]:
    def runfiles(label: str) -> list[str]:
        rule = faults.target(label)
        if not isinstance(rule, Rule):
            return []
        is_script = rule.rule_class.kind.startswith(_SCRIPTS)
        names = ("data", "deps", "srcs" if is_script else members_attribute(rule))
        return [x.target for x in rule.edges() if x.attribute in names and x.kind is EdgeKind.VALUE]

    folder, repository = path_in_repository(program.label) + "/", repository_of(program.label)
    return {
        label
        for label in reachable([program.label], runfiles)
        if repository_of(label) == repository and path_in_repository(label).startswith(folder)
        if not isinstance(faults.likely.target(label), Rule)
    }
