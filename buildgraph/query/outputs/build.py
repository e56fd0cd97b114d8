"""Bazel's `--output=build`: each rule as the call that it came to, with the macros expanded."""

from __future__ import annotations

import re
from collections.abc import Iterator

from buildgraph.diagnostics import encode
from buildgraph.loading.model.attributes import Branches, Select, Unknown, Value
from buildgraph.loading.model.targets import GeneratedFile, Rule
from buildgraph.query.answer import Answer
from buildgraph.query.outputs.format import Format
from buildgraph.query.outputs.records import TargetRecord, records
from buildgraph.query.values import respelt
from buildgraph.text.terminal import HIDDEN, LOG_COMMAND, one_line

_ESCAPES = {"\\": "\\\\", '"': '\\"', "\n": "\\n", "\r": "\\r", "\t": "\\t"}
_escaped = re.compile(rf'[\\"\t\n{HIDDEN}]|{LOG_COMMAND}')


def build(answer: Answer, form: Format) -> Iterator[str]:
    written = set()
    for record in records(answer, form):
        rule = record.target
        if isinstance(rule, GeneratedFile):
            rule = answer.graph.target(rule.rule)
        if isinstance(rule, Rule) and rule.label not in written:
            written.add(rule.label)
            yield from map(one_line, _call(rule, record, form))


def _call(rule: Rule, record: TargetRecord, form: Format) -> Iterator[str]:
    yield f"# {record.locations.of(rule)}"
    yield f"{rule.rule_class.kind}("
    for field in record.fields(rule, defaults=False):
        value = respelt(field.value, field.type, form.spell)
        yield f"  {field.name.replace('$', '_')} = {_source(value)},"
    yield ")"
    yield f"# Rule {rule.value('name')} instantiated at (most recent call last):"
    stack = [
        (record.locations.full(place), function) for place, function in record.locations.stack(rule)
    ]
    width = max(len(place) for place, _ in stack)
    yield from (f"#   {place:<{width}} in {function}" for place, function in stack)
    if rule.rule_class.definition:
        yield f"# Rule {rule.rule_class.kind} is defined in {rule.rule_class.definition}"
    yield ""


def _escape(found: re.Match[str]) -> str:
    return _ESCAPES.get(found[0]) or "".join(f"\\{byte:03o}" for byte in encode(found[0]))


def _source(value: Value) -> str:
    if isinstance(value, str):
        return f'"{_escaped.sub(_escape, value)}"'
    if type(value) is Select:
        return " + ".join(map(_source, value.parts))
    if type(value) is Branches:
        return f"select({_source(value.choices)})"
    if type(value) is Unknown:
        return f"unknown({', '.join(map(_source, [value.symbol, *value.labels]))})"
    if isinstance(value, dict):
        return "{" + ", ".join(f"{_source(k)}: {_source(v)}" for k, v in value.items()) + "}"
    if isinstance(value, list | tuple):
        return f"[{', '.join(map(_source, value))}]"
    return str(value)
