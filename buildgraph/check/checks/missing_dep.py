"""A C or C++ include of a header whose library is no direct dependency.

A dependency in any branch will do, as will an alias or a library with no sources that forwards it.
`--fix` adds the library if exactly one that is visible has the header among its `hdrs`. For an
include under an `#if` or a `select()`, it does so only if that makes the build compile nothing new.
"""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from buildgraph.check.finding import Example, Finding, Fix, Sighting
from buildgraph.check.includes import Includes, Inclusion, dependencies
from buildgraph.check.scope import Scope
from buildgraph.diagnostics import Diagnostic, Note
from buildgraph.loading.edges import Edge, EdgeKind
from buildgraph.loading.labels import package_of
from buildgraph.loading.model import Rule
from buildgraph.migrate.steps.add_dep import AddDep

_LIB = {
    "lib/BUILD": """
        cc_library(
            name = "lib",
            srcs = ["lib.cc"],
            hdrs = ["lib.h"],
            visibility = ["//visibility:public"],
        )
        """,
    "lib/lib.cc": "",
    "lib/lib.h": "",
}
_USER = 'cc_library(name = "a", srcs = ["a.cc"]%s)\n'
_INCLUDE = '#include "lib/lib.h"\n'

EXAMPLES = [
    Example(
        "The library of an included header",
        {"a/BUILD": _USER % "", "a/a.cc": _INCLUDE, **_LIB},
        ["a/a.cc:1 does not depend on //lib:lib"],
        {"a/BUILD": _USER % ', deps = ["//lib"]'},
    ),
    Example(
        "Behind an include prefix",
        {
            **_LIB,
            "a/BUILD": _USER % "",
            "a/a.cc": "#include <x/lib.h>",
            "lib/BUILD": _LIB["lib/BUILD"].replace("hdrs", 'include_prefix = "x", hdrs'),
        },
        ["a/a.cc:1 //lib:lib"],
        {"a/BUILD": _USER % ', deps = ["//lib"]'},
    ),
    Example(
        "Under an #if, the fix is not certain",
        {"a/BUILD": _USER % "", "a/a.cc": f"int x;\n#ifdef GPU\n{_INCLUDE}#endif", **_LIB},
        ["a/a.cc:3 //lib:lib"],
    ),
    Example(
        "Two libraries have the header",
        {
            **_LIB,
            "a/BUILD": _USER % "",
            "a/a.cc": _INCLUDE,
            "lib/BUILD": _LIB["lib/BUILD"] + _LIB["lib/BUILD"].replace('"lib"', '"other"'),
        },
        ["a/a.cc:1 any of //lib:lib, //lib:other"],
    ),
    Example(
        "Forwarded by a library with no sources",
        {
            "a/BUILD": _USER % ', deps = [":all"]' + 'cc_library(name = "all", deps = ["//lib"])',
            "a/a.cc": _INCLUDE,
            **_LIB,
        },
    ),
    Example(
        "What is not included, and what is not of the workspace",
        {
            "a/BUILD": _USER % "",
            "a/a.cc": f'// {_INCLUDE}#if 0\n{_INCLUDE}#endif\n#include <lib.h>\n#include "z/z.h"',
            **_LIB,
        },
    ),
    Example(
        "An opaque symbol may give the dependency",
        {
            "a/BUILD": 'load("@absent//:x.bzl", "DEPS")\n' + _USER % ", deps = DEPS",
            "a/a.cc": _INCLUDE,
            **_LIB,
        },
    ),
]


def find(scope: Scope) -> Iterator[Finding]:
    includes = Includes(scope)
    for rule in scope.rules():
        for inclusion, owners in undeclared(scope, includes, rule):
            names = ", ".join(owner.label for owner in owners)
            libraries = f"any of {names}" if len(owners) > 1 else names
            message = (
                f"{rule.label} includes {inclusion.header}, but does not depend on {libraries}"
            )
            note = Note(f"{rule.label} is declared here", rule.span)
            sighting = Sighting(Diagnostic(message, inclusion.include.span, (note,)), (rule.span,))
            fix = _fix(scope, includes, rule, inclusion, owners)
            yield Finding(rule.label, inclusion.header, partial(list, [sighting]), fix)


def undeclared(
    scope: Scope, includes: Includes, rule: Rule
) -> Iterator[tuple[Inclusion, list[Rule]]]:
    """The includes that no direct dependency provides, each with the libraries that would."""
    if not includes.is_judged(rule):
        return
    headers = includes.headers
    provided = includes.stands_for(edge.target for edge in dependencies(rule))
    unseen = {package_of(label) for label in provided if scope.known.target(label) is None}
    for inclusion in includes.of_rule(rule.label):
        owners = headers.owners(inclusion.header)
        if package_of(inclusion.header) not in unseen and not any(
            owner.label in provided or owner.label == rule.label for owner in owners
        ):
            public = [owner for owner in owners if headers.is_public(inclusion.header, owner)]
            if public:
                yield inclusion, public


def _fix(
    scope: Scope, includes: Includes, rule: Rule, inclusion: Inclusion, owners: list[Rule]
) -> Fix | None:
    edges = (Edge(rule.label, owner.label, "deps", EdgeKind.VALUE) for owner in owners)
    allowed = [edge.target for edge in edges if not scope.faults.of_edge(rule, edge)]
    if len(allowed) != 1:
        return None
    (label,) = allowed
    conditions = {edge.condition for edge in rule.edges() if edge.target == inclusion.source}
    is_conditional = inclusion.include.branch or (conditions and None not in conditions)
    if is_conditional and not _costs_nothing(includes, rule, label):
        return None
    return Fix(f"add {label} to 'deps'", partial(list, [AddDep(label=label)]))


def _costs_nothing(includes: Includes, rule: Rule, label: str) -> bool:
    """Whether all that it brings in is headers, or is linked in every configuration already."""
    new = includes.closure([label]) - includes.closure([rule.label], always=True)
    return all(
        each
        and not any(map(each.attrs.get, ("srcs", "linkopts", "defines", "target_compatible_with")))
        for each in map(includes.rule, new)
    )
