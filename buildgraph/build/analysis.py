"""Turns the resolved graph under some targets into an action graph.

A node is a target in one of two configurations: that of the build, or that of the tools which
run during it. The nodes are first discovered, then analysed in dependency order, each by the
function for its kind of rule. A node that fails takes its users with it and nothing else, so one
run reports every fault, and `--keep_going` can build the rest.
"""

from __future__ import annotations

import graphlib
from collections.abc import Callable, Iterable
from typing import NamedTuple

from buildgraph.build.actions import ActionGraph, Product
from buildgraph.build.context import NeedsBazel, RuleContext, file_of
from buildgraph.build.options import build_options
from buildgraph.build.request import BuildRequest
from buildgraph.build.rules.cc import cc_binary, cc_library
from buildgraph.build.rules.genrule import genrule
from buildgraph.build.rules.plain import alias, filegroup, sh_test
from buildgraph.diagnostics import BuildgraphError, Diagnostic, Note, suggestion
from buildgraph.loading.labels import package_of
from buildgraph.loading.model.attributes import Select, labels_in
from buildgraph.loading.model.edges import EdgeKind
from buildgraph.loading.model.targets import (
    LABEL_SETTINGS,
    GeneratedFile,
    Rule,
    SourceFile,
    Target,
    UnseenTarget,
)
from buildgraph.validate.fault import FaultKind
from buildgraph.validate.faults import Faults

_RULES: dict[str, Callable[[RuleContext], Product]] = {
    "alias": alias,
    "cc_binary": cc_binary,
    "cc_library": cc_library,
    "cc_test": cc_binary,
    "filegroup": filegroup,
    "genrule": genrule,
    "label_flag": alias,
    "label_setting": alias,
    "sh_test": sh_test,
}
_NOTHING_TO_BUILD = (
    "config_setting",
    "constraint_setting",
    "constraint_value",
    "platform",
    "test_suite",
)
_INPUT_ATTRIBUTES = (
    *("srcs", "hdrs", "textual_hdrs", "additional_compiler_inputs", "additional_linker_inputs"),
    *("deps", "implementation_deps", "malloc", "data", "tools", "actual"),
)


class Node(NamedTuple):
    label: str
    for_tools: bool = False


class _Discovered(NamedTuple):
    target: Target
    inputs: dict[str, dict[str, Node]]
    """By attribute, and then by the label that the attribute holds."""

    def needs(self) -> list[Node]:
        return [node for nodes in self.inputs.values() for node in nodes.values()]


