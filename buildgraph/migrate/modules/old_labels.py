"""The labels that only WORKSPACE has, each with the one that works with and without it."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from buildgraph.diagnostics import BuildgraphError, Diagnostic
from buildgraph.graph.references.files import definition_files
from buildgraph.graph.references.text import clue_for, is_in_comment, scan
from buildgraph.graph.repositories.inventory import PIP_RULES, declared_name
from buildgraph.graph.repositories.sources import RepositorySources, bound_labels
from buildgraph.loading.labels import LabelError, folder_of, name_of, repository_of
from buildgraph.loading.repositories.errors import setup_errors
from buildgraph.loading.repositories.root import REPOSITORY_FILES
from buildgraph.text.edits import Edit

if TYPE_CHECKING:
    from buildgraph.loading.workspace import Workspace


def bound_targets(workspace: Workspace) -> dict[str, str]:
    """What each label in use that a `bind` gives ends at."""
    main, found = workspace.repositories.in_any_release, dict[str, str]()
    binds = RepositorySources(workspace, main).binds
    places = {call.name: call.stack[-1] for call in main.calls if call.function == "bind"}
    for label, name in bound_labels(workspace).items() if binds else ():
        try:
            found |= {label: workspace.parse_label(binds[name])} if name in binds else {}
        except LabelError as error:
            raise BuildgraphError(Diagnostic(str(error), places[name])) from None
    return found


def portable_spellings(workspace: Workspace, sources: RepositorySources) -> Iterator[Edit]:
    """Rewrites the names of repositories that only WORKSPACE gives, wherever they are written."""
    paths = {*definition_files(workspace), *workspace.starlark_files()}
    paths.update(workspace.bazelrc.importers)
    paths = set(filter(workspace.may_edit_file, paths)) - {*REPOSITORY_FILES}
    for span, text, _ in scan(workspace, sorted(paths), clue_for(["@@", "@__main__"])):
        if (new := sources.portable(text)) != text and not is_in_comment(workspace, span):
            yield Edit(span, new)


def replacements(workspace: Workspace) -> dict[str, list[str]]:
    main, found = workspace.repositories.in_any_release, {}
    if errors := setup_errors(workspace, main):
        raise BuildgraphError(*errors)
    for label, actual in bound_targets(workspace).items():
        owner = main.repositories.get(repository_of(label))
        is_string = owner and owner.build_file_content is not None  # The conversion rewrites it.
        if workspace.may_edit(f"{label.partition('//')[0]}//:all") and not is_string:
            found[label] = [actual]
    hubs = [declared_name(x) for x in main.calls if x.symbol in PIP_RULES]
    for label in workspace.loose_labels() if hubs else ():
        name = repository_of(label)
        hub = max((x for x in hubs if name.startswith(f"{x}_")), key=len, default="")
        if hub and name not in main.repositories and not folder_of(label):
            package = name.removeprefix(f"{hub}_")
            target = package if name_of(label) in ("pkg", name) else name_of(label)
            found[label] = [f"@{hub}//{package}:{target}"]
    return found
