"""A C or C++ dependency none of whose headers the target includes.

A library stays if it has `# keep` on its line or above it, or has no headers. It also stays if it
alone brings in a library that is `alwayslink`, or that implements an included header. A target
with no sources, or with generated ones, is passed over.

`--fix` removes it, unless an include is found only through it.
"""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cache, partial

from buildgraph.check.checks.missing_dep import undeclared
from buildgraph.check.finding import Example, Finding, Fix, Sighting
from buildgraph.check.scope import Scope
from buildgraph.check.silencing import lines_about
from buildgraph.languages.c.headers import compiles_c
from buildgraph.languages.c.includes import is_c_source
from buildgraph.loading.files import is_file
from buildgraph.loading.model.edges import Edge
from buildgraph.loading.model.targets import Rule
from buildgraph.migrate.steps.remove_dep import RemoveDep

_FILES = {"a/a.cc": '#include "a/used.h"\n', "a/idle.h": "", "a/used.h": ""}
_BUILD = """
cc_library(
    name = "a",
    srcs = ["a.cc"],
    deps = [%s
        ":used",
    ],
)

cc_library(name = "idle", hdrs = ["idle.h"]%s)

cc_library(name = "used", hdrs = ["used.h"])
"""
_IDLE = '\n        ":idle",'

EXAMPLES = [
    Example(
        "No header of the library is included",
        {"a/BUILD": _BUILD % (_IDLE, ""), **_FILES},
        ["a/BUILD:5 //a:idle"],
        {"a/BUILD": _BUILD % ("", "")},
    ),
    Example("Kept on purpose", {"a/BUILD": _BUILD % (_IDLE + "  # keep", ""), **_FILES}),
    Example(
        "Linked for its side effects",
        {"a/BUILD": _BUILD % (_IDLE, ", alwayslink = True"), **_FILES},
    ),
    Example(
        "It implements a header that another library declares",
        {"a/BUILD": _BUILD % (_IDLE, ', srcs = ["used.cc"]'), "a/used.cc": "", **_FILES},
    ),
    Example(
        "It brings in a library that is linked for its side effects",
        {
            **_FILES,
            "a/BUILD": _BUILD % (_IDLE, ', deps = [":x"]')
            + 'cc_library(name = "x", alwayslink = 1)',
        },
    ),
    Example(
        "A user relies on it, so the fix is not certain",
        {
            **_FILES,
            "a/BUILD": _BUILD % (_IDLE, "") + 'cc_test(name = "t", srcs = ["t.cc"], deps = [":a"])',
            "a/t.cc": '#include "a/idle.h"',
        },
        ["a/BUILD:5 //a:idle"],
    ),
]

_KEEP = re.compile(r"#.*\bkeep\b(?![ -]sorted)")


def find(scope: Scope) -> Iterator[Finding]:
    relied_on = cache(partial(_relied_on, scope))
    for rule in scope.rules():
        if not scope.includes.is_judged(rule) or not _sources_are_known(scope, rule):
            continue
        edges = scope.includes.dependencies(rule.label)
        idle = [edge for edge in edges if _is_idle(scope, rule, edge.target)]
        if not idle:
            continue
        staying = scope.includes.closure(edge.target for edge in edges if edge not in idle)
        at_stake = scope.includes.closure(edge.target for edge in idle) - staying
        needed = set(_needed_to_link(scope, rule, at_stake))
        relied = at_stake.intersection(relied_on().get(rule.label, ()))
        for edge in idle:
            brought = scope.includes.closure([edge.target]) if needed or relied else set()
            if needed.isdisjoint(brought):
                step = RemoveDep(label=edge.target, attr=edge.attribute)
                fix = Fix.of(f"remove {edge.target} from '{edge.attribute}'", step)
                is_certain, locate = relied.isdisjoint(brought), partial(_locate, scope, edge)
                yield Finding(rule.label, edge.target, locate, fix if is_certain else None)


def _sources_are_known(scope: Scope, rule: Rule) -> bool:
    paths = [scope.workspace.path_of(label) for label in scope.includes.headers.sources(rule)]
    files = scope.workspace.files
    return bool(paths) and all(p and is_c_source(p) and is_file(files, p) for p in paths)


def _is_idle(scope: Scope, rule: Rule, label: str) -> bool:
    """Whether it stands for libraries with headers, of which the rule includes none."""
    actuals = scope.known.actuals(label)
    libraries = [each for each in actuals if isinstance(each, Rule) and compiles_c(each)]
    if (
        not actuals
        or libraries != actuals
        or not all(map(scope.includes.public_headers, libraries))
    ):
        return False
    files = {file for library in libraries for file in scope.includes.headers.sources(library)}
    # An include that was not found may rest on an option that only the toolchain gives.
    names = set(map(_file_name, files))
    return not any(
        each.header in files if each.header else _file_name(each.include.header) in names
        for each in scope.includes.of_rule(rule.label)
    )


def _needed_to_link(scope: Scope, rule: Rule, labels: set[str]) -> Iterator[str]:
    """A header may be declared by one library, and its x.cc compiled by another."""
    includes = scope.includes
    headers = includes.public_headers(rule) | {each.header for each in includes.of_rule(rule.label)}
    by_stem = defaultdict(list)
    for header in filter(None, headers):
        by_stem[_stem(header)].append(includes.headers.owners(header))
    for library in filter(None, map(includes.rule, labels)):
        sources = includes.headers.sources(library, ("srcs",))
        owners = (each for source in sources for each in by_stem.get(_stem(source), ()))
        if library.value("alwayslink") or any(each != [library] for each in owners):
            yield library.label


def _stem(label: str) -> str:
    return label.rpartition(".")[0]


def _file_name(path: str) -> str:
    return re.split("[/:]", path)[-1]


def _relied_on(scope: Scope) -> dict[str, set[str]]:
    """For each rule, the libraries that it or one of its users includes without depending on."""
    needs: dict[str, set[str]] = {}
    for rule in Scope(scope.workspace).rules():
        if owners := {owner.label for _, found in undeclared(scope, rule) for owner in found}:
            for label in scope.includes.closure([rule.label]):
                needs.setdefault(label, set()).update(owners)
    return needs


def _locate(scope: Scope, edge: Edge) -> Iterator[Sighting]:
    message = f"{edge.source} depends on {edge.target}, but includes none of its headers"
    sighting = scope.places.of_edge(edge, message)
    spans = filter(None, (sighting.diagnostic.span, *sighting.anchors))
    lines = (line for span in spans for line in lines_about(span, scope.workspace.read_text))
    if not any(map(_KEEP.search, lines)):
        yield sighting
