"""Rewrites the matches of one pattern as another: which matches, and which are only listed."""

from __future__ import annotations

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator

from buildgraph.diagnostics import Note, Span
from buildgraph.languages.c.names import declaration_at, written_at
from buildgraph.languages.c.patterns import Match, Pattern, extent, find, is_operand
from buildgraph.languages.c.precedence import POSTFIX, STRENGTHS, is_taken_apart
from buildgraph.languages.c.source import Source
from buildgraph.languages.c.substitution import Substitution
from buildgraph.text.edits import apply_edits
from buildgraph.text.text_proposal import TextProposal


def rewrite(source: Source, old: Pattern, new: Pattern, proposal: TextProposal) -> None:
    matches = []
    for match in open_matches(source, old, new):
        if doubt := _doubt(source, old, match):
            proposal.leave(_span(source, match), doubt)
        else:
            matches.append(match)
    for span in _other_calls(source, old, new):
        proposal.leave(span, "its arguments do not fit the pattern")
    if not matches:
        return
    substitution = Substitution(source, old, new, matches)
    try:
        edits = list(substitution.edits())
    except RecursionError:
        proposal.refuse(_span(source, matches[0]), "these matches are nested too deeply")
        return
    result = Source(source.path, apply_edits(source.text, edits))
    if again := [m for m in open_matches(result, old, new) if not _doubt(result, old, m)]:
        span = _span(result, again[0])
        shown = Note(f"it would still hold: {' '.join(result.text[span.start : span.end].split())}")
        message = "the rewritten file would match again, so a second run would change it again"
        proposal.refuse(_span(source, matches[0]), message, shown)
        return
    proposal.edits += edits
    proposal.count += substitution.count


def open_matches(source: Source, old: Pattern, new: Pattern) -> list[Match]:
    """Without those that lie within a match of `new`, unless wholly inside one of its holes."""
    matches = find(source, old)
    done = find(source, new) if matches else []
    starts = [match[0].start for match in done]
    longest = max((len(extent(match)) for match in done), default=0)

    def is_done(tokens: range) -> bool:
        near = done[bisect_left(starts, tokens.stop - longest) : bisect_right(starts, tokens.start)]
        return any(
            _holds(extent(other), tokens)
            and not any(
                element.is_hole and _holds(taken, tokens)
                for element, taken in zip(new.elements, other, strict=True)
            )
            for other in near
        )

    return [match for match in matches if not is_done(extent(match))]


def _other_calls(source: Source, old: Pattern, new: Pattern) -> Iterator[Span]:
    """For a pattern such as `f($A, $B)`: the calls of `f` that match neither it nor its result."""
    name, *rest = old.elements
    shape = "".join("$" if element.is_hole else element.text for element in rest)
    if name.is_hole or not re.fullmatch(r"\(\$(,\$)*\)", shape):
        return
    any_call = Pattern.parse(f"{name.text}($ALL...)")
    matched = {match[0].start for match in find(source, old)}
    for match in open_matches(source, any_call, new):
        if match[0].start not in matched and not _doubt(source, any_call, match):
            yield _span(source, match)


def _holds(outer: range, inner: range) -> bool:
    return outer.start <= inner.start and inner.stop <= outer.stop


def _span(source: Source, match: Match) -> Span:
    return source.span(match[0].start, match[-1].stop - 1)


def _doubt(source: Source, pattern: Pattern, match: Match) -> str:
    """Why a match may not be what the pattern's author meant; empty if there is no reason."""
    tokens = extent(match)
    first, last = tokens.start, tokens.stop - 1
    if "##" in (source.word(first - 1), source.word(last + 1)):
        return "part of a name that token pasting makes"
    if len({source.tokens[index].directive for index in tokens}) > 1:
        return "a preprocessor directive cuts through this match"
    if not pattern.elements[0].is_hole and source.is_name(first):
        written, macro = written_at(source, first), source.macro_at(first)
        if written.is_member or written.qualifier:
            return "a member, or a name with a qualifier that the pattern lacks"
        if macro and first < macro.body.start:
            return "the definition of a macro"
        if (
            len(tokens) > 1
            and source.word(first + 1) in ("(", "::")
            and _is_signature(source, first)
        ):
            return "the declaration of a function"
    if _is_loose(source, pattern, tokens):
        return "an operator beside this match may take part of it as its operand"
    return ""


def _is_signature(source: Source, index: int) -> bool:
    before = source.word(index - 1)
    if not is_operand(source, index - 1) and before not in ("*", "&", "&&", ">"):
        return False
    while source.word(index + 1) == "::" and source.is_name(index + 2):
        index += 2
    declaration = declaration_at(source, index)
    return declaration is not None and declaration.is_function


def _is_loose(source: Source, pattern: Pattern, tokens: range) -> bool:
    """`$A == 0` matches the end of `x + y == 0`, though `y` alone is not what is compared."""
    elements = pattern.elements
    if not (elements[0].is_hole or elements[-1].is_hole) or len(elements) < 3:
        return False
    inner = elements[1] if elements[0].is_hole else elements[-2]
    strength = STRENGTHS.get(inner.text, POSTFIX)
    return strength < POSTFIX and is_taken_apart(source, tokens, strength)
