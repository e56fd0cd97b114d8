"""Plans the `split` step: which files go where, and what each part and user then needs."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from fnmatch import fnmatchcase
from typing import TYPE_CHECKING, NamedTuple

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
from buildgraph.migrate.restructure.split_proposal import Entries, propose_split
from buildgraph.migrate.step import BadKey

if TYPE_CHECKING:
    from buildgraph.loading.model.attributes import Value
    from buildgraph.loading.workspace import Workspace
    from buildgraph.migrate.steps.split import Split


_EMBED = "embed"


class _Cut(NamedTuple):
    """How one rule's files are shared out."""

    files: FileGraph
    entries: Entries
    embedded: dict[str, str]
    """For the parts of a test, the part of the library that each is compiled with."""


def plan_split(step: Split, context: Context) -> Proposal:
    workspace = context.workspace
    label = workspace.parse_label(step.target)
    into: dict[str, list[str]] = {}
    for part, patterns in step.parts().items():
        into.setdefault(workspace.parse_label(part), []).extend(patterns)
    if not into:
        return _proposed(step, context, label)
    if _is_done(context, label, into):
        return Proposal(notes=["it has been split already"])
    files = file_graph(workspace, label)
    tests = _embedding_tests(workspace, label)
    homes = _homes(workspace, files.rule, tests, into)
    tests = [x for x in tests if any(homes.get(y, label) != label for y in x.dependencies())]
    graphs = [files, *(file_graph(workspace, test.label) for test in tests)]
    cuts = [_cut(each, homes, label) for each in graphs]
    new = [x for cut in cuts for x in cut.entries if x != cut.files.rule.label]
    check_free(workspace, new, f"cannot split {label}")
    proposal, _ = _planned(step, context, cuts)
    proposal.count = len(into.keys() - {label})
    return proposal


def _planned(step: Split, context: Context, cuts: list[_Cut]) -> tuple[Proposal, Dependents]:
    """With the users of the first cut. Only an attempt shows which of them can be edited."""
    fixed: set[str] = set()
    may_remove = True

    def may_edit(user: str) -> bool:
        return context.selects(user) and user not in fixed

    while True:
        change, splits, users = _restructuring(cuts, may_edit, may_remove)
        change.moves.guards, change.adjust_globs = step.guards, step.adjust_globs
        try:
            proposal = finish(change)
        except Unwired as error:
            may_remove = False
            fixed.update(error.users)
            continue
        proposal.unchecked += (x for parts in splits for x in parts.unchecked)
        proposal.notes[:0] = _notes(splits, change)
        return proposal, users[0]


def _proposed(step: Split, context: Context, label: str) -> Proposal:
    def rehearse(files: FileGraph, entries: Entries) -> Dependents:
        # The printed step has no `where`.
        return _planned(step, Context(context.workspace), [_Cut(files, entries, {})])[1]

    if found := propose_split(context.workspace, label, rehearse):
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

    def is_made(part: str) -> bool:
        found = workspace.target(part)
        if context.later or not isinstance(found, Rule):
            return has_existed(context, part)
        # A file in the folder of its part's package has lost that folder from its name.
        names = (x for y in into[part] for x in (y, y.replace(":", "/").rpartition("/")[2]))
        return any(_matching(found, x, workspace) for x in names)

    return bool(parts) and not has_files and all(map(is_made, parts))


def _embedding_tests(workspace: Workspace, label: str) -> list[Rule]:
    """Those that are compiled with the library's own files, as Go's are."""
    rules = workspace.package(package_of(label)).rules.values()
    return [x for x in rules if x.rule_class.test and x.attrs.get(_EMBED) == [label]]


def _homes(
    workspace: Workspace, rule: Rule, tests: list[Rule], into: Mapping[str, Sequence[str]]
) -> dict[str, str]:
    """The part of each file that a pattern matches. Only a part with files can have tests."""
    homes: dict[str, str] = {}
    errors: dict[str, str] = {}
    for part, patterns in into.items():
        has_files = any(_matching(rule, pattern, workspace) for pattern in patterns)
        for pattern in patterns:
            owners = [rule, *tests * has_files]
            if not (found := [x for each in owners for x in _matching(each, pattern, workspace)]):
                hint = suggestion(pattern, (name_of(x.target) for x in edges_in(rule, SOURCES)))
                errors[f"'{pattern}' matches no file of {rule.label}{hint}"] = pattern
            for entry in found:
                if homes.setdefault(entry, part) != part:
                    errors[f"{name_of(entry)} is in two parts, {homes[entry]} and {part}"] = pattern
    if errors:
        raise ExceptionGroup("wrong patterns", [BadKey("into", *each) for each in errors.items()])
    return homes


