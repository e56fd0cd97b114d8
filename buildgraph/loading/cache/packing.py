"""A package as bytes, for the cache and for the way from a worker process.

`marshal` reads plain data at the speed of C, and unlike `pickle` it calls nothing. No attribute's
value is a tuple, so a tuple stands for a `Select`. Rule classes are stored apart, by digest, since
thousands of packages have the same few.
"""

from __future__ import annotations

import marshal
from collections.abc import Callable, Mapping
from typing import Any

from buildgraph.diagnostics import Diagnostic, Note, Span
from buildgraph.loading.model.attributes import (
    Attribute,
    Branches,
    RuleClass,
    Select,
    Unknown,
    Value,
)
from buildgraph.loading.model.edges import Edge, EdgeKind
from buildgraph.loading.model.targets import (
    EnvironmentGroup,
    GeneratedFile,
    Glob,
    Package,
    PackageGroup,
    Rule,
    SourceFile,
)
from buildgraph.tuples import new_tuple

_DECLARED: Any = (SourceFile, GeneratedFile, PackageGroup)


def _plain(value: Value) -> Any:
    if type(value) is Select:
        return tuple(map(_plain, value.parts))
    if type(value) is Branches:
        return _all_plain(value.choices), value.no_match_error
    return tuple(value) if type(value) is Unknown else value


def _all_plain(values: Mapping[str, Value]) -> Any:
    has_select = Select in map(type, values.values())
    return {key: _plain(value) for key, value in values.items()} if has_select else values


def _select(parts: Any) -> Value:
    if type(parts) is not tuple:
        return parts
    return new_tuple(Select, (tuple([_part(p) if type(p) is tuple else p for p in parts]),))


def _part(part: Any) -> Branches | Unknown:
    if type(part[0]) is str:
        return Unknown(*part)
    return new_tuple(Branches, (_with_selects(part[0]), part[1], None))


def _with_selects(values: dict[str, Any]) -> dict[str, Value]:
    has_select = tuple in map(type, values.values())
    return {key: _select(value) for key, value in values.items()} if has_select else values


def _attribute(fields: Any) -> Attribute:
    return new_tuple(Attribute, (*fields[:2], _select(fields[2]), *fields[3:]))


def _plain_diagnostic(diagnostic: Diagnostic) -> Any:
    lines = (Note(diagnostic.message, diagnostic.span), *diagnostic.notes)
    return [(message, span and tuple(span)) for message, span in lines]


def _diagnostic(lines: Any) -> Diagnostic:
    first, *notes = (Note(message, span and Span(*span)) for message, span in lines)
    return Diagnostic(*first, tuple(notes))


class Packer:
    def __init__(self, share: Callable[[object], bytes]) -> None:
        """`share` stores a plain value apart, and gives its digest."""
        self._share = share
        self._digests: dict[int, tuple[RuleClass, bytes]] = {}

    def _class(self, rule_class: RuleClass) -> bytes:
        if id(rule_class) not in self._digests:
            attributes, tools = (
                [(*a[:2], _plain(a.default), *a[3:]) for a in each]
                for each in (rule_class.attributes.values(), rule_class.tools)
            )
            edges = [(*e[:3], e.kind.value, e.definition) for e in rule_class.references]
            rest = rule_class._replace(references=(), tools=())[2:]
            key = self._share((rule_class.kind, attributes, tools, edges, *rest))
            self._digests[id(rule_class)] = rule_class, key
        return self._digests[id(rule_class)][1]

    def pack(self, package: Package) -> bytes:
        shared, own = package.defaults, package.rules.values()
        rules = [
            (
                label, self._class(rule_class), _all_plain(attrs),
                None if defaults is shared else _all_plain(defaults), outputs, *span[1:], macro,
                name, inner,
            )
            for label, rule_class, attrs, defaults, outputs, span, macro, name, _, inner in own
        ]  # fmt: skip
        declared = [
            (_DECLARED.index(type(target)), target.label, *target.span[1:], target[2:])
            for target in package.declared.values()
        ]
        globs = [(*glob[:3], tuple(glob.span)) for glob in package.globs]
        lists = package.errors, package.repeats, package.unsupported
        faults = [list(map(_plain_diagnostic, x)) for x in lists]
        groups = [(g.label, tuple(g.span), *g[2:]) for g in package.environment_groups.values()]
        rest = package.loads, package.guessed, package.opaque, groups
        inputs = {label: span[1:] for label, span in package.macro_inputs.items()}
        place = package.id, package.build_file
        body = place, _all_plain(shared), rules, declared, globs, faults, rest
        return marshal.dumps((*body, inputs, package.misnamed))


class Unpacker(dict[bytes, RuleClass]):
    def __init__(self, shared: Callable[[bytes], bytes]) -> None:
        """`shared` raises KeyError for a digest that it lacks."""
        self._shared = shared

    def __missing__(self, key: bytes) -> RuleClass:
        kind, attributes, tools, edges, *rest = marshal.loads(self._shared(key))
        named = {a[0]: _attribute(a) for a in attributes}
        references = tuple(Edge(s, t, a, EdgeKind(k), definition=d) for s, t, a, k, d in edges)
        self[key] = RuleClass(kind, named, *rest)._replace(
            references=references, tools=tuple(map(_attribute, tools))
        )
        return self[key]

    def unpack(self, data: bytes) -> Package:
        place, shared, rules, declared, globs, faults, rest, inputs, misnamed = marshal.loads(data)
        package, path = Package(*place), place[1]
        package.defaults = shared = _with_selects(shared)
        package.rules = {
            label: new_tuple(Rule, (
                label, self[key], _with_selects(attrs),
                shared if defaults is None else _with_selects(defaults),
                outputs, new_tuple(Span, (path, start, end)), macro, macro_name, (), inner,
            ))
            for label, key, attrs, defaults, outputs, start, end, macro, macro_name, inner in rules
        }  # fmt: skip
        package.declared = {
            label: new_tuple(_DECLARED[kind], (label, new_tuple(Span, (path, start, end)), *fields))
            for kind, label, start, end, fields in declared
        }
        package.globs = [
            Glob(include, exclude, found, Span(*at)) for include, exclude, found, at in globs
        ]
        package.errors, package.repeats, package.unsupported = (
            list(map(_diagnostic, x)) for x in faults
        )
        package.loads, package.guessed, package.opaque, groups = rest
        package.macro_inputs = {label: Span(path, *at) for label, at in inputs.items()}
        package.misnamed = misnamed
        package.environment_groups = {
            label: EnvironmentGroup(label, Span(*at), *lists) for label, at, *lists in groups
        }
        return package
