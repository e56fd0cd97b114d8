"""The fixes that take text away and that no step of a migration file makes."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from buildgraph.diagnostics import Span, encode
from buildgraph.edit.attributes.facts import facts_of
from buildgraph.edit.intent import Entries
from buildgraph.edit.proposal import Proposal
from buildgraph.edit.starlark.editors import Editors, tidy_loads
from buildgraph.edit.starlark.scopes import unused_loads
from buildgraph.graph.config.conditions import Conditions
from buildgraph.loading.labels import package_of
from buildgraph.loading.model.attributes import Branches, Select
from buildgraph.loading.model.edges import Edge
from buildgraph.loading.model.targets import Rule
from buildgraph.migrate.context import Context
from buildgraph.migrate.step import Step
from buildgraph.starlark import syntax
from buildgraph.starlark.origins import origin_of
from buildgraph.validate.faults import Faults
from buildgraph.validate.validators.duplicates import duplicates


class RemoveByteOrderMark(Step):
    path: str

    def plan(self, context: Context) -> Proposal:
        text = context.workspace.read_text(self.path)
        if text is None or encode(text) == context.workspace.files.read(self.path):
            return Proposal()
        return Proposal(deleted={self.path}, created={self.path: encode(text)})


class RemoveUnusedLoad(Step):
    path: str
    name: str

    def plan(self, context: Context) -> Proposal:
        editors = Editors(context.workspace)
        for loaded in unused_loads(context.workspace.syntax(self.path)):
            if loaded.local == self.name:
                editors[self.path].remove(loaded)
        return Proposal(editors.edits())


class RemoveDuplicate(Step):
    """The entry that goes holds only where the other does. If both do, it is the later one."""

    attribute: str
    label: str

    def plan(self, context: Context) -> Proposal:
        proposal, editors = Proposal(), Editors(context.workspace)
        faults = Faults(context.workspace)
        for rule in _traced_rules(context):
            for first, second in duplicates(faults, rule, (self.attribute, self.label)):
                pairs = ((second, first), (first, second))
                spare = [a for a, b in pairs if faults.conditions.implies(a, [b])]
                spare.sort(key=partial(_reluctance, rule))
                gone = next((e for e in spare if _remove_entry(editors, e, first, second)), None)
                if gone:
                    kept = facts_of(rule.attrs[self.attribute])
                    del kept[next(n for n, f in enumerate(kept) if f.entry is gone.target)]
                    proposal.intent.values[rule.label, self.attribute] = Entries(kept)
                else:
                    proposal.refuse(rule.span, "neither of the two can simply go")
                break
        proposal.edits = editors.edits()
        return proposal


class RemoveBranch(Step):
    attribute: str
    key: str

    def plan(self, context: Context) -> Proposal:
        workspace = context.workspace
        proposal, editors = Proposal(), Editors(workspace)
        conditions = Conditions(workspace)
        for rule in _traced_rules(context):
            parts = list(rule.attrs[self.attribute].parts)
            for index, part in enumerate(parts):
                for key in part.choices if isinstance(part, Branches) else ():
                    if key == self.key and not conditions.can_take(part, key):
                        if not _remove_holder(editors, _spans(key), syntax.Entry):
                            proposal.refuse(rule.span, "the branch is computed")
                        kept = {k: value for k, value in part.choices.items() if k != key}
                        parts[index] = part._replace(choices=kept, span=None)
            proposal.intent.expect(rule.label, self.attribute, Select(tuple(parts)))
        proposal.edits = editors.edits()
        proposal.afterwards.append(tidy_loads(workspace, {e.span.path for e in proposal.edits}))
        return proposal


def _reluctance(rule: Rule, edge: Edge) -> tuple[bool, bool]:
    """An entry of the rule's own call is the least likely to serve another target."""
    return edge.condition is None, not any(map(rule.span.contains, _spans(edge.target)))


def _traced_rules(context: Context) -> Iterator[Rule]:
    for rule in context.rules():
        yield context.workspace.traced(package_of(rule.label)).rules[rule.label]


def _spans(text: str) -> list[Span]:
    """The expressions that gave a string, the last one first."""
    origin = origin_of(text)
    return [*reversed(origin.uses), origin.span] if origin else []


def _remove_entry(editors: Editors, edge: Edge, first: Edge, second: Edge) -> bool:
    shared = _spans((second if edge is first else first).target)
    return _remove_holder(editors, [s for s in _spans(edge.target) if s not in shared], syntax.List)


def _remove_holder(editors: Editors, spans: list[Span], kind: type) -> bool:
    """Remove the first of the expressions that is an entry of a list, or the key of a dict."""
    for span in spans:
        editor = editors[span.path]
        node = editor.tree.at(span)
        parent = editor.tree.parent(node)
        entry = node if kind is syntax.List else parent
        if isinstance(parent, kind) and editor.can_remove(entry):
            editor.remove(entry)
            return True
    return False
