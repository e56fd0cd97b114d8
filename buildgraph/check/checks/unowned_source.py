"""A source file in a package that no rule names and no `exports_files` exports.

Packages that call an opaque macro are passed over, since the macro may glob for itself. So are
node_modules and the settings of JavaScript tools, such as jest.config.js.

`--fix` creates a target for it, with the dependencies that it needs, if the package has targets
that are named after files of its kind, and those all call the same rule. It takes over the
arguments that they share. Any doubt about a dependency leaves the finding without a fix.
"""

from __future__ import annotations

import posixpath
from collections import defaultdict
from collections.abc import Iterator

from buildgraph.check.finding import Example, Finding, Fix
from buildgraph.check.precedents import creation
from buildgraph.check.scope import Scope
from buildgraph.diagnostics import Diagnostic, Span
from buildgraph.languages.c.includes import is_c_source
from buildgraph.languages.typescript import specifiers
from buildgraph.loading.labels import name_of, package_of
from buildgraph.loading.model.targets import Package

_BUILD = """\
cc_library(name = "a", hdrs = ["a.h"])

cc_test(name = "a_test", size = "small", srcs = ["a_test.cc"])
"""
_NEW_TEST = """
cc_test(
    name = "b_test",
    size = "small",
    srcs = ["b_test.cc"],
    deps = [":a"],
)
"""

EXAMPLES = [
    Example(
        "A test was never added to the BUILD file",
        {"a/BUILD": 'cc_library(name = "a", srcs = ["a.cc"])\n', "a/a.cc": "", "a/a_test.cc": ""},
        ["a/a_test.cc:1 no target"],
    ),
    Example(
        "It is added as the package's other test is",
        {"a/BUILD": _BUILD, "a/a.h": "", "a/a_test.cc": "", "a/b_test.cc": '#include "a/a.h"'},
        ["a/b_test.cc:1 no target"],
        {"a/BUILD": _BUILD + _NEW_TEST},
    ),
    Example(
        "TypeScript and JavaScript count, but for installed packages and the settings of tools",
        dict.fromkeys(
            ["a/BUILD", "a/a.ts", "a/b.js", "a/jest.config.js", "a/node_modules/c/c.js"], ""
        ),
        ["a/a.ts:1 no target", "a/b.js:1 no target"],
    ),
    Example(
        "Globs, branches, folders and exports own files; other files need no owner",
        {
            "a/BUILD": """
                exports_files(["shared.h"])
                filegroup(name = "a", srcs = glob(["*.py"]) + select({"@absent//:x": ["data"]}))
                """,
            **dict.fromkeys(["a/shared.h", "a/x.py", "a/data/y.cc", "a/README.md", "loose.cc"], ""),
        },
    ),
]

_OTHER_SOURCES = (".cs", ".go", ".java", ".kt", ".proto", ".py", ".rs", ".scala", ".swift")


def find(scope: Scope) -> Iterator[Finding]:
    workspace = scope.workspace
    packages = {p.id: p for p in scope.packages if not p.opaque and not p.errors}
    unowned: dict[str, dict[str, str]] = defaultdict(dict)
    for path in workspace.all_files(main_only=True):
        is_source = is_c_source(path) or path.endswith(_OTHER_SOURCES) or _is_script(path)
        if is_source and posixpath.basename(path) != "__init__.py":  # Bazel makes its own.
            label = workspace.label_at(path, main_only=True)
            package = packages.get(package_of(label)) if label else None
            if label and package and not _is_owned(package, name_of(label)):
                unowned[posixpath.splitext(label)[0]][path] = name_of(label)
    for stem, names in unowned.items():
        package = packages[package_of(stem)]
        step = creation(scope.libraries.index, package, sorted(names.values()))
        fix = Fix.of(f"create {step.target}", step) if step else None
        for path in names:
            message = f"no target of {package.id} owns this file"
            yield Finding.at(path, "", Diagnostic(message, Span(path, 0, 0)), fix)


def _is_script(path: str) -> bool:
    is_ours = not (specifiers.is_installed(path) or specifiers.is_tool_config(path))
    return is_ours and path.endswith(specifiers.SUFFIXES)


def _is_owned(package: Package, name: str) -> bool:
    while name and f"{package.id}:{name}" not in package.targets:
        name = posixpath.dirname(name)
    return f"{package.id}:{name or '.'}" in package.targets
