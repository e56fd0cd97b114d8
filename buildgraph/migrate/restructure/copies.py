"""Writes the call of each part of a split: the library's own call, with other lists.

An argument keeps its code, variables and comments, wherever that means the same for the part. One
that does not, such as a relative label in another package or a loop's variable, is written out.
"""

from __future__ import annotations

import re
from collections.abc import Iterator

from buildgraph.diagnostics import Span
from buildgraph.edit.attributes.facts import strings_in
from buildgraph.edit.labels.values import attribute_type, canonical_value, mapped_value
from buildgraph.edit.planner.places import is_variable, spans_of
from buildgraph.edit.starlark.editor import Editor
from buildgraph.edit.starlark.editors import Editors
from buildgraph.edit.starlark.literals import literal_code
from buildgraph.edit.starlark.order import argument_order
from buildgraph.edit.starlark.text import comments_above, reindent
from buildgraph.languages.rule_files import SOURCES
from buildgraph.loading.labels import name_of, package_of
from buildgraph.loading.model.attributes import Value, is_partly_unknown
from buildgraph.loading.model.targets import SourceFile
from buildgraph.migrate.restructure.arguments import Arguments
from buildgraph.migrate.restructure.carrying import Arrival
from buildgraph.migrate.restructure.code import evaluated_code
from buildgraph.migrate.restructure.declarations import Declaration, statement_at
from buildgraph.migrate.restructure.moves import Refused
from buildgraph.migrate.restructure.naming import stated_outputs
from buildgraph.migrate.restructure.reshaping import entries_of, filtered, summed
from buildgraph.migrate.restructure.restructuring import Reshaped
from buildgraph.migrate.restructure.stages import Stages
from buildgraph.starlark import syntax
from buildgraph.starlark.parser import parse
from buildgraph.text.edits import Edit, line_ending
from buildgraph.text.lines import line_end, starts_line

_remark = re.compile(r"[ \t]*,?[ \t]*(#[^\r\n]*)").match


def write_copies(stages: Stages, *, late: bool) -> None:
    """Those are `late` that may make files which their library makes until it loses sources."""
    parts = [x for x in stages.reshaped.values() if x.label != stages.moves(x.model.label)]
    parts = [x for x in parts if late == _may_clash(stages, x)]
    for model in dict.fromkeys(part.model.label for part in parts):
        _write_copies(stages, [part for part in parts if part.model.label == model])


def _may_clash(stages: Stages, part: Reshaped) -> bool:
    """A library that is removed takes its files along, and leaves no call to write after."""
    is_near = package_of(part.label) == package_of(part.model.label)
    stays = part.model.label not in stages.proposal.intent.removed
    return is_near and stays and any(stated_outputs(part.model))


def _write_copies(stages: Stages, parts: list[Reshaped]) -> None:
    call = _Call(stages, parts[0].model.label)
    codes = {part.label: call.copy(part) for part in parts}
    source, package = Editors(stages.now)[call.rule.span.path], package_of(call.rule.label)
    for home in sorted(set(map(package_of, codes)) - {package}):
        own = [code for label, code in codes.items() if package_of(label) == home]
        text = "\n\n".join([source.text, *own])
        editor = Editor(source.path, text, parse(text, source.path))
        spans = map(editor.span, editor.tree.file.body[-len(own) :])
        declarations = [Declaration(span, False, (span,), ()) for span in spans]
        Arrival(stages, editor, package, home).write(declarations)
    statement = source.tree.file.body[statement_at(source, stages.at_present(call.rule.span))]
    end, newline = line_end(source.text, statement.end), line_ending(source.text, statement.end)
    near = "".join(f"\n\n{code}" for label, code in codes.items() if package_of(label) == package)
    stages.apply([Edit.insert(source.path, end, re.sub(r"\r?\n", newline, near))] if near else [])
    for part in parts:
        stages.proposal.intent.added.update(call.helpers(part.label))


