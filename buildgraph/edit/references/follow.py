"""Edits the references that are no label attributes, each at its origin, as `expected` has it.

The absolute labels in the loads and macros of BUILD and .bzl files are left to `relabel`, which
also keeps them in order. So is the choice of a literal, where a reference is computed from several.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import groupby
from typing import TYPE_CHECKING

from buildgraph.diagnostics import Diagnostic, Span
from buildgraph.edit.intent import Intent
from buildgraph.edit.labels.relabeling import Relabeling
from buildgraph.edit.planner.goals import Choice
from buildgraph.edit.planner.rewriting import Rewriting
from buildgraph.edit.proposal import Proposal
from buildgraph.edit.references.expected import IN_MACROS, ExpectedReferences
from buildgraph.edit.references.new_text import NewText
from buildgraph.edit.references.origins import OriginText, UnfitError
from buildgraph.edit.starlark.editors import Editors
from buildgraph.graph.references.patterns import is_pattern, shown
from buildgraph.graph.references.settings import string_references
from buildgraph.graph.references.starlark_files import loads
from buildgraph.graph.references.text import search
from buildgraph.loading.files import is_bzl_file
from buildgraph.loading.labels import package_of
from buildgraph.loading.model.edges import Edge, EdgeKind
from buildgraph.loading.model.label_strings import LabelString
from buildgraph.loading.model.targets import Package
from buildgraph.starlark.origins import literals_of, origin_of
from buildgraph.text.edits import Edit, apply_edits
from buildgraph.validate.unchecked import Unchecked

if TYPE_CHECKING:
    from buildgraph.loading.workspace import Workspace

_MAY_REGISTER = "may make toolchains, and leaves the pattern that registers them"


def follow_references(workspace: Workspace, intent: Intent, relabeling: Relabeling) -> Proposal:
    """What it edits joins `relabeling.handled`. A swap for some targets only changes none."""
    expected, proposal = ExpectedReferences(workspace, intent), Proposal()
    writer = _Writer(workspace, intent, relabeling)
    edits: dict[Span, str] = {}
    for edge in (*expected.references, *_loads_beside(workspace, expected.files)):
        assert edge.origin
        targets, span = expected.targets(edge), edge.origin.span
        if relabeling.selects and not intent.rename and [*targets] != [edge.target]:
            intent.left.add(span)
            continue
        try:
            edits |= writer.edits(edge, targets)
        except UnfitError as error:
            proposal.refuse(span, f"{shown(edge.target)} cannot be changed here, as {error}")
            relabeling.refuse(edge.target)
            intent.left.add(span)
    for package in _with_label_strings(workspace, intent):
        edits |= writer.strings(package)
    proposal.unchecked += (
        Unchecked(label, _MAY_REGISTER) for label in expected.unseen_toolchains()
    )
    relabeling.references = writer.choices
    relabeling.handled = {*relabeling.handled, *writer.settled}
    for span, text in edits.items():
        proposal.edit(Edit(span, text))
    return proposal


def _with_label_strings(workspace: Workspace, intent: Intent) -> Iterator[Package]:
    """Traced, those that have a string with a label which changes, or whose rule moves."""
    ids = (
        workspace.editable_package_ids()
        if intent.rename
        else workspace.packages_using(intent.replaced)
    )
    for package in workspace.packages(filter(workspace.may_edit, ids)):
        named = (label for _, edge in string_references(workspace, package) for label in edge[:2])
        if any([*intent.labels(label)] != [label] for label in named):
            yield workspace.traced(package.id)


def _loads_beside(workspace: Workspace, paths: list[str]) -> Iterator[Edge]:
    """Those of the BUILD files that may load one of these files by its bare name."""
    packages = {workspace.package_at(path) for path in filter(is_bzl_file, paths)}
    files = sorted(filter(None, map(workspace.build_file, packages)))
    bare = search(workspace, files, r"""load\(\s*["'][^:/@]""")
    for path in dict.fromkeys(span.path for span, _ in bare):
        yield from loads(workspace, path)


def _string_of(pair: tuple[LabelString, Edge]) -> tuple[str, str, str, int]:
    found, edge = pair
    return edge.source, found.attribute, found.string, id(found.string)


def _choice(edge: Edge, rewriting: Rewriting) -> Choice:
    rewriting.sort = rewriting.is_attribute = False
    message = f"{shown(edge.target)} cannot be changed here, as it is computed"
    return Choice(rewriting.ways(), Diagnostic(message, edge.origin and edge.origin.span))


class _Writer:
    def __init__(self, workspace: Workspace, intent: Intent, relabeling: Relabeling) -> None:
        self._workspace, self._intent, self._relabeling = workspace, intent, relabeling
        self._new_text = NewText(workspace, relabeling)
        self.settled: set[Span] = set()
        self.choices: list[tuple[str, Choice]] = []
        self._editors = Editors(workspace)

    @cached_property
    def _starlark_files(self) -> set[str]:
        return set(self._workspace.starlark_files())

    def edits(self, edge: Edge, targets: Sequence[str]) -> Iterator[tuple[Span, str]]:
        if self._is_handled(edge.target):
            return
        if edge.origin and edge.origin.literal:
            yield from self._whole(edge, edge.origin.span, targets)
        elif [*targets] != [edge.target] and not self._is_for_relabel(edge, "//"):
            string, new = edge.target, "".join(targets[:1])
            if edge.kind is EdgeKind.PATH or is_pattern(string):
                rewriting = Rewriting(self._editors, string, shown(string), [shown(new)])
            else:
                reader = self._workspace.package_at(edge.source)
                rewriting = self._relabeling.rewriting(
                    self._editors, string, str(string), [new], reader
                )
            if len(targets) != 1 or not (choice := _choice(edge, rewriting)).ways:
                raise UnfitError("it is computed")
            self.choices.append((string, choice))

    def _is_handled(self, string: str) -> bool:
        return any(each.origin.span in self._relabeling.handled for each in literals_of(string))

    def strings(self, package: Package) -> Iterator[tuple[Span, str]]:
        """The labels in `flag_values` and the like. The proof sees these as text."""
        intent, selects = self._intent, self._relabeling.selects
        found = string_references(self._workspace, package)
        for (source, attribute, string, _), pairs in groupby(found, _string_of):
            words = []
            for (*_, start, end, _), edge in pairs:
                first, *others = intent.labels(edge.target)
                if not others and (intent.rename or not selects or selects(edge.source)):
                    home = package_of(intent.name(edge.source))
                    text = self._new_text.of(
                        edge, first, package.build_file, string[start:end], home
                    )
                    words.append(Edit(Span("", start, end), text))
            if (new := apply_edits(string, words)) != string:
                intent.texts.setdefault((source, attribute), {})[str(string)] = new
                if self._is_handled(string):
                    continue
                if (origin := origin_of(string)) and origin.literal:
                    self.settled.add(origin.span)
                    yield origin.span, OriginText(self._workspace, origin.span).code(edge, [new])
                else:
                    rewriting = Rewriting(self._editors, string, str(string), [new])
                    self.choices.append((edge.target, _choice(edge, rewriting)))

    def _whole(self, edge: Edge, span: Span, targets: Sequence[str]) -> Iterator[tuple[Span, str]]:
        origin = OriginText(self._workspace, span)
        written = origin.value
        if not self._is_for_relabel(edge, written):
            # A plain string is read where it is used, which may be another file.
            home = self._home(span.path if origin.is_in_label_call else edge.source)
            texts = [self._new_text.of(edge, each, span.path, written, home) for each in targets]
            self.settled.update([span] if self._intent.rename or texts != [written] else [])
            if texts != [written]:
                yield span, origin.code(edge, texts)

    def _is_for_relabel(self, edge: Edge, written: str) -> bool:
        is_load = edge.kind is EdgeKind.LOAD and edge.attribute == "load"
        if not (edge.kind in IN_MACROS or is_load):
            return False
        if edge.source not in self._starlark_files:
            return False
        package = self._workspace.package_at(edge.source)
        stays = self._home(edge.source) == self._intent.name(package)
        return written.startswith(("//", "@")) or (written.startswith(":") and stays)

    def _home(self, path: str) -> str:
        """The package in which a file's labels will be read."""
        label = self._workspace.label_at(path) if is_bzl_file(path) else None
        return package_of(self._intent.name(label)) if label else self._workspace.package_at(path)
