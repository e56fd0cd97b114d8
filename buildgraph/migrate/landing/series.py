"""A proved change as a series of parts, which add up to it byte for byte.

Whatever renames comes first, with forwarders for the users that can wait (`Holding`). All that
differs between that state and the finished one is then cut by file, along `Coupling`. That much
settles a move, whose users only trade names for equal ones. Any other series is also put to the
validators: each part as the first to land, and as the last. A part that fails either is joined
with others, and the cut is made again.
"""

from __future__ import annotations

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field
from functools import cache, partial
from typing import TYPE_CHECKING, Literal, NamedTuple

from buildgraph.diagnostics import BuildgraphError, Diagnostic
from buildgraph.edit.draft import Draft
from buildgraph.graph.changed import ChangedWorkspace
from buildgraph.graph.forwarders import forwarders_in
from buildgraph.graph.users import Users
from buildgraph.languages.index import Index
from buildgraph.loading.files import held_at, is_bzl_file
from buildgraph.loading.labels import folder_of, package_of
from buildgraph.loading.model.targets import Rule
from buildgraph.migrate.engine import StepReport
from buildgraph.migrate.forwarding.holding import Holding
from buildgraph.migrate.landing.code_coupling import add_code
from buildgraph.migrate.landing.coupling import Coupling
from buildgraph.migrate.landing.cutting import Cut, Cutter
from buildgraph.migrate.landing.import_coupling import add_imports
from buildgraph.migrate.landing.owners import Owners
from buildgraph.migrate.steps.move import Move
from buildgraph.proof.new_faults import new_faults
from buildgraph.text.changes import FileChange, Held, bytes_of
from buildgraph.validate.delta import Delta
from buildgraph.validate.settings import read_settings

if TYPE_CHECKING:
    from buildgraph.loading.workspace import Workspace

Role = Literal["first", "independent", "last"]


class Part(NamedTuple):
    number: int
    role: Role
    name: str
    changes: list[FileChange]
    prerequisites: list[int]
    owners: list[str]
    tests: list[str]

    @property
    def files(self) -> list[str]:
        return listed_files(self.changes)


@dataclass
class Series:
    parts: list[Part] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


class Request(NamedTuple):
    owners: Owners | None
    by_owners: bool
    max_files: int | None
    left_out: Collection[str] = ()
    """The paths that no part may have."""


def listed_files(changes: Sequence[FileChange]) -> list[str]:
    """As a patch lists them: a renamed file counts once."""
    moved = {change.moved_from for change in changes if change.before is None}
    return [each.path for each in changes if each.after is not None or each.path not in moved]


def split(
    draft: Draft, steps: Sequence[StepReport], request: Request, *, labels_only: bool = False
) -> Series:
    """`steps` made the draft, which is proved. Writes nothing."""
    series, end = Series(), draft.workspace
    start = _renamed(draft, steps, series.notes)
    differing = (x for x in {*start.contents, *draft.contents} if _differs(start.workspace, end, x))
    contents = {
        path: held_at(end.files, path) for path in sorted(differing) if path not in request.left_out
    }
    coupling = Coupling(_delta(start.workspace, contents, labels_only, end))
    add_imports(coupling)
    add_code(coupling, steps)
    _add_other_files(coupling)
    owners = request.owners if request.by_owners else None
    cutter = Cutter(
        lambda x: folder_of(coupling.state_with(x).package_at(x)), owners, request.max_files
    )
    opening = [each for each in start.changes() if each.path not in request.left_out]
    cutter.check(listed_files(opening), "they must land with the move itself")
    cut = cutter.cut(coupling)
    is_move = bool(steps) and all(isinstance(each.step, Move) for each in steps)
    while not (is_move or _holds(coupling, cut)):
        cut = cutter.cut(coupling)

    def changes(paths: Iterable[str]) -> list[FileChange]:
        return [FileChange(x, start.workspace.files.read(x), contents[x]) for x in paths]

    first = [changes(each) for each in cut.first]
    named: list[tuple[Role, str, list[FileChange]]] = [
        *(("first", "what the other parts need", each) for each in first),
        *(("independent", name, changes(each)) for name, each in cut.middle),
        *(("last", "the clean-up", changes(each)) for each in cut.last),
    ]
    if opening:
        named.insert(0, ("first", "the new home" if named else "the whole change", opening))
    tests = _Tests(coupling, draft)
    for number, (role, name, own) in enumerate(named, 1):
        needed = range(1, len(first) + bool(opening) + 1 if role == "independent" else number)
        names = {x for each in own for x in (request.owners(each.path) if request.owners else ())}
        affected = tests.of({each.path for each in own}, is_opening=own is opening)
        series.parts.append(Part(number, role, name, own, list(needed), sorted(names), affected))
    return series


