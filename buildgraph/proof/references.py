"""The proof for the references that are no attributes: in .bzl files, settings and scripts.

They are read from the state before and from the state after, and must be the same under the
intent's renaming. What a reference found before, it must find afterwards: a target, a file in the
package that its label says, or for a registered pattern the same toolchains in the same order.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from typing import TYPE_CHECKING

from buildgraph.diagnostics import Diagnostic, Span
from buildgraph.edit.intent import Intent
from buildgraph.edit.references.expected import IN_MACROS, ExpectedReferences
from buildgraph.graph.references.files import flag_aspect_tools
from buildgraph.graph.references.paths import PathFinder, exists
from buildgraph.graph.references.patterns import PACKAGE, TREE, is_pattern, shown
from buildgraph.graph.references.registered import by_type, expanded, registrable, registrations
from buildgraph.graph.visibility import Visibility
from buildgraph.loading.files import is_bzl_file
from buildgraph.loading.labels import name_of, package_of
from buildgraph.loading.model.edges import Certainty, Edge, EdgeKind
from buildgraph.loading.model.targets import SourceFile, UnseenTarget

if TYPE_CHECKING:
    from buildgraph.loading.workspace import Workspace


def wrong_references(before: Workspace, after: Workspace, intent: Intent) -> list[Diagnostic]:
    """Their places are those of `after`."""
    if not (intent.rename or intent.replaced or intent.removed):
        return []
    expected = ExpectedReferences(before, intent)
    if not (intent.rename or intent.removed or expected.scripts):
        # Most swaps concern none of them, and reading them again is then a waste.
        sources = {edge.source for edge in expected.references}
        is_same = all(before.files.read(path) == after.files.read(path) for path in sources)
        if is_same and not any(edge.target in intent.replaced for edge in expected.references):
            return []
    proof = _Proof(before, after, intent, expected)
    found = [*proof.renamed(), *proof.scripts()] or [
        *proof.dangling(),
        *proof.registered(),
        *proof.hidden_tools(),
    ]
    return list(dict.fromkeys(found))


class _Proof:
    def __init__(
        self, before: Workspace, after: Workspace, intent: Intent, expected: ExpectedReferences
    ) -> None:
        self._before, self._after, self._intent = before, after, intent
        self._expected = expected
        self._found = expected.read(after, map(intent.path, expected.files))
        wanted = [
            ((intent.path(edge.source), edge.kind, target), edge)
            for edge in expected.references
            for target in expected.targets(edge)
        ]
        self._wanted, self._counts = dict(wanted), Counter(key for key, _ in wanted)

    def renamed(self) -> Iterator[Diagnostic]:
        intent = self._intent
        if not (intent.rename or intent.replaced):
            return
        unasked = () if intent.rename else IN_MACROS
        stale = [
            edge
            for edge in self._found
            if _key(edge) not in self._wanted and edge.certainty >= Certainty.LIKELY
            if edge.kind not in unasked
            if edge.attribute != "visibility"
            or (edge.source, package_of(edge.target)) not in intent.loaders
        ]
        for edge in stale:
            yield _at(edge, f"this would name {shown(edge.target)}, which is not as asked")
        found = Counter(map(_key, self._found))
        for path, kind, target in self._counts - found if not stale else ():
            # `relabel` merges and removes loads, and the labels that a macro would have twice.
            may_go = is_bzl_file(path) and kind in (EdgeKind.LOAD, *unasked)
            if not (may_go or (kind in IN_MACROS and found[path, kind, target])):
                yield Diagnostic(f"this file would not name {shown(target)}", Span(path, 0, 0))

    def dangling(self) -> Iterator[Diagnostic]:
        for edge in self._found:
            old = self._wanted.get(_key(edge))
            if old and not _resolves(self._after, edge) and _resolves(self._before, old):
                yield _at(edge, f"this names {shown(edge.target)}, which would be gone")

    def hidden_tools(self) -> Iterator[Diagnostic]:
        """Those of the aspects that only .bazelrc applies, which no validator meets."""

        def hidden(workspace: Workspace) -> list[Edge]:
            allows = Visibility(workspace).allows
            tools = flag_aspect_tools(workspace)
            return [edge for edge in tools if not allows(edge.target, package_of(edge.definition))]

        now = hidden(self._after)
        known = {self._intent.name(edge.target) for edge in hidden(self._before)} if now else ()
        for edge in now:
            if edge.target not in known:
                yield _at(edge, f"{edge.target} would not be visible to this aspect")

    def registered(self) -> Iterator[Diagnostic]:
        before, after, intent = self._before, self._after, self._intent
        lists = registrations(self._found)
        for (path, attribute, section), edges in registrations(self._expected.references).items():
            now = lists.get((intent.path(path), attribute, section), [])
            if intent.rename and any(is_pattern(edge.target) for edge in edges):
                was = expanded((edge.target for edge in edges), registrable(before, attribute))
                wanted = [x for x in map(intent.name, was) if x not in intent.removed]
                found = expanded((edge.target for edge in now), registrable(after, attribute))
                if by_type(wanted, after.target) != by_type(found, after.target):
                    message = f"this would register {', '.join(found) or 'nothing'}"
                    yield _at(now[0], f"{message}, in place of {', '.join(wanted) or 'nothing'}")

    def scripts(self) -> Iterator[Diagnostic]:
        intent, paths = self._intent, self._expected.paths
        wanted = Counter(
            (intent.path(edge.source), paths[edge.target] or edge.target)
            for edge, _ in (self._expected.scripts if intent.rename or intent.replaced else ())
        )
        new = {path for _, path in wanted}
        finder = PathFinder(self._after, new.__contains__, new)
        scripts = sorted({script for script, _ in wanted})
        found = Counter(edge[:2] for script in scripts for edge in finder.in_script(script))
        for script, path in wanted - found:
            yield Diagnostic(f"this file would not name {path}", Span(script, 0, 0))


def _key(edge: Edge) -> tuple[str, EdgeKind, str]:
    return edge.source, edge.kind, str(edge.target)


def _at(edge: Edge, message: str) -> Diagnostic:
    return Diagnostic(message, edge.origin.span if edge.origin else Span(edge.source, 0, 0))


def _resolves(workspace: Workspace, edge: Edge) -> bool:
    label = edge.target
    if edge.kind is EdgeKind.PATH:
        return exists(workspace.files, label)
    if not workspace.may_edit(label) or edge.kind is EdgeKind.REFERENCE:
        return True
    if name_of(label) == TREE:
        return bool(workspace.package_ids(package_of(label)))
    if is_pattern(label) or name_of(label) == PACKAGE:
        return workspace.has_package(package_of(label))
    path = workspace.own_path(label)
    if path and exists(workspace.files, path) and label in workspace.labels_at(path):
        return True
    target = workspace.target(label)
    return target is not None and not isinstance(target, SourceFile | UnseenTarget)
