"""A label whose package does not exist, in the workspace or in a repository that is on disk."""

from __future__ import annotations

from collections.abc import Iterator

from buildgraph.check.finding import Example, Finding
from buildgraph.check.scope import Scope
from buildgraph.loading.files import FILE, join
from buildgraph.loading.labels import folder_of, name_of, repository_of, shorten
from buildgraph.validate.fault import Fault, FaultKind

EXAMPLES = [
    Example(
        "A misspelt folder",
        {
            "app/BUILD": 'cc_library(name = "app", deps = ["//stings:format"])\n',
            "strings/BUILD": 'cc_library(name = "format")\n',
        },
        ["app/BUILD:1 did you mean '//strings:format'?"],
    ),
    Example(
        "A folder with no BUILD file",
        {"a/BUILD": 'filegroup(name = "a", srcs = ["//a/data:x.txt"])', "a/data/x.txt": ""},
        ["a/BUILD:1 did you mean '//a:data/x.txt'?"],
    ),
    Example(
        "A repository that is not on disk may hold any package",
        {"a/BUILD": 'cc_library(name = "a", deps = ["@absent//any:thing"])'},
    ),
]


def find(scope: Scope) -> Iterator[Finding]:
    for fault in scope.faults_of_kind(FaultKind.MISSING_PACKAGE):
        yield scope.finding(fault, _hint)


def _hint(scope: Scope, fault: Fault) -> str:
    """Looks only beside each folder of the label, since a workspace may have a great many."""
    import difflib

    workspace, label = scope.workspace, fault.target
    if repository_of(label):
        return ""
    folder = ""
    for part in folder_of(label).split("/"):
        names = [name for name, kind in workspace.files.listing(folder).items() if kind != FILE]
        folder = join(folder, next(iter(difflib.get_close_matches(part, names, 1, 0.7)), part))
    if workspace.has_package("//" + folder):
        is_short = shorten(label) != label
        return f" (did you mean '//{folder}{'' if is_short else ':' + name_of(label)}'?)"
    if name_of(label) in workspace.files.listing(folder):
        file = workspace.label_at(join(folder, name_of(label)), main_only=True)
        return f" (did you mean '{file}'?)" if file else ""
    return ""