class _Call:
    def __init__(self, stages: Stages, label: str) -> None:
        self._stages, self._editors = stages, Editors(stages.before)
        self._package = stages.before.traced(package_of(label))
        self.rule = self._package.rules[label]
        self._editor = self._editors[self.rule.span.path]
        self._arguments = Arguments(
            stages.before, stages.before.package(self._package.id).rules[label]
        )
        self._call = self._arguments.call

    def helpers(self, label: str) -> Iterator[str]:
        """What else a macro declares for a part, by the name that the part's call gives it."""
        old = name_of(self.rule.label)
        for other in self._package.rules.values():
            name = name_of(other.label)
            if other.span == self.rule.span and name != old and other.macro_name == old:
                yield f"{package_of(label)}:{name.replace(old, name_of(label), 1)}"

    def copy(self, part: Reshaped) -> str:
        lines = {"name": f"name = {literal_code(name_of(part.label), tall=False)},"}
        left = {name: self._new_entries(part, name) for name in part.values}
        for number, argument in enumerate(self._call.arguments):
            keyword = argument.keyword
            if keyword == "name" or (number == 0 and not keyword):
                continue
            fed = self._arguments.feeds.get(keyword, keyword)
            if fed in part.values:
                code = self._list(part, argument, fed, left.pop(fed, []))
            else:
                code = self._other(part, argument)
            if code:
                lines[keyword] = self._with_comments(argument, code)
        is_near = package_of(part.label) == self._package.id
        for name, entries in left.items():
            if is_near and name in SOURCES:  # The macro's default would be the library's files.
                entries = self._written(part, name)
            if entries:
                lines[name] = f"{name} = {self._code(part, name, entries)},"
        for name, value in self._defaults_nearby(part):
            lines.setdefault(name, f"{name} = {self._code(part, name, value)},")
        keys = list(lines)
        if (given := [x.keyword for x in self._call.arguments]) == sorted(
            given, key=argument_order
        ):
            keys.sort(key=argument_order)
        keys.sort(key=lambda key: key == "**")
        body = "".join(f"    {reindent(lines[key], '', '    ')}\n" for key in keys)
        return f"{self._editor.code(self._call.function)}(\n{body})"

    def _defaults_nearby(self, part: Reshaped) -> Iterator[tuple[str, str]]:
        """The files that a macro looks for in its caller's package, such as a tsconfig.json. Where
        the part's package has the same file, the part takes that."""
        stages, home = self._stages, package_of(part.label)
        given = {argument.keyword for argument in self._call.arguments}
        for name in sorted(self.rule.attrs.keys() - given) if home != self._package.id else ():
            value = self.rule.attrs[name]
            if isinstance(value, str) and isinstance(self._package.targets.get(value), SourceFile):
                twin = f"{home}:{name_of(value)}"
                paths = map(stages.before.own_path, (value, twin))
                if len(set(map(stages.before.files.read, paths))) == 1:
                    stages.proposal.intent.expect(part.label, name, twin)
                else:
                    yield name, stages.moves(value)

    def _new_entries(self, part: Reshaped, name: str) -> Value:
        had = set(map(self._stages.moves, entries_of(self.rule.attrs.get(name))))
        new = summed(filtered(part.values[name], lambda entry: entry not in had))
        return new if entries_of(new) else []

    def _list(self, part: Reshaped, argument: syntax.Argument, name: str, new: Value) -> str:
        if is_partly_unknown(self.rule.attrs.get(name)):
            start = f"{self._code(part, name, new)} + " if new else ""
            return start + self._editor.code(argument.value)
        return self._code(part, name, value) if (value := self._written(part, name)) else ""

    def _written(self, part: Reshaped, name: str) -> Value:
        others = set(map(self._stages.moves, self._arguments.fixed.get(name, ())))
        return summed(filtered(part.values[name], lambda entry: entry not in others))

    def _other(self, part: Reshaped, argument: syntax.Argument) -> str:
        name, before, moves = argument.keyword, self._stages.before, self._stages.moves
        value = canonical_value(before, self.rule, name, self.rule.attrs.get(name))
        is_near = any(f"{self._package.id}:" in text for text in strings_in(value))
        is_local = is_variable(self._editors, self._editor.span(argument.value))
        if not (is_local or (is_near and package_of(part.label) != self._package.id)):
            return self._editor.code(argument.value)
        if name not in self.rule.attrs or is_partly_unknown(value):
            message = f"cannot split {self.rule.label}: this argument cannot be copied"
            raise Refused("", message, self._editor.span(argument))
        value = mapped_value(before, self.rule, name, value, lambda found: [moves(found.label)])
        return self._code(part, name, value)

    def _code(self, part: Reshaped, name: str, value: Value) -> str:
        remarks = {
            self._stages.moves(entry): remark
            for entry in entries_of(self.rule.attrs.get(name))
            for span in list(spans_of(entry, parts=False))[:1]
            if (remark := self._remark_after(span))
        }
        kind = attribute_type(self.rule, name) or "label_list"
        return evaluated_code(self._stages.now, value, kind, package_of(part.label), remarks)

    def _remark_after(self, span: Span) -> str:
        text = self._stages.before.read_text(span.path) or ""
        found = starts_line(text, span.start) and _remark(text, span.end)
        return found[1].rstrip() if found else ""

    def _with_comments(self, argument: syntax.Argument, code: str) -> str:
        text, keyword = self._editor.text, argument.keyword
        above = text[comments_above(text, argument.start) : argument.start].splitlines()
        lines = [x.strip() for x in above if x.strip() and starts_line(text, argument.start)]
        start = f"{keyword} = " if keyword.isidentifier() else keyword
        remark = self._remark_after(self._editor.span(argument))
        return "\n".join([*lines, f"{start}{code},{remark and '  '}{remark}"])
