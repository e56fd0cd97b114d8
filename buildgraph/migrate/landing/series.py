"""A proved change as a series of parts, which add up to it byte for byte.

Whatever renames comes first, with forwarders for the users that can wait (`Holding`). All that
differs between that state and the finished one is then cut by file, along `Coupling`. That much
settles a move, whose users only trade names for equal ones. Any other series is also put to the
validators: each part as the first to land, and as the last. A part that fails either is joined
with others, and the cut is made again.
"""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, NamedTuple

from buildgraph.diagnostics import BuildgraphError, Diagnostic
from buildgraph.edit.draft import Draft
from buildgraph.graph.changed import ChangedWorkspace
from buildgraph.graph.forwarders import forwarders_in
from buildgraph.graph.users import Users
from buildgraph.languages.index import Index
from buildgraph.loading.files import held_at
from buildgraph.loading.labels import folder_of, package_of
from buildgraph.loading.model.targets import Rule
from buildgraph.migrate.engine import StepReport
from buildgraph.migrate.forwarding.holding import Holding
from buildgraph.migrate.function_step import FunctionStep
from buildgraph.migrate.landing.coupling import Coupling
from buildgraph.migrate.landing.cutting import Cut, Cutter
from buildgraph.migrate.landing.import_coupling import add_imports
from buildgraph.migrate.landing.owners import Owners
from buildgraph.migrate.source_step import SourceStep
from buildgraph.migrate.steps.move import Move
from buildgraph.proof.new_faults import new_faults
from buildgraph.text.changes import FileChange, Held, bytes_of
from buildgraph.validate.delta import Delta
from buildgraph.validate.settings import read_settings

if TYPE_CHECKING:
    from buildgraph.loading.workspace import Workspace


class Part(NamedTuple):
    number: int
    role: str
    """`first`, `independent` or `last`."""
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
    contents = {path: held_at(end.files, path) for path in sorted(differing)}
    coupling = Coupling(_delta(start.workspace, contents, labels_only, end))
    add_imports(coupling)
    _add_steps(coupling, steps)
    owners = request.owners if request.by_owners else None
    cutter = Cutter(lambda path: folder_of(end.package_at(path)), owners, request.max_files)
    opening = start.changes()
    cutter.check(listed_files(opening), "they must land with the move itself")
    cut = cutter.cut(coupling)
    is_move = bool(steps) and all(isinstance(each.step, Move) for each in steps)
    while not (is_move or _holds(coupling, cut)):
        cut = cutter.cut(coupling)

    def changes(paths: Iterable[str]) -> list[FileChange]:
        return [FileChange(x, start.workspace.files.read(x), contents[x]) for x in paths]

    first = [("first", "the new home", opening)] if opening else []
    first += (("first", "what the other parts need", changes(each)) for each in cut.first)
    middle = [("independent", name, changes(each)) for name, each in cut.middle]
    last = [("last", "the clean-up", changes(each)) for each in cut.last]
    users = Users(end)
    for number, (role, name, own) in enumerate([*first, *middle, *last], 1):
        needed = range(1, len(first) + 1 if role == "independent" else number)
        names = {x for each in own for x in (request.owners(each.path) if request.owners else ())}
        tests = _tests(coupling, users, draft, own, is_opening=own is opening)
        series.parts.append(Part(number, role, name, own, list(needed), sorted(names), tests))
    if len(series.parts) == 1 and series.parts[0].role == "first":
        series.parts[0] = series.parts[0]._replace(name="the whole change")
    return series


def _renamed(draft: Draft, steps: Sequence[StepReport], notes: list[str]) -> Draft:
    """The state after the last step that renames anything, with its users held back."""
    start = Draft.of(draft.original)
    drafts = [each.draft for each in steps if each.draft]
    done = (x for x in drafts if (x.renamings, x.sources) == (draft.renamings, draft.sources))
    if not (draft.renamings or draft.sources):
        return start
    moved = next(done, draft)
    reports = steps[: drafts.index(moved) + 1]
    count = next((n for n, x in enumerate(reversed(reports)) if not isinstance(x.step, Move)), 0)
    if isinstance(reports[-1].step, Move):
        holding = Holding(drafts[len(reports) - count - 1] if count else start, moved, bool)
        held = holding.run(by_package=True)
        faults = _faults(held) if holding.held else []
        notes += [
            f"all users, as with forwarders {x.message}" for x in faults[:1]
        ] or holding.notes()
        if holding.held and not faults:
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


def _add_steps(coupling: Coupling, steps: Sequence[StepReport]) -> None:
    """What the graph does not show: edits of code, the record of forwarders, and the baseline."""
    old, new = coupling.delta.draft.original, coupling.delta.draft.workspace
    languages = old.shared(Index).languages

    def keeps_interface(path: str) -> bool:
        texts = (old.read_text(path) or "", new.read_text(path) or "")
        return any(each.reads(path) and each.keeps_interface(*texts) for each in languages)

    for report in steps:
        if isinstance(report.step, SourceStep) and not isinstance(report.step, FunctionStep):
            paths = {edit.span.path for each in report.rounds for edit in each.edits}
            if not all(map(keeps_interface, paths)):
                coupling.join(paths)
    for path in coupling.paths:
        package = old.package_at(path)
        is_build_file = path == old.build_file(package)
        if is_build_file and forwarders_in(old, package) != forwarders_in(new, package):
            coupling.late.add(path)
        elif not (is_build_file or path.endswith(".bzl") or any(x.reads(path) for x in languages)):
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


def _tests(
    coupling: Coupling, users: Users, draft: Draft, changes: list[FileChange], *, is_opening: bool
) -> list[str]:
    """Those that depend on a file or a rule that a part changes, by their final names."""
    end, paths = draft.workspace, {change.path for change in changes}
    rules = Delta(draft).rules if is_opening else coupling.delta.rules
    build_files = {x.label: end.build_file(package_of(x.label)) for x in rules}
    labels = [x for x in build_files if build_files[x] in paths or coupling.files_of([x]) & paths]
    labels += (label for path in sorted(paths) for label in end.labels_at(path))
    reached = {*labels, *(edge.source for edge in users.walk(labels))}
    return sorted(_tests_among(end, reached))


def _tests_among(workspace: Workspace, labels: Iterable[str]) -> Iterator[str]:
    for rule in (workspace.target(label) for label in labels if ":" in label):
        if isinstance(rule, Rule) and (
            rule.rule_class.test or rule.rule_class.kind.endswith("_test")
        ):
            yield rule.label
