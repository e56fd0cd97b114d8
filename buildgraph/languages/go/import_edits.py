"""Replaces, removes and adds the imports of one file, and leaves them as gofmt would.

A *run* is a group of imports on adjacent lines. One that was sorted stays so, each line taking its
comment along. Other runs keep their order.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby
from typing import NamedTuple

from buildgraph.diagnostics import Span
from buildgraph.languages.go.header import Spec, has_host
from buildgraph.languages.go.source import Source
from buildgraph.languages.sorting import sorted_as
from buildgraph.text.edits import Edit, apply_edits, line_ending
from buildgraph.text.lines import line_end, line_start, next_line
from buildgraph.text.matching import shared_start

_BEFORE = re.compile(r"[ \t]*(?:import +)?")
_AFTER = re.compile(r";?[ \t]*(?://.*|/\*(?:(?!\*/).)*\*/[ \t]*)?")


class Named(NamedTuple):
    path: str
    alias: str = ""

    def __str__(self) -> str:
        return f'{self.alias} "{self.path}"'.lstrip()


class _Line(NamedTuple):
    named: Named
    code: str
    rest: str


def edit_imports(
    source: Source, changes: Mapping[Spec, Named | None], added: Sequence[Named] = ()
) -> list[Edit]:
    """None removes an import."""
    header, text = source.header, source.text
    edits, changes = [], dict(changes)
    for declaration in header.declarations:
        inside = text[declaration.start : declaration.end]
        is_emptied = declaration.specs and all(changes.get(x, x) is None for x in declaration.specs)
        if is_emptied and not (added or re.search(r"(?m)^\s*/[/*]", inside)):
            edits.append(_removal(source, declaration.start, declaration.end))
            changes = {x: new for x, new in changes.items() if x not in declaration.specs}
    gone = [edit.span for edit in edits]
    kept = [x for x in header.specs if not any(s.start <= x.start < s.end for s in gone)]
    runs = list(_runs(text, kept))
    homes = {new: _home(runs, new) for new in added}
    for run in runs:
        joining = [new for new, home in homes.items() if home is run]
        if joining or not changes.keys().isdisjoint(run):
            edits.append(_rewritten(source, run, changes, joining))
    for spec in changes.keys() - {spec for run in runs for spec in run}:
        edits.append(_in_place(source, spec, changes[spec]))
    if homeless := sorted(new for new, home in homes.items() if home is None):
        edits.append(_declared(source, homeless))
    return _joined(source, edits)


def _runs(text: str, specs: list[Spec]) -> Iterator[list[Spec]]:
    """Of the imports that have a line to themselves. cgo's belongs to the comment above it."""
    run: list[Spec] = []
    for spec in specs:
        start = line_start(text, spec.start)
        is_alone = _AFTER.fullmatch(text, spec.end, line_end(text, spec.start))
        if spec.path != "C" and is_alone and _BEFORE.fullmatch(text, start, spec.start):
            if run and next_line(text, run[-1].end) != start:
                yield run
                run = []
            run.append(spec)
    yield from [run] if run else ()


def _home(runs: list[list[Spec]], new: Named) -> list[Spec] | None:
    """The run with the most similar path, and by choice one that is standard if this is."""

    def likeness(run: list[Spec]) -> tuple[bool, int]:
        paths = [spec.path for spec in run]
        shared = max(shared_start(path, new.path) for path in paths)
        return has_host(new.path) in map(has_host, paths), shared

    return max(runs, key=likeness, default=None)


def _rewritten(
    source: Source, run: list[Spec], changes: Mapping[Spec, Named | None], added: list[Named]
) -> Edit:
    text = source.text
    start, end = line_start(text, run[0].start), line_end(text, run[-1].end)
    before, newline = text[start : run[0].start], line_ending(text, start)
    old = [
        _Line(Named(*x[:2]), text[x.start : x.end], text[x.end : line_end(text, x.end)])
        for x in run
    ]
    lines = []
    for spec, line in zip(run, old, strict=True):
        if new := changes.get(spec, line.named):
            lines.append(_Line(new, _respelt(line.code, spec, new), line.rest))
    is_apart = bool(lines and added) and has_host(added[0].path) not in (
        has_host(line.named.path) for line in lines
    )
    joining = [_Line(new, str(new), "") for new in sorted(added)]
    lines += [] if is_apart else joining
    if not lines:
        return _removal(source, start, end)
    lines = sorted_as(old, lines, [lambda line: line.named])
    is_aligned = _aligned(old) == [line.code + line.rest for line in old]
    groups = [_aligned(lines) if is_aligned else [line.code + line.rest for line in lines]]
    if is_apart:
        groups.insert(has_host(added[0].path), _aligned(joining))
    becomes_list = "import" in before and len(run) == 1 and sum(map(len, groups)) > 1
    blocks = (newline.join(("\t" if becomes_list else before) + x for x in g) for g in groups)
    code = (2 * newline).join(blocks)
    code = f"import ({newline}{code}{newline})" if becomes_list else code
    return Edit(Span(source.path, start, end), code)


def _respelt(code: str, old: Spec, new: Named) -> str:
    if old.alias != new.alias:
        return str(new)
    return code[: -len(old.path) - 1] + new.path + code[-1]


def _aligned(lines: list[_Line]) -> list[str]:
    found: list[str] = []
    for has_comment, group in groupby(lines, lambda line: line.rest.lstrip()[:1] == "/"):
        block = list(group)
        width = max(len(line.code) for line in block) + 1
        found += (
            x.code.ljust(width) + x.rest.lstrip() if has_comment else x.code + x.rest for x in block
        )
    return found


def _in_place(source: Source, spec: Spec, new: Named | None) -> Edit:
    if new:
        code = _respelt(source.text[spec.start : spec.end], spec, new)
        return Edit(source.import_span(spec), code)
    declaration = next(x for x in source.header.declarations if spec in x.specs)
    whole = spec if declaration.has_parentheses else declaration
    return _removal(source, whole.start, whole.end)


def _removal(source: Source, start: int, end: int) -> Edit:
    """With its lines, if nothing else is on them."""
    text = source.text
    if text[line_start(text, start) : start].strip() or not _AFTER.fullmatch(
        text, end, line_end(text, end)
    ):
        semicolon = re.compile(r"(?:[ \t]*;[ \t]*)?").match(text, end)
        return Edit.delete(Span(source.path, start, semicolon.end() if semicolon else end))
    return Edit.delete(Span(source.path, line_start(text, start), next_line(text, end)))


def _declared(source: Source, added: list[Named]) -> Edit:
    text, last = source.text, source.header.end
    at = line_end(text, last) if _AFTER.fullmatch(text, last, line_end(text, last)) else last
    listed = "".join(f"\t{new}\n" for new in added)
    code = f"\n\nimport {added[0]}" if len(added) == 1 else f"\n\nimport (\n{listed})"
    return Edit.insert(source.path, at, code.replace("\n", line_ending(text, at)))


def _joined(source: Source, edits: list[Edit]) -> list[Edit]:
    """One edit for all of them, without the blank lines that removed imports leave over."""
    if all(edit.text for edit in edits):
        return edits
    text, start = source.text, source.header.package_end
    end = max(source.header.end, *(edit.span.end for edit in edits))
    end = len(text) - len(text[end:].lstrip("\r\n"))
    code = re.sub(r"(\(\r?\n|\n\r?\n)[\r\n]+", r"\1", apply_edits(text[:end], edits)[start:])
    closing = r"\)|\Z" if end == len(text) else r"\)"
    return [Edit(Span(source.path, start, end), re.sub(rf"\n[\r\n]+(?={closing})", "\n", code))]
