"""Plans the `merge` step: the attributes that the rules have together, then the pipeline.

Lists are joined, each entry under its condition. Whatever else the rules have must be the same,
since it would otherwise change for the files of one of them.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from itertools import combinations, permutations
from typing import TYPE_CHECKING

from buildgraph.diagnostics import Diagnostic, Note
from buildgraph.edit.attributes.facts import Fact, always_has, facts_of
from buildgraph.edit.attributes.types import is_sortable, schema_type
from buildgraph.edit.proposal import Proposal
from buildgraph.edit.starlark.editors import Editors
from buildgraph.graph.diff import same_value
from buildgraph.languages.index import Index
from buildgraph.languages.rule_files import SOURCES, edges_in
from buildgraph.loading.model.attributes import Select, Value, is_partly_unknown
from buildgraph.loading.model.targets import Rule, SourceFile
from buildgraph.migrate.context import Context
from buildgraph.migrate.restructure.moves import Refused
from buildgraph.migrate.restructure.requests import label_exists
from buildgraph.migrate.restructure.reshaping import entries_of, filtered, summed
from buildgraph.migrate.restructure.restructuring import Restructuring
from buildgraph.migrate.restructure.rules import (
    check_free,
    check_scope,
    finish,
    move_files,
    remove_rules,
    reshape,
    rule_at,
)
from buildgraph.proof.new_faults import absence
from buildgraph.validate.unchecked import Unchecked

if TYPE_CHECKING:
    from buildgraph.migrate.steps.merge import Merge

_OF_THE_NAME = {"visibility", "deprecation", "importpath", "importmap", "module_name", "licenses"}
"""The rule that stays keeps its own."""
_CONSTRAINTS = (
    "compatible_with",
    "restricted_to",
    "target_compatible_with",
    "exec_compatible_with",
)
_PRIVATE = {"implementation_deps": "deps", "srcs": "hdrs"}
"""An entry that one rule has in the first and another in the second is only in the second."""


def plan_merge(step: Merge, context: Context) -> Proposal:
    workspace = context.workspace
    into = workspace.parse_label(step.into)
    labels = [x for x in dict.fromkeys(map(workspace.parse_label, step.retired())) if x != into]
    exists = label_exists(workspace, into)
    if exists and not any(label_exists(workspace, label) for label in labels):
        rule_at(workspace, into, "merge into")
        return Proposal(
            notes=[absence(workspace, label) or f"there is no {label}" for label in labels]
        )
    if not exists:
        check_free(workspace, [into], "cannot merge")
    base, *others = (rule_at(workspace, x, "merge") for x in [into] * exists + labels)
    check_scope(context, [rule.label for rule in others])
    index = Index(workspace)
    rules = [base, *others]
    if clashes := [x for pair in combinations(rules, 2) for x in _clashes(index, *pair)]:
        raise Refused.of("", clashes)
    change = Restructuring(Editors(workspace), adjust_globs=step.adjust_globs)
    change.moves.guards = step.guards
    remove_rules(change, others, "merge")
    sources = {edge.target: into for rule in others for edge in edges_in(rule, SOURCES)}
    move_files(change, sources, others, {} if exists else {base.label: into})
    change.heirs = {rule.label: [into] for rule in others}
    change.replaced = dict(change.heirs)
    values = dict(_joined(change, rules, into))
    reshape(change, into, base, values)
    new = base._replace(attrs=values).dependencies()
    change.gains = [(into, x) for x in new if x not in set(map(change.moves, base.dependencies()))]
    proposal = finish(change)
    proposal.count = len(labels)
    proposal.unchecked += (x for pair in permutations(rules, 2) for x in _doubts(index, *pair))
    return proposal


def _is_joined(rule: Rule, name: str) -> bool:
    return schema_type(rule, name) in ("label_list", "string_list") and name not in _CONSTRAINTS


def _clashes(index: Index, first: Rule, second: Rule) -> Iterator[Diagnostic]:
    def clash(cause: str) -> Diagnostic:
        message = f"cannot merge {second.label} and {first.label}: {cause}"
        return Diagnostic(message, second.span, (Note(f"{first.label} is here", first.span),))

    if first.rule_class.kind != second.rule_class.kind:
        yield clash(f"one is a {second.rule_class.kind}, and the other a {first.rule_class.kind}")
        return
    for name in sorted({*first.attrs, *second.attrs, "testonly"} - _OF_THE_NAME):
        ours, theirs = first.value(name), second.value(name)
        follows = name[0] == "$" or (second.macro and schema_type(second, name) == "output_list")
        if follows or same_value(ours or None, theirs or None, ordered=False):
            continue
        if is_partly_unknown(theirs):
            yield clash(f"a symbol that is not on disk gives '{name}'")
        elif not (_is_joined(first, name) or _is_joined(second, name)):
            # The proof finds a user that is not `testonly`.
            is_harmless = (name == "testonly" and ours) or _are_twins(index, ours, theirs)
            yield from () if is_harmless else [clash(f"they differ in '{name}'")]
        elif name.endswith("opts") and name != "linkopts":
            had, has = (Counter(facts_of(value)) for value in (ours, theirs))
            yield from [clash(f"each has '{name}' that the other lacks")] * bool(
                had - has and has - had
            )
    for language in (views.language for views in index.views_of(first)):
        if first.rule_class.executable and all(
            language.linkage(x).essential for x in (first, second)
        ):
            yield clash("each has a main function")
        mine, others = language.options(first), language.options(second)
        for rule, gained in (first, others - mine), (second, mine - others):
            paths = index.sources(language, rule)
            for name in sorted({x.name for x in gained if x.name}):
                users = (x for x in paths if name in language.words(index.text(language, x)))
                if any(x.name == name for x in language.options(rule)):
                    yield clash(f"they define {name} differently")
                elif (user := next(users, None)) and not _inherits(
                    index, rule, name, first, second
                ):
                    yield clash(f"{user} uses {name}, which only one of them defines")


def _are_twins(index: Index, *labels: Value) -> bool:
    """Whether these are files with the same content, such as each package's tsconfig.json."""
    if not all(isinstance(each, str) and each.startswith("//") for each in labels):
        return False
    workspace = index.workspace
    are_files = all(isinstance(workspace.target(each), SourceFile) for each in labels)
    return are_files and len({workspace.files.read(workspace.own_path(x)) for x in labels}) == 1