def _cut(files: FileGraph, homes: Mapping[str, str], library: str) -> _Cut:
    """A test's parts are named after those of its library, as it is after the library."""
    label, names = files.rule.label, {library: files.rule.label}
    entries: dict[str, list[str]] = {label: []}
    for part in dict.fromkeys(homes.values()):
        name = name_of(label).replace(name_of(library), name_of(part), 1)
        names.setdefault(part, f"{package_of(part)}:{name}")
        if own := [x for x in files.files if homes.get(x) == part]:
            entries.setdefault(names[part], []).extend(own)
    entries[label] = [x for x in files.files if homes.get(x, library) == library]
    embedded = {new: part for part, new in names.items() if library not in (label, part)}
    return _Cut(files, entries, embedded)


def _restructuring(
    cuts: list[_Cut], may_edit: Callable[[str], bool], may_remove: bool
) -> tuple[Restructuring, list[Parts], list[Dependents]]:
    change = Restructuring(Editors(cuts[0].files.libraries.index.workspace))
    splits = [Parts(cut.files, cut.entries) for cut in cuts]
    users = [Dependents(parts, may_edit) for parts in splits]
    for parts, own in zip(splits, users, strict=True):
        _part_with(change, parts, own, may_remove)
    gone = {label for each in change.removed for label in each.labels}
    change.rewired = [each for each in change.rewired if each.user not in gone]
    heirs = {x: part for y in splits for part in change.heirs[y.label] for x in y.entries[part]}
    heirs |= {x: min(own) for y in splits for x, own in y.embedders.items() if len(own) == 1}
    move_files(change, heirs, [cut.files.rule for cut in cuts])
    for cut, parts in zip(cuts, splits, strict=True):
        rule = cut.files.rule
        for part in (x for x in parts.entries if x not in gone):
            values = {x: change.moved(rule, x, value) for x, value in _values(parts, part).items()}
            values |= {_EMBED: [cut.embedded[part]]} if part in cut.embedded else {}
            reshape(change, part, rule, values)
    return change, splits, users


def _part_with(change: Restructuring, parts: Parts, users: Dependents, may_remove: bool) -> None:
    """Adds what becomes of one rule, and of its users."""
    rule, label, workspace = parts.files.rule, parts.label, change.editors.workspace
    if rule.rule_class.executable or rule.rule_class.test:
        _check_programs(parts)
    change.rewired += users.changes()
    change.on_trial += parts.on_trial
    others = change.heirs[label] = [part for part in parts.entries if part != label]
    for part in (x for x in others if parts.fixed_for(label).issuperset(parts.entries[x])):
        message = f"cannot split {label}: {rule.macro}() gives the files of {part} to both"
        raise Refused("", message, rule.span)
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


def _check_programs(parts: Parts) -> None:
    """Programs cannot depend on each other, and only one would have the `main` that it defines."""
    linkages = map(parts.files.linkage, parts.files.files)
    if parts.graph.edges or any(parts.companions.values()) or any(x.essential for x in linkages):
        message = f"cannot split {parts.label}: it is a program, and its files need each other"
        raise Refused("", message, parts.files.rule.span)


def _values(parts: Parts, part: str) -> dict[str, Value]:
    rule, language = parts.files.rule, parts.files.language
    keeps = {*parts.entries[part], *parts.kept[part], *parts.fixed_for(part)}.__contains__
    values = {x: filtered(rule.attrs[x], keeps) for x in (*SOURCES, *DEPS) if x in rule.attrs}
    if language and (name := language.embedding_attribute) in rule.attrs:
        values[name] = filtered(rule.attrs[name], lambda x: part in parts.embedders.get(x, [part]))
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


def _notes(splits: list[Parts], change: Restructuring) -> Iterator[str]:
    gone = {label for each in change.removed for label in each.labels}
    for part, entries in (x for parts in splits for x in parts.entries.items()):
        if part not in gone:
            yield f"files of {part}: {len(entries):,}"
    if change.rewired:
        yield f"users with other dependencies: {len({each.user for each in change.rewired}):,}"
    for parts in splits:
        if parts.label in gone:
            yield f"{parts.label} goes, as it has neither files nor users left"
    if (usage := splits[0].usage) and (acting := sorted(usage.acting & splits[0].entries.keys())):
        yield f"all users keep what may act by being linked: {', '.join(acting)}"
