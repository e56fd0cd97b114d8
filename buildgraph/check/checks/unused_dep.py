"""A C or C++ dependency none of whose headers the target includes.

A library stays if it has `# keep` on its line or above it, is `alwayslink`, or has no headers.
So do the dependencies of a target that has no sources, or generated ones.
`--fix` removes it, unless an include elsewhere is found only through it.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import cache, partial

from buildgraph.check.checks.missing_dep import undeclared
from buildgraph.check.finding import Example, Finding, Fix, Sighting
from buildgraph.check.includes import Includes, dependencies
from buildgraph.check.scope import Scope
from buildgraph.check.silencing import lines_about
from buildgraph.graph.headers import compiles_c
from buildgraph.loading.edges import Edge
from buildgraph.loading.files import is_file
from buildgraph.loading.model import Rule
from buildgraph.migrate.steps.remove_dep import RemoveDep
from buildgraph.rewrite.c.includes import is_c_source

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
    includes = Includes(scope)
    relied_on = cache(partial(_relied_on, scope, includes))
    for rule in scope.rules():
        if not includes.is_judged(rule) or not _sources_are_known(scope, includes, rule):
            continue
        included = {inclusion.header for inclusion in includes.of_rule(rule.label)}
        unresolved = [i.include.header for i in includes.of_rule(rule.label) if not i.header]
        for edge in dependencies(rule):
            if _is_idle(scope, includes, edge.target, included, unresolved):
                step = RemoveDep(label=edge.target, attr=edge.attribute)
                fix = Fix(f"remove {edge.target} from '{edge.attribute}'", partial(list, [step]))
                needed = relied_on().get(rule.label, set())
                is_certain = needed.isdisjoint(includes.closure([edge.target]))
                locate = partial(_locate, scope, edge)
                yield Finding(rule.label, edge.target, locate, fix if is_certain else None)


def _sources_are_known(scope: Scope, includes: Includes, rule: Rule) -> bool:
    paths = [scope.workspace.path_of(label) for label in includes.headers.sources(rule)]
    files = scope.workspace.files
    return bool(paths) and all(p and is_c_source(p) and is_file(files, p) for p in paths)


def _is_idle(
    scope: Scope, includes: Includes, label: str, included: set[str], unresolved: list[str]
) -> bool:
    libraries = scope.known.actuals(label)
    headers: set[str] = set()
    for library in libraries:
        is_library = isinstance(library, Rule) and compiles_c(library)
        if not isinstance(library, Rule) or not is_library or not includes.public_headers(library):
            return False
        headers.update(includes.headers.sources(library))
    # An include that was not found may rest on an option that only the toolchain gives.
    names = {name.rpartition("/")[2] for name in unresolved}
    if (
        not headers
        or headers & included
        or any(h.replace(":", "/").rpartition("/")[2] in names for h in headers)
    ):
        return False
    return not any(
        library.value("alwayslink") for library in libraries if isinstance(library, Rule)
    )


def _relied_on(scope: Scope, includes: Includes) -> dict[str, set[str]]:
    """For each rule, the libraries that it or one of its users includes without depending on."""
    needs: dict[str, set[str]] = {}
    for rule in Scope(scope.workspace).rules():
        if owners := {
            owner.label for _, found in undeclared(scope, includes, rule) for owner in found
        }:
            for label in includes.closure([rule.label]):
                needs.setdefault(label, set()).update(owners)
    return needs


def _locate(scope: Scope, edge: Edge) -> Iterator[Sighting]:
    message = f"{edge.source} depends on {edge.target}, but includes none of its headers"
    sighting = scope.places.of_edge(edge, message)
    spans = filter(None, (sighting.diagnostic.span, *sighting.anchors))
    lines = (line for span in spans for line in lines_about(span, scope.workspace.read_text))
    if not any(map(_KEEP.search, lines)):
        yield sighting
