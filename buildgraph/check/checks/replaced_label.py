"""A label that a `replace_dep` step of a file in migrations/ has replaced.

What the new target itself depends on may keep it, as may the targets outside the step's `where`.
`--fix` runs that file's steps on dependencies and sources, for the targets at fault only.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import partial
from typing import TYPE_CHECKING

from buildgraph.check.finding import Example, Finding, Fix
from buildgraph.check.scope import Scope
from buildgraph.diagnostics import BuildgraphError, Note
from buildgraph.graph.references.packages import group_references
from buildgraph.graph.walk import reachable
from buildgraph.loading.labels import package_of
from buildgraph.loading.model.targets import Rule

if TYPE_CHECKING:
    from buildgraph.migrate.file import Migration
    from buildgraph.migrate.step import Step

_STEP = '[[step]]\nop = "replace_dep"\nfrom = "//:old"\nto = "//:new"\n'
_BUILD = """
cc_library(name = "app", deps = [":%s"])

cc_library(name = "new")

cc_library(name = "old")
"""

EXAMPLES = [
    Example(
        "The old label comes back",
        {"migrations/swap.toml": _STEP, "BUILD": _BUILD % "old"},
        ["BUILD:1 migrations/swap.toml"],
        {"BUILD": _BUILD % "new"},
    ),
    Example(
        "The new target is built on the old one",
        {
            "migrations/swap.toml": _STEP,
            "BUILD": """
                cc_library(name = "new", deps = [":old", ":helper"])
                cc_library(name = "helper", deps = [":old"])
                cc_library(name = "old")
                """,
        },
    ),
    Example(
        "The old target's macro makes a test for it",
        {
            "migrations/swap.toml": _STEP,
            "defs.bzl": """
                def tested(name):
                    native.cc_library(name = name)
                    native.cc_test(name = name + "_test", deps = [":" + name])
                """,
            "BUILD": """
                load(":defs.bzl", "tested")
                tested(name = "new")
                tested(name = "old")
                """,
        },
    ),
    Example(
        "A user outside 'where'",
        {"migrations/swap.toml": _STEP + 'where = "//... - //:app"', "BUILD": _BUILD % "old"},
    ),
    Example(
        "The source changes come along",
        {
            "migrations/swap.toml": _STEP + '[[step]]\nop = "rename_symbol"\nfrom = "A"\nto = "B"',
            "BUILD": (_BUILD % "old").replace("deps", 'srcs = ["app.cc"], deps'),
            "app.cc": "A x;",
        },
        ["BUILD:1 //:new"],
        {"BUILD": (_BUILD % "new").replace("deps", 'srcs = ["app.cc"], deps'), "app.cc": "B x;"},
    ),
    Example("Other files in migrations/", {"migrations/0001_users.toml": "table = 'users'"}),
]

_ON_DEPENDENCIES = ("add_dep", "remove_dep", "replace_dep")


def find(scope: Scope) -> Iterator[Finding]:
    files = scope.workspace.files
    if not files.listing("migrations"):
        return
    from buildgraph.migrate.file import read_migration, workspace_migrations
    from buildgraph.migrate.steps.replace_dep import ReplaceDep

    for path in workspace_migrations(files).values():
        if b"replace_dep" in (files.read(path) or b""):
            migration = read_migration(files, path)
            for index, step in enumerate(migration.steps):
                if isinstance(step, ReplaceDep) and step.is_single:
                    old, new = step.labels(scope.workspace)
                    # A migration whose own file changed reaches the whole workspace.
                    seen = (
                        Scope(scope.workspace) if scope.changes and scope.is_given(path) else scope
                    )
                    yield from _of_step(seen, path, migration, index, old, new)


def _of_step(
    scope: Scope, path: str, migration: Migration, index: int, old: str, new: Sequence[str]
) -> Iterator[Finding]:
    uses = [] if old in new else list(dict.fromkeys(_uses(scope, old)))
    if not uses:
        return
    where = _where(scope, migration, index)
    allowed = reachable(new, partial(_dependencies, scope))
    fix = Fix(f"apply {path}", partial(_steps, migration))
    note = Note("this is the step", migration.span(index, "from"))
    for source, attribute in uses:
        if source not in allowed and (where is None or source in where):
            message = f"{source} names {old}, which {path} has replaced with {', '.join(new)}"
            locate = partial(scope.locator.of_label, source, attribute, old, message, note)
            yield Finding(source, old, locate, fix if ":" in source else None)


def _uses(scope: Scope, label: str) -> Iterator[tuple[str, str]]:
    users = filter(scope.holds, scope.workspace.packages_using([label], main_only=True))
    for package in scope.workspace.packages(list(users)):
        old = package.rules.get(label)
        for rule in package.rules.values():
            if old and old.macro and rule.span == old.span:
                continue  # A migration leaves the old target to what its own macro call makes.
            yield from ((rule.label, e.attribute) for e in rule.edges() if e.target == label)
        yield from ((e.source, e.attribute) for e in group_references(package) if e.target == label)


def _where(scope: Scope, migration: Migration, index: int) -> set[str] | None:
    """With the packages of its targets, whose defaults it takes in."""
    from buildgraph.migrate.step import BadKey
    from buildgraph.validate.chains import answer_to

    query = migration.steps[index].where
    try:
        # Long after a migration, its `where` may name targets that are gone.
        labels = None if query is None else answer_to(scope.faults, query).nodes
    except BuildgraphError as error:
        raise migration.key_error(index, BadKey("where", str(error))) from None
    return labels and labels | set(map(package_of, labels))


def _dependencies(scope: Scope, label: str) -> list[str]:
    rule = scope.workspace.target(label)
    return rule.dependencies() if isinstance(rule, Rule) else []


def _steps(migration: Migration) -> list[Step]:
    """Those that a scope confines to the targets at fault."""
    from buildgraph.migrate.source_step import SourceStep

    return [s for s in migration.steps if s.op in _ON_DEPENDENCIES or isinstance(s, SourceStep)]
