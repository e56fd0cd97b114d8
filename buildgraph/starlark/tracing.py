"""The compiler for a traced evaluation, in which every string knows its origin (origins.py).

It wraps each expression's closure. A plain string that comes out of one was made there, and gets
that expression as its origin; the strings that came out of the expressions within it are its parts.
"""

from __future__ import annotations

from buildgraph.diagnostics import Span
from buildgraph.starlark import syntax
from buildgraph.starlark.functions import THREAD, Evaluate, Frame
from buildgraph.starlark.origins import Origin, Traced, traced
from buildgraph.starlark.statements import Compiler
from buildgraph.starlark.values import Object, Value

_MOST_PARTS = 64
_MOST_USES = 64


class TracingCompiler(Compiler):
    def expression(self, node: syntax.Expression) -> Evaluate:
        evaluate = super().expression(node)
        if type(node) is syntax.String:
            literal = traced(node.value, Origin(self.span(node), True))
            return lambda frame: (frame[THREAD].strings.append(literal), literal)[1]
        return self.computed(node, evaluate)

    def statement(self, node: syntax.Statement) -> Evaluate:
        run = super().statement(node)

        def forgetful(frame: Frame) -> Object:
            strings = frame[THREAD].strings
            mark = len(strings)
            signal = run(frame)
            del strings[mark:]
            return signal

        return forgetful

    def computed(self, node: syntax.Node, evaluate: Evaluate) -> Evaluate:
        span = self.span(node)
        is_call = type(node) is syntax.Call
        holds_parts = isinstance(node, syntax.Tuple | syntax.List | syntax.Parenthesized)

        def noted(frame: Frame) -> Object:
            strings: list[Traced] = frame[THREAD].strings
            mark = len(strings)
            value = evaluate(frame)
            if holds_parts:
                return value
            parts = tuple(strings[mark : mark + _MOST_PARTS])
            del strings[mark:]
            if type(value) is str:
                value = traced(value, Origin(span, False, parts))
            elif is_call and type(value) is list and str in map(type, value[:1] + value[-1:]):
                origin = Origin(span, False, parts)  # Such as the result of split() or glob().
                value[:] = [traced(item, origin) if type(item) is str else item for item in value]
            text = value.source_text() if isinstance(value, Value) else value
            if type(text) is Traced:
                strings.append(text)
            return value

        return noted

    def element(self, node: syntax.Expression) -> Evaluate:
        evaluate, span = self.expression(node), self.span(node)
        if type(node) is syntax.String:
            return evaluate

        def used(frame: Frame) -> Object:
            value = evaluate(frame)
            if type(value) is Traced:
                return used_at(value, span)
            if type(value) is list and type(node) is not syntax.List:  # As for `join`.
                frame[THREAD].strings += (s for s in value[:_MOST_PARTS] if type(s) is Traced)
            return value.used_at(span) if isinstance(value, Value) else value

        return used


def used_at(text: str, span: Span) -> str:
    """The string, with one more place among the `uses` of its origin."""
    if type(text) is not Traced or span == text.origin.span or span in text.origin.uses:
        return text
    return traced(text, text.origin._replace(uses=(*text.origin.uses[:_MOST_USES], span)))
