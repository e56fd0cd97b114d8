"""Takes a target's call to another BUILD file, with its comments and the names that it needs."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator

from buildgraph.diagnostics import Diagnostic, Note
from buildgraph.edit.starlark.editor import Editor
from buildgraph.edit.starlark.editors import Editors, tidy_loads
from buildgraph.edit.starlark.literals import strings_in
from buildgraph.edit.starlark.loads import loads_of
from buildgraph.edit.starlark.scopes import global_uses
from buildgraph.edit.starlark.statements import start_with_comments
from buildgraph.loading.labels import PRIVATE, name_of, package_of, shorten
from buildgraph.loading.model.attributes import Value
from buildgraph.loading.model.targets import Rule
from buildgraph.migrate.restructure.moves import Refused
from buildgraph.migrate.restructure.stages import Stages
from buildgraph.migrate.restructure.statements import value_code
from buildgraph.migrate.restructure.targets import Carried
from buildgraph.starlark import syntax
from buildgraph.starlark.resolver import bindings
from buildgraph.starlark.values import to_unicode
from buildgraph.text.edits import Edit, apply_edits
from buildgraph.text.lines import line_end, starts_line

_UNSET: dict[str, Value] = {"visibility": [PRIVATE], "testonly": False}

Inherited = dict[str, str | list[str] | bool]


class Carrier:
    def __init__(self, stages: Stages, carried: list[Carried]) -> None:
        self._stages = stages
        self._carried = sorted(carried)
        self._editors = Editors(stages.now)
        self._arriving: dict[str, dict[str, None]] = defaultdict(dict)
        """The code for each BUILD file, in order."""
        self._loads: dict[str, dict[str, tuple[str, str]]] = defaultdict(dict)
        """For each BUILD file and local name, the file and the symbol to load."""
        self._variables: dict[tuple[str, str], list[str]] = {}

    def carry(self) -> None:
        stages, start = self._stages, self._stages.now
        leaving: dict[str, set[int]] = defaultdict(set)
        copied: dict[str, set[int]] = defaultdict(set)
        for each in self._carried:
            path = stages.build_file(stages.moves(each.package))
            leaving[path].add(each.statement)
            copied[path] |= self._copy(each, self._editors[path])
        for path, indexes in leaving.items():
            self._remove(self._editors[path], indexes, copied[path])
        stages.apply(self._editors.edits())
        stages.apply(tidy_loads(start, leaving)(stages.now))
        self._shorten_again({each.package for each in self._carried})
        editors = Editors(stages.now)
        for path, statements in self._arriving.items():
            editors[path].append_statement("\n\n".join(statements))
        stages.apply(editors.edits())
        editors = Editors(stages.now)
        for path, loads in self._loads.items():
            present = {name.name for name in bindings(editors[path].tree.file.body)}
            for local in loads.keys() - present:
                editors[path].add_load(*loads[local], local)
        stages.apply(editors.edits())

    def _shorten_again(self, packages: set[str]) -> None:
        """A variable's relative labels were written in full for its copy; the original need not."""
        stages, editors = self._stages, Editors(self._stages.now)
        for package in packages if self._variables else ():
            before = stages.before.syntax(stages.before.package(package).build_file)
            written = {text for _, text in strings_in(before)}
            editor = editors[stages.build_file(stages.moves(package))]
            for string, text in strings_in(editor.tree.file):
                if text.partition(":")[0] == package and text not in written:
                    name = name_of(text) or text.rpartition("/")[2]
                    is_bare = name in written and f":{name}" not in written
                    editor.replace_string(string, name if is_bare else f":{name}")
        stages.apply(editors.edits())

    def _copy(self, carried: Carried, source: Editor) -> set[int]:
        """Gives the numbers of the assignments that the call needs."""
        body, path = source.tree.file.body, self._stages.build_file(carried.destination)
        needed, pending = set[int](), [carried.statement]
        while pending:
            for name in global_uses(body[pending.pop()]):
                found = [i for i in _binding(source, name) if i < carried.statement]
                if found and isinstance(load := body[found[0]], syntax.Load):
                    self._load(carried, source, load, name, path)
                elif found and self._is_new(carried, source, name, found, path):
                    pending += set(found) - needed
                    needed.update(found)
        for index in sorted(needed):
            self._arriving[path][_code(source, index)] = None
        self._arriving[path][self._call_code(carried, source)] = None
        return needed

    def _load(
        self, carried: Carried, source: Editor, load: syntax.Load, local: str, path: str
    ) -> None:
        module = to_unicode(load.module.value)
        if not module.startswith("@"):
            label = self._stages.now.parse_label(module, self._stages.moves(carried.package))
            module = f":{name_of(label)}" if package_of(label) == carried.destination else label
        symbol = next(name.original.value for name in load.names if name.local == local)
        destination = self._editors[path]
        theirs = [
            n.original.value
            for each in loads_of(destination.tree.file)
            for n in each.names
            if n.local == local
        ]
        # Two files often offer one symbol; if these differ after all, the proof says so.
        agrees = theirs == [symbol] or not _binding(destination, local)
        if not agrees or self._loads[path].setdefault(local, (module, symbol))[1] != symbol:
            raise self._clash(carried, local, destination)

    def _is_new(
        self, carried: Carried, source: Editor, name: str, found: list[int], path: str
    ) -> bool:
        destination = self._editors[path]
        ours, theirs = (
            [editor.code(editor.tree.file.body[index]) for index in indexes]
            for editor, indexes in [(source, found), (destination, _binding(destination, name))]
        )
        if theirs not in ([], ours) or self._variables.setdefault((path, name), ours) != ours:
            raise self._clash(carried, name, destination)
        return not theirs

    def _clash(self, carried: Carried, name: str, destination: Editor) -> Refused:
        label, body = carried.labels[0], destination.tree.file.body
        message = f"cannot move {label}: its '{name}' is something else in {destination.path}"
        spans = [destination.span(body[index]) for index in _binding(destination, name)]
        place = self._stages.at_start(Diagnostic(message, spans[0] if spans else None)).span
        return Refused(
            self._stages.moves.cause(label), message, place, Note("rename one of the two first")
        )

    def _call_code(self, carried: Carried, source: Editor) -> str:
        """With what the call inherited from its package, where the new one would give otherwise."""
        editor = Editor(source.path, source.text, source.tree.file)
        call = source.tree.file.body[carried.statement][-1]
        assert isinstance(call, syntax.Call)
        given = {each.keyword for each in call.arguments}
        for name, value in self._inherited(carried).items():
            if name not in given:
                editor.add_argument(call, name, value_code(value))
        return _code(source, carried.statement, editor.edits())

    def _inherited(self, carried: Carried) -> Inherited:
        before, moves = self._stages.before, self._stages.moves
        intent = self._stages.proposal.intent
        package = before.package(carried.package)
        there = next((p for p in before.package_ids() if moves(p) == carried.destination), None)
        ours, theirs = package.defaults, before.package(there).defaults if there else {}
        found: Inherited = {}
        for rule in (package.rules[label] for label in carried.labels if label in package.rules):
            for name in self._differing(rule, ours, theirs):
                value = rule.value(name) or _UNSET.get(name, "")
                if name == "features":
                    value = ours["features"]
                elif name == "visibility":
                    value = [shorten(moves(entry), carried.destination) for entry in value]
                found[name] = bool(value) if name == "testonly" else value
                if name == "features" or not rule.value(name):
                    intent.expect(moves(rule.label), name, found[name], ordered=False)
        return found

    def _differing(
        self, rule: Rule, ours: dict[str, Value], theirs: dict[str, Value]
    ) -> Iterator[str]:
        moves = self._stages.moves
        old, new = (
            {moves(entry) for entry in each.get("default_visibility") or ()} - {PRIVATE}
            for each in (ours, theirs)
        )
        differs = {
            "visibility": old != new and rule.rule_class.kind != "config_setting",
            "testonly": not rule.rule_class.test
            and bool(ours.get("default_testonly")) != bool(theirs.get("default_testonly")),
            "deprecation": ours.get("default_deprecation") != theirs.get("default_deprecation"),
            "features": ours.get("features") and ours["features"] != theirs.get("features"),
        }
        return (name for name, differing in differs.items() if differing and name not in rule.attrs)

    def _remove(self, editor: Editor, leaving: set[int], copied: set[int]) -> None:
        """The calls go, and the variables that nothing else reads."""
        body = editor.tree.file.body
        reads = [set(global_uses(statement)) for statement in body] if copied else []
        for index in sorted(copied, reverse=True):
            names = {name.name for name in bindings([body[index]])}
            if not any(
                names & reads[i] for i in range(len(body)) if i not in leaving and i != index
            ):
                leaving.add(index)
        for index in leaving:
            editor.remove(body[index], with_comments=True)


def _binding(editor: Editor, name: str) -> list[int]:
    """The numbers of the statements that load or assign a name."""
    body = editor.tree.file.body
    binders = (i for i, each in enumerate(body) if not isinstance(each, syntax.ExpressionStatement))
    return [i for i in binders if any(bound.name == name for bound in bindings([body[i]]))]


def _code(editor: Editor, index: int, edits: list[Edit] | None = None) -> str:
    """A statement, with the comments above it and on its last line."""
    text, statement = editor.text, editor.tree.file.body[index]
    start, end = statement.start, statement.end
    if starts_line(text, start):
        start = start_with_comments(text, editor.tree.file.body, index)
    if text[end : line_end(text, end)].lstrip().startswith("#"):
        end = line_end(text, end)
    edited = apply_edits(text, edits or ())
    return edited[start : len(edited) - (len(text) - end)]
