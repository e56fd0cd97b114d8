"""The targets that are in use though no other target names them."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Set
from typing import TYPE_CHECKING

import msgspec

from buildgraph.diagnostics import BuildgraphError
from buildgraph.graph.known import KnownTargets
from buildgraph.graph.references.broken import broken_packages
from buildgraph.graph.references.patterns import is_pattern, read_target
from buildgraph.graph.references.registered import expanded, registrable
from buildgraph.graph.references.text import search
from buildgraph.graph.walk import reachable
from buildgraph.languages.rule_files import DEPS
from buildgraph.loading.files import is_bzl_file
from buildgraph.loading.labels import name_of, package_of
from buildgraph.loading.model.edges import EdgeKind
from buildgraph.loading.model.targets import Rule
from buildgraph.migrate.restructure.obstacles import references_outside
from buildgraph.migrate.selection import select

if TYPE_CHECKING:
    from buildgraph.loading.workspace import Workspace

_QUOTED_LABEL = r'''#.*|"""(?s:.*?)"""|["']((?:@[\w.~+-]*)?//[\w./+:@~-]+)["']'''
_is_no_program = re.compile(r"librar|(?:_proto|_flag|_setting(?:_group)?|_tests?|_suite)$").search
_TEST_AFFIX = re.compile(r"^test_|[_-](?:unit_?)?tests?$|Tests?$")


class _Settings(msgspec.Struct, forbid_unknown_fields=True):
    keep: list[str] = []


def public_api(workspace: Workspace) -> set[str]:
    """What `keep` of buildgraph.toml gives."""
    found: set[str] = set()
    for query in workspace.settings.table("unused", _Settings).keep:
        try:
            found |= select(workspace, query, "//", ()).labels
        except BuildgraphError as error:
            raise workspace.settings.error(f"'keep': {error}", ["unused", "keep"]) from None
    return found


def named_outside(workspace: Workspace, labels: Set[str]) -> Iterator[str]:
    """Those of the labels that settings, Starlark files and packages that do not load name."""
    for edge in references_outside(workspace, labels, set()):
        if edge.kind is EdgeKind.REGISTERED and is_pattern(edge.target):
            yield from expanded([edge.target], registrable(workspace, edge.attribute))
        else:
            yield edge.target
    yield from quoted_labels(workspace, filter(is_bzl_file, workspace.starlark_files()))
    for broken in broken_packages(workspace):
        yield from filter(broken.may_use, labels)


def quoted_labels(workspace: Workspace, paths: Iterable[str]) -> Iterator[str]:
    """A macro needs these, even while nothing here calls it."""
    for span, text in search(workspace, paths, _QUOTED_LABEL):
        yield read_target(workspace, text, workspace.package_at(span.path)) or ""


def is_program(known: KnownTargets, rule: Rule) -> bool:
    """An alias of a program is a way to run it."""
    actuals = known.actuals(rule.label) if rule.rule_class.kind == "alias" else [rule]
    return any(isinstance(each, Rule) and _is_program(each) for each in actuals)


def _is_program(rule: Rule) -> bool:
    """A macro that cannot be read may make one, unless its name says otherwise."""
    if rule.rule_class.opaque:
        return not _is_no_program(rule.rule_class.kind)
    is_binary = rule.rule_class.executable or rule.rule_class.kind.endswith("_binary")
    return is_binary and not rule.stands_for_tests


def tested_by(known: KnownTargets, test: Rule, own_call: Set[str]) -> set[str]:
    """The rules that a test is named after; failing that, all its libraries and programs."""
    found: dict[str, Rule] = {}

    def helpers(label: str) -> Iterator[str]:
        user = known.target(label)
        for edge in user.edges() if isinstance(user, Rule) else ():
            for rule in known.actuals(edge.target) if edge.kind is EdgeKind.VALUE else ():
                if not isinstance(rule, Rule) or rule.label[0] == "@":
                    continue
                is_linked = edge.attribute in (*DEPS, "embed", "exports", "runtime_deps")
                if rule.label in own_call or (is_linked and rule.value("testonly")):
                    yield rule.label
                elif is_linked or rule.rule_class.executable:
                    found[rule.label] = rule

    reachable([test.label], helpers)
    stem = _TEST_AFFIX.sub("", name_of(test.label))
    names = {stem, f"{stem}_lib", f"{stem}_library"}
    named = {label for label in found if name_of(label) in names}
    return {x for x in named if package_of(x) == package_of(test.label)} or named or set(found)
