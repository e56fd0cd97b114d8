"""What the validators know of one state of a workspace. Each answer is worked out once."""

from __future__ import annotations

from collections.abc import Set
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

from buildgraph.graph.known import KnownTargets, forwarding_attribute
from buildgraph.graph.visibility import Visibility, is_setting
from buildgraph.loading.labels import PUBLIC, name_of, package_of
from buildgraph.loading.model.attributes import selects_in
from buildgraph.loading.model.edges import Certainty, Edge
from buildgraph.loading.model.targets import (
    GeneratedFile,
    Rule,
    SourceFile,
    Target,
)
from buildgraph.validate.fault import Fault, FaultKind
from buildgraph.validate.file_sets import FileSets
from buildgraph.validate.providers import OTHERS, returned_providers
from buildgraph.validate.validators import missing, testonly, visibility

if TYPE_CHECKING:
    from buildgraph.graph.config.conditions import Conditions
    from buildgraph.graph.cycles import Cycles
    from buildgraph.loading.workspace import Workspace

NOWHERE = "@~//"
"""A package to which only public targets are visible."""


class _Limits(NamedTuple):
    is_absent: bool
    is_testonly: bool
    guarded: list[str]
    """The targets whose visibility decides on a use, but for public ones."""


class Faults:
    def __init__(self, workspace: Workspace, at_least: Certainty = Certainty.CERTAIN) -> None:
        self.workspace = workspace
        self.known = KnownTargets(workspace, at_least)
        self.likely = KnownTargets(workspace, Certainty.LIKELY)
        self._certain = self.known if at_least is Certainty.CERTAIN else KnownTargets(workspace)
        self.visibility = Visibility(workspace, self._certain)
        self.files = FileSets(self._certain, self._gives_no_file)
        self.deleted: Set[str] = frozenset()
        """The labels of files that were there before a change, and so of no hidden target."""
        self.unlimited: set[str] = set()
        """The labels that any rule may name, of those seen so far."""
        self._returned: dict[tuple[str, str], set[str]] = {}
        self._limits: dict[str, _Limits] = {}

    @cached_property
    def conditions(self) -> Conditions:
        from buildgraph.graph.config.conditions import Conditions

        return Conditions(self.workspace)

    @cached_property
    def cycles(self) -> Cycles:
        from buildgraph.graph.cycles import Cycles

        return Cycles(self.workspace, self.known)

    @cached_property
    def defines(self) -> Set[str]:
        """The variables that .bazelrc sets for any build."""
        return self.workspace.bazelrc.flags_of_any_build().pairs("define").keys()

    def target(self, label: str) -> Target | None:
        """Only a target whose kind is certain."""
        return self._certain.target(label)

    def actuals(self, label: str) -> list[Target]:
        return self._certain.actuals(label)

    def returned(self, rule: Rule) -> set[str] | None:
        """The providers that a rule in Starlark returns, if its implementation shows them all.

        Only likely faults rest on it, since a provider may go by several names.
        """
        is_read = self.known.at_least is not Certainty.CERTAIN and rule.rule_class.definition
        return self.shown(rule) if is_read and OTHERS not in self.shown(rule) else None

    def shown(self, rule: Rule) -> set[str]:
        """The providers that its implementation shows, with `OTHERS` if there may be more."""
        key = rule.rule_class.definition, rule.rule_class.kind
        if key not in self._returned:
            is_real = self.known.is_on_disk(key[0])
            self._returned[key] = returned_providers(self.workspace, *key) if is_real else {OTHERS}
        return self._returned[key]

    def _gives_no_file(self, rule: Rule) -> bool:
        returned = None if rule.rule_class.executable else self.returned(rule)
        return returned is not None and "DefaultInfo" not in returned

    def of_edge(self, rule: Rule, edge: Edge) -> list[Fault]:
        """Why a rule could not use a dependency that it has or might be given."""
        validators = (missing, visibility, testonly)
        return [fault for each in validators for fault in each.of_edge(self, rule, edge)]

    def is_suspect(self, label: str, package: str, strict: bool = True) -> bool:
        """Whether `of_edge` could fault a rule of the package for this label; it nearly never can.

        Unless `strict`, the rule may use what is testonly.
        """
        if label in self.unlimited:
            return False
        limits = self._limits.get(label) or self._limits_of(label)
        if not any(limits):
            self.unlimited.add(label)
            return False
        self._limits[label] = limits
        return (
            limits.is_absent
            or (strict and limits.is_testonly)
            or any(not self.visibility.allows(each, package) for each in limits.guarded)
        )

    def _limits_of(self, label: str) -> _Limits:
        target = self.target(label)
        judged: list[Target]
        if isinstance(target, Rule) and not forwarding_attribute(target):  # The usual case.
            is_absent, is_testonly, judged = False, self._is_testonly(target), [target]
        else:
            is_absent, is_testonly = bool(self.absence(label)), self.is_testonly(label)
            judged = [*filter(None, [target]), *filter(is_setting, self.actuals(label))]
        guarded = [each.label for each in judged if PUBLIC not in self.visibility.declared(each)]
        is_absent = is_absent or bool(self.misnamed_by(label))
        return _Limits(is_absent, is_testonly, guarded)

    def branches_with(self, fault: Fault) -> set[str | None]:
        """The keys of the `select()` branches that have a fault; None stands for every build."""
        rule = self.likely.target(fault.source)
        if fault.chain or not isinstance(rule, Rule):
            return {edge.condition for edge in fault.chain if edge.condition} or {None}
        keys = [e.condition for e in rule.edges() if e[1:3] == (fault.target, fault.attribute)]
        if fault.kind is FaultKind.DUPLICATE and None in keys:
            keys.remove(None)
        selects = selects_in(rule.attrs.get(fault.attribute))
        return {*keys} or {key for each in selects for key in each.choices} or {None}

    def misnamed_by(self, label: str) -> str:
        """The name of the symbolic macro that declares a target outside its namespace, if any."""
        package = self.known.package(package_of(label))
        return package.misnamed.get(label, "") if package else ""

    def absence(self, label: str) -> FaultKind | None:
        """What is surely missing, if anything, for the label to name something."""
        package = self.known.package(package_of(label))
        if package is None and self.workspace.locks.lacks(label):
            return FaultKind.MISSING_TARGET if "//:" in label else FaultKind.MISSING_PACKAGE
        if package is None:
            return FaultKind.MISSING_PACKAGE if self.known.is_on_disk(label) else None
        target = package.target(label) if label in self.deleted else self.target(label)
        if isinstance(target, SourceFile) and not self.exists(label):
            is_file = target.exported or "." in name_of(label) or "/" in name_of(label)
            return FaultKind.MISSING_FILE if is_file else FaultKind.MISSING_TARGET
        if target is None and not package.errors and package.target(label) is None:
            return FaultKind.MISSING_TARGET
        return None

    def exists(self, label: str) -> bool:
        """Whether there is a file or folder of that name."""
        path = self.workspace.path_of(label)
        if path is None or name_of(label) == ".":
            return True
        folder, _, name = path.rpartition("/")
        return name in self.workspace.files.listing(folder)

    def is_testonly(self, label: str) -> bool:
        """Bazel looks through aliases."""
        actuals = self.actuals(label)
        return bool(actuals) and all(map(self._is_testonly, actuals))

    def _is_testonly(self, target: Target | None) -> bool:
        if isinstance(target, GeneratedFile) and self._is_testonly(self.target(target.rule)):
            return self.visibility.flags.enabled("incompatible_check_testonly_for_output_files")
        return isinstance(target, Rule) and target.value("testonly") in (True, 1)
