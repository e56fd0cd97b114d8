"""Renames a repository where it is declared: in WORKSPACE, its macros, or MODULE.bazel."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

from buildgraph.diagnostics import Span, suggestion
from buildgraph.edit.draft import Draft
from buildgraph.edit.labels.occurrences import expansions
from buildgraph.edit.proposal import Proposal
from buildgraph.edit.starlark.editor import Editor
from buildgraph.edit.starlark.editors import Editors
from buildgraph.edit.starlark.literals import string_literals
from buildgraph.edit.starlark.tree import argument, called_name, string_argument
from buildgraph.graph.references.files import definition_files
from buildgraph.graph.references.text import PIECE, clue_for, holding, scan, search
from buildgraph.loading.files import is_bzl_file
from buildgraph.loading.labels import repository_of
from buildgraph.migrate.restructure.moves import Moves, Refused
from buildgraph.migrate.restructure.respelling import Respelling
from buildgraph.starlark import syntax

if TYPE_CHECKING:
    from buildgraph.loading.workspace import Workspace

_MODULES = ("bazel_dep", "module")
_NO_REPOSITORIES = ("bind", "register_toolchains")
_FETCHING_KEYS = {"url", "urls", "remote", "sha256", "integrity", "build_file", "importpath"}
_is_repository_rule = re.compile(
    r"(?:^|_)(?:maybe|repo|repository|configure|http_archive|http_file|http_jar)$"
).search


def is_named(workspace: Workspace, name: str) -> bool:
    """Whether the workspace declares a repository or spells a label of it."""
    if _declaration(workspace, name):
        return True
    paths = holding(workspace, definition_files(workspace), [f"@{name}"])
    skipped = r"#.*|repo_mapping\s*=\s*\{[^}]*\}"
    found = search(workspace, paths, rf"""{skipped}|["'\s](@{re.escape(name)})(?://|["'])""")
    return any(found)


def _is_own(workspace: Workspace, name: str) -> bool:
    return not repository_of(workspace.parse_label(f"@{name}//:x"))


def _declaration(workspace: Workspace, name: str) -> Span | None:
    if name in workspace.repositories.declared:
        return workspace.repositories.declared[name]
    if _is_own(workspace, name):
        markers = ("MODULE.bazel", "WORKSPACE.bazel", "WORKSPACE")
        return next((span for span, _ in search(workspace, markers, re.escape(f'"{name}"'))), None)
    return None


def check_repository(workspace: Workspace, moves: Moves, old: str) -> None:
    new, pattern = moves.repositories[old], f"@{old}//..."
    if not is_named(workspace, old):
        hint = suggestion(old, workspace.repositories.declared)
        raise Refused(pattern, f"cannot rename @{old}: nothing declares or names it{hint}")
    taken = new not in moves.repositories and _declaration(workspace, new)
    if taken and (own := _declaration(workspace, old)):
        both_own = workspace.parse_label(f"@{old}//:x") == workspace.parse_label(f"@{new}//:x")
        # MODULE.bazel and WORKSPACE may each have a name of their own for one repository.
        if not both_own and taken.path.endswith("MODULE.bazel") == own.path.endswith(
            "MODULE.bazel"
        ):
            raise Refused(pattern, f"cannot rename @{old} to @{new}: that name is taken", taken)


class RepositoryRenamer:
    def __init__(self, editors: Editors, names: dict[str, str]) -> None:
        self.handled: set[Span] = set()
        """The strings that look like labels and are not."""
        self._editors = editors
        self._names = names
        self._renamed_in_macros: set[str] = set()

    def rename(self) -> Workspace:
        """Gives the workspace in which they have their new names, and no label has followed."""
        workspace = self._editors.workspace
        paths = [
            path
            for path in definition_files(workspace)
            if path.endswith((".bzl", "MODULE.bazel")) or path.startswith("WORKSPACE")
        ]
        paths = holding(workspace, paths, self._names, PIECE)
        # Macros first: `use_repo` needs to know what they renamed.
        for path in sorted(paths, key=lambda path: path.endswith("MODULE.bazel")):
            owner = repository_of(workspace.package_at(path))
            if path.endswith("/MODULE.bazel") or (
                owner and workspace.repositories.names.module(owner)
            ):
                continue  # Another module has its own names.
            editor = self._editors[path]
            for call in syntax.walk(editor.tree.file):
                if isinstance(call, syntax.Call):
                    self._call(editor, call)
            for string in self._existence_tests(editor.tree.file):
                self._respell(editor, string)
        edits = self._editors.edits() if paths else []
        return Draft.of(workspace).applied(Proposal(edits)).workspace

    def respell_expansions(self, respelling: Respelling) -> None:
        """`$(location @own//a)` is the same label under a new own name, so `relabel` sees none."""
        workspace = self._editors.workspace
        prefixes = tuple(f"@{old}//" for old in self._names if _is_own(workspace, old))
        words = scan(workspace, workspace.starlark_files(), clue_for(prefixes)) if prefixes else ()
        for editor in map(self._editors.__getitem__, {word.span.path for word in words}):
            for string, text in string_literals(editor.tree.file):
                if any(found[1].startswith(prefixes) for found in expansions(text)):
                    self.handled.add(editor.span(string))
                    new = respelling.respelt_everywhere(text, workspace.package_at(editor.path))
                    editor.replace_string(string, new, sort=False)

    def _call(self, editor: Editor, call: syntax.Call) -> None:
        function, in_module = called_name(call), editor.path.endswith("MODULE.bazel")
        if in_module and function in _MODULES:
            self._module(editor, call)
        elif in_module and function in ("use_repo", "inject_repo", "override_repo"):
            for each in call.arguments[1:]:
                self._imported(editor, each, function)
        elif (name := argument(call, "name")) and self._declares(editor.path, call):
            is_renamed = self._respell(editor, name.value)
            if is_renamed and is_bzl_file(editor.path):
                self._renamed_in_macros.add(string_argument(call, "name") or "")
        mapping = argument(call, "repo_mapping")
        for entry in (
            mapping.value.entries if mapping and type(mapping.value) is syntax.Dict else ()
        ):
            self.handled.update((editor.span(entry.key), editor.span(entry.value)))
            self._respell(editor, entry.value, "@")

    def _declares(self, path: str, call: syntax.Call) -> bool:
        function = called_name(call)
        if path.endswith("MODULE.bazel"):
            return isinstance(call.function, syntax.Name) and not function.endswith("_override")
        if not is_bzl_file(path):
            return function not in _NO_REPOSITORIES
        keys = {each.keyword for each in call.arguments}
        return bool(_is_repository_rule(function) or keys & _FETCHING_KEYS)

    def _module(self, editor: Editor, call: syntax.Call) -> None:
        module, own = string_argument(call, "name"), argument(call, "repo_name")
        new = self._names.get(string_argument(call, "repo_name") or module or "")
        if new and own and new == module:
            editor.remove(own)
        elif new and own:
            editor.replace_string(own.value, new)
        elif new:
            editor.add_argument(call, "repo_name", editor.literal(new, call))

    def _imported(self, editor: Editor, given: syntax.Argument, function: str) -> None:
        """`ours = "theirs"` in use_repo, and the other way round in its two relatives."""
        is_use = function == "use_repo"
        if given.keyword == "**" and isinstance(given.value, syntax.Dict):
            for entry in given.value.entries:
                self._respell(editor, entry.key if is_use else entry.value)
        if not isinstance(given.value, syntax.String):
            return
        keyword, value = given.keyword or given.value.value, given.value.value
        ours, theirs = (keyword, value) if is_use else (value, keyword)
        if ours not in self._names:
            return
        if is_use and theirs in self._renamed_in_macros:
            theirs = self._names[theirs]
        keyword, value = (self._names[ours], theirs) if is_use else (theirs, self._names[ours])
        code, call = editor.literal(value, given), editor.tree.parent(given)
        assert isinstance(call, syntax.Call)
        if keyword == value and not given.keyword:
            editor.replace(given, code)
            return
        editor.remove(given)
        if keyword == value:
            editor.add_argument(call, "", code)
        elif keyword.isidentifier():
            editor.add_argument(call, keyword, code)
        else:
            editor.add_argument(call, "**", f"{{{editor.literal(keyword, given)}: {code}}}")

    def _existence_tests(self, file: syntax.File) -> Iterator[syntax.Node]:
        """The names in `existing_rule("x")` and `"x" in existing_rules()`."""
        for node in syntax.walk(file):
            if isinstance(node, syntax.Call) and called_name(node) == "existing_rule":
                yield from (string for string, _ in string_literals(node))
            elif isinstance(node, syntax.Operation) and node.operators in (["in"], ["not in"]):
                names = map(syntax.last_name, syntax.walk(node))
                if any(name.endswith(("existing_rules", "excludes")) for name in names):
                    yield node.operands[0]

    def _respell(self, editor: Editor, node: syntax.Node, prefix: str = "") -> bool:
        if not isinstance(node, syntax.String) or not node.value.startswith(prefix):
            return False
        if new := self._names.get(node.value.removeprefix(prefix)):
            editor.replace_string(node, prefix + new, sort=False)
        return bool(new)