def _renamed(draft: Draft, steps: Sequence[StepReport], notes: list[str]) -> Draft:
    """The state after the last step that renames anything, with its users held back."""
    start = Draft.of(draft.original)
    if not (draft.renamings or draft.sources):
        return start
    moved, is_move = draft, False
    for report in steps:
        # The users wait for the last run of moves. Any step before it lands whole.
        if not (is_move := isinstance(report.step, Move)):
            start = report.draft or start
        moved = report.draft or draft
        if (moved.renamings, moved.sources) == (draft.renamings, draft.sources):
            break
    if is_move:
        holding = Holding(start, moved, follows=lambda _: False)
        held = holding.run(by_package=True)
        if faults := _faults(held) if holding.held else []:
            notes.append(f"part 1: has all users, as with forwarders {faults[0].message}")
        else:
            notes += (f"part 1: {note}" for note in holding.notes())
            if holding.held:
                return held
    return draft if moved is not draft and _faults(moved) else moved


def _faults(draft: ChangedWorkspace) -> list[Diagnostic]:
    return new_faults(Delta(draft, rewrites_imports=True))


def _differs(one: Workspace, other: Workspace, path: str) -> bool:
    was, now = held_at(one.files, path), held_at(other.files, path)
    return was != now and bytes_of(was) != bytes_of(now)


def _delta(
    start: Workspace, contents: dict[str, Held], labels_only: bool, end: Workspace | None = None
) -> Delta:
    changed = ChangedWorkspace(start, end or start.edited(contents), contents)
    return Delta(changed, labels_only=labels_only, rewrites_imports=True)


def _add_other_files(coupling: Coupling) -> None:
    """The record of forwarders, scripts and templates, and the baseline."""
    old, new = coupling.delta.draft.original, coupling.delta.draft.workspace
    languages = old.shared(Index).languages
    for path in coupling.paths:
        package = old.package_at(path)
        is_build_file = path == old.build_file(package)
        if is_build_file and forwarders_in(old, package) != forwarders_in(new, package):
            coupling.late.add(path)
        elif not (is_build_file or is_bzl_file(path) or any(x.reads(path) for x in languages)):
            # A script or a template, which names what the rules that use it are given.
            users = old.shared(Users).of(old.labels_at(path))
            coupling.join([path, *coupling.files_of(edge.source for edge in users)])
    coupling.late |= coupling.paths & {read_settings(old).baseline}


def _holds(coupling: Coupling, cut: Cut) -> bool:
    """Whether the states that are tried are sound. If not, the coupling has learnt why."""
    whole, first = coupling.delta, [path for each in cut.first for path in each]
    start, contents = whole.draft.original, whole.draft.contents
    middle = [path for _, each in cut.middle for path in each]

    def breaks(base: Workspace, changes: dict[str, Held]) -> bool:
        try:
            return bool(changes and new_faults(_delta(base, changes, whole.labels_only)))
        except BuildgraphError:
            return True

    def landed(paths: Collection[str]) -> dict[str, Held]:
        return {path: contents[path] for path in paths}

    in_order = [*cut.first, middle, *cut.last]
    for count in range(1, len(in_order)):
        paths = [path for each in in_order[:count] for path in each]
        if len(paths) < len(contents) and breaks(start, landed(paths)):
            coupling.join(coupling.paths)
            return False
    if len(cut.middle) < 2:
        return True
    none, every = start.edited(landed(first)), start.edited(landed([*first, *middle]))
    unfit = []
    for _, part in cut.middle:
        # Taking a part out again also brings back the faults that it mends, which are no news.
        undone = {path: held_at(start.files, path) for path in part}
        others = set(middle).difference(part)
        if breaks(none, landed(part)) or (breaks(every, undone) and breaks(none, landed(others))):
            unfit.append(part)
    if unfit:
        coupling.join(middle if len(unfit) == 1 else (path for each in unfit for path in each))
    return not unfit


class _Tests:
    def __init__(self, coupling: Coupling, draft: Draft) -> None:
        self._coupling, self._draft = coupling, draft
        self._is_test = cache(partial(_is_test, draft.workspace))

    def of(self, paths: set[str], *, is_opening: bool) -> list[str]:
        """Those that depend on a file or a rule that a part changes, by their final names."""
        coupling, end = self._coupling, self._draft.workspace
        rules = Delta(self._draft).rules if is_opening else coupling.delta.rules
        labels = [
            rule.label
            for rule in rules
            if end.build_file(package_of(rule.label)) in paths
            or coupling.files_of([rule.label]) & paths
        ]
        labels += (label for path in sorted(paths) for label in end.labels_at(path))
        reached = {*labels, *(edge.source for edge in end.shared(Users).walk(labels))}
        return sorted(filter(self._is_test, reached))


def _is_test(workspace: Workspace, label: str) -> bool:
    rule = workspace.target(label) if ":" in label else None
    return isinstance(rule, Rule) and (
        rule.rule_class.test or rule.rule_class.kind.endswith("_test")
    )
