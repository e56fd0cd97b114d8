"""Lets every target use what it used before: by visibility, exported files and aliases."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator

from buildgraph.graph.headers import path_in_repository
from buildgraph.graph.known import KnownTargets
from buildgraph.graph.visibility import Visibility, names_group
from buildgraph.loading.bazel.builder import IMPLICIT_TESTS
from buildgraph.loading.edges import Edge, EdgeKind
from buildgraph.loading.files import is_file
from buildgraph.loading.labels import PRIVATE, PUBLIC, name_of, package_of, shorten
from buildgraph.loading.model import GeneratedFile, PackageGroup, Rule, SourceFile
from buildgraph.migrate.move.moves import Refused
from buildgraph.migrate.move.scanning import function_name, strings_in
from buildgraph.migrate.move.stages import Stages, call_code
from buildgraph.rewrite.attributes.lists import ListChange, change_lists
from buildgraph.rewrite.labels.occurrences import package_entry
from buildgraph.rewrite.starlark.editor import Editor
from buildgraph.rewrite.starlark.editors import Editors
from buildgraph.starlark import syntax


def move_exports(stages: Stages) -> None:
    """A file that its old package exported is exported by its new one, to the same users."""
    moves, editors = stages.moves, Editors(stages.now)
    exports: dict[tuple[str, tuple[str, ...] | None], list[str]] = defaultdict(list)
    for old, new in moves.targets.items():
        file, home = stages.before.target(old), moves(package_of(old))
        if isinstance(file, SourceFile) and file.exported and package_of(new) != home:
            if not _unexport(editors[stages.build_file(home)], name_of(old)):
                message = f"cannot move {old}: this exports it, but not by its name"
                raise Refused(moves.cause(old), message, file.span)
            entries = None if file.visibility is None else tuple(map(moves, file.visibility))
            exports[package_of(new), entries].append(name_of(new))
    stages.apply(editors.edits())
    _append(stages, [(home, _export(home, names, to)) for (home, to), names in exports.items()])
    _remove_empty_exports(
        stages,
        {stages.build_file(moves(package_of(old))) for old in moves.targets} if exports else set(),
    )


def _exports(editor: Editor) -> Iterator[tuple[syntax.Statement, syntax.Call]]:
    for statement in editor.tree.file.body:
        call = statement[-1]
        if (
            isinstance(call, syntax.Call)
            and function_name(call) == "exports_files"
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
    if visibility is None:
        return call_code("exports_files", _=names)
    return call_code("exports_files", _=names, visibility=[shorten(e, package) for e in visibility])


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
        statements.append((home, call_code("alias", **arguments)))
        stages.proposal.intent.added.add(f"{home}:{name_of(old)}")
    _append(stages, statements)


class Grants:
    """Widens visibility just for the dependencies that the move would forbid."""

    def __init__(self, stages: Stages) -> None:
        self._stages, self._moves = stages, stages.moves
        self._old, self._new = Visibility(stages.before), Visibility(stages.now)
        self._known = KnownTargets(stages.now)

    def grant(self, aliases: list[str]) -> None:
        files: dict[str, set[str]] = defaultdict(set)
        entries: dict[tuple[str, str], set[str]] = defaultdict(set)
        lost = [(old, package_of(old), self._moves(package_of(old))) for old in aliases]
        for old, old_user, user in dict.fromkeys([*lost, *self._crossing()]):
            label = self._moves(old)
            target = self._known.target(label)
            if target is None and package_of(label) != user and self._is_bare_file(label):
                files[label].add(f"{user}:__pkg__")
            elif self._new.allows(label, user):
                continue
            elif isinstance(target, SourceFile) and not target.exported:
                files[label].update([f"{user}:__pkg__", *self._new.declared(target)])
            elif target is not None:
                top = self._moves.tree_of(old_user) if self._moves(old_user) == user else None
                entry = f"{user}:__pkg__" if top is None else f"{self._moves(top)}:__subpackages__"
                entries[self._holder(old, old_user)].add(entry)
        self._add(entries)
        self._export(files)

    def _is_bare_file(self, label: str) -> bool:
        """Whether it is a file that no rule of its own package names, and so no target."""
        now = self._stages.now
        return now.target(label) is None and is_file(now.files, path_in_repository(label))

    def _crossing(self) -> Iterator[tuple[str, str, str]]:
        """The old label, and the user's old and new package, of each dependency that was allowed
        and has an end in another package now."""
        before, moves = self._stages.before, self._moves
        known = KnownTargets(before)
        moved = {label for label in moves.targets if package_of(moves(label)) != package_of(label)}
        packages = [each for each in before.package_ids() if moves(each) != each]
        packages += map(package_of, moved)
        for package in before.packages(sorted({*packages, *before.packages_naming(packages)})):
            for rule in package.rules.values():
                user = package_of(moves(rule.label))
                for edge in known.edges(rule):
                    if self._is_at_risk(rule, edge, user):
                        is_key = edge.kind is EdgeKind.SELECT_KEY
                        labels = self._old.judged_keys(edge.target) if is_key else [edge.target]
                        yield from ((label, package.id, user) for label in labels)

    def _is_at_risk(self, rule: Rule, edge: Edge, user: str) -> bool:
        home = package_of(self._moves(edge.target))
        stays = (user, home) == (package_of(rule.label), package_of(edge.target))
        if stays or home.startswith("@") or not self._old.allows_edge(rule, edge):
            return False
        now = self._stages.now.target(self._moves(rule.label))
        if not isinstance(now, Rule) or edge.attribute == IMPLICIT_TESTS:
            return False
        renamed = edge._replace(target=self._moves(edge.target))
        return self._known.target(renamed.target) is None or not self._new.allows_edge(now, renamed)

    def _holder(self, old: str, user: str) -> tuple[str, str]:
        """Where to add an entry. A tree keeps its place in the group or default that let it in."""
        target = self._stages.before.target(old)
        if isinstance(target, GeneratedFile):
            old, target = target.rule, self._stages.before.target(target.rule)
        if target and self._moves.tree_of(user) is not None:
            for entry in filter(names_group, self._old.declared(target)):
                if self._old.grants([entry], user) and not entry.startswith("@"):
                    return self._moves(entry), "packages"
            if isinstance(target, Rule) and "visibility" not in target.attrs:
                return self._moves(package_of(old)), "default_visibility"
        return self._moves(old), "visibility"

    def _add(self, entries: dict[tuple[str, str], set[str]]) -> None:
        changes = []
        for (subject, attribute), added in sorted(entries.items()):
            labels = sorted(added)
            if attribute == "packages":
                labels = [package_entry(label, "") for label in labels]
            changes.append(ListChange(subject, attribute, add=labels, remove=[PRIVATE]))
            self._stages.proposal.notes.append(
                f"added to {attribute} of {subject}: {', '.join(labels)}"
            )
        if changes:
            self._stages.adopt(change_lists(self._stages.now, changes))

    def _export(self, files: dict[str, set[str]]) -> None:
        names: dict[tuple[str, tuple[str, ...]], list[str]] = defaultdict(list)
        for label, entries in sorted(files.items()):
            visibility = (PUBLIC,) if PUBLIC in entries else tuple(sorted(entries - {PRIVATE}))
            names[package_of(label), visibility].append(name_of(label))
            self._stages.proposal.intent.added.add(label)
            self._stages.proposal.notes.append(f"exported {label} to {', '.join(visibility)}")
        _append(
            self._stages, [(home, _export(home, each, to)) for (home, to), each in names.items()]
        )
