"""The `bazel_dep`s of rule sets that a workspace uses and has never had to declare."""

from __future__ import annotations

from typing import TYPE_CHECKING

from buildgraph.edit.intent import Redefinition
from buildgraph.edit.proposal import Proposal
from buildgraph.edit.starlark.editors import Editors
from buildgraph.edit.starlark.module_file import add_dependency
from buildgraph.graph.references.files import definition_files
from buildgraph.graph.references.text import clue_for, is_in_comment, scan
from buildgraph.loading.releases.modules import FALLBACK_VERSIONS, is_supplied_by
from buildgraph.loading.repositories import stand_ins
from buildgraph.loading.repositories.downloads import version_order
from buildgraph.loading.repositories.registry import Registry
from buildgraph.loading.repositories.root import ANY_WORKSPACE_FILE, MODULE_FILE
from buildgraph.text.edits import Edit

if TYPE_CHECKING:
    from buildgraph.loading.workspace import Workspace


def stated_version(module: str, registry: Registry | None) -> str:
    """The registry's first that is new enough for Bazel 9, or else its newest."""
    version, offered = FALLBACK_VERSIONS[module], registry.versions(module) if registry else []
    later = [each for each in offered if version_order(each) >= version_order(version)]
    return next(iter(later or offered[-1:]), version)


def dependency_arguments(module: str, version: str, name: str) -> dict[str, str]:
    """Those of the `bazel_dep` that calls a module `name`."""
    arguments = {"name": module, "version": version, "repo_name": name if name != module else ""}
    return {key: value for key, value in arguments.items() if value}


def declare_rule_sets(workspace: Workspace, registry: Registry | None) -> Proposal:
    """A load counts wherever it is written, since a macro may be there for other projects."""
    proposal, main = Proposal(), workspace.repositories.in_any_release
    aliases = stand_ins.aliases()
    known = {x: aliases.get(x, x) for x in (*FALLBACK_VERSIONS, *aliases)}
    modules = {
        name: module
        for name, module in known.items()
        if module in FALLBACK_VERSIONS
        and module not in (main.module, *workspace.repositories.modules)
        if name not in main.repositories and name not in main.own_names
    }
    paths = [x for x in definition_files(workspace) if x not in ANY_WORKSPACE_FILE]
    wanted: dict[str, dict[str, str]] = {}
    for word in scan(workspace, paths, clue_for(f"@{name}//" for name in modules)):
        name = word.text[1:].partition("//")[0]
        if name not in modules or is_in_comment(workspace, word.span):
            continue
        module = modules.pop(name)
        if main.has_module_file:
            version = stated_version(module, registry)
            wanted.setdefault(module, dependency_arguments(module, version, name))
        elif not (
            workspace.has_repository(name) or is_supplied_by(workspace.version.release, name)
        ):
            message = f"there is no {MODULE_FILE} to declare @{name} in"
            proposal.refuse(word.span, f"{message}: run 'buildgraph migrate bazel9'")
    for number, (module, given) in enumerate(sorted(wanted.items())):

        def add(state: Workspace, given: dict[str, str] = given) -> list[Edit]:
            return [add_dependency(Editors(state)[MODULE_FILE], given)]

        if number:  # Each finds its place among those before it.
            proposal.afterwards.append(add)
        else:
            proposal.edits += add(workspace)
        proposal.count += 1
        proposal.notes.append(f"{module} {given['version']}")
    proposal.intent.redefinition = Redefinition() if wanted else None
    return proposal
