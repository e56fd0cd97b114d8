"""Turns the resolved graph under some targets into a plan.

A node is a target in one of two configurations: that of the build, or that of the tools which
run during it. The nodes are first discovered, then analysed in dependency order, each by the
function for its kind of rule. A node that fails takes its users with it and nothing else, so one
run reports every fault, and `--keep_going` can build the rest.
"""

from __future__ import annotations

import graphlib
from collections.abc import Callable, Iterable
from typing import NamedTuple

from buildgraph.build.context import RuleContext, file_of
from buildgraph.build.options import build_options
from buildgraph.build.plan import Plan, Product
from buildgraph.build.rules.cc import cc_binary, cc_library
from buildgraph.build.rules.genrule import genrule
from buildgraph.build.rules.plain import filegroup, sh_test
from buildgraph.build.setup import Setup
from buildgraph.diagnostics import BuildgraphError, Diagnostic, Note, suggestion
from buildgraph.loading.attributes import Select, labels_in
from buildgraph.loading.labels import package_of
from buildgraph.loading.model import GeneratedFile, Rule, SourceFile, Target, UnseenTarget

_RULES: dict[str, Callable[[RuleContext], Product]] = {
    "cc_binary": cc_binary,
    "cc_library": cc_library,
    "cc_test": cc_binary,
    "filegroup": filegroup,
    "genrule": genrule,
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
    *("deps", "implementation_deps", "malloc", "data", "tools"),
)


class Node(NamedTuple):
    label: str
    """Never that of an alias."""
    for_tools: bool = False


class _Discovered(NamedTuple):
    target: Target
    inputs: dict[str, dict[str, Node]]
    """By attribute, and then by the label that the attribute holds."""

    def needs(self) -> list[Node]:
        return [node for nodes in self.inputs.values() for node in nodes.values()]


class Analysis:
    def __init__(self, setup: Setup, labels: Iterable[str]) -> None:
        self.plan = Plan()
        self.products: dict[Node, Product] = {}
        """In dependency order. A node that is missing here has failed."""
        self.errors: list[Diagnostic] = []
        self._setup = setup
        self._workspace = setup.workspace
        self._configurations = (setup.configuration, setup.configuration.host)
        self._options = [
            build_options(configuration, setup.workspace_name, for_tools=bool(index))
            for index, configuration in enumerate(self._configurations)
        ]
        self._discovered = self._discover([Node(label) for label in labels])
        for node in self._in_dependency_order():
            found = self._discovered.get(node)
            if found and all(need in self.products for need in found.needs()):
                try:
                    self.products[node] = self._analyse(node, found)
                except BuildgraphError as error:
                    self.errors += error.diagnostics

    def with_users(self, labels: Iterable[str]) -> set[str]:
        """These targets, and the analysed ones that depend on them."""
        reached = set(labels)
        for node in self.products:
            if any(need.label in reached for need in self._discovered[node].needs()):
                reached.add(node.label)
        return reached

    def _discover(self, roots: list[Node]) -> dict[Node, _Discovered]:
        discovered = {}
        user_of: dict[Node, Target | None] = dict.fromkeys(roots)
        pending = roots[::-1]
        while pending:
            node = pending.pop()
            try:
                found = discovered[node] = self._look_at(node)
            except BuildgraphError as error:
                user = user_of[node]
                notes = (Note(f"needed by {user.label}", user.span),) if user else ()
                self.errors += [d._replace(notes=(*d.notes, *notes)) for d in error.diagnostics]
                continue
            for need in found.needs():
                if need not in user_of:
                    user_of[need] = found.target
                    pending.append(need)
        return discovered

    def _look_at(self, node: Node) -> _Discovered:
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
            raise BuildgraphError(Diagnostic(f"{message}: use Bazel for this target", target.span))
        rule = self._setup.graph.rule(target, self._configurations[node.for_tools])
        for name, value in rule.attrs.items():
            if type(value) is Select:
                message = f"{rule.label}: '{name}' rests on a repository that is not on disk"
                raise BuildgraphError(
                    Diagnostic(f"{message}: use Bazel for this target", rule.span)
                )
        inputs = {
            name: self._nodes(rule, name, node.for_tools or name == "tools")
            for name in _INPUT_ATTRIBUTES
            if name in rule.attrs
        }
        return _Discovered(rule, inputs)

    def _target(self, label: str) -> Target:
        package = self._workspace.package(package_of(label))
        if package.errors:
            raise BuildgraphError(*package.errors)
        target = package.target(label)
        if target is None:
            raise BuildgraphError(f"no such target '{label}'{suggestion(label, package.targets)}")
        if isinstance(target, UnseenTarget):
            raise BuildgraphError(
                f"{label} rests on a repository that is not on disk: "
                "name its folder with --override_repository, or use Bazel"
            )
        return target

    def _nodes(self, rule: Rule, attribute: str, for_tools: bool) -> dict[str, Node]:
        labels = labels_in(rule.attrs[attribute], rule.rule_class.attributes[attribute].type)
        configuration = self._configurations[for_tools]
        return {
            label: Node(self._setup.graph.actual(label, configuration), for_tools)
            for label in labels
        }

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
            return Product(target.label, [file_of(target.label)])
        if isinstance(target, GeneratedFile):
            file = file_of(target.label, options.bin_folder)
            if file not in self.products[found.needs()[0]].files:
                message = f"buildgraph does not build {target.label}: use Bazel for this target"
                raise BuildgraphError(Diagnostic(message, target.span))
            return Product(target.label, [file])
        if not isinstance(target, Rule) or _builds_nothing(target):
            return Product(target.label)
        dependencies = {
            attribute: {label: self.products[need] for label, need in needs.items()}
            for attribute, needs in found.inputs.items()
        }
        context = RuleContext(
            target, dependencies, options, self._setup.toolchain, self._workspace, self.plan
        )
        return _RULES[target.rule_class.kind](context)


def _builds_nothing(rule: Rule) -> bool:
    return rule.rule_class.kind in _NOTHING_TO_BUILD or bool(rule.rule_class.build_setting)