def _inherits(index: Index, rule: Rule, name: str, *pair: Rule) -> bool:
    """Whether a rule has a macro already, from the other one."""
    givers = (x for x in pair if x is not rule and x.label in rule.dependencies())
    options = (o for x in givers for views in index.views_of(x) for o in views.language.options(x))
    return any(option.name == name and option.is_public for option in options)


def _doubts(index: Index, rule: Rule, other: Rule) -> Iterator[Unchecked]:
    for language in (views.language for views in index.views_of(rule)):
        linkage = language.linkage(rule)
        for option in language.options(other) - language.options(rule):
            if linkage.implements and not option.name:
                yield Unchecked(f"the sources of {rule.label}", f"get {option.value}")
        for words in linkage.symbols & language.linkage(other).symbols:
            yield Unchecked("::".join(sorted(words)), "may be defined twice")


def _joined(change: Restructuring, rules: list[Rule], into: str) -> Iterator[tuple[str, Value]]:
    """The lists of the first rule that change."""
    base, gone = rules[0], {into, *(rule.label for rule in rules)}
    public = {
        private: {change.moves(x) for rule in rules for x in entries_of(rule.attrs.get(name))}
        for private, name in _PRIVATE.items()
    }
    for name in dict.fromkeys(name for rule in rules for name in rule.attrs):
        having = [rule for rule in rules if name in rule.attrs]
        if name in _OF_THE_NAME or name[0] == "$" or not _is_joined(having[0], name):
            continue
        dropped = gone | public.get(name, set())
        own = value = change.moved(base, name, base.attrs.get(name, []))
        value = filtered(value, lambda entry: entry not in dropped)  # noqa: B023
        for rule in (x for x in having if x is not base):
            more = filtered(change.moved(rule, name, rule.attrs[name]), lambda x: x not in dropped)  # noqa: B023
            value = _union(value, more, is_set=is_sortable(name, schema_type(rule, name)))
        if not same_value(own, value):
            yield name, value


def _union(value: Value, more: Value, *, is_set: bool) -> Value:
    had = facts_of(value)
    if not is_set:  # Options such as ["-framework", "Metal"] make sense only together.
        parts = more.parts if type(more) is Select else [more]
        new = [x for x in parts if not set(facts_of(x)) <= set(had)]
        if all(isinstance(x, list) and set(x) >= set(entries_of(value)) for x in new):
            new = [filtered(x, lambda entry: Fact(entry) not in had) for x in new]
        return summed(value, *new, keep_empty=True)
    sure = {x.entry for x in facts_of(more) if x.condition is None}
    same = {x.entry for x in facts_of(more) if always_has(had, x.entry)}
    same |= {x for x in entries_of(more) if {f for f in facts_of(more) if f.entry == x} <= set(had)}
    more = summed(filtered(more, lambda entry: entry not in same))
    return summed(filtered(value, lambda x: x in same or x not in sure), more, keep_empty=True)
