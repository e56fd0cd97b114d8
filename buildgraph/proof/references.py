"""The proof for the references that are no attributes: in .bzl files, settings and scripts.

They are read from the state before and from the state after, and must be the same under the
intent's renaming. A registered pattern must find the same toolchains in the same order. Whether a
reference then names anything is for the validators to say.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from typing import TYPE_CHECKING

from buildgraph.diagnostics import Diagnostic, Span
from buildgraph.edit.intent import Intent
from buildgraph.edit.references.expected import IN_MACROS, ExpectedReferences
from buildgraph.graph.references.paths import PathFinder
from buildgraph.graph.references.patterns import is_pattern, shown
from buildgraph.graph.references.registered import by_type, expanded, registrable, registrations
from buildgraph.loading.files import is_bzl_file
from buildgraph.loading.labels import package_of
from buildgraph.loading.model.edges import Certainty, Edge, EdgeKind

if TYPE_CHECKING:
    from buildgraph.loading.workspace import Workspace


def wrong_references(before: Workspace, after: Workspace, intent: Intent) -> list[Diagnostic]:
    """Their places are those of `after`."""
    if not (intent.rename or intent.replaced):
        return []
    expected = ExpectedReferences(before, intent)
    if not (intent.rename or expected.scripts):
        # Most swaps concern none of them, and reading them again is then a waste.
        sources = {edge.source for edge in expected.references}
        is_same = all(before.files.read(path) == after.files.read(path) for path in sources)
        if is_same and not any(edge.target in intent.replaced for edge in expected.references):
            return []
    proof = _Proof(before, after, intent, expected)
    found = [*proof.renamed(), *proof.scripts()] or proof.registered()
    return list(dict.fromkeys(found))


class _Proof:
    def __init__(
        self, before: Workspace, after: Workspace, intent: Intent, expected: ExpectedReferences
    ) -> None:
        self._before, self._after, self._intent = before, after, intent
        self._expected = expected
        self._found = expected.read(after, map(intent.path, expected.files))
        self._wanted = Counter(
            (intent.path(edge.source), edge.kind, target)
            for edge in expected.references
            for target in expected.targets(edge)
        )

    def renamed(self) -> Iterator[Diagnostic]:
        intent = self._intent
        swapped = {x for old, new in intent.replaced.items() for x in (old, *new)}

        def is_unasked(kind: EdgeKind, target: str) -> bool:
            return kind in IN_MACROS and (not intent.rename or target in swapped)

        stale = [
            edge
            for edge in self._found
            if _key(edge) not in self._wanted and edge.certainty >= Certainty.LIKELY
            if not is_unasked(edge.kind, edge.target)
            if edge.attribute != "visibility"
            or (edge.source, package_of(edge.target)) not in intent.loaders
        ]
        for edge in stale:
            yield _at(edge, f"this would name {shown(edge.target)}, which is not as asked")
        found = Counter(map(_key, self._found))
        for path, kind, target in self._wanted - found if not stale else ():
            # `relabel` merges and removes loads, and the labels that a macro would have twice.
            may_go = is_bzl_file(path) and (kind is EdgeKind.LOAD or is_unasked(kind, target))
            if not (may_go or (kind in IN_MACROS and found[path, kind, target])):
                yield Diagnostic(f"this file would not name {shown(target)}", Span(path, 0, 0))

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
            for edge, _ in self._expected.scripts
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
