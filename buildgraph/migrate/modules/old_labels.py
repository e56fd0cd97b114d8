"""The labels that only WORKSPACE has, each with the one that works with and without it."""

from __future__ import annotations

from typing import TYPE_CHECKING

from buildgraph.diagnostics import BuildgraphError, Diagnostic
from buildgraph.graph.repositories.inventory import PIP_RULES, declared_name
from buildgraph.graph.repositories.sources import RepositorySources
from buildgraph.loading.labels import LabelError, folder_of, name_of, repository_of
from buildgraph.loading.repositories.errors import setup_errors

if TYPE_CHECKING:
    from buildgraph.loading.workspace import Workspace


def replacements(workspace: Workspace) -> dict[str, list[str]]:
    main, found = workspace.repositories.in_any_release, {}
    if errors := setup_errors(workspace, main):
        raise BuildgraphError(*errors)
    binds, used = RepositorySources(workspace, main).binds, workspace.labels_named_in("//external")
    for call in (x for x in main.calls if x.function == "bind" and x.name in binds):
        if (label := f"//external:{call.name}") in used:
            try:
                found[label] = [workspace.parse_label(binds[call.name])]
            except LabelError as error:
                raise BuildgraphError(Diagnostic(str(error), call.stack[-1])) from None
    hubs = [declared_name(x) for x in main.calls if x.symbol in PIP_RULES]
    for label in workspace.loose_labels() if hubs else ():
        name = repository_of(label)
        hub = max((x for x in hubs if name.startswith(f"{x}_")), key=len, default="")
        if hub and name not in main.repositories and not folder_of(label):
            package = name.removeprefix(f"{hub}_")
            target = package if name_of(label) in ("pkg", name) else name_of(label)
            found[label] = [f"@{hub}//{package}:{target}"]
    return found
