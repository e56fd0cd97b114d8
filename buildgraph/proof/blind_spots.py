"""What a change can reach and the proof cannot see."""

from __future__ import annotations

from collections.abc import Container, Iterator
from functools import cache

from buildgraph.graph.filegroups import edges_in
from buildgraph.graph.known import Unread, why_unread
from buildgraph.graph.references.broken import BrokenPackage, broken_packages
from buildgraph.graph.references.files import setting_references
from buildgraph.graph.references.registered import registrable
from buildgraph.graph.references.text import holding
from buildgraph.graph.users import Users
from buildgraph.graph.walk import reachable
from buildgraph.loading.files import is_bzl_file
from buildgraph.loading.labels import package_of, repository_of
from buildgraph.loading.model.attributes import plain_strings
from buildgraph.loading.model.edges import Edge, EdgeKind
from buildgraph.loading.model.targets import Rule
from buildgraph.validate.delta import Delta
from buildgraph.validate.faults import NOWHERE, Faults
from buildgraph.validate.implementations import Implementations
from buildgraph.validate.providers import OTHERS
from buildgraph.validate.unchecked import UNREAD_SOURCES, Unchecked, undeclared

_OPENED = ("additional_compiler_inputs", "additional_linker_inputs")
_ENVIRONMENTS = ("compatible_with", "restricted_to")
_OF_PLATFORMS = {"exec_compatible_with", "exec_group_compatible_with"}
_PLATFORM_KINDS = {
    "constraint_setting": ("default_constraint_value",),
    "constraint_value": ("constraint_setting",),
    "platform": ("constraint_values", "parents"),
}
"""The attributes that decide which constraints a platform meets."""
_IMPLIED = (EdgeKind.ASPECT, EdgeKind.TOOLCHAIN)
_LINKED = (".c", ".cc", ".cpp", ".cxx", ".m", ".mm", ".cu", ".s", ".S", ".a", ".o", ".so")
_MAY_BE_LINKED = "other code may link to what it defines"


def blind_spots(delta: Delta) -> Iterator[Unchecked]:
    yield from delta.region.unchecked
    new_labels = {*delta.draft.needs, *(edge.target for edge in delta.region.new_edges or ())}
    for label in sorted(new_labels):
        if reason := _why_unseen(delta, label):
            yield Unchecked(label, reason)
    for label in delta.draft.needs:
        if delta.after.workspace.repositories.find(repository_of(label)) is None:
            yield from undeclared(delta.after.workspace, label)
    yield from _untold_providers(delta)
    yield from _undeclared_providers(delta)
    yield from _unjudged_tools(delta)
    yield from _environments(delta)
    yield from _implied_cycles(delta)
    yield from _limits_on_repositories(delta)
    for rule in delta.rules:
        heirs = (
            delta.after.likely.target(x) for x, y in delta.draft.inheritances if y == rule.label
        )
        passed = {label for x in heirs if isinstance(x, Rule) for label in x.dependencies()}
        for label in (x for x in delta.dropped(rule.label) if delta.renamed(x) not in passed):
            if label.endswith(_LINKED) and rule.rule_class.kind != "genrule":
                yield Unchecked(label, _MAY_BE_LINKED)
            elif label.endswith(UNREAD_SOURCES) and not delta.after.absence(label):
                yield Unchecked(label, "imports in a language that is not read")
        yield from _no_longer_compiled(delta, rule)
        yield from _lost_to_tools(delta, rule)
        if not _OF_PLATFORMS.isdisjoint(rule.attrs) or rule.rule_class.kind in _PLATFORM_KINDS:
            yield from _other_platforms(delta, rule)
        if rule.rule_class.opaque:
            yield Unchecked(rule.label, "declared by a macro or rule that is not on disk")
    yield from (Unchecked(package.id, "does not load") for package in _broken(delta))
    for path, content in delta.draft.contents.items():
        if content is None and path.endswith(UNREAD_SOURCES):
            yield Unchecked(path, "imports in a language that is not read")
    for new, old in delta.draft.sources.items():
        if old.endswith(_LINKED) and _compiler(old) != _compiler(new):
            yield Unchecked(new, "its suffix is that of another language")


def _no_longer_compiled(delta: Delta, rule: Rule) -> Iterator[Unchecked]:
    """A source that leaves `srcs` for another attribute of its rule."""
    old = delta.old_rule(rule.label) if rule.rule_class.kind.startswith(("cc_", "objc_")) else None
    if old and old.attrs.get("srcs") != rule.attrs.get("srcs"):
        kept = {edge.target for edge in edges_in(rule, ("srcs", "non_arc_srcs"))}
        for label in {x.target for x in edges_in(old, ("srcs",))} - delta.dropped(rule.label):
            if label.endswith(_LINKED) and delta.renamed(label) not in kept:
                yield Unchecked(label, _MAY_BE_LINKED)


