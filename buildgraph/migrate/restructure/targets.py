"""What moves with a target, and the edit that gives it its new name."""

from __future__ import annotations

import posixpath
import re
from functools import cache

from buildgraph.diagnostics import Span, suggestion
from buildgraph.edit.starlark.literals import string_literals
from buildgraph.edit.starlark.tree import called_name
from buildgraph.graph.references.text import search
from buildgraph.graph.users import Users
from buildgraph.loading.files import is_bzl_file, is_file
from buildgraph.loading.labels import folder_of, name_of, package_of
from buildgraph.loading.model.targets import GeneratedFile, Package, Rule, SourceFile
from buildgraph.migrate.restructure.moves import Refused
from buildgraph.migrate.restructure.naming import (
    Named,
    Naming,
    likely_made_by,
    likely_maker,
    macro_notes,
)
from buildgraph.migrate.restructure.restructuring import Restructuring
from buildgraph.migrate.restructure.trees import ROOT_FILES
from buildgraph.starlark import syntax
from buildgraph.starlark.origins import origin_of


class Targets:
    def __init__(self, change: Restructuring, asked: dict[str, str]) -> None:
        self._change, self._moves, self._asked = change, change.moves, asked
        self._editors, self._workspace = change.editors, change.editors.workspace
        self._users = Users(self._workspace)
        self._naming = cache(lambda name: Naming(self._editors, self._workspace.traced(name)))

    def add_all(self) -> list[Refused]:
        self._moves.targets.update(self._asked)
        refused = []
        for label in self._asked:
            try:
                self._add(label)
            except Refused as error:
                refused.append(error)
        if not refused:
            self._add_files()
        return refused

    def _add(self, old: str) -> None:
        workspace, new, package_id = self._workspace, self._asked[old], package_of(old)
        if not workspace.has_package(package_id):
            hint = suggestion(package_id, workspace.editable_package_ids())
            raise Refused(old, f"cannot move {old}: there is no package {package_id}{hint}")
        package = self._naming(package_id).package
        if package.errors and self._is_only_globbed(package, old, new):
            return
        if package.errors:
            error = package.errors[0]
            raise Refused(old, f"cannot move {old}: {error.message}", error.span, *error.notes)
        target = package.declaration(old)
        if isinstance(target, Named):
            if package_of(new) != self._moves(package_id):
                self._carry(target, package_of(new))
            if name_of(new) != name_of(old):
                self._rename(target, name_of(new))
        elif isinstance(target, GeneratedFile):
            self._output(target, new)
        else:
            self._check_file(package, old)

    def _is_only_globbed(self, package: Package, old: str, new: str) -> bool:
        """Whether a file stays in a package that does not load, and nothing there spells its name.

        The verdict names the package, as it does one that moves with a tree.
        """
        workspace = self._workspace
        if package_of(new) != package.id or not is_file(workspace.files, workspace.own_path(old)):
            return False
        words = [posixpath.splitext(part)[0] for part in name_of(old).split("/")]
        pattern = rf"""#.*|["'/:]({"|".join(map(re.escape, words))})\b"""
        return not any(search(workspace, [package.build_file], pattern))

    def _add_files(self) -> None:
        for package_id in sorted({package_of(each.labels[0]) for each in self._change.carried}):
            self._add_owned_files(self._workspace.package(package_id))
        renamed: dict[str, dict[str, str]] = {}
        for old, new in list(self._moves.targets.items()):
            package, path = self._workspace.package(package_of(old)), self._workspace.own_path(old)
            is_source = isinstance(package.targets.get(old), SourceFile | None)
            new_path = self._workspace.own_path(new)
            if is_source and is_file(self._workspace.files, path) and path != new_path:
                self._moves.files[path], self._moves.causes[path] = new_path, self._moves.cause(old)
                if package_of(new) == self._moves(package.id):
                    renamed.setdefault(package.build_file, {})[name_of(old)] = name_of(new)
                    self._rename_file(old, name_of(new))
        for path, names in renamed.items():
            self._rename_in_globs(path, names)

    def _rename_file(self, old: str, name: str) -> None:
        """Its export follows, and the targets and outputs that are named after it."""
        naming = self._naming(package_of(old))
        export = naming.package.declared.get(old)
        if export and (origin := origin_of(export.label)) and origin.literal:
            self._write(origin.span, name)
        was, stem = (posixpath.splitext(posixpath.basename(x))[0] for x in (name_of(old), name))
        for label in naming.made_from_match(old):
            rule = naming.package.rules.get(label)
            for each in (label, *(rule.outputs if rule else ())):
                new = f"{self._moves(package_of(old))}:{name_of(each).replace(was, stem, 1)}"
                self._follow(str(each), new, self._moves.cause(old))
        # Such an output may lack the folders with which both of the file's names start.
        stems = [posixpath.splitext(x)[0] for x in (name_of(old), name)]
        start = posixpath.commonprefix(stems).rfind("/") + 1
        for output in naming.outputs_made_from(old):
            before, found, after = name_of(output).rpartition(stems[0][start:] + ".")
            if found:
                new = f"{self._moves(package_of(old))}:{before}{stems[1][start:]}.{after}"
                self._follow(output, new, self._moves.cause(old))

    def _add_owned_files(self, package: Package) -> None:
        """A file goes along if no other rule names it, and its package does not export it."""
        sources = (t for t in package.targets.values() if isinstance(t, SourceFile))
        files = {file.label for file in sources if not file.exported} - self._asked.keys()
        users: dict[str, list[str]] = {}
        for rule, edge in self._users.in_attributes(files):
            users.setdefault(edge.target, []).append(rule.label)
        for label, rules in users.items():
            home, path = package_of(self._moves(rules[0])), self._workspace.own_path(label)
            all_go = all(
                package_of(rule) == package.id and package_of(self._moves(rule)) == home
                for rule in rules
            )
            stays = self._is_fixed(path) or path == package.build_file or is_bzl_file(path)
            is_unseen = not is_file(self._workspace.files, path) and (
                package.opaque or bool(self._workspace.files.listing(path))
            )
            if all_go and home != self._moves(package.id) and not (stays or is_unseen):
                self._take_along(label, home, self._moves.cause(rules[0]))

    def _take_along(self, label: str, home: str, cause: str) -> None:
        """A file stays where it is if that is in the new package, or if its new path is taken."""
        workspace, name = self._workspace, name_of(self._moves(label))
        inner = workspace.own_path(label).removeprefix(f"{workspace.path_of(home)}/")
        new = f"{home}:{min(name, inner, key=len)}"
        path = workspace.own_path(new)
        there = workspace.label_at(path)
        if there and len(folder_of(there)) > len(folder_of(home)):
            new = there
        leaving = {package_of(each.labels[0]) for each in self._change.carried}
        may_be_freed = there and (there in self._asked or package_of(there) in leaving)
        if may_be_freed or not is_file(workspace.files, path):
            self._follow(label, new, cause)

    def _rename_in_globs(self, path: str, names: dict[str, str]) -> None:
        """A glob may name a file outright, as in its `exclude`."""
        editor = self._editors[path]
        for call in syntax.walk(editor.tree.file):
            if isinstance(call, syntax.Call) and called_name(call) == "glob":
                for string, value in string_literals(call):
                    if value in names:
                        editor.replace_string(string, names[value])
                        self._change.handled.add(editor.span(string))

    def _is_fixed(self, path: str) -> bool:
        folder, _, name = path.rpartition("/")
        roots = ("", *self._workspace.repositories.local_folders.values())
        return name in ROOT_FILES and folder in roots

    def _check_file(self, package: Package, label: str) -> None:
        path, start = self._workspace.own_path(label), f"cannot move {label}"
        if path == package.build_file or self._is_fixed(path):
            hint = f": move {package.id}/... instead" if path == package.build_file else ""
            raise Refused(label, f"{start}, as Bazel looks for it there{hint}")
        if is_file(self._workspace.files, path):
            return
        if maker := likely_maker(package, label):
            cause = "only this call, of a macro that is not on disk, can name it"
            raise Refused(label, f"{start}: {cause}", maker.span)
        if group := package.environment_groups.get(label):
            raise Refused(label, f"{start}: an environment_group must be moved by hand", group.span)
        if target := package.targets.get(label):
            raise Refused(label, f"{start}: there is no such file", target.span)
        hint = suggestion(label, package.targets)
        raise Refused(label, f"{start}: there is no such target or file{hint}")

    def _output(self, file: GeneratedFile, new: str) -> None:
        old, origin = str(file.label), origin_of(self._naming(package_of(file.label)).output(file))
        if origin is None or not origin.literal:
            if file.rule not in self._asked:  # Otherwise it follows, and `_rename` compares.
                message = f"cannot move {old}: {file.rule} makes up that name; move the rule"
                raise Refused(old, message, origin.span if origin else file.span)
        elif package_of(new) != package_of(self._moves(file.rule)):
            message = f"cannot move {old} away from {file.rule}, which makes it; move the rule"
            raise Refused(old, message, origin.span)
        elif name_of(new) != name_of(old):
            self._write(origin.span, name_of(new))

    def _rename(self, target: Named, name: str) -> None:
        old, naming = str(target.label), self._naming(package_of(target.label))
        site = naming.site(target, name)
        labels = naming.named_after(site)
        labels += [x for rule in map(naming.package.rules.get, labels) for x in self._unseen(rule)]
        for label in labels:
            other = naming.package.targets.get(label)
            if site.old != name_of(old) and isinstance(other, Named) and label not in self._asked:
                cause = f"its name is made from '{site.old}' here, and so is that of {label}"
                raise Refused(
                    old, f"cannot rename {old} alone: {cause}", site.span, *macro_notes(target)
                )
            new = f"{package_of(self._moves(label))}:{site.applied(name_of(label))}"
            if label != old and self._asked.get(label, new) != new:
                message = f"cannot move {label} to {self._asked[label]}: it follows {old} to {new}"
                raise Refused(label, message, site.span)
            self._follow(label, new, old)
        self._write(site.span, site.new)

    def _carry(self, target: Named, destination: str) -> None:
        old, naming = str(target.label), self._naming(package_of(target.label))
        try:
            declaration = naming.declaration(target, self._asked)
        except Refused as error:
            (cause,) = error.diagnostics
            message = f"cannot move {old} to {destination}: {cause.message}"
            raise Refused(old, message, cause.span, *cause.notes) from None
        if declaration.span.path != naming.package.build_file:
            message = f"cannot move {old} to {destination}: it is made from this list"
            raise Refused(old, f"{message}; give it a call of its own first", declaration.span)
        for other in declaration.labels:
            if package_of(self._asked.get(other, destination)) != destination:
                message = f"cannot part {old} from {other}: one call declares both"
                raise Refused(old, message, target.span)
            for label in (other, *self._unseen(naming.package.rules.get(other))):
                self._follow(label, f"{destination}:{name_of(self._moves(label))}", old)
        self._change.carried[declaration] = destination
        for rule in filter(None, map(naming.package.rules.get, declaration.labels)):
            for label in naming.found_by_package_name(rule):
                file = naming.package.targets[label]
                if isinstance(file, SourceFile):
                    self._follow(label, f"{destination}:{name_of(self._moves(label))}", old)
                elif isinstance(file, GeneratedFile) and file.rule not in self._moves.targets:
                    message = (
                        f"cannot move {old} without {file.rule}: it finds {label} by package_name()"
                    )
                    raise Refused(old, message, rule.span)

    def _unseen(self, target: object) -> list[str]:
        return likely_made_by(self._workspace, target) if isinstance(target, Rule) else []

    def _write(self, span: Span, text: str) -> None:
        self._editors[span.path].replace_string(self._editors.node(span), text, sort=False)
        self._change.handled.add(span)

    def _follow(self, label: str, new: str, cause: str) -> None:
        if label not in self._asked and not label == new == self._moves(label):
            self._moves.targets[label], self._moves.causes[label] = new, cause
