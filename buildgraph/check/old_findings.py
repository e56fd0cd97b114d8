"""Tells the findings that a change brings from those that were there before it.

An old finding follows its target or file through a move, as `diff` pairs them. A copy does not
inherit it, since the original is still in both states.
"""

from __future__ import annotations

import posixpath
from collections import Counter, defaultdict
from collections.abc import Container, Iterable, Iterator, Sequence
from typing import TYPE_CHECKING

from buildgraph.check.finding import Finding
from buildgraph.check.run import Report
from buildgraph.check.scope import is_label
from buildgraph.diagnostics import Note, some_of
from buildgraph.graph.diff import diff_subjects, existing, subjects_of
from buildgraph.graph.moves import DetectedMoves, with_folder
from buildgraph.loading.files import is_file
from buildgraph.loading.labels import folder_of, package_of
from buildgraph.text.lines import line_end, line_start

if TYPE_CHECKING:
    from buildgraph.loading.workspace import Workspace

_Key = tuple[str, str, str]


def brought(
    before: Workspace,
    old: Sequence[Report],
    after: Workspace,
    new: Sequence[Report],
    asked: Container[str],
) -> Iterator[Report]:
    """The new findings, and all those in the files that were `asked` for by name."""
    names = _NewNames(before, _names(old), after, _names(new))
    known: Counter[_Key] = Counter()
    lines: set[tuple[_Key, str]] = set()
    edges: set[tuple[str, str]] = set()
    for report in old:
        line = _line(before, report)
        for finding in report.findings:
            keys = [(report.check, *x) for x in names.of(finding.subject, finding.detail)]
            known.update(keys)
            lines.update((key, line) for key in keys)
            edges.update(pair for edge in finding.together_with for pair in names.of(*edge))

    def is_old(report: Report, finding: Finding) -> bool:
        if finding.together_with:  # Which cycle is shown may differ; a new edge makes it new.
            return edges.issuperset(finding.together_with)
        known[key := _key(report, finding)] -= 1
        return known[key] >= 0

    def is_on_an_old_line(n: int) -> bool:
        return (_key(new[n], new[n].findings[0]), _line(after, new[n])) in lines

    # Of two places with the same fault, the one that reads as before is the old one.
    order = sorted(range(len(new)), key=is_on_an_old_line, reverse=True)
    fresh = {n: [each for each in new[n].findings if not is_old(new[n], each)] for n in order}
    for n, report in enumerate(new):
        if (span := report.diagnostic.span) and span.path in asked:
            yield report
        elif fresh[n]:
            yield _with_new_edges(report.of_only(fresh[n]), edges)


def _with_new_edges(report: Report, old: set[tuple[str, str]]) -> Report:
    """The cycle that is shown may be an old one, which others have joined."""
    edges = report.findings[0].together_with
    new = [" -> ".join(edge) for edge in edges if edge not in old]
    if len(new) == len(edges):
        return report
    return report.with_note(Note(f"new among its cycles: {some_of(new)}"))


def _key(report: Report, finding: Finding) -> _Key:
    return report.check, finding.subject, finding.detail


def _line(workspace: Workspace, report: Report) -> str:
    if not (span := report.diagnostic.span):
        return ""
    text = workspace.read_text(span.path) or ""
    return text[line_start(text, span.start) : line_end(text, span.start)].strip()


def _names(reports: Iterable[Report]) -> set[str]:
    findings = (finding for report in reports for finding in report.findings)
    pairs = (pair for x in findings for pair in [(x.subject, x.detail), *x.together_with])
    return {name for pair in pairs for name in pair}


def _is_own_label(name: str) -> bool:
    """A detail may be any text."""
    return name.startswith("//") and " " not in package_of(name)


class _NewNames:
    def __init__(self, before: Workspace, old: set[str], after: Workspace, new: set[str]) -> None:
        ids = sorted({package_of(name) for name in old ^ new if _is_own_label(name)})
        earlier, later = (subjects_of(existing(each, ids)) for each in (before, after))
        self._moves = DetectedMoves(diff_subjects(earlier, later), earlier, later)
        files = _paired(_only_in(before, after, old - new), _only_in(after, before, new - old))
        self._renamed = dict(files) | self._moves.renamed

    def of(self, subject: str, detail: str) -> set[tuple[str, str]]:
        """What the two names of an old finding may have become."""
        details = {detail, self._renamed.get(detail, detail)}
        if is_label(subject):
            details.update(self._moves.spellings(subject, detail))
        owner = self._renamed.get(subject, subject)
        if owner != subject and ":" not in subject:  # The detail of a load error is its message.
            old, new = (folder_of(x) if is_label(x) else x for x in (subject, owner))
            details.add(with_folder(detail, old, new))
            details.add(detail.replace(f"{subject}:", f"{owner}:"))
        return {(owner, each) for each in details}


def _only_in(workspace: Workspace, other: Workspace, names: set[str]) -> dict[str, tuple[str, str]]:
    """The last name and the text of each file. A package, which may not load, is its BUILD file."""
    packages = (x for x in names if _is_own_label(x) and ":" not in x)
    paths = {package.id: package.build_file for package in existing(workspace, packages)}
    paths.update((x, x) for x in names if not is_label(x) and is_file(workspace.files, x))
    return {
        name: (posixpath.basename(path), workspace.read_text(path) or "")
        for name, path in sorted(paths.items())
        if not is_file(other.files, path)
    }


def _paired(
    gone: dict[str, tuple[str, str]], come: dict[str, tuple[str, str]]
) -> Iterator[tuple[str, str]]:
    """By name and text; then by text; then by name, with half of the lines in common."""
    for part in slice(None), slice(1, None), slice(1):
        candidates = defaultdict(list)
        for name, file in come.items():
            candidates[file[part]].append(name)
        for old, file in list(gone.items()):
            alike = (x for x in candidates[file[part]] if _are_alike(file[1], come[x][1]))
            if new := next(alike, None):
                candidates[file[part]].remove(new)
                del gone[old], come[new]
                yield old, new


def _are_alike(first: str, second: str) -> bool:
    old, new = set(first.splitlines()), set(second.splitlines())
    return 2 * len(old & new) >= max(len(old), len(new))
