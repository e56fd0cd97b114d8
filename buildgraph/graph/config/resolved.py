"""The graph with every `select()` resolved.

A node is a target in a configuration: one rule is two nodes where it is both built for the target
platform and used as a tool. As in Bazel, a rule that is itself incompatible with the platform
depends only on what decided that.
"""

from __future__ import annotations

from collections import Counter
from typing import TYPE_CHECKING, NamedTuple

from buildgraph.diagnostics import Diagnostic
from buildgraph.graph.config.configuration import Configuration
from buildgraph.graph.config.definitions import ConfigurationError
from buildgraph.graph.config.matching import Choice, Doubt, Matcher
from buildgraph.graph.config.memo import Steps, answer_for
from buildgraph.graph.config.variables import BuildSetting
from buildgraph.loading.model.attributes import Branches, Select, Unknown, Value, selects_in
from buildgraph.loading.model.edges import Edge, EdgeKind
from buildgraph.loading.model.targets import LABEL_SETTINGS, GeneratedFile, Rule

if TYPE_CHECKING:
    from buildgraph.loading.workspace import Workspace

COMPATIBLE_WITH = "target_compatible_with"
NOT_BUILT = (EdgeKind.SELECT_KEY, EdgeKind.REFERENCE)


class Node(NamedTuple):
    label: str
    configuration: Configuration


class SelectResolution(NamedTuple):
    rule: Rule
    """With the branch that is taken in place of each `select()`."""
    choices: list[Choice]
    lacking: list[str]
    """The values in its own `target_compatible_with` that the platform does not have."""


class Incompatibility(NamedTuple):
    label: str
    cause: str
    """The target, this one or a dependency, that asks for what the platform lacks."""
    lacking: list[str]
    platform: str

    def describe(self) -> str:
        who = "it" if self.cause == self.label else f"it depends on {self.cause}, which"
        return f"{who} needs {' and '.join(self.lacking)}, which {self.platform} lacks"


