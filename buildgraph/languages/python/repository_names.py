"""Imports that start with a repository's name, which work only while its runfiles folder has it.

Modules rename those folders. Each repository's root is on the search path too, so the import
means the same file without that first part, with modules and without.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Iterator
from typing import TYPE_CHECKING

from buildgraph.diagnostics import Note
from buildgraph.languages.index import Index, ResolvedImport, Stems
from buildgraph.languages.language import Import, Root, When
from buildgraph.languages.python.language import Python
from buildgraph.languages.python.modules import INIT, RUNFILES, SCRIPT, module_path
from buildgraph.languages.python.names import IMPORT, Name, is_identifier, kind_of, starts_with
from buildgraph.loading.labels import folder_of, package_of, repository_of
from buildgraph.text.text_proposal import TextProposal

if TYPE_CHECKING:
    from buildgraph.loading.workspace import Workspace


def drop_repository_names(workspace: Workspace, names: Collection[str]) -> TextProposal:
    """`names` are the folders that get another name. What cannot be resolved is a mention."""
    index, proposal = Index(workspace, stems := Stems()), TextProposal()
    python, names = index.language(Python), set(filter(is_identifier, names))
    if not any(map(python.reads, workspace.all_files())):
        return proposal
    stems[python].update(names)
    own_name = workspace.repositories.runfiles_name
    new: dict[str, dict[tuple[str, str], Import]] = defaultdict(dict)
    for use in index.uses_anywhere(stems):
        view, path, wanted, found = use
        folder, disk = wanted.name.partition(".")[0], index.files.disk_path(path)
        if folder not in names or wanted.when is When.NEVER:
            continue
        is_resolved = found.root and found.root.rank == RUNFILES
        if is_resolved and view.rule and workspace.may_edit_file(disk):
            if shorter := next(_shorter(python, use), None):
                new[disk][wanted.name, wanted.style] = shorter
                continue
        elif kind_of(wanted) != IMPORT or not (is_resolved or _may_mean_folder(python, use)):
            continue
        provided = python.modules.provided(view.rule.label) if view.rule else ()
        is_sure = is_resolved or (folder == own_name and INIT in provided)
        if is_sure and view.rule and wanted.when is When.ALWAYS:
            message = f"this imports from the folder {folder}, which has another name under modules"
            hint = Note("give the module a name of its own, in another folder or through 'imports'")
            proposal.refuse(wanted.span, message, hint)
        else:
            proposal.leave(wanted.span, f"the folder {folder} gets another name")
    for disk, imports in new.items():
        proposal.adopt(python.respell(disk, workspace.read_text(disk) or "", imports))
    proposal.refusals, proposal.mentions = (
        list(dict.fromkeys(each)) for each in (proposal.refusals, proposal.mentions)
    )
    return proposal


def _shorter(python: Python, use: ResolvedImport) -> Iterator[Import]:
    view, path, wanted, found = use
    for new in python.spellings(view, path, wanted, found, found.file):
        name, now = Name.of(new), python.index.meaning(view, path, new)
        if now.file != found.file or not now.root or now.root.rank in (RUNFILES, SCRIPT):
            continue
        if not (python.is_foreign(path, name) or _is_taken(python, use, name, now.root)):
            yield new


def _is_taken(python: Python, use: ResolvedImport, name: Name, root: Root) -> bool:
    """Whether a program that runs the importer has that top package in another root too."""
    assert use.view.rule
    index, views, top = python.index, python.views, Name(name.parts[:1])
    others = {Root(0, ""), *index.offered_roots(views)}
    rivals = {x for x in others if x.folder != root.folder and python.modules.find(x, top)}
    labels = [use.view.rule.label] if rivals else []
    users = index.users.above(labels, views.targets)
    return any(
        (module := python.modules.find(rival, top))
        and not {module.file, module_path(module.file)}.isdisjoint(python.modules.provided(user))
        for user in {*labels, *users}
        for rival in rivals
    )


def _may_mean_folder(python: Python, use: ResolvedImport) -> bool:
    """For an import that does not resolve there. A package often has its repository's name."""
    view, path, wanted, found = use
    name, workspace = Name.of(wanted), python.index.workspace
    if found.files or python.is_foreign(path, name):
        return False
    if name.parts[0] == workspace.repositories.runfiles_name:
        return not any(name.parts[0] in module_path(x).split("/") for x in workspace.all_files())
    labels = view.views.libraries(view.rule.label) if view.rule else ()
    folders = (folder_of(package_of(x)) for x in labels if repository_of(x) == name.parts[0])
    return any(x and starts_with(name.parts[1:], tuple(x.split("/"))) for x in folders)
