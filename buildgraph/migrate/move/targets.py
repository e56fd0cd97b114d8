"""What moves with a target, and the edit that gives it its new name."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from buildgraph.diagnostics import Note, Span, suggestion
from buildgraph.graph.headers import path_in_repository
from buildgraph.loading.attributes import OUTPUT_TYPES, labels_in, plain_values
from buildgraph.loading.files import is_file
from buildgraph.loading.labels import name_of, package_of
from buildgraph.loading.model import GeneratedFile, Package, PackageGroup, Rule, SourceFile
from buildgraph.migrate.move.moves import Moves, Refused
from buildgraph.migrate.move.scanning import argument, function_name, strings_in
from buildgraph.migrate.move.trees import ROOT_FILES
from buildgraph.rewrite.starlark.editors import Editors
from buildgraph.starlark import syntax
from buildgraph.starlark.origins import origin_of
from buildgraph.starlark.values import to_unicode

Declared = Rule | PackageGroup | GeneratedFile


class Carried(NamedTuple):
    """A statement of a BUILD file that goes to another package."""

    package: str
    statement: int
    destination: str
    labels: tuple[str, ...]
    """The old labels of the rules and package groups that it declares."""


class Targets:
    def __init__(self, editors: Editors, moves: Moves, asked: dict[str, str]) -> None:
        self.carried: dict[tuple[str, int], Carried] = {}
        self.handled: set[Span] = set()
        """The expressions that are edited here, so that what is computed from them follows."""
        self._editors = editors
        self._workspace = editors.workspace
        self._moves = moves
        self._asked = asked
        moves.targets.update(asked)

    def add(self, old: str) -> None:
        workspace, new = self._workspace, self._asked[old]
        if not workspace.has_package(package_of(old)):
            hint = suggestion(package_of(old), workspace.package_ids())
            raise Refused(old, f"cannot move {old}: there is no package {package_of(old)}{hint}")
        package = workspace.traced(package_of(old))
        if package.errors:
            error = package.errors[0]
            raise Refused(old, f"cannot move {old}: {error.message}", error.span, *error.notes)
        target = package.rules.get(old) or package.declared.get(old)
        if isinstance(target, Rule | PackageGroup):
            if package_of(new) != self._moves(package.id):
                self._carry(package, target, package_of(new))
            self._rename(package, target, name_of(new))
        elif isinstance(target, GeneratedFile):
            self._output(package, target, new)
        else:
            self._file(package, old, new)

    def add_owned_files(self) -> None:
        """A file goes along if no other rule names it, and its package does not export it."""
        for package_id in sorted({each.package for each in self.carried.values()}):
            package = self._workspace.package(package_id)
            files = {
                label
                for label, target in package.targets.items()
                if isinstance(target, SourceFile) and not target.exported
            } - self._moves.targets.keys()
            users: dict[str, list[str]] = {}
            ids = {package_id, *self._workspace.packages_using(files)}
            for user in self._workspace.packages(sorted(ids)):
                for rule in user.rules.values():
                    for label in files.intersection(edge.target for edge in rule.edges()):
                        users.setdefault(label, []).append(rule.label)
            for label, rules in users.items():
                homes = {
                    package_of(self._moves(r)) if package_of(r) == package_id else package_id
                    for r in rules
                }
                path = path_in_repository(label)
                stays = path in ROOT_FILES or path == package.build_file or path.endswith(".bzl")
                if len(homes) == 1 and (home := homes.pop()) != package_id and not stays:
                    self._follow(label, f"{home}:{name_of(label)}", self._moves.cause(rules[0]))
                    self._move_file(label)

    def _file(self, package: Package, old: str, new: str) -> None:
        path = path_in_repository(old)
        if not is_file(self._workspace.files, path):
            raise _no_such_target(package, old)
        if path == package.build_file or path in ROOT_FILES:
            hint = f": move {package.id}/... instead" if path == package.build_file else ""
            raise Refused(old, f"cannot move {old}, as Bazel looks for it there{hint}")
        self._move_file(old)
        if package_of(new) == self._moves(package.id):
            editor = self._editors[package.build_file]
            for call in syntax.walk(editor.tree.file):
                if isinstance(call, syntax.Call) and function_name(call) in (
                    "glob",
                    "exports_files",
                ):
                    for string, value in strings_in(call):
                        if value == name_of(old):
                            editor.replace_string(string, name_of(new))
                            self.handled.add(editor.span(string))

    def _move_file(self, label: str) -> None:
        path = path_in_repository(label)
        if is_file(self._workspace.files, path):
            self._moves.files[path] = path_in_repository(self._moves(label))
            self._moves.causes[path] = self._moves.cause(label)

    def _output(self, package: Package, file: GeneratedFile, new: str) -> None:
        label = _traced_output(package.rules[file.rule], file.label)
        origin = origin_of(label)
        if origin is None or not origin.literal:
            if file.rule not in self._asked:  # Otherwise it follows, and `_follow` compares.
                message = f"cannot move {file.label}: {file.rule} makes up that name; move the rule"
                raise Refused(file.label, message, origin.span if origin else file.span)
        elif package_of(new) != package_of(self._asked.get(file.rule, file.rule)):
            message = (
                f"cannot move {file.label} away from {file.rule}, which makes it; move the rule"
            )
            raise Refused(file.label, message, origin.span)
        elif name_of(new) != name_of(label):
            self._write(origin.span, name_of(new))

    def _rename(self, package: Package, target: Rule | PackageGroup, name: str) -> None:
        old, was = str(target.label), name_of(target.label)
        if name == was:
            return
        span, text, new_text = self._site(package, target, name)
        for other in _declared(package):
            traced = other.label
            if isinstance(other, GeneratedFile):
                traced = _traced_output(package.rules[other.rule], other.label)
            if other.label == old or not (
                span in _sources(traced) or _is_implicit(other, old, traced)
            ):
                continue
            if (
                text != was
                and not isinstance(other, GeneratedFile)
                and other.label not in self._asked
            ):
                message = (
                    f"cannot rename {old} alone: its name is made from '{text}' here, and so is"
                    f" that of {other.label}"
                )
                raise Refused(old, message, span, *_macro_notes(target))
            home = package_of(self._moves(other.label))
            renamed = _replaced(name_of(other.label), text, new_text)
            self._follow(str(other.label), f"{home}:{renamed}", old, renames=True)
        self._write(span, new_text)

    def _site(
        self, package: Package, target: Rule | PackageGroup, name: str
    ) -> tuple[Span, str, str]:
        """The expression to replace, what it gives, and what it must give."""
        was, origin = name_of(target.label), origin_of(target.label)
        call = self._editors.node(target.span)
        given = argument(call, "name") if isinstance(call, syntax.Call) else None
        if origin and given and not isinstance(given.value, syntax.String):
            place = Span(package.build_file, given.value.start, given.value.end)
            if self._statement(package, target) is not None and place in (
                origin.span,
                *origin.uses,
            ):
                return place, was, name
        for span, text in _literals(target.label, was):
            before, found, after = was.partition(text) if text else ("", "", "")
            fits = (
                len(name) > len(before + after) and name.startswith(before) and name.endswith(after)
            )
            if found and fits and (span.path == package.build_file or text == was):
                return span, text, name[len(before) : len(name) - len(after)]
        message = f"cannot rename {target.label} to {name}: no edit of this call gives that name"
        raise Refused(str(target.label), message, target.span, *_macro_notes(target))

    def _write(self, span: Span, text: str) -> None:
        self._editors[span.path].replace_string(self._editors.node(span), text, sort=False)
        self.handled.add(span)

    def _statement(self, package: Package, target: Rule | PackageGroup) -> int | None:
        """The number of the statement that is just the target's call."""
        for index, statement in enumerate(self._editors[package.build_file].tree.file.body):
            if statement.start <= target.span.start < statement.end:
                plain = isinstance(statement, syntax.ExpressionStatement)
                return index if plain and type(statement[-1]) is syntax.Call else None
        return None

    def _carry(self, package: Package, target: Rule | PackageGroup, destination: str) -> None:
        old, index = str(target.label), self._statement(package, target)
        if index is None:
            message = f"cannot move {old} to {destination}: its call is part of a larger statement"
            raise Refused(old, f"{message}; give it a call of its own first", target.span)
        together = [each for each in _declared(package) if each.span == target.span]
        origin = origin_of(target.label)
        is_main = origin is None or origin.span.path == package.build_file
        for other in together:
            if not (is_main or isinstance(other, GeneratedFile) or other.label in self._asked):
                message = f"cannot move {old} alone: the same call declares {other.label}"
                raise Refused(old, message, target.span, *_macro_notes(target))
            if package_of(self._asked.get(other.label, destination)) != destination:
                message = f"cannot part {old} from {other.label}: one call declares both"
                raise Refused(old, message, target.span)
            if other.label not in self._moves.targets:
                self._follow(str(other.label), f"{destination}:{name_of(other.label)}", old)
        labels = tuple(str(each.label) for each in together if not isinstance(each, GeneratedFile))
        self.carried[package.id, index] = Carried(package.id, index, destination, labels)

    def _follow(self, label: str, new: str, cause: str, renames: bool = False) -> None:
        if renames and self._asked.get(label, new) != new:
            message = f"cannot move {label} to {self._asked[label]}: it follows {cause} to {new}"
            raise Refused(
                label, message, self._workspace.package(package_of(label)).targets[label].span
            )
        if label not in self._asked:
            self._moves.targets[label], self._moves.causes[label] = new, cause