class ResolvedGraph:
    def __init__(self, workspace: Workspace) -> None:
        self.workspace = workspace
        self.resolutions: dict[Node, SelectResolution] = {}
        """Every rule that has been resolved so far."""
        self._matchers: dict[Configuration, Matcher] = {}
        self._incompatible: dict[Node, Incompatibility | None] = {}
        self._doubts: dict[Doubt, None] = {}

    def matcher(self, configuration: Configuration) -> Matcher:
        if configuration not in self._matchers:
            self._matchers[configuration] = Matcher(configuration)
        return self._matchers[configuration]

    def rule(self, rule: Rule, configuration: Configuration) -> Rule:
        """Only an attribute that an opaque symbol has a part in is still a `Select`."""
        return self.resolve(rule, configuration).rule

    def actual(self, label: str, configuration: Configuration) -> str:
        """The target at the end of any aliases and label flags."""
        actual = self.matcher(configuration).actual(label)
        self._doubts.update(dict.fromkeys(actual.doubts))
        return actual.label

    def resolve(self, rule: Rule, configuration: Configuration) -> SelectResolution:
        node = Node(rule.label, configuration)
        if node not in self.resolutions:
            self.resolutions[node] = self._resolve(rule, self.matcher(configuration))
        return self.resolutions[node]

    def edges(self, node: Node) -> list[tuple[Edge, Node]]:
        """The edges of every kind that hold, each with the node that it leads to."""
        label, configuration = node
        target = self.workspace.target(label)
        if isinstance(target, GeneratedFile):
            return [
                (Edge(label, target.rule, "", EdgeKind.VALUE), Node(target.rule, configuration))
            ]
        if not isinstance(target, Rule):
            return []
        _, choices, lacking = self.resolve(target, configuration)
        taken = {id(choice.branches): choice.key for choice in choices}
        return self._edges(target, configuration, taken, lacking)

    def unconditional_edges(self, node: Node) -> list[tuple[Edge, Node]]:
        """Those that are certain of a rule that cannot be resolved."""
        rule = self.workspace.target(node.label)
        edges = self._edges(rule, node.configuration, {}, []) if isinstance(rule, Rule) else []
        return [(edge, end) for edge, end in edges if edge.kind is not EdgeKind.SELECT_KEY]

    def _edges(
        self, target: Rule, configuration: Configuration, taken: dict[int, str], lacking: list[str]
    ) -> list[tuple[Edge, Node]]:
        label, found = target.label, []
        for edge in [*target.edges(), *self._label_flag_edges(target, configuration)]:
            if edge.condition and taken.get(id(edge.branches)) != edge.condition:
                continue
            if lacking and edge.attribute != COMPATIBLE_WITH and edge.kind not in NOT_BUILT:
                continue
            attribute = target.rule_class.attributes[edge.attribute]
            if transition := edge.kind not in NOT_BUILT and attribute.transition:
                self._not_run(transition, f'"{edge.attribute}" of {label}')
            tool = attribute.tool and edge.kind not in NOT_BUILT
            found.append((edge, Node(edge.target, configuration.host if tool else configuration)))
        return found

    def incompatibility(self, label: str, configuration: Configuration) -> Incompatibility | None:
        """Why a target cannot be built for the platform, if it cannot."""
        node = Node(label, configuration)
        return answer_for(node, self._find_incompatibility, self._incompatible, lambda _: None)

    def notes(self) -> list[str]:
        """What the answers so far had to assume."""
        subjects: dict[str, list[str]] = {}
        for assumption, subject in self._doubts:
            subjects.setdefault(assumption, []).append(subject)
        return [f"{assumption}: {', '.join(sorted(each))}" for assumption, each in subjects.items()]

    def _not_run(self, transition: str, subject: str) -> None:
        self._doubts[Doubt(f"the transition in {transition} is not run for", subject)] = None

    def _label_flag_edges(self, rule: Rule, configuration: Configuration) -> list[Edge]:
        setting = rule.rule_class.kind in LABEL_SETTINGS and BuildSetting.of(rule)
        values = configuration.current(setting.variable) if setting else []
        return [Edge(rule.label, v, "build_setting_default", EdgeKind.VALUE) for v in values if v]

    def _resolve(self, rule: Rule, matcher: Matcher) -> SelectResolution:
        if rule.rule_class.kind == "config_setting":
            matcher.configuration.definitions.setting(rule.label)  # Raises if it is faulty.
        if rule.rule_class.transition:
            self._not_run(rule.rule_class.transition, rule.label)
        configurable = [name for name, value in rule.attrs.items() if type(value) is Select]
        resolved = rule._replace(attrs=(attrs := dict(rule.attrs))) if configurable else rule
        choices: list[Choice] = []

        def settle(name: str) -> None:
            made = [matcher.choose(rule, name, each) for each in selects_in(rule.attrs[name])]
            choices.extend(made)
            attrs[name] = _joined(rule, name, made)
            if attrs[name] is None:
                del attrs[name]

        if COMPATIBLE_WITH in configurable:
            configurable.remove(COMPATIBLE_WITH)
            settle(COMPATIBLE_WITH)
        lacking = self._lacking(resolved, matcher)
        for name in configurable:
            try:
                settle(name)
            except ConfigurationError:
                if not lacking:  # An incompatible rule need not have a branch for this platform.
                    raise
        self._doubts.update((doubt, None) for choice in choices for doubt in choice.doubts)
        return SelectResolution(resolved, choices, lacking)

    def _lacking(self, rule: Rule, matcher: Matcher) -> list[str]:
        labels = rule.attrs.get(COMPATIBLE_WITH)
        if not isinstance(labels, list) or rule.rule_class.kind == "toolchain":
            return []
        configuration = matcher.configuration
        actual = [self.actual(label, configuration) for label in labels]
        needs = [configuration.definitions.constraint(label, rule) for label in actual]
        self._doubts.update((doubt, None) for doubt in map(matcher.doubt_about, needs) if doubt)
        return [need.value for need in needs if not configuration.holds(need)]

    def _find_incompatibility(self, node: Node) -> Steps[Node, Incompatibility | None]:
        label, configuration = node
        rule = self.workspace.target(label)
        if isinstance(rule, Rule) and (lacking := self.resolve(rule, configuration).lacking):
            return Incompatibility(label, label, lacking, configuration.platform.label)
        if isinstance(rule, Rule) and rule.rule_class.kind == "test_suite":
            return None  # It stands for those of its tests that are compatible.
        for edge, dependency in self.edges(node):
            if edge.kind not in NOT_BUILT and (found := (yield dependency)):
                return found._replace(label=label)
        return None


def _joined(rule: Rule, name: str, choices: list[Choice]) -> Value:
    """The sum of an attribute's parts; None if every one of them leaves it to the default."""
    attribute, keys = rule.rule_class.attributes[name], iter(choices)
    parts: list[Value] = []
    for part in rule.attrs[name].parts:
        value = part.choices[next(keys).key] if type(part) is Branches else part
        parts += value.parts if type(value) is Select else [value]
    if attribute.mandatory and None in parts:
        message = f'"{name}" of {rule.label} is mandatory, and its select() gives None'
        raise ConfigurationError(Diagnostic(message, rule.span))
    if all(part is None for part in parts):
        return None
    parts = [attribute.default if part is None else part for part in parts]
    parts = [part for part in parts if part is not None]
    if any(type(part) in (Unknown, Branches) for part in parts):
        return Select(tuple(parts))
    if all(isinstance(part, dict) for part in parts):
        return {key: value for part in parts for key, value in part.items()}
    if all(isinstance(part, list) for part in parts):
        items = [item for part in parts for item in part]
        certain = not rule.rule_class.opaque and not any(choice.doubts for choice in choices)
        if attribute.type == "label_list" and certain and len(set(items)) < len(items):
            label = Counter(items).most_common(1)[0][0]
            message = f'{label} is duplicated in "{name}" of {rule.label} in this configuration'
            raise ConfigurationError(Diagnostic(message, rule.span))
        return items
    if len(parts) == 1:
        return parts[0]
    if all(isinstance(part, str) for part in parts):
        return "".join(parts)
    return sum(parts) if all(isinstance(part, int) for part in parts) else Select(tuple(parts))
