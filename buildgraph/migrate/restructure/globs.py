"""Keeps the files of each `glob` as they were, and notices a pattern that loses its last file.

Two changes are let through: a file that is used by importing it, such as a header or a Java class,
and passes from one library to another; and a source that leaves the package of a rule which takes
no other package's. The proof of imports covers both, and the pipeline adds the dependencies that
they call for.
"""

from __future__ import annotations

import fnmatch
from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import cache
from typing import NamedTuple

from buildgraph.diagnostics import Diagnostic, Note, Span
from buildgraph.edit.attributes.facts import Fact, facts_of
from buildgraph.edit.intent import Entries
from buildgraph.edit.labels.values import mapped_value
from buildgraph.edit.starlark.editors import Editors
from buildgraph.edit.starlark.tree import argument
from buildgraph.graph.diff import existing
from buildgraph.languages.index import Index
from buildgraph.loading.files import is_bzl_file
from buildgraph.loading.labels import name_of, package_of
from buildgraph.loading.model.edges import Edge
from buildgraph.loading.model.targets import Glob, Package, Rule
from buildgraph.loading.workspace import Workspace
from buildgraph.migrate.restructure.code import label_text, value_code
from buildgraph.migrate.restructure.glob_matches import will_match
from buildgraph.migrate.restructure.moves import Refused
from buildgraph.migrate.restructure.stages import Stages
from buildgraph.starlark import syntax

_OPTIONS = ("opts", "plugins", "neverlink")
"""The ends of the names of attributes that say how a source is compiled and linked."""


class _Crossing(NamedTuple):
    rule: str
    attribute: str
    label: str
    """The file. It and the rule go by their new names."""
    is_lost: bool
    glob: Span | None
    """In the edited workspace; None if the call cannot be found there."""
    place: Span | None
    """In the workspace as it was."""


def follow_globs(stages: Stages, adjust: bool) -> None:
    notes = stages.proposal.notes
    by_glob: dict[Span, dict[tuple[str, bool], _Crossing]] = {}
    changes = list(_changes(stages))
    for change in _without_transfers(stages, changes, adjust):
        editable = change.glob and not is_bzl_file(change.glob.path)
        if not ((adjust or change.rule in stages.reshaped) and editable and change.glob):
            raise _refusal(stages, change, adjustable=bool(editable))
        by_glob.setdefault(change.glob, {})[change.label, change.is_lost] = change
    with stages.editing() as editors:
        for span, own in by_glob.items():
            home = package_of(next(iter(own.values())).rule)
            lost = [
                label_text(stages.now, label, home).removeprefix(":")
                for label, is_lost in own
                if is_lost
            ]
            gained = [name_of(label) for label, is_lost in own if not is_lost]
            if lost:
                editors[span.path].add_operand(editors.node(span), value_code(lost))
                notes.append(f"listed beside a glob in {span.path}: {', '.join(lost)}")
            if gained:
                _exclude(editors, span, gained)
                notes.append(f"excluded from a glob in {span.path}: {', '.join(gained)}")


def _without_transfers(
    stages: Stages, changes: list[_Crossing], adjust: bool
) -> Iterator[_Crossing]:
    intent, moves = stages.proposal.intent, stages.moves
    by_file = defaultdict(list)
    for change in changes:
        by_file[change.label].append(change)
    transfers = defaultdict(list)
    index = cache(lambda: Index(stages.now))
    old_paths = {new: old for old, new in moves.files.items()}
    moved = (rule for rule in map(stages.now.target, moves.targets.values()) if type(rule) is Rule)
    carried = {label for rule in moved for label in rule.dependencies()}

    def is_handed_over(change: _Crossing, old: str) -> bool:
        rule, home = index().files.rule(change.rule), moves(stages.before.package_at(old))
        keeps = rule and any(each.keeps_to_package(rule) for each in index().languages)
        has_left = home != package_of(change.label)
        return (
            bool(keeps) and change.attribute == "srcs" and has_left and change.label not in carried
        )

    def is_passed_on(own: list[_Crossing], old: str) -> bool:
        if sorted(x.is_lost for x in own) != [False, True] or own[0].attribute != own[1].attribute:
            return False
        name, rules = own[0].attribute, [olds[x.rule] for x in own]
        if name == "hdrs":
            return True
        options = [{k: v for k, v in x.attrs.items() if v and k.endswith(_OPTIONS)} for x in rules]
        if options[0] != options[1] or any(x.rule_class.executable for x in rules):
            return False
        languages = (x for x in index().languages if x.reads(old) and all(map(x.builds, rules)))
        return any(name in each.public_attributes for each in languages)

    def is_foreseen(change: _Crossing) -> bool:
        """The intent must not be read from the result."""
        matches = will_match(stages, olds[change.rule], change.attribute, change.label)
        return matches != change.is_lost

    olds = {new.label: old for old, new in stages.rules(stages.near)} if changes else {}
    for label, own in by_file.items():
        old = "" if stages.reshaped else old_paths.get(stages.now.own_path(label), "")
        is_passed = old and not adjust and is_passed_on(own, old)
        may_pass = is_passed or (old and all(is_handed_over(x, old) for x in own))
        if may_pass and all(map(is_foreseen, own)):
            for each in own:
                transfers[each.rule, each.attribute].append(each)
                verb = "leaves" if each.is_lost else "joins"
                stages.proposal.notes.append(f"{label} {verb} {each.rule}")
        else:
            yield from own
    for (label, name), own in transfers.items():
        rule = olds[label]
        value = mapped_value(
            stages.before, rule, name, rule.value(name), lambda x: [moves(x.label)]
        )
        kept = [fact for fact in facts_of(value) if all(fact.entry != x.label for x in own)]
        intent.values[label, name] = Entries(kept + [Fact(x.label) for x in own if not x.is_lost])


