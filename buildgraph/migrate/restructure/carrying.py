"""Takes declarations out of their BUILD files, and writes those that move into their new ones.

A call that moves takes along its comments, and a copy of each load and variable that it needs.
A name that means something else in the new file gets a suffix.
"""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterable
from itertools import count

from buildgraph.edit.labels.literal_roles import keyword_around
from buildgraph.edit.starlark.editor import Editor
from buildgraph.edit.starlark.editors import Editors, tidy_loads
from buildgraph.edit.starlark.literals import string_literals
from buildgraph.edit.starlark.modules import label_or_none
from buildgraph.edit.starlark.scopes import global_names, global_uses
from buildgraph.edit.starlark.statements import start_with_comments
from buildgraph.graph.walk import reachable
from buildgraph.loading.files import is_file
from buildgraph.loading.labels import folder_of, name_of, package_of
from buildgraph.loading.model.targets import Rule
from buildgraph.migrate.restructure.code import label_text
from buildgraph.migrate.restructure.declarations import (
    Declaration,
    entry_at,
    remove_entries,
    statement_at,
)
from buildgraph.migrate.restructure.restructuring import Restructuring
from buildgraph.migrate.restructure.stages import Stages
from buildgraph.starlark import syntax
from buildgraph.starlark.parser import parse
from buildgraph.starlark.resolver import bindings
from buildgraph.starlark.values import to_unicode
from buildgraph.text.edits import apply_edits
from buildgraph.text.lines import line_end, starts_line


def place_declarations(stages: Stages, change: Restructuring) -> None:
    start, sources = stages.now, Editors(stages.now)
    leaving: dict[str, list[Declaration]] = defaultdict(list)
    parcels: dict[tuple[str, str], list[Declaration]] = defaultdict(list)
    for old in (x for x in (*change.carried, *change.removed) if x.span.path not in change.deleted):
        calls = tuple(map(stages.at_present, old.calls))
        each = old._replace(span=stages.at_present(old.span), calls=calls)
        leaving[each.span.path].append(each)
        if old in change.carried:
            parcels[change.carried[old], each.span.path].append(each)
    with stages.editing() as editors:
        for path, declarations in leaving.items():
            _remove(editors[path], declarations)
    stages.apply(tidy_loads(start, leaving)(stages.now))
    orphans = [each for each in change.carried if each.span.path in change.deleted]
    _shorten_again(stages, {package_of(x.labels[0]) for x in change.carried if x not in orphans})
    for each in orphans:
        editor = relabelled_file(stages, each.span.path)
        span = editor.span(
            editor.tree.file.body[statement_at(change.editors[editor.path], each.span)]
        )
        arrival = Arrival(stages, editor, package_of(each.labels[0]), change.carried[each])
        arrival.write([each._replace(span=span, calls=(span,))])
    for (home, path), declarations in sorted(parcels.items()):
        source = stages.moves(package_of(declarations[0].labels[0]))
        Arrival(stages, sources[path], source, home).write(declarations)


def relabelled_file(stages: Stages, path: str) -> Editor:
    """A BUILD file that the first round deletes has its new labels only in the edits."""
    edits = [edit for edit in stages.proposal.edits if edit.span.path == path]
    text = apply_edits(stages.before.read_text(path) or "", edits)
    return Editor(path, text, parse(text, path))


def _remove(editor: Editor, declarations: list[Declaration]) -> None:
    """They go, with the variables that nothing else reads."""
    body = editor.tree.file.body
    gone = {statement_at(editor, each.span) for each in declarations if not each.is_entry}
    gone |= remove_entries(editor, _entries(editor, declarations))
    binders = _binders(editor)
    if needed := sorted(_needed(editor, binders, gone) - gone, reverse=True):
        reads = [set(global_uses(statement)) for statement in body]
        for index in needed:
            names = {name for name, indexes in binders.items() if index in indexes}
            own = {i for name in names for i in binders[name]} | gone
            is_read = any(names & read for i, read in enumerate(reads) if i not in own)
            if not is_read and not isinstance(body[index], syntax.Load):
                gone.add(index)
    for index in gone:
        editor.remove(body[index], with_comments=True)


def _shorten_again(stages: Stages, packages: set[str]) -> None:
    """Relative labels in shared code were written in full for its copy; the original need not."""
    with stages.editing() as editors:
        for package in packages:
            before = stages.before.syntax(stages.before.package(package).build_file)
            written = {text for _, text in string_literals(before)}
            editor = editors[stages.build_file(stages.moves(package))]
            for string, text in string_literals(editor.tree.file):
                if text.partition(":")[0] == f"//{folder_of(package)}" and text not in written:
                    name = name_of(text) or text.rpartition("/")[2]
                    is_bare = name in written and f":{name}" not in written
                    editor.replace_string(string, name if is_bare else f":{name}")


