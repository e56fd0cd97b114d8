"""One label gives way to others: the plan of `replace_dep`."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import cache, cached_property

from buildgraph.diagnostics import Span, some_of, suggestion
from buildgraph.edit.intent import Intent
from buildgraph.edit.labels.relabel import relabel
from buildgraph.edit.labels.relabeling import Relabeling
from buildgraph.edit.labels.values import subject_name
from buildgraph.edit.proposal import Proposal
from buildgraph.edit.references.commands import follow_paths
from buildgraph.edit.references.follow import follow_references
from buildgraph.graph.diff import Subject
from buildgraph.graph.known import KnownTargets
from buildgraph.graph.references.files import setting_references
from buildgraph.graph.references.packages import references_in
from buildgraph.graph.references.patterns import is_pattern
from buildgraph.graph.users import Users
from buildgraph.loading.labels import folder_of, name_of, package_of
from buildgraph.loading.model.edges import EdgeKind
from buildgraph.loading.model.targets import Rule
from buildgraph.loading.workspace import Workspace
from buildgraph.migrate.context import Context
from buildgraph.proof.new_faults import absence
from buildgraph.starlark.origins import literals_of


class Replacement(Relabeling):
    """Each label of a table gives way to others, all at once."""

    def __init__(self, context: Context, table: Mapping[str, Sequence[str]]) -> None:
        self._workspace, self._context, self._table = context.workspace, context, table
        self.clue = re.compile("|".join(map(re.escape, {*map(name_of, table)}))).search
        self.selects = None if context.selection is None else self._selects

    def _selects(self, subject: str) -> bool:
        """What `package()` says holds for all its rules, so all must be selected."""
        if ":" in subject or not self._context.selects(subject):
            return self._context.selects(subject)
        return all(map(self._context.selects, self._workspace.package(subject).rules))

    def replacements(self, label: str) -> Sequence[str] | None:
        return self._table.get(label)

    def package_ids(self) -> Iterable[str]:
        return self._workspace.packages_using(self._table)

    def bare_names(self, path: str) -> Iterable[str]:
        return [
            name_of(x) for x in self._table if path == self._workspace.build_file(package_of(x))
        ]

    def old_labels(self, workspace: Workspace) -> Iterable[str]:
        return self._table

    def keeps(self, subject: Subject, label: str) -> str:
        outputs = subject.outputs if isinstance(subject, Rule) else ()
        if label in outputs:
            return "the rule that makes it"
        if any(name in self._table[label] for name in (subject_name(subject), *outputs)):
            return "the new target, which must not depend on itself"
        if all(map(self._workspace.locks.is_link, [label, subject_name(subject)])):
            return "which is made from the lock file"
        return "" if self._workspace.may_edit(subject_name(subject)) else "in another repository"

    def edits(self) -> Proposal:
        asked = Intent(replaced=self._table)
        references = follow_references(self._workspace, asked, self)
        self.beside = Proposal(references.edits, intent=asked)
        proposal, _ = relabel(self._workspace, self)
        proposal.intent.replaced, proposal.intent.left = asked.replaced, {*asked.left}
        proposal.intent.texts = {**asked.texts}
        proposal.add(references)
        proposal.add(follow_paths(self._workspace, proposal.intent))
        return proposal

    def _blind_spots(self) -> Iterator[str]:
        failing = self._workspace.broken(self._workspace.editable_package_ids())
        broken = [p.id for p in failing if not self.selects or self.selects(p.id)]
        if broken:
            yield (
                "in packages that do not load (see 'buildgraph check'), only literals were looked"
                f" for, and nothing is proved: {some_of(broken)}"
            )


class Swap(Replacement):
    def __init__(self, context: Context, old: str, new: Sequence[str]) -> None:
        self._old, self._new = old, tuple(new)
        olds = [x for x in context.workspace.locks.synonyms(old) if x == old or x not in new]
        super().__init__(context, dict.fromkeys(olds, self._new))
        self._name = folder_of(old) if len(olds) > 1 else name_of(old)
        self.clue = re.compile(re.escape(self._name)).search

    def keeps(self, subject: Subject, label: str) -> str:
        is_along = subject_name(subject) in self._made_along
        return super().keeps(subject, label) or "which is made along with the old target" * is_along

    @cached_property
    def _made_along(self) -> dict[str, Span]:
        return made_along(self._workspace, self._old)

    def plan(self) -> Proposal:
        proposal = self.edits()
        for name, span in self._made_along.items():
            if self._context.selects(name):
                message = f"the old target's own macro gives it to {name}"
                proposal.leave(span, f"{message}, which will go on depending on it")
        if proposal.edits:
            proposal.intent.needs.update(self._new)
            proposal.intent.frees.add(self._old)
        elif not proposal.refusals and not proposal.intent.values:
            proposal.notes.append(self._why_nothing())
            proposal.notes += filter(None, (absence(self._workspace, new) for new in self._new))
        proposal.notes += self._blind_spots()
        return proposal

    def _why_nothing(self) -> str:
        workspace, old = self._workspace, self._old
        users = Users(workspace)
        if any(users.in_attributes([old])):
            return f"nothing that may change uses {old}"
        if KnownTargets(workspace).target(old) and any(users.in_attributes(self._new)):
            return f"nothing uses {old}"
        rules = (rule for package in workspace.packages() for rule in package.rules.values())
        used = {label for rule in rules for label in rule.dependencies()} - set(self._new)
        akin = (n for n in used if package_of(n) == package_of(old) or name_of(n) == self._name)
        alike = (label for label in used if abs(len(label) - len(old)) <= 2)
        return f"nothing uses {old}{suggestion(old, akin) or suggestion(old, alike)}"


def made_along(workspace: Workspace, label: str) -> dict[str, Span]:
    """The rules to which a target's own macro gives it, as with `deps = [":" + name]`."""
    old = workspace.target(label)
    if not isinstance(old, Rule) or not old.macro:
        return {}
    rules = workspace.traced(package_of(label)).rules
    name = _literal_spans(rules.get(label, old).label)
    edges = (edge for rule in rules.values() if rule.span == old.span for edge in rule.edges())
    return {
        edge.source: edge.origin.span
        for edge in edges
        if edge.target == label and edge.origin and name & _literal_spans(edge.target)
    }


