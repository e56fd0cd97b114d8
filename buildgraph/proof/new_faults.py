"""The faults that a draft has and its original workspace had not.

The validators look at the rules that changed and at those that the change can have broken. The
original is asked only about the rules in which they find a fault, which are nearly always none.
"""

from __future__ import annotations

import difflib
from collections import defaultdict
from collections.abc import Iterator, Set
from typing import TYPE_CHECKING

from buildgraph.diagnostics import Diagnostic, Span, suggestion
from buildgraph.graph.diff import existing
from buildgraph.graph.references.packages import references_in
from buildgraph.loading.labels import package_of
from buildgraph.loading.model.edges import Certainty
from buildgraph.loading.model.targets import Rule
from buildgraph.loading.repositories.root import MODULE_FILE, REPOSITORY_FILES
from buildgraph.validate.delta import Delta
from buildgraph.validate.fault import MISSING, Fault, FaultKind
from buildgraph.validate.faults import Faults
from buildgraph.validate.region import Region
from buildgraph.validate.settings import read_settings
from buildgraph.validate.validators import find_faults

if TYPE_CHECKING:
    from buildgraph.loading.workspace import Workspace

_OF_THE_GRAPH = {*FaultKind} - {FaultKind.IMPORT, FaultKind.LOSS}
_MOST_TRACED = 20
"""Past this many packages, a fault is shown at its rule and not at its label."""


def new_faults(delta: Delta, *, every: bool = False) -> list[Diagnostic]:
    """Their places are those of the later state. A wrong label or import has further effects, so
    only the first sort of fault that occurs is given, unless `every`."""
    after, traced = delta.after.workspace, set[str]()
    absent = {label: why for label in sorted(delta.draft.needs) if (why := absence(after, label))}
    found = list(map(Diagnostic, absent.values()))

    def of_kinds(kinds: Set[FaultKind]) -> Iterator[Diagnostic]:
        faults = [fault for fault in find_faults(delta.region, kinds) if fault.target not in absent]
        for fault in _new(delta, faults):
            hint = _hint(after, fault.target) if fault.kind in MISSING else ""
            span = fault.span or (_place(after, fault, traced) if fault.source else None)
            yield Diagnostic(fault.message + hint, span, fault.notes)

    found += of_kinds(_OF_THE_GRAPH)
    if every or not found:
        losses = list(of_kinds({FaultKind.LOSS}))  # First, as the imports may be under way.
        found += of_kinds({FaultKind.IMPORT})
        found += losses if every or not found else ()
    return list(dict.fromkeys(found))


def absence(workspace: Workspace, label: str) -> str:
    """Says that a label surely names nothing, with the nearest that does; or else is empty."""
    kind = Faults(workspace).absence(label)
    what = kind.removeprefix("missing-") if kind else ""
    return what and f"{label} does not exist: no such {what}{_hint(workspace, label)}"


def _hint(workspace: Workspace, label: str) -> str:
    near = [package_of(label)]
    if not workspace.has_package(near[0]):
        near = difflib.get_close_matches(near[0], workspace.package_ids(), cutoff=0.7)
    return suggestion(label, (name for each in workspace.packages(near) for name in each.targets))


def _new(delta: Delta, faults: list[Fault]) -> Iterator[Fault]:
    earlier, moved = defaultdict(list), {old: new for new, old in delta.draft.sources.items()}
    compared = [fault for fault in faults if fault.source]
    same: set[object] = set()  # As in a forwarder with the settings of the rule that it replaces.
    for fault in _earlier_faults(delta, compared) if compared else ():
        source = fault.source
        same.update([fault[:4]] if fault.kind is FaultKind.MISSING_FILE else ())
        source = moved.get(source, source) if fault.span else delta.renamed(source)
        earlier[_key(fault, source)].append(fault)
    for fault in faults:
        source = fault.source if fault.span else delta.renamed(delta.model(fault.source))
        olds = [x for x in earlier[_key(fault, source)] if _is_same(delta, x, fault)]
        is_old = olds and _is_no_wider(delta, olds, fault)
        if not (is_old or fault[:4] in same or _is_waived(delta, fault)):
            yield fault


def _earlier_faults(delta: Delta, faults: list[Fault]) -> list[Fault]:
    """Those of the same kinds that the same targets had."""
    before, renamed = delta.before, delta.renamed
    sources = sorted({delta.model(fault.source) for fault in faults if not fault.span})
    rules = [rule for rule in map(before.likely.target, sources) if isinstance(rule, Rule)]
    closing = {(fault.source, fault.target) for fault in faults if fault.kind is FaultKind.CYCLE}
    edges = (edge for rule in rules for edge in rule.edges())
    packages = existing(before.workspace, sorted(set(map(package_of, sources))))
    region = Region(before, rules, packages)
    region.new_edges = [e for e in edges if (renamed(e.source), renamed(e.target)) in closing]
    region.has_setting_files = any(fault.span for fault in faults)
    if region.has_setting_files and (files := delta.region.starlark_files) is not None:
        paths = {fault.source for fault in faults}.intersection(files)
        region.starlark_files = [delta.draft.sources.get(path, path) for path in sorted(paths)]
    return find_faults(region, {*MISSING, *(fault.kind for fault in faults)})


def _key(fault: Fault, source: str) -> tuple[str, FaultKind]:
    source = MODULE_FILE if source in REPOSITORY_FILES else source  # It may take over from them.
    return source, MISSING[0] if fault.kind in MISSING else fault.kind


def _is_waived(delta: Delta, fault: Fault) -> bool:
    """A policy binds only where `check` holds the workspace to it."""
    if fault.kind not in (FaultKind.FORBIDDEN, FaultKind.LAYERS):
        return False
    settings = read_settings(delta.after.workspace)
    disabled = {name.strip() for word in settings.disable for name in word.split(",")}
    is_off = not disabled.isdisjoint({fault.kind, "default", "all"})
    return is_off or settings.excludes(package_of(fault.source))


def _is_same(delta: Delta, old: Fault, new: Fault) -> bool:
    if new.kind is FaultKind.TESTONLY:  # What is wrong is the user, whatever it uses.
        return True
    if (delta.renamed(old.target) if "//" in old.target else old.target) == new.target:
        return old.attribute == new.attribute or "//" in new.target
    if new.chain:  # A forbidden chain that has only been cut short, or that ends elsewhere.
        return set(delta.region.new_edges or ()).isdisjoint(new.chain)
    # What built in spite of a likely fault shows that the fault is none, whatever the label.
    is_likely = old.certainty < Certainty.CERTAIN and new.certainty < Certainty.CERTAIN
    is_replaced = not new.span and old.target in delta.dropped(new.source)
    return is_likely and is_replaced and old.attribute == new.attribute


def _is_no_wider(delta: Delta, olds: list[Fault], new: Fault) -> bool:
    """A fault of one branch excuses none in the configurations that built."""
    had = {key and delta.renamed(key) for old in olds for key in delta.before.branches_with(old)}
    return None in had or delta.after.branches_with(new) <= had or delta.loses_key(new.source)


def _place(workspace: Workspace, fault: Fault, traced: set[str]) -> Span | None:
    package = workspace.package(package_of(fault.source))
    if len(traced) < _MOST_TRACED or package.id in traced:
        traced.add(package.id)
        wanted = (
            fault.chain[0][:3] if fault.chain else (fault.source, fault.target, fault.attribute)
        )
        for edge in references_in(workspace.traced(package.id)):
            if edge[:3] == wanted and edge.origin:
                return edge.origin.span
    return package.span_of(fault.source)
