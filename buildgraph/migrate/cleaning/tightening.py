"""Plans `tighten_visibility`: each target's list becomes the packages that use it."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator

from buildgraph.diagnostics import some_of
from buildgraph.edit.attributes.arguments import set_goal
from buildgraph.edit.attributes.field import Fields
from buildgraph.edit.attributes.types import guessed_type, schema_type
from buildgraph.edit.planner.chooser import find_edits
from buildgraph.edit.proposal import Proposal
from buildgraph.graph.known import KnownTargets, forwarding_attribute
from buildgraph.graph.references.broken import broken_packages
from buildgraph.graph.references.files import flag_aspect_tools
from buildgraph.graph.references.text import holding
from buildgraph.graph.users import Users
from buildgraph.graph.visibility import Visibility, is_setting
from buildgraph.loading.files import is_bzl_file
from buildgraph.loading.labels import PRIVATE, package_of
from buildgraph.loading.model.edges import Certainty, Edge, EdgeKind
from buildgraph.loading.model.targets import Package, Rule, SourceFile
from buildgraph.migrate.cleaning.roots import public_api, quoted_labels
from buildgraph.migrate.context import Context
from buildgraph.migrate.fields import report_broken
from buildgraph.migrate.restructure.naming import likely_made_by
from buildgraph.migrate.restructure.obstacles import references_outside

_Subject = Rule | SourceFile
_OF_DEFINITIONS = (EdgeKind.ASPECT, EdgeKind.SETTING, EdgeKind.TOOLCHAIN, EdgeKind.TRANSITION)


class Tightening:
    def __init__(self, context: Context) -> None:
        self._context, self._workspace = context, context.workspace
        self._known = KnownTargets(context.workspace, Certainty.LIKELY)
        self._visibility = Visibility(context.workspace, self._known)
        self._users = Users(context.workspace)
        self._broken = broken_packages(context.workspace)

    def plan(self) -> Proposal:
        proposal, fields, goals, left = Proposal(), Fields(self._workspace), [], []
        report_broken(self._context, proposal, lambda _: False)
        groups = [x for each in self._context.packages() for x in self._groups(each)]
        labels = [[x for each in group for x in self._names(each)] for group in groups]
        fixed = self._with_unknown_users({x for each in labels for x in each})
        for group, names in zip(groups, labels, strict=True):
            users = self._user_packages(names) if fixed.isdisjoint(names) else None
            for subject in (x for x in group if self._context.selects(x.label)):
                if self._is_within(subject, []):
                    continue
                if users is None:
                    left.append(subject.label)
                    continue
                wanted = [f"{x}:__pkg__" for x in sorted(users)] or [PRIVATE]
                if self._is_within(subject, wanted):
                    continue
                kind = schema_type(subject, "visibility") or guessed_type("visibility", wanted)
                if goal := set_goal(fields.of(subject, "visibility", kind), wanted, wanted):
                    goal.optional = True
                    goals.append(goal)
        if left:
            reason = "public API, or named by a setting or a rule's definition"
            proposal.notes.append(f"left as they are ({reason}): {some_of(left)}")
        return find_edits(fields.editors, goals, proposal)

    def _groups(self, package: Package) -> Iterator[list[_Subject]]:
        """The targets of one call that have the same list get the same again."""
        groups: dict[object, list[_Subject]] = defaultdict(list)
        files = (x for x in package.declared.values() if isinstance(x, SourceFile) and x.exported)
        for each in (*package.rules.values(), *files) if not package.errors else ():
            assert isinstance(each, _Subject)
            call = each.macro_name if isinstance(each, Rule) else ""
            groups[each.span, call, repr(package.visibility(each))].append(each)
        return (x for x in groups.values() if any(self._context.selects(y.label) for y in x))

    def _is_within(self, subject: _Subject, entries: list[str]) -> bool:
        """Whether it is visible to no more than these and its own package."""
        own = {PRIVATE, f"{package_of(subject.label)}:__pkg__", *entries}
        return own.issuperset(self._visibility.declared(subject))

    def _names(self, subject: _Subject) -> list[str]:
        if isinstance(subject, SourceFile):
            return [subject.label]
        return [subject.label, *subject.outputs, *likely_made_by(self._workspace, subject)]

    def _with_unknown_users(self, labels: set[str]) -> set[str]:
        """A flag, an aspect or a transition may give these to any rule."""
        workspace = self._workspace
        edges = [*references_outside(workspace, labels, set()), *flag_aspect_tools(workspace)]
        modules = holding(
            workspace, filter(is_bzl_file, workspace.starlark_files()), ["transition"]
        )
        named = {edge.target for edge in edges if edge.kind is not EdgeKind.POLICY}
        return {*named, *quoted_labels(workspace, modules), *public_api(workspace)}

    def _user_packages(self, labels: list[str]) -> set[str] | None:
        """None if they cannot all be named. One that may not see the target stays shut out."""
        found = set()
        for label in labels:
            packages = {x.id for x in self._broken if x.may_use(label)}
            for rule, edge in self._uses(label):
                is_implicit = edge.definition or edge.attribute.startswith("_")
                if is_implicit or edge.kind in _OF_DEFINITIONS:
                    return None
                packages.update(rule.users_of(edge.target)[:1])
            found |= {x for x in packages if self._visibility.allows(label, x)}
        home = self._known.target(labels[0])
        is_in_macro = isinstance(home, Rule) and home.users_of("") != [package_of(home.label)]
        if not is_in_macro:
            found.discard(package_of(labels[0]))
        return found if all(map(self._workspace.may_edit, found)) else None

    def _uses(self, label: str) -> Iterator[tuple[Rule, Edge]]:
        """Bazel looks through an alias in a `select()` key."""

        def forwards(edge: Edge) -> bool:
            rule = self._known.target(edge.source)
            return isinstance(rule, Rule) and edge.attribute == forwarding_attribute(rule)

        is_key = any(map(is_setting, self._known.actuals(label)))
        for edge in self._users.walk([label], lambda edge: is_key and forwards(edge)):
            rule = self._known.target(edge.source)
            if isinstance(rule, Rule) and (
                edge.target == label or edge.kind is EdgeKind.SELECT_KEY
            ):
                yield rule, edge
