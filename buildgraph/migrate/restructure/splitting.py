"""Plans the `split` step: which files go where, and what each part and user then needs."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from fnmatch import fnmatchcase
from typing import TYPE_CHECKING

from buildgraph.diagnostics import suggestion
from buildgraph.edit.proposal import Proposal
from buildgraph.edit.starlark.editors import Editors
from buildgraph.graph.users import Users
from buildgraph.languages.rule_files import DEPS, SOURCES, edges_in
from buildgraph.loading.labels import name_of, package_of, shorten
from buildgraph.loading.model.targets import Rule
from buildgraph.migrate.context import Context
from buildgraph.migrate.restructure import obstacles
from buildgraph.migrate.restructure.dependents import Dependents
from buildgraph.migrate.restructure.file_graph import FileGraph, file_graph
from buildgraph.migrate.restructure.moves import Refused
from buildgraph.migrate.restructure.parts import Parts
from buildgraph.migrate.restructure.reshaping import entries_of, filtered, summed
from buildgraph.migrate.restructure.restructuring import Restructuring
from buildgraph.migrate.restructure.rewiring import Unwired
from buildgraph.migrate.restructure.rules import (
    check_free,
    finish,
    has_existed,
    helpers_of,
    move_files,
    remove_rules,
    reshape,
)
from buildgraph.migrate.restructure.split_proposal import propose_split
from buildgraph.migrate.step import BadKey

if TYPE_CHECKING:
    from buildgraph.loading.model.attributes import Value
    from buildgraph.loading.workspace import Workspace
    from buildgraph.migrate.steps.split import Split


def plan_split(step: Split, context: Context) -> Proposal:
    workspace = context.workspace
    label = workspace.parse_label(step.target)
    into: dict[str, list[str]] = {}
    for part, patterns in step.parts().items():
        into.setdefault(workspace.parse_label(part), []).extend(patterns)
    if not into:
        return _proposed(workspace, label)
    if _is_done(context, label, into):
        return Proposal(notes=["it has been split already"])
    files = file_graph(workspace, label)
    entries = _assigned(files, into)
    check_free(workspace, [part for part in into if part != label], f"cannot split {label}")
    fixed: set[str] = set()
    may_remove = True
    while True:
        parts = Parts(files, entries)
        users = Dependents(parts, lambda x: context.selects(x) and x not in fixed)
        change = _restructuring(parts, users, may_remove)
        change.moves.guards, change.adjust_globs = step.guards, step.adjust_globs
        try:
            proposal = finish(change)
        except Unwired as error:
            may_remove = False
            fixed.update(error.users)
            continue
        proposal.count = len(into.keys() - {label})
        proposal.unchecked += parts.unchecked
        proposal.notes[:0] = _notes(parts, change)
        return proposal


def _proposed(workspace: Workspace, label: str) -> Proposal:
    if found := propose_split(workspace, label):
        note = f"proposed {len(found.parts)} parts: save the step as a file, and run that"
        return Proposal(notes=[note], advice=found.step())
    return Proposal(notes=["no split is proposed, as its files belong together"])


def _matching(rule: Rule, pattern: str, workspace: Workspace) -> list[str]:
    """A file of the package goes by its name there, and anything else by its label."""
    entries = list(dict.fromkeys(edge.target for edge in edges_in(rule, SOURCES)))
    if pattern.startswith(("//", "@")):
        return [x for x in entries if fnmatchcase(x, pattern) or shorten(x) == pattern]
    pattern = pattern.removeprefix(":").removeprefix("./")
    names = {x: name_of(x) for x in entries if package_of(x) == package_of(rule.label)}
    patterns = (pattern, pattern.replace("**/", ""))
    exact = [x for x, name in names.items() if name == pattern]
    return exact or [x for x, name in names.items() if any(fnmatchcase(name, p) for p in patterns)]


def _is_done(context: Context, label: str, into: Mapping[str, Sequence[str]]) -> bool:
    workspace = context.workspace
    rule, parts = workspace.target(label), into.keys() - {label}
    patterns = (pattern for part in parts for pattern in into[part])
    has_files = isinstance(rule, Rule) and any(_matching(rule, x, workspace) for x in patterns)
    return bool(parts) and not has_files and all(has_existed(context, x) for x in parts)


def _assigned(files: FileGraph, into: Mapping[str, Sequence[str]]) -> dict[str, list[str]]:
    label, workspace = files.rule.label, files.libraries.index.workspace
    homes: dict[str, str] = {}
    errors: dict[str, str] = {}
    for part, patterns in into.items():
        for pattern in patterns:
            if not (found := _matching(files.rule, pattern, workspace)):
                hint = suggestion(pattern, map(name_of, files.files))
                errors[f"'{pattern}' matches no file of {label}{hint}"] = pattern
            for entry in found:
                if homes.setdefault(entry, part) != part:
                    errors[f"{name_of(entry)} is in two parts, {homes[entry]} and {part}"] = pattern
    if errors:
        raise ExceptionGroup("wrong patterns", [BadKey("into", *each) for each in errors.items()])
    entries: dict[str, list[str]] = {part: [] for part in (label, *into)}
    for entry in files.files:
        entries[homes.get(entry, label)].append(entry)
    return entries


def _restructuring(parts: Parts, users: Dependents, may_remove: bool) -> Restructuring:
    rule, label = parts.files.rule, parts.label
    workspace = parts.libraries.index.workspace
    if rule.rule_class.executable or rule.rule_class.test:
        _check_programs(parts)
    change = Restructuring(Editors(workspace), rewired=users.changes(), on_trial=parts.on_trial)
    others = [part for part in parts.entries if part != label]
    change.heirs = {label: others}
    helpers = {x for each in helpers_of(workspace, rule) for x in (each.label, *each.outputs)}
    helpers.update(rule.outputs)
    for edge in Users(workspace).of(helpers):
        is_own = workspace.package(package_of(edge.source)).span_of(edge.source) == rule.span
        if not is_own and edge.attribute[:1] != "$":
            message = f"{edge.source} uses {edge.target}, which is made of all its files"
            raise Refused("", f"cannot split {label}: {message}", rule.span)
    is_empty = not parts.entries[label]
    is_named = users.is_needed() or any(obstacles.outside_packages(workspace, {label}, set()))
    if is_empty and may_remove and not is_named:
        remove_rules(change, [rule], "split")
    elif is_empty:
        parts.graph.add_edges_from((label, part) for part in others)
    move_files(change, {x: part for part in others for x in parts.entries[part]}, [rule])
    for part in others if change.removed else parts.entries:
        values = {x: change.moved(rule, x, value) for x, value in _values(parts, part).items()}
        reshape(change, part, rule, values)
    return change


def _check_programs(parts: Parts) -> None:
    """Programs cannot depend on each other, and only one would have the `main` that it defines."""
    linkages = map(parts.files.linkage, parts.files.files)
    if parts.graph.edges or any(parts.companions.values()) or any(x.essential for x in linkages):
        message = f"cannot split {parts.label}: it is a program, and its files need each other"
        raise Refused("", message, parts.files.rule.span)


def _values(parts: Parts, part: str) -> dict[str, Value]:
    rule, language = parts.files.rule, parts.files.language
    keeps = {*parts.entries[part], *parts.kept[part], *parts.fixed}.__contains__
    values = {x: filtered(rule.attrs[x], keeps) for x in (*SOURCES, *DEPS) if x in rule.attrs}
    additions = {"deps": sorted(parts.graph[part])}
    if language and "exports" in rule.rule_class.attributes and language.is_strict:
        links = {x: parts.graph.edges[part, x].get("link") for x in parts.graph[part]}
        additions["exports"] = [x for x, link in links.items() if not (link and link.source)]
        additions["deps"] *= bool(parts.entries[part])
    elif not language and "deps" not in rule.rule_class.attributes:
        additions = {"srcs": additions["deps"]}
    # A compiler that checks layers lets a library import only the public files of another.
    public = language.public_attributes if language else SOURCES
    if "srcs" not in public and "srcs" in values and public[0] in rule.rule_class.attributes:
        private = parts.offered.difference(*(entries_of(values.get(x)) for x in public))
        shown = filtered(values["srcs"], private.__contains__)
        if entries_of(shown):
            values["srcs"] = filtered(values["srcs"], lambda entry: entry not in private)
            values[public[0]] = summed(values.get(public[0], []), shown)
    for name, labels in additions.items():
        if labels:
            values[name] = summed(labels, values.get(name, []), keep_empty=True)
    return {x: v if part == parts.label else summed(v) for x, v in values.items()}


def _notes(parts: Parts, change: Restructuring) -> Iterator[str]:
    for part, entries in parts.entries.items():
        if entries or not change.removed:
            yield f"files of {part}: {len(entries):,}"
    if change.rewired:
        yield f"users with other dependencies: {len({each.user for each in change.rewired}):,}"
    if change.removed:
        yield f"{parts.label} goes, as it has neither files nor users left"
    if parts.usage and (acting := sorted(parts.usage.acting & parts.entries.keys())):
        yield f"all users keep what may act by being linked: {', '.join(acting)}"