def _lost_to_tools(delta: Delta, rule: Rule) -> Iterator[Unchecked]:
    """An input that a compiler may open by itself, and a variable that a rule may stop giving."""
    if (old := delta.old_rule(rule.label)) is None:
        return
    for label in delta.dropped(rule.label).intersection(
        plain_strings([*map(old.attrs.get, _OPENED)])
    ):
        yield Unchecked(label, "the compiler or the linker may open it")
    if old.rule_class.definition:
        had, has = (set(plain_strings([*x.attrs.values()])) for x in (old, rule))
        names = sorted(name for name in had - has if name.isidentifier())
        for user, edge in Users(delta.after.workspace).in_attributes([rule.label]) if names else ():
            if edge.attribute == "toolchains":
                text = "\n".join(plain_strings([*user.attrs.values()]))
                used = (name for name in names if f"$({name})" in text)
                yield from (Unchecked(user.label, f"may not get $({name})") for name in used)


def _other_platforms(delta: Delta, rule: Rule) -> Iterator[Unchecked]:
    """Which platforms a build uses, and which can run its actions, the command line may decide."""
    if (old := delta.old_rule(rule.label)) is None:
        return

    def named(faults: Faults, each: Rule, names: Container[str]) -> set[str]:
        labels = (edge.target for edge in each.edges() if edge.attribute in names)
        return {y for x in labels for y in [z.label for z in faults.actuals(x)] or [x]}

    kind = rule.rule_class.kind
    names = _PLATFORM_KINDS.get(kind, _OF_PLATFORMS)
    had = set(map(delta.renamed, named(delta.before, old, names)))
    has = named(delta.after, rule, names)
    if kind in _PLATFORM_KINDS:
        if had - has:
            yield Unchecked(rule.label, "a platform may lose a select() branch or a toolchain")
    elif has - had and kind != "toolchain":
        yield Unchecked(rule.label, "no execution platform may meet its new constraints")


def _compiler(path: str) -> str:
    suffix = path.rpartition(".")[2]
    return "cc" if suffix in ("cpp", "cxx", "c++", "C") else suffix


def _why_unseen(delta: Delta, label: str) -> str:
    faults, reason = delta.after, why_unread(delta.after.workspace, label)
    if reason is Unread.BROKEN and not faults.target(label):
        return "its package does not load"
    if label not in delta.draft.needs or faults.likely.target(label):  # A lock file may list it.
        return ""
    if reason is Unread.NOT_ON_DISK:
        return f"@{repository_of(label)} is not on disk"
    return "" if reason else "an opaque macro may declare it"


def _untold_providers(delta: Delta) -> Iterator[Unchecked]:
    """The new dependencies on rules in Starlark, where their text does not show what is wanted."""
    faults = delta.after
    for edge in delta.region.new_edges or ():
        user = faults.target(edge.source)
        attribute = isinstance(user, Rule) and user.rule_class.attributes.get(edge.attribute)
        if attribute and attribute.providers and edge.kind is EdgeKind.VALUE:
            for rule in faults.actuals(edge.target):
                if isinstance(rule, Rule) and rule.rule_class.definition:
                    given = {*faults.shown(rule), *(rule.rule_class.provides or ())}
                    if not any(map(given.issuperset, attribute.providers)):
                        yield Unchecked(rule.label, f"may not provide {attribute.providers[0][0]}")


def _undeclared_providers(delta: Delta) -> Iterator[Unchecked]:
    """A provider that all of an attribute's targets had and a new one lacks, if the rule reads it
    though the attribute does not ask for it."""

    def given(faults: Faults, label: str) -> set[str]:
        rules = (x for x in faults.actuals(label) if isinstance(x, Rule))
        return {
            name
            for x in rules
            for name in x.rule_class.provides
            or (faults.shown(x) if x.rule_class.definition else ())
        }

    implementations = delta.after.workspace.shared(Implementations)
    users = {x.label for x in delta.rules if x.rule_class.definition}
    for edge in (x for x in delta.region.new_edges or () if x.source in users):
        old = delta.old_rule(edge.source) if edge.kind is EdgeKind.VALUE else None
        attribute = old.rule_class.attributes.get(edge.attribute) if old else None
        if not (old and attribute and old.rule_class.definition) or attribute.modelled:
            continue
        if attribute.providers or not delta.after.actuals(edge.target):
            continue
        had = [given(delta.before, x.target) for x in edges_in(old, (edge.attribute,))]
        lost = set.intersection(*had) - given(delta.after, edge.target) if had else set()
        for name in sorted(lost - {OTHERS, "DefaultInfo", "executable"}):
            if implementations.takes_for_granted(old.rule_class, name):
                yield Unchecked(edge.target, f"may not provide {name}")