class Analysis:
    def __init__(self, request: BuildRequest, labels: Iterable[str]) -> None:
        self.action_graph = ActionGraph()
        self.products: dict[Node, Product] = {}
        """In dependency order. A node that is missing here has failed."""
        self.errors: list[Diagnostic] = []
        self.needs_bazel = False
        self._request = request
        self._workspace = request.workspace
        self._configurations = (request.configuration, request.configuration.host)
        self._options = [
            build_options(configuration, request.workspace_name, for_tools=bool(index))
            for index, configuration in enumerate(self._configurations)
        ]
        self._faults = Faults(request.workspace)
        self._refused = {FaultKind.TESTONLY}
        if request.flags.enabled("check_visibility", default=True):
            self._refused.add(FaultKind.VISIBILITY)
        self._user_of: dict[Node, Target | None] = dict.fromkeys(map(Node, labels))
        self._discovered = self._discover(list(self._user_of))
        for node in self._in_dependency_order():
            found = self._discovered.get(node)
            if found and all(need in self.products for need in found.needs()):
                try:
                    self.products[node] = self._analyse(node, found)
                except BuildgraphError as error:
                    self._fail(error, self._user_of[node])

    def with_users(self, labels: Iterable[str]) -> set[str]:
        """These targets, and the analysed ones that depend on them."""
        reached = set(labels)
        for node in self.products:
            if any(need.label in reached for need in self._discovered[node].needs()):
                reached.add(node.label)
        return reached

    def _fail(self, error: BuildgraphError, user: Target | None = None) -> None:
        notes = (Note(f"needed by {user.label}", user.span),) if user else ()
        self.errors += [each._replace(notes=(*each.notes, *notes)) for each in error.diagnostics]
        self.needs_bazel |= isinstance(error, NeedsBazel)

    def _discover(self, roots: list[Node]) -> dict[Node, _Discovered]:
        discovered = {}
        pending = roots[::-1]
        while pending:
            node = pending.pop()
            try:
                found = discovered[node] = self._dependencies_of(node)
            except BuildgraphError as error:
                self._fail(error, self._user_of[node])
                continue
            for need in found.needs():
                if need not in self._user_of:
                    self._user_of[need] = found.target
                    pending.append(need)
        return discovered

    def _dependencies_of(self, node: Node) -> _Discovered:
        target = self._target(node.label)
        if isinstance(target, GeneratedFile):
            return _Discovered(target, {"rule": {target.rule: node._replace(label=target.rule)}})
        if not isinstance(target, Rule) or _builds_nothing(target):
            return _Discovered(target, {})
        if (
            target.rule_class.kind not in _RULES
            or target.rule_class.definition
            or target.rule_class.opaque
        ):
            message = f"{target.label}: buildgraph does not build {target.rule_class.kind} rules"
            raise NeedsBazel.because(message, target.span)
        rule = self._request.graph.rule(target, self._configurations[node.for_tools])
        for name, value in rule.attrs.items():
            if type(value) is Select:
                message = f"{rule.label}: '{name}' rests on a repository that is not on disk"
                raise NeedsBazel.because(message, rule.span)
        self._check_access(rule)
        inputs = {
            name: _nodes(rule, name, node.for_tools or name == "tools")
            for name in _INPUT_ATTRIBUTES
            if name in rule.attrs
        }
        if rule.rule_class.kind in LABEL_SETTINGS:
            actual = self._request.graph.actual(rule.label, self._configurations[node.for_tools])
            inputs["actual"] = {actual: node._replace(label=actual)}
        return _Discovered(rule, inputs)

    def _check_access(self, rule: Rule) -> None:
        edges = (edge for edge in rule.edges() if edge.kind is EdgeKind.VALUE)
        faults = [fault for edge in edges for fault in self._faults.of_edge(rule, edge)]
        if messages := [fault.message for fault in faults if fault.kind in self._refused]:
            raise BuildgraphError(*(Diagnostic(message, rule.span) for message in messages))

    def _target(self, label: str) -> Target:
        package = self._workspace.package(package_of(label))
        if package.errors:
            raise BuildgraphError(*package.errors)
        target = package.target(label)
        if target is None:
            raise BuildgraphError(f"no such target '{label}'{suggestion(label, package.targets)}")
        if isinstance(target, UnseenTarget):
            raise NeedsBazel(
                f"{label} rests on a repository that is not on disk: "
                "name its folder with --override_repository, or use Bazel"
            )
        return target

    def _in_dependency_order(self) -> list[Node]:
        needs = {node: found.needs() for node, found in self._discovered.items()}
        try:
            return list(graphlib.TopologicalSorter(needs).static_order())
        except graphlib.CycleError as error:
            cycle = error.args[1][::-1]
            message = f"a cycle of dependencies: {' -> '.join(node.label for node in cycle)}"
            span = self._discovered[cycle[0]].target.span
            raise BuildgraphError(Diagnostic(message, span)) from None

    def _analyse(self, node: Node, found: _Discovered) -> Product:
        target, options = found.target, self._options[node.for_tools]
        if isinstance(target, SourceFile):
            path = self._workspace.path_of(target.label)
            if path is None or not (self._workspace.root / path).exists():
                raise BuildgraphError(
                    Diagnostic(f"missing input file '{target.label}'", target.span)
                )
            return Product(target.label, [file_of(self._workspace, target.label)])
        if isinstance(target, GeneratedFile):
            file = file_of(self._workspace, target.label, options.bin_folder)
            if file not in self.products[found.needs()[0]].files:
                message = f"buildgraph does not build {target.label}"
                raise NeedsBazel.because(message, target.span)
            return Product(target.label, [file])
        if not isinstance(target, Rule) or _builds_nothing(target):
            return Product(target.label)
        dependencies = {
            attribute: {label: self.products[need] for label, need in needs.items()}
            for attribute, needs in found.inputs.items()
        }
        context = RuleContext(
            target,
            dependencies,
            options,
            self._request.toolchain,
            self._workspace,
            self.action_graph,
        )
        return _RULES[target.rule_class.kind](context)


def _nodes(rule: Rule, attribute: str, for_tools: bool) -> dict[str, Node]:
    labels = labels_in(rule.attrs[attribute], rule.rule_class.attributes[attribute].type)
    return {label: Node(label, for_tools) for label in labels}


def _builds_nothing(rule: Rule) -> bool:
    kind, is_setting = rule.rule_class.kind, bool(rule.rule_class.build_setting)
    return kind in _NOTHING_TO_BUILD or (is_setting and kind not in LABEL_SETTINGS)
