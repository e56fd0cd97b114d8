"""Bazel's `--output=xml`."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from buildgraph.loading.model.attributes import KEY_AND_VALUE_TYPES, Select, Value
from buildgraph.loading.model.targets import (
    EnvironmentGroup,
    GeneratedFile,
    PackageGroup,
    Rule,
    UnseenTarget,
)
from buildgraph.query.answer import Answer
from buildgraph.query.outputs.format import Format
from buildgraph.query.outputs.records import (
    TRISTATES,
    Field,
    TargetRecord,
    contained_packages,
    records,
    split_license,
)
from buildgraph.query.values import flattened, respelt
from buildgraph.text.terminal import HIDDEN, LOG_COMMAND

_ENTITIES = {"&": "&amp;", "<": "&lt;", ">": "&gt;", '"': "&quot;"}
_escaped = re.compile(rf'[&<>"\t\n{HIDDEN}]|{LOG_COMMAND}')
_not_xml = re.compile("[\0\ud800-\udfff\ufffe\uffff]")

_TAGS = {"bool": "boolean", "nodep_label": "label"}


def _attribute(text: str) -> str:
    text = _not_xml.sub("\ufffd", text)
    return _escaped.sub(lambda found: _ENTITIES.get(found[0]) or f"&#{ord(found[0])};", text)


class _Element(NamedTuple):
    tag: str
    attributes: dict[str, str]
    children: Iterable[_Element] = ()

    def lines(self, indent: str) -> Iterator[str]:
        pairs = sorted(self.attributes.items())
        start = self.tag + "".join(f' {key}="{_attribute(text)}"' for key, text in pairs)
        inner = [line for child in self.children for line in child.lines(indent + "    ")]
        yield f"{indent}<{start}{'>' if inner else '/>'}"
        if inner:
            yield from inner
            yield f"{indent}</{self.tag}>"


def xml(answer: Answer, form: Format) -> Iterator[str]:
    yield '<?xml version="1.1" encoding="UTF-8" standalone="no"?>'
    yield '<query version="2">' if answer.nodes else '<query version="2"/>'
    for record in records(answer, form):
        element = _target(record, form)
        location = record.location if form.xml_line_numbers else record.location.rsplit(":", 2)[0]
        element.attributes.update(name=form.spell(record.target.label), location=location)
        yield from element.lines("    ")
    if answer.nodes:
        yield "</query>"


def _target(record: TargetRecord, form: Format) -> _Element:
    def named(tag: str, labels: Iterable[str]) -> list[_Element]:
        return [_Element(tag, {"name": form.spell(label)}) for label in labels]

    target = record.target
    if isinstance(target, Rule):
        fields = record.fields(target, form.xml_default_values)
        children = [_field(field, form) for field in fields]
        children += named("rule-input", record.inputs(target))
        children += named("rule-output", target.outputs)
        children += (_Element("rule-default-setting", {"name": name}) for name in record.features)
        return _Element("rule", {"class": target.rule_class.kind}, children)
    if isinstance(target, GeneratedFile):
        return _Element("generated-file", {"generating-rule": form.spell(target.rule)})
    if isinstance(target, PackageGroup):
        includes = Field("includes", "label_list", target.includes, True)
        packages = Field("packages", "string_list", contained_packages(target), True)
        return _Element("package-group", {}, [_field(includes, form), _field(packages, form)])
    if isinstance(target, EnvironmentGroup):
        lists = {"environments": target.environments, "defaults": target.defaults}
        children = [_field(Field(name, "label_list", lists[name], True), form) for name in lists]
        return _Element("environment-group", {}, children)
    if isinstance(target, UnseenTarget):
        return _Element("rule", {"class": "unknown"})
    element = _Element("source-file", {}, children := [])
    if record.is_build_file:
        element.attributes["package_contains_errors"] = str(bool(record.package.errors)).lower()
        children += named("load", record.package.loads)
        children += (_Element("feature", {"name": name}) for name in record.features)
    children += named("package-group", record.groups)
    children += named("visibility-label", record.visibility)
    return element


def _field(field: Field, form: Format) -> _Element:
    value = respelt(flattened(field.value, field.type), field.type, form.spell)
    element = _value(field.type, value)
    element.attributes["name"] = field.name
    if value is None and type(field.value) is Select:
        element.attributes["configurable"] = "yes"
    return element


def _value(kind: str, value: Value) -> _Element:
    if kind in KEY_AND_VALUE_TYPES:
        key_kind, item_kind = KEY_AND_VALUE_TYPES[kind]
        pairs = [[_value(key_kind, k), _value(item_kind, v)] for k, v in (value or {}).items()]
        return _Element("dict", {}, [_Element("pair", {}, pair) for pair in pairs])
    if kind.endswith("_list"):
        return _Element("list", {}, [_value(kind[:-5], item) for item in value or ()])
    if kind == "license":
        exceptions, types = split_license(value)
        lists = {"exceptions": _value("label_list", exceptions)}
        lists["license-types"] = _value("string_list", types)
        named = [each._replace(attributes={"name": name}) for name, each in lists.items()]
        return _Element("license", {}, named)
    tag = _TAGS.get(kind, kind)
    if value is None:
        return _Element(tag, {})
    if kind == "tristate":
        return _Element(tag, {"value": TRISTATES.get(value, "AUTO")})
    return _Element(tag, {"value": str(bool(value)).lower() if kind == "bool" else str(value)})
