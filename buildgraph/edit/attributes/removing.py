"""Ways to take entries out of a list or a dict, at the places where they are written."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Callable, Container, Iterator, Sequence

from buildgraph.diagnostics import Span
from buildgraph.edit.attributes.facts import Fact, facts_of
from buildgraph.edit.attributes.field import Field
from buildgraph.edit.labels.occurrences import LABEL_LISTS
from buildgraph.edit.labels.values import LABEL_TYPES
from buildgraph.edit.planner.goals import Change, Choice, Way, combined, removing
from buildgraph.edit.planner.places import Place, entries_keyed, places_of
from buildgraph.edit.planner.rewriting import word_removals
from buildgraph.edit.starlark.editor import Editor
from buildgraph.edit.starlark.modules import spelled_label
from buildgraph.edit.starlark.sums import is_sum
from buildgraph.edit.starlark.tree import Key, is_call_of, key_of
from buildgraph.loading.labels import name_of
from buildgraph.loading.model.attributes import Value
from buildgraph.starlark import syntax
from buildgraph.starlark.syntax import Node

Removal = tuple[str, Node, Node]
"""A file, the node to remove, and the expression in it that gives the entry."""


def removal_choice(field: Field, goes: Callable[[Fact], bool], *, tidy: bool) -> Choice:
    """Labels that the target's own calls spell out are found by syntax, and need no tracing."""

    def traced() -> list[Way]:
        return removal_ways(
            field, [f.key for f in facts_of(field.traced_value) if goes(f)], tidy=tidy
        )

    labels = [fact.key for fact in field.facts if goes(fact)]
    spelled = _spelled_out(field, set(labels)) if field.type in LABEL_LISTS else []
    if Counter(label for label, _ in spelled) != Counter(labels):
        return Choice(traced())
    return Choice(ways_without(field, [each for _, each in spelled], tidy=tidy), further=traced)


def _spelled_out(field: Field, labels: set[Value]) -> list[tuple[str, Removal]]:
    names = tuple({name_of(label) for label in labels if isinstance(label, str)})
    return [
        (label, (slot.path, node, node))
        for slot in field.slots
        for node in (_entries(slot.value) if slot.argument and slot.value else ())
        if isinstance(node, syntax.String) and node.value.endswith(names)
        if (label := spelled_label(field.workspace, slot.path, node)) and label in labels
    ]


def _entries(node: Node) -> Iterator[Node]:
    """Those of the lists that an expression adds up, in all the branches of its `select()`s."""
    if isinstance(node, syntax.List):
        yield from node.items
    elif isinstance(node, syntax.Argument | syntax.Entry):
        yield from _entries(node.value)
    elif isinstance(node, syntax.Dict) or is_sum(node) or is_call_of(node, "select"):
        for child in syntax.children(node):
            yield from _entries(child)


def removal_ways(field: Field, strings: Sequence[str], *, tidy: bool = True) -> list[Way]:
    """The strings are traced entries, or keys. With `tidy`, brackets that are emptied go too."""
    package = field.package if field.type in LABEL_TYPES else None
    words = {id(each): word_removals(field.editors, each, package) for each in strings}
    split = [ways for ways in words.values() if ways]
    entries = ([[each] for each in _removals(field, s)] for s in strings if not words[id(s)])
    rounds = combined(entries)
    ways = [way for removals in rounds for way in ways_without(field, removals, tidy=tidy)]
    return combined([*split, ways] if len(split) < len(words) else split)


def ways_without(field: Field, removals: Sequence[Removal], *, tidy: bool = True) -> list[Way]:
    plain = [removing(*removal) for removal in removals]
    emptied = list(_emptied(field, removals)) if tidy else []
    return [[*plain, *emptied], plain] if emptied else [plain]


def dropping(editor: Editor, node: Node, arguments: Container[Span]) -> Change | None:
    """Removes what only holds a node: its term, its `+=` statement, or one of these arguments."""
    parent = editor.tree.parent(node)
    if is_sum(parent):
        return removing(editor.path, node)
    if isinstance(parent, syntax.Assignment) and parent.operator in ("+", "|"):
        return removing(editor.path, parent)
    if isinstance(parent, syntax.Argument) and parent.keyword and editor.span(parent) in arguments:
        return removing(editor.path, argument_or_call(editor, parent), editor.tree.parent(parent))
    return None


def argument_or_call(editor: Editor, argument: Node) -> Node:
    """What to remove for an argument: `package()` may not be left without any."""
    *_, statement, call = editor.tree.ancestors(argument)
    is_last = is_call_of(call, "package") and len(syntax.children(call)) == 2
    return statement if is_last and editor.can_remove(statement) else argument


def _removals(field: Field, string: str) -> Iterator[Removal]:
    editors = field.editors
    for path, entry in entries_keyed(editors, string):
        yield path, entry, entry.key
    for place in places_of(editors, string):
        if holder := _holder(editors[place.path], place, () if field.is_opaque else field.calls):
            yield place.path, holder, place.node


def _holder(editor: Editor, place: Place, calls: Container[Span]) -> Node | None:
    """The entry, the keyword argument or the `append` that holds nothing but this expression."""
    _, node, parent = place
    if isinstance(parent, syntax.List | syntax.Tuple) and editor.can_remove(node):
        return node
    if isinstance(parent, syntax.Argument):
        *_, statement, call = editor.tree.ancestors(parent)
        if is_call_of(call, "append") and isinstance(statement, syntax.ExpressionStatement):
            return statement
        return parent if parent.keyword and editor.span(call) in calls else None
    return None


def _emptied(field: Field, removals: Sequence[Removal]) -> Iterator[Change]:
    leaving: dict[tuple[str, Key], dict[Key, Node]] = defaultdict(dict)
    for path, node, _ in removals:
        leaving[path, key_of(field.editors[path].tree.parent(node))][key_of(node)] = node
    for (path, _), nodes in leaving.items():
        editor = field.editors[path]
        brackets = editor.tree.parent(next(iter(nodes.values())))
        is_emptied = len(nodes) == len(syntax.children(brackets))
        if is_emptied and isinstance(brackets, syntax.List | syntax.Dict):
            lines = editor.code(brackets).splitlines()
            has_comment_line = any(line.lstrip().startswith("#") for line in lines)
            change = dropping(editor, brackets, field.arguments)
            if change and not has_comment_line:
                yield change