def _environments(delta: Delta) -> Iterator[Unchecked]:
    """Bazel wants a rule's dependencies to support all of its own, and no validator judges that."""

    def limits(rule: Rule) -> set[tuple[str, str]]:
        values = ((name, rule.value(name)) for name in _ENVIRONMENTS)
        return {(name, delta.renamed(x)) for name, v in values if v for x in plain_strings(v)}

    target = delta.after.likely.target
    edges = ((target(x.source), target(x.target)) for x in delta.region.new_edges or ())
    for rule, other in (*((x, delta.old_rule(x.label)) for x in delta.rules), *edges):
        if isinstance(rule, Rule) and isinstance(other, Rule) and limits(rule) != limits(other):
            yield Unchecked(rule.label, "its compatible_with or restricted_to may not be met")


def _implied_cycles(delta: Delta) -> Iterator[Unchecked]:
    """An aspect or a toolchain may close a cycle, unless another configuration breaks it."""
    known, workspace = delta.after.likely, delta.after.workspace

    @cache
    def toolchains() -> list[Rule]:
        rules = map(known.target, registrable(workspace, "toolchains"))
        return [rule for rule in rules if isinstance(rule, Rule)]

    @cache
    def implied(label: str) -> list[str]:
        if not isinstance(rule := known.target(label), Rule):
            return []
        if rule.kind == "toolchain_type rule":
            own = (x for x in toolchains() if x.value("toolchain_type") == label)
            return list(plain_strings([x.value("toolchain") for x in own]))
        return [x.target for x in rule.rule_class.references if x.kind in _IMPLIED]

    @cache
    def below(labels: frozenset[str], *, implicitly: bool) -> set[str]:
        def needs(label: str) -> list[str]:
            return [x.target for x in known.edges_from(label)] + implied(label) * implicitly

        return reachable(labels, needs)

    edges = delta.region.new_edges or ()
    reached = below(frozenset(edge.target for edge in edges), implicitly=True)
    for edge in edges if any(map(implied, reached)) else ():
        start = frozenset([edge.target])
        is_closed = edge.source in reached and edge.source in below(start, implicitly=True)
        if is_closed and edge.source not in below(start, implicitly=False):
            yield Unchecked(edge.source, "may be in a cycle through an aspect or a toolchain")


def _limits_on_repositories(delta: Delta) -> Iterator[Unchecked]:
    """A `bind` and a `build_file_content` use targets from packages that are not loaded."""
    before, after = delta.before, delta.after

    def is_narrower(rule: Rule) -> bool:
        old = delta.old_rule(rule.label)
        had = set(map(delta.renamed, before.visibility.declared(old))) if old else set()
        is_newly_testonly = old and rule.value("testonly") and not old.value("testonly")
        return bool(is_newly_testonly or had.difference(after.visibility.declared(rule)))

    labels = {x.label for x in delta.rules if x.label in delta.affecting_users and is_narrower(x)}
    labels = {x for x in labels | delta.draft.needs if after.is_suspect(x, NOWHERE)}
    paths = after.workspace.setup_paths() if labels else ()
    if holding(after.workspace, paths, ["bind", "build_file_content"]):
        for edge in setting_references(after.workspace):
            if edge.target in labels and edge.attribute in ("bind", "build_file_content"):
                yield Unchecked(edge.target, f"a {edge.attribute} may not be allowed to use it")


def _unjudged_tools(delta: Delta) -> Iterator[Unchecked]:
    """A tool of another kind for an aspect that no rule has, and so no validator sees."""
    draft = delta.draft
    for path in (
        x for x, text in draft.contents.items() if is_bzl_file(x) and text and b"aspect" in text
    ):
        judged = {
            edge[1:3] for group in delta.region.groups for edge in group.rule_class.references
        }
        had = {
            (edge.attribute, kind)
            for edge, kind in _tools(delta.before, draft.sources.get(path, path))
        }
        for edge, kind in _tools(delta.after, path):
            if edge[1:3] not in judged and (edge.attribute, kind) not in had:
                yield Unchecked(edge.target, "may not suit the aspect that takes it")


def _tools(faults: Faults, path: str) -> Iterator[tuple[Edge, str]]:
    label = faults.workspace.label_at(path)
    for edge in faults.workspace.definitions(label) if label else ():
        if edge.kind is EdgeKind.ASPECT:
            yield from ((edge, each.kind) for each in faults.actuals(edge.target))


def _broken(delta: Delta) -> Iterator[BrokenPackage]:
    """Those that were edited, and those whose text may spell a label that changed or went."""
    broken = broken_packages(delta.after.workspace)
    if not broken:
        return
    dropped = {rule.label: labels for rule in delta.rules if (labels := delta.dropped(rule.label))}
    ids = set(map(package_of, delta.affecting_users.union(dropped, *dropped.values())))
    edited = {package.id for package in delta.packages}
    yield from (x for x in broken if x.id in edited or any(map(x.may_name, ids)))
