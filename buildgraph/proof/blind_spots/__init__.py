"""What a change can reach and the proof cannot see."""

from __future__ import annotations

from collections.abc import Iterator

from buildgraph.graph.filegroups import edges_in
from buildgraph.graph.known import Unread, why_unread
from buildgraph.graph.references.broken import BrokenPackage, broken_packages
from buildgraph.graph.references.files import setting_references
from buildgraph.graph.references.text import holding
from buildgraph.graph.users import Users
from buildgraph.loading.labels import package_of, repository_of
from buildgraph.loading.model.attributes import plain_strings
from buildgraph.loading.model.targets import Rule
from buildgraph.proof.blind_spots.platforms import of_platforms
from buildgraph.proof.blind_spots.providers import of_providers
from buildgraph.validate.delta import Delta
from buildgraph.validate.faults import NOWHERE
from buildgraph.validate.unchecked import UNREAD_SOURCES, Unchecked, undeclared

_OPENED = ("additional_compiler_inputs", "additional_linker_inputs")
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
    yield from of_providers(delta)
    yield from of_platforms(delta)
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


def _broken(delta: Delta) -> Iterator[BrokenPackage]:
    """Those that were edited, and those whose text may spell a label that changed or went."""
    broken = broken_packages(delta.after.workspace)
    if not broken:
        return
    dropped = {rule.label: labels for rule in delta.rules if (labels := delta.dropped(rule.label))}
    ids = set(map(package_of, delta.affecting_users.union(dropped, *dropped.values())))
    edited = {package.id for package in delta.packages}
    yield from (x for x in broken if x.id in edited or any(map(x.may_name, ids)))
