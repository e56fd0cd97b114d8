"""A library that a change links twice into one program, through `cc_shared_library`.

A shared library exports its `deps` and what passes its `exports_filter`. It takes in all that they
need, unless one of its `dynamic_deps` exports that. Bazel refuses a program that would get a
library's code twice.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from typing import TYPE_CHECKING

from buildgraph.graph.filegroups import Listed, edges_in, members
from buildgraph.graph.users import Users
from buildgraph.graph.walk import reachable
from buildgraph.languages.c.includes import is_c_source, is_header
from buildgraph.languages.c.linking import is_shared_library
from buildgraph.loading.labels import LabelError, name_of, package_of
from buildgraph.loading.model.attributes import plain_strings
from buildgraph.loading.model.targets import Rule
from buildgraph.validate.fault import Fault, FaultKind
from buildgraph.validate.file_sets import is_native
from buildgraph.validate.unchecked import Unchecked

if TYPE_CHECKING:
    from buildgraph.validate.faults import Faults
    from buildgraph.validate.region import Region

_LINKED = ("actual", "deps", "implementation_deps", "roots")


def find(region: Region) -> Iterator[Fault | Unchecked]:
    delta, workspace = region.delta, region.faults.workspace
    if delta is None or not any(
        x.rule_class.kind.startswith(("cc_", "alias")) for x in delta.rules
    ):
        return
    ids = map(delta.renamed, delta.draft.original.packages_with("cc_shared_library rule"))
    rules = [
        x
        for each in filter(None, map(region.faults.known.package, ids))
        for x in each.rules.values()
    ]
    shared = {x.label for x in (*rules, *delta.rules) if is_native(x, "cc_shared_library")}
    for rule, _ in Users(workspace).in_attributes(sorted(shared)) if shared else ():
        old = delta.old_rule(rule.label)
        had = set(map(delta.renamed, _linked_twice(delta.before, old) if old else ()))
        surely = _linked_twice(region.faults, rule, surely=True)
        for label, owners in sorted(_linked_twice(region.faults, rule).items()):
            if label in surely.keys() - had:
                message = f"{rule.label} would link {label} twice: in {' and in '.join(owners)}"
                yield Fault.at(FaultKind.LOSS, message, rule.span)
                break
            if label not in had:
                yield Unchecked(rule.label, f"may link {label} twice")


def _linked_twice(faults: Faults, program: Rule, *, surely: bool = False) -> dict[str, list[str]]:
    """Each such library, with what takes it in. `surely` is for every configuration."""

    def named(label: str, attributes: tuple[str, ...] = _LINKED) -> list[str]:
        rule = faults.target(label)
        edges = edges_in(rule, attributes) if isinstance(rule, Rule) else ()
        return [x.target for x in edges if not (surely and x.condition)]

    def dynamic(label: str) -> set[str]:
        return reachable([label], lambda x: named(x, ("actual", "dynamic_deps"))) - {label}

    def exported(label: str) -> set[str]:
        rule = faults.target(label)
        # A library with no code of its own stands for its dependencies.
        own = reachable(named(label), lambda x: () if _has_code(faults, x) else named(x))
        for entry in plain_strings(
            rule.attrs.get("exports_filter") if isinstance(rule, Rule) else None
        ):
            with suppress(LabelError):
                pattern = faults.workspace.parse_label(entry, package_of(label))
                own.update(x for x in reachable([label], named) if _passes(x, pattern))
        return own

    def taken_in(label: str) -> set[str]:
        given = set().union(*map(exported, dynamic(label)))
        return reachable([label], lambda x: [y for y in named(x) if y not in given]) - {label}

    owners = defaultdict(list)
    others = sorted(x for x in dynamic(program.label) if not named(x, ("actual",)))
    for owner in (*others, program.label) if others else ():
        for label in filter(lambda x: _has_code(faults, x, surely=surely), taken_in(owner)):
            owners[label].append(owner)
    return {label: found for label, found in owners.items() if len(found) > 1}


def _passes(label: str, pattern: str) -> bool:
    package, top = package_of(label), package_of(pattern)
    if name_of(pattern) == "__subpackages__":
        return f"{package}/".startswith(top if top.endswith("/") else f"{top}/")
    return package == top if name_of(pattern) == "__pkg__" else label == pattern


def _has_code(faults: Faults, label: str, *, surely: bool = False) -> bool:
    """Whether it gives objects or an archive. A rule in `srcs` may give just headers."""
    rule = faults.target(label)
    if not isinstance(rule, Rule) or not is_native(rule, "cc_library"):
        return False
    if "LINKABLE_MORE_THAN_ONCE" in plain_strings(rule.attrs.get("tags")):
        return False
    entries = [Listed(x.target, x.condition) for x in edges_in(rule, ("srcs",))]
    for (name, condition), target in members(entries, faults.target):
        if isinstance(target, Rule):
            is_code = not (surely or target.outputs)
        else:
            is_code = not (is_header(name) if is_c_source(name) else is_shared_library(name))
        if is_code and not (surely and condition):
            return True
    return False
