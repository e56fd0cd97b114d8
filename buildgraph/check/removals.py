"""The fixes that take text away and that no step of a migration file makes."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from itertools import islice

from buildgraph.diagnostics import Diagnostic, encode
from buildgraph.edit.attributes.facts import facts_of
from buildgraph.edit.attributes.field import Fields
from buildgraph.edit.attributes.removing import removal_ways
from buildgraph.edit.intent import Exactly
from buildgraph.edit.planner.goals import Goal
from buildgraph.edit.planner.places import spans_of
from buildgraph.edit.proposal import Proposal
from buildgraph.edit.starlark.editors import Editors
from buildgraph.edit.starlark.scopes import unused_loads
from buildgraph.graph.config.conditions import Conditions
from buildgraph.loading.model.attributes import Branches, Select
from buildgraph.loading.model.edges import Edge
from buildgraph.loading.model.targets import Rule
from buildgraph.migrate.attribute_step import AttributeStep
from buildgraph.migrate.context import Context
from buildgraph.migrate.step import Step
from buildgraph.validate.faults import Faults
from buildgraph.validate.validators.duplicates import duplicates


class RemoveByteOrderMark(Step):
    path: str

    def plan(self, context: Context) -> Proposal:
        text = context.workspace.read_text(self.path)
        if text is None or encode(text) == context.workspace.files.read(self.path):
            return Proposal()
        return Proposal(deleted={self.path}, created={self.path: encode(text)})


class RemoveUnusedLoads(Step):
    names: list[tuple[str, str]]
    """Each after the path of its file."""

    def plan(self, context: Context) -> Proposal:
        editors = Editors(context.workspace)
        names = set(self.names)
        for path in sorted({path for path, _ in names}):
            for loaded in unused_loads(context.workspace.syntax(path)):
                if (path, loaded.local) in names:
                    editors[path].remove(loaded)
        return Proposal(editors.edits())


class RemoveDuplicate(AttributeStep, kw_only=True):
    """The entry that goes holds only where the other does. If both do, it is the later one."""

    attribute: str
    label: str

    def goals(self, context: Context, proposal: Proposal) -> Iterator[Goal]:
        fields, faults = Fields(context.workspace), Faults(context.workspace)
        for field in (fields.of(rule, self.attribute) for rule in context.rules()):
            rule = context.workspace.traced(field.package).rules[field.name]
            for first, second in islice(duplicates(faults, rule, (self.attribute, self.label)), 1):
                pairs = ((second, first), (first, second))
                spare = [a for a, b in pairs if faults.conditions.implies(a, [b])]
                spare.sort(key=partial(_removal_priority, rule))
                gone = (spare or [second])[0].target
                kept = facts_of(field.traced_value)
                del kept[next(n for n, fact in enumerate(kept) if fact.key is gone)]
                ways = [way for e in spare for way in removal_ways(field, [e.target], tidy=False)]
                goal = field.goal(field.entries(kept), "remove a duplicate from", ways)
                goal.failure = Diagnostic("neither duplicate can be removed safely", rule.span)
                yield goal


class RemoveBranch(AttributeStep, kw_only=True):
    attribute: str
    key: str

    def goals(self, context: Context, proposal: Proposal) -> Iterator[Goal]:
        fields, conditions = Fields(context.workspace), Conditions(context.workspace)
        for field in (fields.of(rule, self.attribute) for rule in context.rules()):
            parts, dead = list(field.traced_value.parts), []
            for index, part in enumerate(parts):
                for key in part.choices if isinstance(part, Branches) else ():
                    if key == self.key and not conditions.can_take(part, key):
                        dead.append(removal_ways(field, [key], tidy=False))
                        kept = {k: value for k, value in part.choices.items() if k != key}
                        parts[index] = part._replace(choices=kept, span=None)
            yield field.goal(Exactly(Select(tuple(parts))), "remove the branch from", *dead)


def _removal_priority(rule: Rule, edge: Edge) -> tuple[bool, bool]:
    """An entry of the rule's own call is the least likely to serve another target."""
    is_own = any(map(rule.span.contains, spans_of(edge.target, parts=False)))
    return edge.condition is None, not is_own
