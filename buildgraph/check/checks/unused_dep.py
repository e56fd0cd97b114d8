"""A dependency from which the target imports or includes nothing.

It reads every [language](languages.md) that buildgraph does; that page has the rules of each.
A library is not reported if it has `# keep`, or has nothing to import. Nor is it if it alone brings
in `main`, a library that is `alwayslink`, or a symbol or define that the build uses. A target is
passed over if it has no sources, generated ones, or an import whose name is computed.

`--fix` removes it only if that is [certain](checks.md#what---fix-removes). Otherwise the finding
says why not.
"""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from typing import TYPE_CHECKING

from buildgraph.check.finding import Example, Finding, Fix, Sighting
from buildgraph.check.removability import Removability, RemovalVerdict
from buildgraph.check.scope import Scope
from buildgraph.diagnostics import Note
from buildgraph.edit.keeping import Keeping
from buildgraph.languages.language import Language
from buildgraph.languages.rule_files import DEPS
from buildgraph.loading.model.edges import Edge
from buildgraph.loading.model.targets import Rule

if TYPE_CHECKING:
    from buildgraph.migrate.step import Step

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


def find(scope: Scope) -> Iterator[Finding]:
    libraries, keeping = scope.libraries, Keeping(scope.workspace)
    removability = Removability(libraries)
    for rule, language in libraries.judged(scope, "unused-dep"):
        idle = list(_idle(scope, rule, language)) if _is_readable(scope, rule, language) else []
        if idle and (errors := language.late_errors(rule)):
            libraries.note_unparsed(scope, errors)
            continue
        for edge in idle:
            if scope.changes and ("unused-dep", rule.label, edge.target) in scope.accepted:
                removability.assume_gone(edge)  # Judging it would read the sources of all users.
                yield Finding(rule.label, edge.target, locate=list)
                continue
            verdict, doubt = removability.judge(edge, language)
            if verdict is not RemovalVerdict.USED:
                fix = Fix(f"remove {edge.target} from '{edge.attribute}'", partial(_steps, edge))
                locate = partial(_locate, scope, keeping, edge, language, doubt)
                yield Finding(rule.label, edge.target, locate, None if doubt else fix)


def _steps(edge: Edge) -> list[Step]:
    from buildgraph.migrate.steps.remove_dep import RemoveDep

    return [RemoveDep(label=edge.target, attr=edge.attribute)]


def _idle(scope: Scope, rule: Rule, language: Language) -> Iterator[Edge]:
    libraries = scope.libraries
    uses, view = libraries.uses(rule.label), language.views.of(rule)
    needed = {
        label for use in uses for need in libraries.index.needs(use) for label in need.libraries
    }
    for edge in libraries.dependencies(rule.label):
        is_unnamed = edge.attribute in DEPS and edge.target not in needed
        if is_unnamed and language.is_idle(view, edge.target, uses):
            yield edge


def _is_readable(scope: Scope, rule: Rule, language: Language) -> bool:
    libraries = scope.libraries
    if libraries.index.directives.ignores(rule.label):
        return False
    paths = [path for path in libraries.files.of(rule) if not language.is_data(path)]
    if not (paths and all(language.reads(x) and libraries.files.is_readable(x) for x in paths)):
        return False
    return all(use.wanted.name for use in libraries.uses(rule.label))


def _locate(
    scope: Scope, keeping: Keeping, edge: Edge, language: Language, doubt: str
) -> Iterator[Sighting]:
    what = "headers" if language.is_textual else "files"
    message = f"{edge.source} depends on {edge.target}, but {language.verb} none of its {what}"
    notes = [Note(f"no fix, as {doubt}")] if doubt else []
    sighting = scope.locator.of_edge(edge, message, *notes)
    span = sighting.diagnostic.span
    assert span
    if not (keeping.holds_entry(span) or keeping.holds([span, *sighting.anchors], edge.attribute)):
        yield sighting
