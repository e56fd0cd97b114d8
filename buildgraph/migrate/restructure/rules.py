"""What the steps that split, merge, inline and create rules have in common."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable, Mapping
from functools import cache
from typing import TYPE_CHECKING

from buildgraph.diagnostics import Diagnostic, Span, some_of, suggestion
from buildgraph.edit.proposal import Proposal
from buildgraph.graph.references.patterns import matches, read_target
from buildgraph.graph.users import Users
from buildgraph.languages.rule_files import SOURCES, edges_in
from buildgraph.loading.files import is_file
from buildgraph.loading.labels import folder_of, name_of, package_of, repository_of
from buildgraph.loading.model.targets import Rule
from buildgraph.migrate.context import Context
from buildgraph.migrate.restructure import obstacles
from buildgraph.migrate.restructure.emptied import delete_emptied_packages
from buildgraph.migrate.restructure.leftovers import leftovers
from buildgraph.migrate.restructure.moves import Refused
from buildgraph.migrate.restructure.moving import gather
from buildgraph.migrate.restructure.naming import Naming
from buildgraph.migrate.restructure.new_packages import add_enclosed_files
from buildgraph.migrate.restructure.pipeline import restructure
from buildgraph.migrate.restructure.requests import label_exists
from buildgraph.migrate.restructure.restructuring import Reshaped, Restructuring

if TYPE_CHECKING:
    from buildgraph.loading.model.attributes import Value
    from buildgraph.loading.workspace import Workspace


def refusing(plan: Callable[[], Proposal]) -> Proposal:
    """These steps are made whole or not at all."""
    refusals: list[Diagnostic] = []
    try:
        return plan()
    except* Refused as group:
        causes: dict[object, Refused] = {}
        for each in (x for x in group.exceptions if isinstance(x, Refused)):
            causes.setdefault(each.old or each, each)
        refusals += (diagnostic for each in causes.values() for diagnostic in each.diagnostics)
    return Proposal(refusals=list(dict.fromkeys(refusals)))


def rule_at(workspace: Workspace, label: str, verb: str) -> Rule:
    start, home = f"cannot {verb} {label}", package_of(label)
    if not workspace.may_edit(label):
        raise Refused(label, f"{start}: @{repository_of(label)} is outside the workspace")
    if not workspace.has_package(home):
        hint = suggestion(home, workspace.editable_package_ids())
        raise Refused(label, f"{start}: there is no package {home}{hint}")
    package = workspace.package(home)
    for error in package.errors:
        raise Refused(label, f"{start}: {error.message}", error.span, *error.notes)
    made = [x for x in package.rules.values() if x.macro_name == name_of(label)]
    if made and label not in package.rules:
        others = some_of([x.label for x in made])
        message = f"{start}: {made[0].macro}() makes no rule of that name, only {others}"
        raise Refused(label, message, made[0].span)
    if label not in package.rules:
        message = f"{start}: there is no such rule{suggestion(label, package.rules)}"
        raise Refused(label, message, package.span_of(label))
    return package.rules[label]


def has_existed(context: Context, label: str) -> bool:
    """On a second run, a later step may have taken away what this one made."""
    workspace = context.workspace
    retired = (read_target(workspace, x) for step in context.later for x in step.retired())
    return label_exists(workspace, label) or any(x and matches(x, label) for x in retired)


def check_free(workspace: Workspace, labels: Iterable[str], start: str) -> None:
    """Refuses the labels that no new rule can have."""
    found = []
    for label in labels:
        home = package_of(label)
        package = workspace.package(home) if workspace.has_package(home) else None
        if not workspace.may_edit(label):
            found.append(Diagnostic(f"{start}: {label} is outside the workspace"))
        elif workspace.is_ignored(folder_of(label), repository_of(label)):
            found.append(Diagnostic(f"{start}: Bazel ignores {folder_of(label)}"))
        elif package and package.errors:
            error = package.errors[0]
            found.append(error._replace(message=f"{start}: {error.message}"))
        elif label_exists(workspace, label):
            span = package.span_of(label) if package else Span(workspace.own_path(label), 0, 0)
            found.append(Diagnostic(f"{start}: the name {label} is taken", span))
    if found:
        raise Refused.of("", found)


def check_scope(context: Context, labels: list[str]) -> None:
    """A target that goes takes all its users along."""
    for rule, edge in Users(context.workspace).in_attributes(labels):
        if not context.selects(rule.label) and context.workspace.may_edit(rule.label):
            message = f"{rule.label} names {edge.target}, and is outside the scope"
            raise Refused(edge.target, message, rule.span)


def move_files(
    change: Restructuring,
    heirs: Mapping[str, str],
    rules: Collection[Rule],
    renamed: Mapping[str, str] = {},
) -> None:
    """Each source file of these rules' own packages goes to the package of its heir. It stays
    where it is if that is in the heir's folder. `renamed` holds further moves."""
    workspace, pairs = change.editors.workspace, dict(renamed)
    packages = {package_of(rule.label) for rule in rules}
    for label, heir in heirs.items():
        home, path = package_of(heir), workspace.own_path(label)
        is_ours = package_of(label) in packages - {home} and is_file(workspace.files, path)
        if is_ours and workspace.package(package_of(label)).targets[label].kind == "source file":
            inner = path.removeprefix(f"{workspace.own_path(home)}/")
            pairs[label] = f"{home}:{min(name_of(label), inner, key=len)}"
    gather(change, pairs)
    add_enclosed_files(workspace, change.moves, set(map(package_of, heirs.values())))
    # Their lists are edited later, once the files have left the globs that may share them.
    rules = [*rules, *(helper for rule in rules for helper in helpers_of(workspace, rule))]
    edges = ((rule, edge) for rule in rules for edge in rule.edges() if edge.target in pairs)
    later, gone = {rule.label for rule in rules}, {x for y in change.removed for x in y.labels}
    later -= {x.label for x, edge in edges if edge.attribute not in SOURCES and x.label not in gone}
    change.selects = lambda label: label not in later


