"""The ways in which a C file names another: `#include`, `__has_include`, a macro, `#embed`."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping

from buildgraph.diagnostics import Span
from buildgraph.languages.c.includes import Include, scan_includes, tested_includes
from buildgraph.languages.language import Import, When
from buildgraph.text.edits import Edit
from buildgraph.text.lines import line_start
from buildgraph.tuples import new_tuple

QUOTED, ANGLED, NEXT = '"', "<", "next"

_CONDITION = re.compile(r"^[ \t]*#[ \t]*(if|el|endif)\w*[ \t]*(0\b(?![ \t]*[|?]))?", re.M)
_COMPUTED = re.compile(r"#[ \t]*(?:include(?:_next)?|import|embed)[ \t]+([A-Z_]\w*)")
_COMPUTED_PROBE = re.compile(r"__has_include[ \t]*\([ \t]*([A-Z_]\w*)")
_DEFINITION = re.compile(
    r'#[ \t]*define[ \t]+\w+(?:[ \t]|\\\r?\n)+("[\w./+-]+"|<[\w./+-]+>)[ \t]*(?:$|/|\r)', re.M
)
_EMBEDDED = re.compile(
    r"""(?:#[ \t]*embed|__has_embed[ \t]*\(|\.incbin|\.include|INC(?:BIN|TXT)\((?:[\w ]+,)+)"""
    r"""[ \t]*\\?(["<])([\w./+-]+)\\?[">]"""
)
_EMBEDDING = ("embed", ".inc", "INCBIN", "INCTXT")
_is_comment = re.compile(r"\s*(?://|/?\*)").match
_HEADER_NAME = re.compile(r'.\S+\.(?:h|hh|hpp|hxx|inc|inl|def)[">]').fullmatch


def scan_imports(path: str, text: str) -> list[Import]:
    always, sometimes = When.ALWAYS, When.SOMETIMES
    found = [
        new_tuple(Import, (x.header, _style(x, text), sometimes if x.branch else always, x.span))
        for x in scan_includes(path, text)
    ]
    found += [*_outside_includes(path, text), *_embedded(path, text)]
    for part in _switched_off(text) if "if 0" in text else ():
        found = [x._replace(when=When.NEVER) if x.span.start in part else x for x in found]
    return found


def _outside_includes(path: str, text: str) -> Iterator[Import]:
    computed = list(_directives(_COMPUTED, text))
    if "__has_include" in text:
        for test in tested_includes(path, text):
            yield Import(test.header, ANGLED if test.angled else QUOTED, When.PROBED, test.span)
        computed += _COMPUTED_PROBE.finditer(text)
    for use in computed:
        yield Import("", "", When.SOMETIMES, Span(path, *use.span(1)))
    for macro in _directives(_DEFINITION, text):
        words = macro[0].upper()
        if _HEADER_NAME(macro[1]) and (computed or "HEADER" in words or "INCLUDE" in words):
            yield Import(macro[1][1:-1], macro[1][0], When.SOMETIMES, Span(path, *macro.span(1)))


def _embedded(path: str, text: str) -> Iterator[Import]:
    """Their spans leave out the quotes, which are escaped within `asm()`.

    They count as probes, since such a file need not come from a dependency.
    """
    for found in _EMBEDDED.finditer(text) if any(word in text for word in _EMBEDDING) else ():
        if not _is_comment(text, line_start(text, found.start())):
            yield Import(found[2], found[1], When.PROBED, Span(path, *found.span(2)))


def _directives(pattern: re.Pattern[str], text: str) -> Iterator[re.Match[str]]:
    """The matches that open their lines. A pattern that starts with `^` is far slower."""
    for match in pattern.finditer(text):
        if not text[line_start(text, match.start()) : match.start()].strip():
            yield match


def respell(path: str, text: str, new: Mapping[tuple[str, str], Import]) -> list[Edit]:
    from buildgraph.languages.c.include_edits import Header, replace_includes

    def header(name: str, style: str) -> Header | None:
        found = new.get((name, style))
        return found and Header(found.name, found.style.startswith(ANGLED))

    edits = replace_includes(path, text, lambda each: header(each.header, _style(each, text)))
    others = ((each.span, header(each.name, each.style)) for each in _outside_includes(path, text))
    edits += (Edit(x.span, new[x[:2]].name) for x in _embedded(path, text) if x[:2] in new)
    return edits + [Edit(span, str(each)) for span, each in others if each]


def _style(include: Include, text: str) -> str:
    is_next = "include_next" in text[include.line.start : include.span.start]
    return (ANGLED if include.angled else QUOTED) + NEXT * is_next


def _switched_off(text: str) -> Iterator[range]:
    """The stretches under `#if 0`."""
    starts: list[int | None] = []
    for directive in _CONDITION.finditer(text):
        if directive[1] != "if" and starts and (start := starts.pop()) is not None:
            yield range(start, directive.start())
        if directive[1] != "endif":
            starts.append(directive.end() if directive[2] else None)
