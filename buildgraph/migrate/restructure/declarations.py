"""Takes the declarations of targets and exported files out of their BUILD files."""

from __future__ import annotations

from typing import TYPE_CHECKING

from buildgraph.diagnostics import Diagnostic
from buildgraph.edit.starlark.editors import Editors
from buildgraph.loading.labels import name_of, package_of
from buildgraph.loading.model.targets import GeneratedFile, PackageGroup, Rule, SourceFile
from buildgraph.starlark import syntax
from buildgraph.starlark.origins import origin_of

if TYPE_CHECKING:
    from buildgraph.loading.workspace import Workspace


class Removals:
    def __init__(self, workspace: Workspace, targets: dict[str, Rule | PackageGroup]) -> None:
        """The targets are those of traced packages."""
        self._workspace = workspace
        self.editors = Editors(workspace)
        self.targets = dict(targets)
        """With those that go because the same call declares them."""
        self.exports: set[str] = set()
        self.obstacles: list[Diagnostic] = []
        for target in targets.values():
            self._remove_target(target)

    def remove_export(self, label: str) -> None:
        """One that a `glob` gives needs no edit."""
        self.exports.add(label)
        self._remove_entry(self._workspace.traced(package_of(label)).declared[label].label)

    def _remove_target(self, target: Rule | PackageGroup) -> None:
        """A macro's call goes with the targets that are named after it, as its helpers are."""
        package = self._workspace.traced(package_of(target.label))
        editor = self.editors[package.build_file]
        call = editor.tree.at(target.span)
        statement, name = editor.tree.parent(call), name_of(target.label)
        if not isinstance(statement, syntax.ExpressionStatement):
            if not self._remove_entry(target.label):
                message = f"{target.label} is declared within an expression"
                self.obstacles.append(Diagnostic(message, target.span))
            return
        arguments = call.arguments if isinstance(call, syntax.Call) else ()
        names = [each.value for each in arguments if each.keyword == "name"]
        is_main = any(isinstance(each, syntax.String) and each.value == name for each in names)
        for label, other in (package.rules | package.declared).items():
            if (
                other.span != target.span
                or label in self.targets
                or isinstance(other, GeneratedFile)
            ):
                continue
            if isinstance(other, SourceFile):
                self.exports.add(label)
            elif is_main and name in name_of(label):
                self.targets[label] = other
            else:
                message = f"this call declares not only {target.label}, but also {label}"
                self.obstacles.append(Diagnostic(message, target.span))
        editor.remove(statement, with_comments=True)

    def _remove_entry(self, label: str) -> bool:
        """Take a name out of the list in which it is written, and `exports_files` if it is last."""
        origin = origin_of(label)
        if origin is None or not origin.literal or not self._workspace.label_at(origin.span.path):
            return False
        editor = self.editors[origin.span.path]
        entry = editor.tree.at(origin.span)
        *outer, entries = editor.tree.ancestors(entry)
        if not isinstance(entries, syntax.List):
            return False
        is_last = len(entries.items) == 1 and isinstance(outer[-1], syntax.Argument)
        if is_last and isinstance(statement := outer[-3], syntax.ExpressionStatement):
            editor.remove(statement, with_comments=True)
        else:
            editor.remove(entry)
        return True
