"""An import or an include whose library is no direct dependency.

It reads every [language](languages.md) that buildgraph does; that page has the rules of each.
A dependency in any branch will do, as will an alias or a library with no sources that forwards it.

An include under an `#if` may never be compiled, so it counts only if the library is linked
indirectly, or suits every configuration: nothing constrains it, and no `select()` chooses it.

`--fix` adds the library if exactly one that is visible offers the file to its users. For an
include under an `#if` or a source in a `select()`, it must also suit every configuration.
A locked package is added as the forwarder that most other importers of that name use, if any.
It adds nothing to a call or to `deps` that has `# keep`.
"""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from typing import TYPE_CHECKING

from buildgraph.check.customary import customary_label
from buildgraph.check.finding import Example, Finding, Fix
from buildgraph.check.scope import Scope
from buildgraph.diagnostics import Diagnostic, Note
from buildgraph.edit.keeping import Keeping
from buildgraph.languages.index import ResolvedImport
from buildgraph.languages.language import Language, Need, Status, When
from buildgraph.loading.labels import package_of
from buildgraph.loading.model.edges import Edge, EdgeKind
from buildgraph.loading.model.targets import Rule
from buildgraph.query.values import is_manual

if TYPE_CHECKING:
    from buildgraph.migrate.step import Step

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
_IF_GPU = f"int x;\n#ifdef GPU\n{_INCLUDE}#endif"
_CHOOSER = 'cc_library(name = "gpu", hdrs = ["gpu.h"], deps = select({"@absent//:gpu": ["//lib"]}))'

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
        "Under an #if, a library that suits every configuration",
        {"a/BUILD": _USER % "", "a/a.cc": _IF_GPU, **_LIB},
        ["a/a.cc:3 //lib:lib"],
        {"a/BUILD": _USER % ', deps = ["//lib"]'},
    ),
    Example(
        "Under an #if, one that a select() chooses elsewhere",
        {"a/BUILD": _USER % "" + _CHOOSER, "a/a.cc": _IF_GPU, **_LIB},
    ),
    Example(
        "It is linked indirectly, but the fix is not certain",
        {
            "a/BUILD": _USER % ', deps = [":gpu"]' + _CHOOSER,
            "a/a.cc": _IF_GPU,
            "a/gpu.h": "",
            **_LIB,
        },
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
    keeping = Keeping(scope.workspace)
    for rule, language in scope.libraries.judged(scope, "missing-dep"):
        for use, need in _unmet(scope, rule, language):
            if use.wanted.when is not When.ALWAYS and not _may_be_compiled(scope, rule, need):
                continue
            names = ("any of " if len(need.libraries) > 1 else "") + ", ".join(need.libraries)
            message = f"{rule.label} {language.verb} {need.subject}, but does not depend on {names}"
            note = Note(f"{rule.label} is declared here", rule.span)
            objections = {label: _objection(scope, rule, label) for label in need.libraries}
            allowed = [label for label, objection in objections.items() if not objection]
            obstacle = need.obstacle or ("" if allowed else next(iter(objections.values()), ""))
            why = [Note(f"no fix, as {obstacle}")] if obstacle else []
            diagnostic = Diagnostic(message, use.wanted.span, (note, *why))
            is_open = len(allowed) == 1 and not (obstacle or keeping.holds([rule.span], "deps"))
            fix = _fix(scope, rule, use, need, allowed[0]) if is_open else None
            yield Finding.at(rule.label, need.subject, diagnostic, fix, (rule.span,))


def _unmet(scope: Scope, rule: Rule, language: Language) -> Iterator[tuple[ResolvedImport, Need]]:
    libraries = scope.libraries
    direct = (edge.target for edge in libraries.dependencies(rule.label))
    provided = {rule.label, *(language.direct_dependencies(rule) or libraries.stands_for(direct))}
    unseen = {x: libraries.files.rule(x) for x in provided if scope.known.target(x) is None}
    provided.update(package_of(x) for x, y in unseen.items() if not (y and language.builds(y)))
    seen = set()
    for use in libraries.uses(rule.label):
        if use.view.language is language and use.wanted.when is not When.PROBED:
            for need in libraries.index.needs(use):
                is_met = not provided.isdisjoint((*need.libraries, *need.others))
                if is_met or (key := (use.path, need.subject, use.wanted.when)) in seen:
                    continue
                seen.add(key)
                if not libraries.index.directives.excludes(use.path):
                    yield use, need


def _objection(scope: Scope, rule: Rule, label: str) -> str:
    """Why the rule may not depend on a library; empty if it may."""
    faults = scope.faults.of_edge(rule, Edge(rule.label, label, "deps", EdgeKind.VALUE))
    return faults[0].message if faults else ""


def _fix(scope: Scope, rule: Rule, use: ResolvedImport, need: Need, label: str) -> Fix | None:
    if use.found.status is Status.AMBIGUOUS:
        return None
    listed = scope.libraries.files.of(rule).get(use.path)
    is_conditional = use.wanted.when is not When.ALWAYS or (listed and listed.condition)
    if is_conditional and not _always_suits(scope, rule, label, is_portable=need.is_certain):
        return None
    if use.view.language.is_package(label):
        usual = customary_label(scope.libraries, use, label)
        if not _objection(scope, rule, usual):
            label = usual
    return Fix(f"add {label} to 'deps'", partial(_steps, label))


def _steps(label: str) -> list[Step]:
    from buildgraph.migrate.steps.add_dep import AddDep

    return [AddDep(label=label)]


def _may_be_compiled(scope: Scope, rule: Rule, need: Need) -> bool:
    linked = scope.libraries.closure([rule.label])
    return need.is_certain or any(
        x in linked or _always_suits(scope, rule, x) for x in need.libraries
    )


def _always_suits(scope: Scope, rule: Rule, label: str, *, is_portable: bool = False) -> bool:
    """Whether nothing says that a library, or what it would bring in, is for some builds only."""
    closure = scope.libraries.closure
    new = closure([label], always=True) - closure([rule.label], always=True)
    for library in filter(None, map(scope.libraries.files.rule, new)):
        if is_manual(library) or library.attrs.get("target_compatible_with"):
            return False
    users = scope.libraries.users.in_attributes([label]) if new and not is_portable else ()
    edges = (edge for user, _ in users for edge in scope.libraries.dependencies(user.label))
    return not any(edge.condition for edge in edges if edge.target == label)