def helpers_of(workspace: Workspace, rule: Rule) -> list[Rule]:
    """The other rules of its macro that are given one of its lists of sources."""
    rules = workspace.package(package_of(rule.label)).rules.values() if rule.macro else ()
    lists = [rule.attrs[name] for name in SOURCES if rule.attrs.get(name)]
    others = (x for x in rules if x.span == rule.span and x.macro_name == name_of(rule.label))
    return [
        x for x in others if x.label != rule.label and any(v in lists for v in x.attrs.values())
    ]


def own_sources(rule: Rule) -> set[str]:
    """Those of its package: a macro gives every helper the same script from elsewhere."""
    labels = (edge.target for edge in edges_in(rule, SOURCES))
    return {label for label in labels if package_of(label) == package_of(rule.label)}


def reshape(change: Restructuring, label: str, rule: Rule, values: dict[str, Value]) -> None:
    """The helpers of a rule that stays get its new lists too."""
    change.reshaped.append(Reshaped(label, rule, values))
    stays = label == change.moves(rule.label)
    for helper in helpers_of(change.editors.workspace, rule) if stays else ():
        names = {x: y for x in helper.attrs for y in values if helper.attrs[x] == rule.attrs.get(y)}
        own = {name: values[model] for name, model in names.items() if helper.attrs[name]}
        change.reshaped.append(Reshaped(change.moves(helper.label), helper, own))


def remove_rules(change: Restructuring, rules: Iterable[Rule], verb: str) -> None:
    workspace, asked = change.editors.workspace, {rule.label: rule for rule in rules}
    naming = cache(lambda name: Naming(change.editors, workspace.traced(name)))
    users = Users(workspace)
    for label in asked:
        package = naming(package_of(label)).package
        found = naming(package.id).declaration(package.rules[label], asked, only_helpers=True)
        labels = tuple(x for x in found.labels if x in package.rules or x in package.declared)
        for edge in users.of({*labels} - asked.keys()):
            if edge.source in labels or edge.source in asked or edge.attribute[:1] == "$":
                continue
            message = f"cannot {verb} {label}: this call makes {edge.target} too, for {edge.source}"
            raise Refused(label, message, package.rules[label].span)
        known = {*labels, *package.rules[label].dependencies()}
        for other in (package.rules[x] for x in labels if x not in asked and x in package.rules):
            if not known.issuperset(own_sources(other)):
                message = f"cannot {verb} {label}: this call makes {other.label} of other files"
                raise Refused(label, message, other.span)
        change.removed.append(found._replace(labels=labels))
    if broken := list(obstacles.in_broken_packages(workspace, asked.keys())):
        raise Refused.of("", broken)


def finish(change: Restructuring) -> Proposal:
    notes = list(delete_emptied_packages(change))
    stages = restructure(change)
    proposal = stages.proposal
    proposal.notes += notes
    if change.removed or change.moves:
        gone = {label for each in change.removed for label in each.labels}
        proposal.mentions[:0] = leftovers(stages, gone)
    return proposal