class Arrival:
    """The declarations that go from one BUILD file to one other."""

    def __init__(
        self, stages: Stages, source: Editor, package: str, home: str, whole: str = ""
    ) -> None:
        """`whole` is the old id of a package that comes with all its calls and comments."""
        self._whole = whole
        self._stages, self._package, self._home = stages, package, home
        self._source = source.blank()
        self._target = Editors(stages.now)[stages.build_file(home)]
        self._ours, self._theirs = _binders(source), _binders(self._target)
        self._taken = {*global_names(self._target.tree.file), *global_uses(self._target.tree.file)}
        self._names: dict[str, str] = {}

    def write(self, declarations: list[Declaration]) -> None:
        source, body = self._source, self._source.tree.file.body
        entries = _entries(source, declarations)
        for entry in entries:
            for other in syntax.children(source.tree.parent(entry)):
                if not any(other is each for each in entries):
                    source.remove(other)
        for each in declarations:
            self._shorten(each)
        calls = {statement_at(source, call) for each in declarations for call in each.calls}
        needed = _needed(source, self._ours, calls)
        used = {name for index in needed for name in global_uses(body[index])}
        copied = set(calls)
        for name, indexes in self._ours.items():
            if name in used and isinstance(load := body[indexes[0]], syntax.Load):
                self._load(load, name)
            elif name in used and self._is_new(name, own := sorted(needed.intersection(indexes))):
                copied.update(own)
        codes = [self._code(index) for index in sorted(copied)]
        # A call that reads `existing_rules` must come after the rules.
        arriving = set(codes)
        for statement in self._target.tree.file.body:
            if self._target.code(statement) in arriving:
                self._target.remove(statement)
        self._stages.apply(self._target.edits())
        self._stages.append([(self._home, code) for code in codes])

    def _shorten(self, declaration: Declaration) -> None:
        """Dependencies in the new package get a relative spelling, unless a macro reads them."""
        now, source = self._stages.now, self._source
        targets = map(self._stages.before.target, declaration.labels)
        rules = (x for x in targets if isinstance(x, Rule) and x.macro in ("", x.rule_class.kind))
        edges = {(e.attribute, self._stages.moves(e.target)) for x in rules for e in x.edges()}
        for string, text in string_literals(
            source.tree.file.body[statement_at(source, declaration.span)]
        ):
            label = label_or_none(now, text, self._home) if "//" in text else None
            keyword = keyword_around(source.tree.covering(string))
            if label and package_of(label) == self._home and (keyword, label) in edges:
                colon = "" if is_file(now.files, now.own_path(label)) else ":"
                source.replace_string(string, colon + name_of(label))

    def _load(self, load: syntax.Load, local: str) -> None:
        module, parse = to_unicode(load.module.value), self._stages.now.parse_label
        label, symbol = parse(module, self._package), _symbol(load, local)
        module = label_text(self._stages.now, label, self._home, like=module)
        for index in self._theirs.get(local, ()):
            theirs = self._target.tree.file.body[index]
            if isinstance(theirs, syntax.Load) and _symbol(theirs, local) == symbol:
                other = parse(to_unicode(theirs.module.value), self._home)
                # A rule set often offers one symbol from two files.
                if other == label or other.partition("//")[0] == label.partition("//")[0] != "":
                    return
        is_taken = local in (self._theirs if label.startswith("@") else self._taken)
        self._target.add_load(module, symbol, self._fresh(local) if is_taken else local)

    def _is_new(self, name: str, indexes: list[int]) -> bool:
        """Whether the destination lacks a variable, or has another of its name."""
        body = self._target.tree.file.body
        theirs = [self._target.code(body[index]) for index in self._theirs.get(name, ())]
        if theirs == [self._code(index, with_comments=False) for index in indexes]:
            return False
        if name in self._taken:
            self._fresh(name)
        return True

    def _fresh(self, name: str) -> str:
        suffix = (
            re.sub(r"\W", "_", (self._whole or self._package).rpartition("/")[2], flags=re.ASCII)
            or "root"
        )
        stem = f"{name}_{suffix.upper() if name.isupper() else suffix}"
        names = (f"{stem}{number or ''}" for number in count())
        self._names[name] = next(x for x in names if x not in self._taken and x not in self._ours)
        return self._names[name]

    def _code(self, index: int, with_comments: bool = True) -> str:
        """A statement as the destination needs it, with the comments above it and after it."""
        source, text = self._source, self._source.text
        statement = source.tree.file.body[index]
        uses = (use for each in global_uses(statement).values() for use in each)
        for name in (*uses, *bindings([statement])):
            if name.name in self._names:
                source.replace(name, self._names[name.name])
        edits = [each for each in source.edits() if source.span(statement).contains(each.span)]
        start, end = statement.start, statement.end
        if with_comments and starts_line(text, start):
            start = start_with_comments(text, source.tree.file.body, index)
            if self._whole and index:
                above = text[line_end(text, source.tree.file.body[index - 1].end) : start]
                start -= len(above.lstrip())
        if with_comments and text[end : line_end(text, end)].lstrip().startswith("#"):
            end = line_end(text, end)
        return apply_edits(text[:end], edits)[start:]


def _entries(editor: Editor, declarations: list[Declaration]) -> list[syntax.Node]:
    found = (entry_at(editor, each.span) for each in declarations if each.is_entry)
    return [entry for entry in found if entry is not None]


def _symbol(load: syntax.Load, local: str) -> str:
    return next(name.original.value for name in load.names if name.local == local)


def _binders(editor: Editor) -> dict[str, list[int]]:
    """The numbers of the statements that load, assign or change each name, as `X.append()` does."""
    found: dict[str, list[int]] = defaultdict(list)
    for index, statement in enumerate(editor.tree.file.body):
        for name in bindings([statement]):
            found[name.name].append(index)
        match statement:
            case (
                syntax.Assignment(target=syntax.Index(receiver=syntax.Name(name=changed)))
                | syntax.ExpressionStatement(
                    expression=syntax.Call(function=syntax.Dot(receiver=syntax.Name(name=changed)))
                )
            ) if changed in found:
                if not isinstance(editor.tree.file.body[found[changed][0]], syntax.Load):
                    found[changed].append(index)
    return dict(found)


def _needed(editor: Editor, binders: dict[str, list[int]], statements: Iterable[int]) -> set[int]:
    """These statements, and those before them that make what they read."""
    starts = list(statements)
    last = max(starts, default=0)

    def binders_read_by(statement: int) -> Iterable[int]:
        names = global_uses(editor.tree.file.body[statement])
        return (index for name in names for index in binders.get(name, ()) if index < last)

    return reachable(starts, binders_read_by)