def _declared(package: Package) -> Iterator[Declared]:
    yield from package.rules.values()
    yield from (each for each in package.declared.values() if not isinstance(each, SourceFile))


def _traced_output(rule: Rule, label: str) -> str:
    """The label as the rule's call gave it, if it did."""
    for name, value in rule.attrs.items():
        if (kind := rule.rule_class.attributes[name].type) in OUTPUT_TYPES:
            for each in (each for part in plain_values(value) for each in labels_in(part, kind)):
                if each == label:
                    return each
    return str(label)


def _is_implicit(target: Declared, rule: str, traced: str) -> bool:
    return isinstance(target, GeneratedFile) and target.rule == rule and not origin_of(traced)


def _literals(string: str, text: str) -> Iterator[tuple[Span, str]]:
    """The literals that a string was made from. `text` is what it was before it became a label."""
    if origin := origin_of(string):
        if origin.literal:
            yield origin.span, text
        for part in origin.parts:
            yield from _literals(part, to_unicode(part))


def _sources(string: str) -> set[Span]:
    """Every expression that had a part in a string."""
    origin = origin_of(string)
    return {origin.span, *origin.uses}.union(*map(_sources, origin.parts)) if origin else set()


def _replaced(name: str, old: str, new: str) -> str:
    """A name in the pattern `lib%{name}.a` has the prefix, even if the rule is called `lib`."""
    prefix = "lib" if name.startswith("lib" + old) else ""
    return prefix + name.removeprefix(prefix).replace(old, new, 1)


def _macro_notes(target: Rule | PackageGroup) -> list[Note]:
    origin = origin_of(target.label)
    if origin is None or origin.span.path == target.span.path:
        return []
    return [Note(f"the macro makes the name '{name_of(target.label)}' here", origin.span)]


def _no_such_target(package: Package, label: str) -> Refused:
    opaque = [rule for rule in package.rules.values() if rule.rule_class.opaque]
    makers = [rule for rule in opaque if name_of(rule.label) in name_of(label)]
    if makers:
        maker = max(makers, key=lambda rule: len(rule.label))
        message = (
            f"cannot move {label}: only this call, of a macro that is not on disk, can name it"
        )
        return Refused(label, message, maker.span)
    if target := package.targets.get(label):
        return Refused(label, f"cannot move {label}: there is no such file", target.span)
    hint = suggestion(label, package.targets)
    return Refused(label, f"cannot move {label}: there is no such target or file{hint}")
