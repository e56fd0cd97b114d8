"""Goals that remove a dependency from all the attributes of a rule, and from unused code."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence, Set
from functools import partial
from itertools import pairwise

from buildgraph.diagnostics import Diagnostic, Span
from buildgraph.edit.attributes.facts import SELECT, Fact, strings_in
from buildgraph.edit.attributes.field import Field, Fields
from buildgraph.edit.attributes.lists import list_goal
from buildgraph.edit.labels.occurrences import expansions
from buildgraph.edit.labels.values import canonical_value
from buildgraph.edit.planner.goals import Goal, attempted, refused, removing, span_of
from buildgraph.edit.planner.places import spans_of
from buildgraph.edit.starlark.editor import Editor
from buildgraph.edit.starlark.editors import Editors
from buildgraph.edit.starlark.modules import spelled_label
from buildgraph.edit.starlark.sums import is_sum
from buildgraph.edit.starlark.tree import is_call_of
from buildgraph.graph.references.starlark_files import files_spelling
from buildgraph.loading.labels import name_of
from buildgraph.loading.model.edges import EdgeKind
from buildgraph.loading.model.targets import Rule
from buildgraph.starlark import syntax
from buildgraph.starlark.syntax import Node

_PASSING_ON = (syntax.Dict, syntax.Entry, syntax.Conditional, syntax.Parenthesized)
_NAMING = (EdgeKind.VALUE, EdgeKind.POSSIBLE)


def removal_goals(
    fields: Fields, rule: Rule, labels: Set[str], attribute: str | None
) -> Iterator[Goal]:
    having: dict[str, set[str]] = defaultdict(set)
    for edge in rule.edges():
        if edge.target in labels and edge.kind in _NAMING:
            having[edge.attribute].add(edge.target)
    names = [name for name in rule.attrs if name in having and attribute in (None, name)]
    staying = {label for name in having if name not in names for label in having[name]}
    needed = _expanded(fields, rule) if names else {}
    for field in (fields.of(rule, name) for name in names if name[0] != "$"):
        own = having[field.attribute]
        if label := min(own.intersection(needed) - staying, default=""):
            yield _refused(field, label, f"'{needed[label]}' needs {label} for a $(location)")
        elif field.type not in ("label_list", "label_keyed_string_dict"):
            yield _refused(field, min(own), f"'{field.attribute}' is not a list of dependencies")
        elif goal := list_goal(field, [], partial(_is_among, own)):
            yield goal


def _is_among(labels: Set[str], fact: Fact) -> bool:
    return fact.entry != SELECT and fact.key in labels


def _refused(field: Field, label: str, message: str) -> Goal:
    places = (span for s in strings_in(field.traced_value) if s == label for span in spans_of(s))
    return refused(field.name, Diagnostic(message, next(places, field.span)))


def _expanded(fields: Fields, rule: Rule) -> dict[str, str]:
    """The labels in its `$(location)`s, each with the first attribute that has it there."""
    return {
        found[1]: name
        for name, value in reversed([*rule.attrs.items()])
        if "$(" in repr(value)
        for string in strings_in(canonical_value(fields.workspace, rule, name, value))
        for found in expansions(string)
    }


def unreached_removals(
    editors: Editors, label: str, attribute: str | None, others: Sequence[Goal]
) -> Iterator[Goal]:
    """A goal for each other entry that spells the label.

    One that turns out to matter is left, and so is one that may be no dependency.
    """
    workspace = editors.workspace
    ways = (way for goal in others for choice in goal.choices for way in choice.ways)
    reached = {change.span for way in ways for change in way}
    reached |= {goal.failure.span for goal in others if goal.failure.span}
    for path in files_spelling(workspace, label):
        tree = editors[path].tree
        for brackets, item in _entries_with(editors[path], name_of(label)):
            span = span_of(path, item)
            if span not in reached and spelled_label(workspace, path, item) == label:
                name = _receiver(tree.ancestors(brackets))
                is_meant = name == attribute if attribute else name.lower().endswith("deps")
                if is_meant or not attribute:
                    failure = Diagnostic("in a list that gives no target a dependency", span)
                    yield attempted([[removing(path, item)]] if is_meant else [], failure)


def _entries_with(editor: Editor, word: str) -> Iterator[tuple[Node, Node]]:
    """The innermost entry of a list around each place of a word, after its list."""
    seen = set()
    for found in re.finditer(re.escape(word), editor.text):
        chain = editor.tree.covering(Span(editor.path, *found.span()))
        pairs = [pair for pair in pairwise(chain) if isinstance(pair[0], syntax.List)]
        if pairs and pairs[-1][1].start not in seen:
            seen.add(pairs[-1][1].start)
            yield pairs[-1]


def _receiver(ancestors: Sequence[Node]) -> str:
    """The keyword, parameter or variable that gets a list, through sums and `select()`s."""
    for node in reversed(ancestors):
        if isinstance(node, syntax.Argument) and node.keyword:
            return node.keyword
        if isinstance(node, syntax.Assignment | syntax.Parameter):
            return getattr(getattr(node, "target", node), "name", "")
        passes_on = isinstance(node, (*_PASSING_ON, syntax.Argument)) or is_sum(node)
        if not passes_on and not is_call_of(node, "select", "with_or"):
            break
    return ""
