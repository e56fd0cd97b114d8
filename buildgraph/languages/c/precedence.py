"""How tightly operators bind, so that code which takes a new place keeps its meaning there."""

from __future__ import annotations

from buildgraph.languages.c.names import template_closer
from buildgraph.languages.c.patterns import is_operand
from buildgraph.languages.c.source import Source

_WEAKEST_FIRST = (
    "=", "? :", "||", "&&", "|", "^", "&", "== !=", "< > <= >=", "<=>", "<<", "+ -", "* / %", "! ~",
    ". -> [",
)  # fmt: skip
STRENGTHS = {word: rank for rank, words in enumerate(_WEAKEST_FIRST) for word in words.split()}
ASSIGNMENT, PREFIX, POSTFIX = STRENGTHS["="], STRENGTHS["!"], STRENGTHS["."]


def weakest_operator(code: str) -> int:
    """The strength of what holds an expression together; that of `.` if nothing can take it apart.

    Nor can anything take apart what is no expression, such as a statement, `T*` or a list.
    """
    source = Source("", code)
    weakest, index = POSTFIX, 0
    while index < len(source.words):
        word = source.words[index]
        if word in (";", ","):
            return POSTFIX
        if word == "<" and (closer := template_closer(source, index)):
            index = closer
        elif word in STRENGTHS:
            is_binary = _ends_operand(source, index - 1) or source.word(index - 1) == ">"
            weakest = min(weakest, STRENGTHS[word] if is_binary else PREFIX)
        index = max(index, source.partners.get(index, index)) + 1
    return weakest if _ends_operand(source, index - 1) else POSTFIX


def is_taken_apart(source: Source, tokens: range, strength: int) -> bool:
    """Whether the tokens' neighbours would bind part of an expression of this strength."""
    before, after = source.word(tokens.start - 1), source.word(tokens.stop)
    left, right = STRENGTHS.get(before, -1), STRENGTHS.get(after, -1)
    if before in ("[", "?", ":"):
        left = -1
    elif _ends_prefix(source, tokens.start - 1):
        left = PREFIX
    # Equals group from the left, but for prefixes and `?`.
    is_tied = left == strength < PREFIX or (right == strength and after == "?")
    return is_tied or max(left, right) > strength


def _ends_prefix(source: Source, index: int) -> bool:
    """Tells a sign from a subtraction, and a cast from a call or a condition."""
    if source.word(index) == ")" and index in source.partners:
        before = source.partners[index] - 1
        is_condition = source.word(before) in ("if", "while", "for")
        return not (is_condition or _ends_operand(source, before))
    return source.word(index) in ("-", "+", "*", "&") and not _ends_operand(source, index - 1)


def _ends_operand(source: Source, index: int) -> bool:
    return is_operand(source, index) or source.word(index) in (")", "]")
