"""The statements that a move writes: exports of files, and aliases."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator

from buildgraph.edit.starlark.editor import Editor
from buildgraph.edit.starlark.editors import Editors
from buildgraph.edit.starlark.literals import literal_code, strings_in
from buildgraph.edit.starlark.order import label_order
from buildgraph.edit.starlark.text import reindent
from buildgraph.edit.starlark.tree import called_name
from buildgraph.graph.visibility import Visibility
from buildgraph.loading.labels import name_of, package_of, shorten
from buildgraph.loading.model.targets import GeneratedFile, PackageGroup, Rule, SourceFile
from buildgraph.migrate.restructure.moves import Refused
from buildgraph.migrate.restructure.stages import Stages
from buildgraph.starlark import syntax

Exports = dict[tuple[str, tuple[str, ...] | None], list[str]]
"""The names of files, by their package and visibility."""


def move_exports(stages: Stages) -> None:
    """A file that its old package exported is exported by its new one, to the same users."""
    moves, editors = stages.moves, Editors(stages.now)
    exports: Exports = defaultdict(list)
    paths = set()
    for old, new in moves.targets.items():
        file, home = stages.before.target(old), moves(package_of(old))
        if isinstance(file, SourceFile) and file.exported and package_of(new) != home:
            if not _unexport(editors[stages.build_file(home)], name_of(old)):
                message = f"cannot move {old}: this exports it, but not by its name"
                raise Refused(moves.cause(old), message, file.span)
            paths.add(stages.build_file(home))
            entries = None if file.visibility is None else tuple(map(moves, file.visibility))
            exports[package_of(new), entries].append(name_of(new))
    stages.apply(editors.edits())
    _remove_empty_exports(stages, paths)
    append_exports(stages, exports)


def append_exports(stages: Stages, exports: Exports) -> None:
    _append(stages, [(home, _export(home, names, to)) for (home, to), names in exports.items()])


def _exports(editor: Editor) -> Iterator[tuple[syntax.Statement, syntax.Call]]:
    for statement in editor.tree.file.body:
        call = statement[-1]
        if (
            isinstance(call, syntax.Call)
            and called_name(call) == "exports_files"
            and call.arguments
        ):
            yield statement, call


def _unexport(editor: Editor, name: str) -> bool:
    calls = (call for _, call in _exports(editor))
    found = [string for call in calls for string, value in strings_in(call) if value == name]
    for string in filter(editor.can_remove, found):
        editor.remove(string)
    return bool(found)


def _remove_empty_exports(stages: Stages, paths: set[str]) -> None:
    editors = Editors(stages.now)
    for path in paths:
        for statement, call in _exports(editors[path]):
            if isinstance(files := call.arguments[0].value, syntax.List) and not files.items:
                editors[path].remove(statement)
    stages.apply(editors.edits())


def _export(package: str, names: list[str], visibility: tuple[str, ...] | None) -> str:
    arguments = [value_code(names)]
    if visibility is not None:
        arguments.append(f"visibility = {value_code([shorten(e, package) for e in visibility])}")
    return _call_code("exports_files", arguments)


def value_code(value: str | list[str] | bool) -> str:
    """Laid out and sorted as buildifier would."""
    in_order = sorted(value, key=label_order) if isinstance(value, list) else value
    return literal_code(in_order, tall=True)


def _call_code(function: str, arguments: list[str]) -> str:
    if len(arguments) == 1 and "\n" not in arguments[0]:
        return f"{function}({arguments[0]})"
    lines = "".join(f"    {reindent(argument, '', '    ')},\n" for argument in arguments)
    return f"{function}(\n{lines})"


def _append(stages: Stages, statements: list[tuple[str, str]]) -> None:
    editors = Editors(stages.now)
    for package in dict(statements):
        code = "\n\n".join(code for home, code in statements if home == package)
        editors[stages.build_file(package)].append_statement(code)
    stages.apply(editors.edits())


def leave_aliases(stages: Stages, labels: list[str]) -> None:
    before, moves, statements = stages.before, stages.moves, []
    for old in labels:
        target, home, new = before.target(old), moves(package_of(old)), moves(old)
        if isinstance(target, PackageGroup):
            raise Refused(old, f"no alias can stand for the package group {old}", target.span)
        if old in moves.targets.values():
            raise Refused(old, f"cannot leave an alias at {old}: another target takes that name")
        arguments: dict[str, str | list[str] | bool] = {"name": name_of(old)}
        rule = before.target(target.rule) if isinstance(target, GeneratedFile) else target
        if isinstance(rule, Rule) and rule.value("testonly"):
            arguments["testonly"] = True
        arguments |= {"actual": shorten(new, home), "deprecation": f"Use {shorten(new)} instead."}
        default = before.package(package_of(old)).defaults.get("default_visibility") or []
        if target and (entries := Visibility(before).declared(target)) != default:
            arguments["visibility"] = [shorten(moves(entry), home) for entry in entries]
        codes = [f"{key} = {value_code(value)}" for key, value in arguments.items()]
        statements.append((home, _call_code("alias", codes)))
        stages.proposal.intent.added.add(f"{home}:{name_of(old)}")
    _append(stages, statements)