def allow_emptied_globs(stages: Stages) -> None:
    """A pattern without a match is an error from Bazel 8 on, and before that only listed."""
    before, now = stages.before, stages.now
    homes = {*map(stages.moves, stages.near), *map(package_of, stages.moves.targets.values())}
    were_empty = {pattern for _, pattern in _empty_patterns(before, stages.near)}
    emptied = {span: x for span, x in _empty_patterns(now, sorted(homes)) if x not in were_empty}
    is_error = bool(emptied) and now.bazelrc.flags("build").enabled(
        "incompatible_disallow_empty_glob"
    )
    with stages.editing() as editors:
        for span, pattern in emptied.items():
            message = f"'{pattern}' now matches nothing, so Bazel 8 needs allow_empty here"
            call = editors.node(span) if now.label_at(span.path) else None
            if is_error and isinstance(call, syntax.Call):
                editors[span.path].add_argument(call, "allow_empty", "True")
                stages.proposal.notes.append(f"allowed a glob in {span.path} to match nothing")
            else:
                stages.proposal.mentions.append(stages.at_start(Diagnostic(message, span)))


def _empty_patterns(workspace: Workspace, ids: list[str]) -> Iterator[tuple[Span, str]]:
    def empty(glob: Glob) -> list[str]:
        patterns = (each.replace("**/", "*") for each in glob.include)
        return [
            x
            for x, loose in zip(glob.include, patterns, strict=True)
            if not fnmatch.filter(glob.matches, loose)
        ]

    for package in existing(workspace, ids):
        for glob in workspace.traced(package.id).globs if any(map(empty, package.globs)) else ():
            path, start, end = glob.span
            if "allow_empty" not in (workspace.read_text(path) or "")[start:end]:
                yield from ((glob.span, pattern) for pattern in empty(glob))


def _exclude(editors: Editors, span: Span, names: list[str]) -> None:
    editor, call = editors[span.path], editors.node(span)
    assert isinstance(call, syntax.Call)
    second = [each for each in call.arguments[1:2] if not each.keyword]
    given = argument(call, "exclude") or next(iter(second), None)
    if given is None:
        editor.add_argument(call, "exclude", value_code(names))
    elif isinstance(given.value, syntax.List):
        for name in names:
            editor.add_string(given.value, name)
    else:
        editor.add_operand(given.value, value_code(names))


def _refusal(stages: Stages, change: _Crossing, adjustable: bool) -> Refused:
    moves, path = stages.moves, stages.now.own_path(change.label)
    old = next((old for old, new in moves.files.items() if new == path), None)
    cause = moves.cause(old) if old else moves.cause_of_new(change.rule)
    falls, does = ("out of", "leave") if change.is_lost else ("into", "join")
    message = f"{path} would fall {falls} this glob, and so {does} {change.rule}"
    remedy = "--adjust-globs keeps the rule's files as they are" if adjustable else "edit it first"
    return Refused(cause, message, change.place, Note(remedy))


def _changes(stages: Stages) -> Iterator[_Crossing]:
    with_globs = [each.id for each in stages.before.packages(stages.near) if each.globs]
    for old, new in stages.rules(with_globs):
        if _intended(stages, old, new.label) != _files(new, str):
            yield from _of_rule(stages, old.label, new.label)


def _intended(stages: Stages, old: Rule, label: str) -> set[tuple[str, str]]:
    files = _files(old, stages.moves)
    if (reshaped := stages.reshaped.get(label)) is None:
        return files
    lists = _files(old._replace(attrs=reshaped.values), str)
    return lists | {each for each in files if each[0] not in reshaped.values}


def _files(rule: Rule, rename: Callable[[str], str]) -> set[tuple[str, str]]:
    return {(edge.attribute, rename(edge.target)) for edge in rule.edges()}


def _of_rule(stages: Stages, old_label: str, new_label: str) -> Iterator[_Crossing]:
    old_package = stages.before.traced(package_of(old_label))
    new_package = stages.now.traced(package_of(new_label))
    old, new = old_package.rules[old_label], new_package.rules[new_label]
    had, has = _intended(stages, old, new_label), _files(new, str)
    lost = had - has
    for edge in old.edges():
        label = stages.moves(edge.target)
        is_deleted = stages.now.own_path(label) in stages.proposal.deleted
        if (
            (edge.attribute, label) in lost
            and not is_deleted
            and (span := glob_of(edge, old_package))
        ):
            yield _Crossing(
                new_label,
                edge.attribute,
                label,
                True,
                _same_glob(span, old_package, new_package, new),
                span,
            )
    for edge in new.edges():
        if (edge.attribute, edge.target) not in had and (span := glob_of(edge, new_package)):
            place = stages.at_start(Diagnostic("", span)).span
            yield _Crossing(new_label, edge.attribute, str(edge.target), False, span, place)


def glob_of(edge: Edge, package: Package) -> Span | None:
    span = edge.origin.span if edge.origin else None
    return span if any(glob.span == span for glob in package.globs) else None


def _same_glob(span: Span, old: Package, new: Package, rule: Rule) -> Span | None:
    """The first with the same patterns, in the rule's call if there is one there."""
    patterns = next(glob[:2] for glob in old.globs if glob.span == span)
    same = [glob.span for glob in new.globs if glob[:2] == patterns]
    return next(filter(rule.span.contains, same), next(iter(same), None))
