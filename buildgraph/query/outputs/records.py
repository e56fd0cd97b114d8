"""What the structured outputs (`build`, `xml` and the protocol messages) say about a target."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from buildgraph.loading.labels import PRIVATE
from buildgraph.loading.model.attributes import Value, known_items
from buildgraph.loading.model.targets import Package, PackageGroup, Rule, Target
from buildgraph.query.answer import Answer
from buildgraph.query.dependencies import rule_inputs, visibility_groups
from buildgraph.query.locations import Locations
from buildgraph.query.outputs.format import Format
from buildgraph.query.outputs.ordering import ordered
from buildgraph.query.values import shown_name, shown_value, type_of

TRISTATES = {-1: "AUTO", 0: "NO", 1: "YES"}
_GENERATOR = ("generator_name", "generator_function", "generator_location")
_FIRST = ("name", "visibility", "tags", *_GENERATOR)


class Field(NamedTuple):
    name: str
    type: str
    value: Value
    explicit: bool


class TargetRecord:
    def __init__(self, answer: Answer, node: str, locations: Locations) -> None:
        self._in_order = answer.in_order
        self._flags = answer.graph.flags
        self.locations = locations
        self.target: Target = answer.graph.target(node)
        self.package = answer.graph.package(node) or Package("//", "")

    @property
    def location(self) -> str:
        return self.locations.of(self.target)

    def fields(self, rule: Rule, defaults: bool) -> Iterator[Field]:
        """The attributes that the rule's call gives, and with `defaults` all the others too."""
        rule = self.locations.with_generator_location(rule)
        attributes = rule.rule_class.attributes
        of_macro = bool(rule.macro) and "generator_name" in attributes
        for name in dict.fromkeys([*_FIRST, *rule.attrs, *attributes]):
            explicit = name in rule.attrs or name == "name" or (of_macro and name in _GENERATOR)
            if explicit or (defaults and name in attributes):
                yield Field(
                    shown_name(name), type_of(rule, name), shown_value(rule, name), explicit
                )

    def inputs(self, rule: Rule) -> list[str]:
        return self._in_order(set(rule_inputs(rule, self._flags)))

    @property
    def features(self) -> list[str]:
        """Those of the package."""
        return sorted(known_items(self.package.defaults.get("features")))

    @property
    def is_build_file(self) -> bool:
        return self.target.label == self.package.build_file_label

    @property
    def visibility(self) -> list[str]:
        return known_items(self.package.visibility(self.target)) or [PRIVATE]

    @property
    def groups(self) -> list[str]:
        return visibility_groups(self.target, self.package)


def records(answer: Answer, form: Format) -> Iterator[TargetRecord]:
    answer.graph.load(answer.nodes)
    locations = Locations(answer.graph, form.relative_locations)
    return (TargetRecord(answer, node, locations) for node in ordered(answer, form))


def contained_packages(group: PackageGroup) -> list[str]:
    """The exclusions come last."""
    return sorted(group.packages, key=lambda specification: specification.startswith("-"))


def split_license(words: list[str] | None) -> tuple[list[str], list[str]]:
    """Its exceptions, and its types."""
    exceptions = [word.partition("=")[2] for word in words or () if word.startswith("exception=")]
    return exceptions, [word.upper() for word in words or ["none"] if "=" not in word]