def _literal_spans(string: str) -> set[Span]:
    return {each.origin.span for each in literals_of(string)}


class PatternSwap(Replacement):
    """Each label that has a counterpart gives way to it. The old targets go on using each other."""

    def __init__(self, context: Context, counterpart: Callable[[str], str | None]) -> None:
        self._counterpart = cache(counterpart)
        workspace, table = context.workspace, {}
        self._loads: set[str] = set()
        for package in context.packages():
            self._loads.update(filter(self._counterpart, package.loads))
            for edge in references_in(package):
                is_users = context.selects(edge.source) and not self._is_old(edge.source)
                is_file_of_old = (
                    package_of(edge.target) == package.id and edge.target not in package.rules
                )
                if is_users and not is_file_of_old and not edge.attribute.endswith("visibility"):
                    table[str(edge.target)] = self._counterpart(edge.target)
        for edge in setting_references(workspace) if context.selection is None else ():
            if edge.kind in (EdgeKind.FLAG, EdgeKind.REGISTERED) and not is_pattern(edge.target):
                table[str(edge.target)] = self._counterpart(edge.target)
        super().__init__(context, {old: [new] for old, new in table.items() if new})

    def _is_old(self, subject: str) -> bool:
        return bool(self._counterpart(subject if ":" in subject else f"{subject}:all"))

    def keeps(self, subject: Subject, label: str) -> str:
        is_old = self._is_old(subject_name(subject))
        return super().keeps(subject, label) or "which is among the old targets" * is_old

    def plan(self) -> Proposal:
        proposal = self.edits() if self._table else Proposal()
        if proposal.edits:
            proposal.intent.needs.update(new for (new,) in self._table.values())
            proposal.intent.frees.update(self._table)
        elif not proposal.refusals:
            proposal.notes.append("nothing that may change uses a label that matches")
        if loads := sorted(self._loads):
            proposal.notes.append(f"loads stay, and replace_load changes them: {some_of(loads)}")
        proposal.notes += self._blind_spots()
        return proposal
