"""The goals for all the `select()`s that a setting decides."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING

from buildgraph.diagnostics import Diagnostic, Span
from buildgraph.edit.attributes.field import Field, Fields
from buildgraph.edit.attributes.removing import removal_ways
from buildgraph.edit.intent import Exactly
from buildgraph.edit.planner.chooser import find_edits
from buildgraph.edit.planner.goals import Goal, Way, attempted, combined, refused, removing
from buildgraph.edit.planner.places import places_of
from buildgraph.edit.proposal import Proposal
from buildgraph.edit.selects.pruning import Table, replacements
from buildgraph.edit.selects.verdicts import Judge, Verdict
from buildgraph.edit.starlark.sums import terms
from buildgraph.edit.starlark.tree import is_call_of
from buildgraph.graph.diff import same_value
from buildgraph.graph.known import KnownTargets
from buildgraph.graph.references.starlark_files import files_spelling
from buildgraph.loading.labels import DEFAULT_CONDITION
from buildgraph.loading.model.attributes import Branches, Select, Value, selects_in
from buildgraph.loading.model.targets import Rule
from buildgraph.starlark import syntax

if TYPE_CHECKING:
    from buildgraph.loading.workspace import Workspace


_SETTING_KINDS = ("config_setting rule", "constraint_value rule")


class Resolver:
    def __init__(self, workspace: Workspace, setting: str, holds: bool, proposal: Proposal) -> None:
        self.judge = Judge(workspace, setting, holds)
        self._setting, self._proposal = setting, proposal
        self._fields = Fields(workspace)
        self._reached: set[Span] = set()
        self._decided: set[str] = set()
        self._clashes: dict[tuple[Span, str], None] = {}

    def resolve(self, rules: Iterable[Rule], *, unreached: bool) -> None:
        """With `unreached`, also in the code that no target reaches."""
        goals = [
            self._goal(self._fields.of(rule, name))
            for rule in rules
            for name, value in rule.attrs.items()
            if any(map(self.judge.concerns, selects_in(value)))
        ]
        goals += self._unreached_goals() if unreached else ()
        find_edits(self._fields.editors, [goal for goal in goals if goal], self._proposal)
        self._proposal.notes += (
            f"{span.describe(self._fields.workspace.read_text)}: the branch for {key} is dead, "
            "as the select() was ambiguous wherever that holds"
            for span, key in self._clashes
        )
        if others := sorted(self._decided - {self._setting}):
            self._proposal.notes.append(f"that decides these too: {', '.join(others)}")
        self._proposal.mentions[:] = dict.fromkeys(self._proposal.mentions)

    def _goal(self, field: Field) -> Goal | None:
        parts, needs = [], []
        for part in field.traced_value.parts:
            if type(part) is Branches and self.judge.concerns(part):
                table = Table.traced(field.editors, part)
                span = table.span if table else part.span or field.span
                self._reached.add(span)
                verdict = self.judge.verdict(table.as_code() if table else part)
                if not table and not field.workspace.may_edit_file(span.path):
                    message = f"{field.name} uses it in a select() of another repository"
                    self._proposal.leave(field.span, message)
                elif fault := self._fault(part, verdict, span):
                    return refused(field.name, fault)
                elif verdict.dead or verdict.default:
                    needs.append(self._ways(field, part, table, verdict))
                    part = verdict.applied(part)
            parts.append(part)
        if not needs:
            return None
        expected, ways = _expected(field, parts), combined(needs)
        if len(needs) > 1 and same_value(expected, []):
            ways[:0] = _argument_removals(field)
        goal = field.goal(Exactly(expected, not field.is_sortable), "resolve the select() in", ways)
        names_it = any(self._setting in each.choices for each in selects_in(field.value))
        goal.optional = not names_it or self._is_derived_setting(field)
        return goal

    def _is_derived_setting(self, field: Field) -> bool:
        """A group or a negation that a shared macro makes of settings is right as it stands."""
        actuals = KnownTargets(field.workspace).actuals(field.name)
        return bool(actuals) and all(target.kind in _SETTING_KINDS for target in actuals)

    def _fault(self, select: Branches, verdict: Verdict, span: Span) -> Diagnostic | None:
        if verdict.dead == select.choices.keys():
            return Diagnostic("no branch of this select() could ever be taken", span)
        if not self.judge.preserves(select, verdict):
            message = "which of this select()'s keys is the most specialised cannot be seen"
            return Diagnostic(f"{message}, so it might resolve otherwise than before", span)
        self._decided.update(filter(self.judge.decides, select.choices))
        for key in self.judge.clashing(select, verdict):
            self._clashes[span, key] = None
        return None

    def _ways(
        self, field: Field, select: Branches, table: Table | None, verdict: Verdict
    ) -> list[Way]:
        ways = table.ways(verdict, field) if table else []
        dead = [key for key in select.choices if key in verdict.dead]
        if not table and not verdict.default:  # The keys may come from a list.
            ways += removal_ways(field, dead, tidy=False)
        if verdict.only(select.choices):
            keys = (key for key in select.choices if key != DEFAULT_CONDITION)
            ways += (way for key in keys for way in _helper_ways(field, key))
        return ways

    def _unreached_goals(self) -> Iterator[Goal]:
        editors = self._fields.editors
        for path in files_spelling(editors.workspace, self._setting):
            for table in Table.written(editors, path):
                if self._setting in table.keys and table.span not in self._reached:
                    select = table.as_code()
                    verdict = self.judge.verdict(select)
                    fault = self._fault(select, verdict, table.span)
                    ways = [] if fault else table.ways(verdict, None)
                    failure = fault or Diagnostic("", table.span)
                    yield attempted(ways, failure)


def _helper_ways(field: Field, key: str) -> Iterator[Way]:
    """For a call such as `only_on(KEY, DEPS)`, whose `select()` serves other keys too."""
    for path, _, parent in places_of(field.editors, key, parts=False):
        editor = field.editors[path]
        call = editor.tree.parent(parent)
        if isinstance(parent, syntax.Argument) and isinstance(call, syntax.Call):
            yield from replacements(editor, call, None, field)
            for other in (each.value for each in call.arguments if each is not parent):
                yield from replacements(editor, call, other, field)


def _argument_removals(field: Field) -> Iterator[Way]:
    """For a sum of nothing but `select()`s, all of which come to nothing."""
    for path, call, _, argument, value, *_ in () if field.is_opaque else field.slots:
        if argument and value and all(is_call_of(term, "select") for term in terms(value)):
            yield [removing(path, argument, call)]


def _expected(field: Field, parts: list[Value]) -> Value:
    """A lone branch of None stands for the attribute's default."""
    if len(parts) == 1 and getattr(parts[0], "choices", None) == {DEFAULT_CONDITION: None}:
        assert isinstance(field.subject, Rule)
        return field.subject.rule_class.attributes[field.attribute].default
    return Select(tuple(parts))
