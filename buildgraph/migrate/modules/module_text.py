"""What MODULE.bazel gains, laid out as buildifier leaves it."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Any

from buildgraph.edit.starlark.editor import Editor
from buildgraph.edit.starlark.literals import Code, literal_code
from buildgraph.edit.starlark.order import argument_order
from buildgraph.edit.starlark.scopes import global_names
from buildgraph.edit.starlark.statements import append_statement, start_with_comments
from buildgraph.edit.starlark.text import reindent
from buildgraph.edit.starlark.tree import is_call_of
from buildgraph.migrate.modules.comments import Comments
from buildgraph.starlark import syntax
from buildgraph.starlark.keywords import KEYWORDS
from buildgraph.text.edits import Edit, line_ending
from buildgraph.text.lines import line_end

_NONE = Comments()
_is_leading = re.compile(r"(?:module|bazel_dep|\w+_override)\s*\(").match
_FIRST = ("module_name", "name")
_ON_ONE_LINE = ("bazel_dep", "use_extension", "use_repo_rule")


def call_code(
    function: str, given: Mapping[str, Any], comments: Comments = _NONE, first: Iterable[Any] = ()
) -> str:
    """`first` are the positional arguments."""
    keywords = sorted(given, key=lambda key: (key not in _FIRST, argument_order(key)))
    entries = [("", _value_code(value)) for value in first]
    entries += [(key, f"{key} = {_value_code(given[key])}") for key in keywords]
    inner = {*comments.over, *comments.after}.intersection(keywords)
    is_short = len(entries) < 2 + (function == "use_repo") and not inner
    is_flat = function in _ON_ONE_LINE or (is_short and not any("\n" in x for _, x in entries))
    placed = () if is_flat else keywords
    homeless = (x for at in comments[2:] for key in at if key not in placed for x in at[key])
    lines = [*comments.above, *homeless]
    if is_flat:
        lines.append(f"{function}({', '.join(code for _, code in entries)})")
    else:
        lines.append(f"{function}(")
        for key, code in entries:
            lines += (f"    {each}" for each in comments.over.get(key, ()) if key)
            after = "".join(f"  {each}" for each in comments.after.get(key, ()) if key)
            lines.append(f"    {reindent(code, '', '    ')},{after}")
        lines.append(")")
    return "\n".join([*lines, *comments.below])


def _value_code(value: Any) -> str:
    if isinstance(value, str) and "\n" in value and re.fullmatch(r"[ -~\n]*", value):
        body = re.sub(r'\\|"(?=""|"?\Z)', r"\\\g<0>", value)
        return f'"""{body}"""'
    return literal_code(value, tall=True)


def _run(statements: list[str]) -> str:
    """Related statements stand together. A comment or the end of an override parts them."""
    pieces = statements[:1]
    for last, code in pairwise(statements):
        is_apart = code[0] == "#" or last.rpartition("\n")[2][0] == "#"
        pieces += ["\n" * (1 + (is_apart or bool(re.match(r"\w+_override", last)))), code]
    return "".join(pieces)


@dataclass
class ExtensionUsage:
    """Of one extension."""

    variable: str
    lines: list[str] = field(default_factory=list)
    imports: dict[str, str] = field(default_factory=dict)
    """By our name for each repository, the extension's."""
    after: list[str] = field(default_factory=list)
    has_tags: bool = False

    def tag(self, name: str, given: Mapping[str, Any], comments: Comments = _NONE) -> None:
        self.has_tags = True
        self.lines.append(call_code(f"{self.variable}.{name}", given, comments))

    def code(self) -> str:
        same = sorted(ours for ours, theirs in self.imports.items() if ours == theirs)
        others = mapping_arguments({k: v for k, v in self.imports.items() if k != v})
        imported = call_code("use_repo", {}, first=[Code(self.variable), *same, *others])
        return _run([*self.lines, imported] if self.imports else self.lines)


def mapping_arguments(names: Mapping[str, str]) -> list[Code]:
    """`a = "b"` for each, and `**{...}` for the names that can be no keyword."""
    odd = {k: v for k, v in names.items() if not k.isidentifier() or k in KEYWORDS}
    usual = sorted(names.keys() - odd.keys())
    found = [Code(f"{key} = {literal_code(names[key], tall=False)}") for key in usual]
    return found + [Code(f"**{literal_code(odd, tall=False)}")] * bool(odd)


class ModuleText:
    def __init__(self, editor: Editor) -> None:
        """`editor` has the file as it is, which may be empty."""
        self._editor = editor
        self._taken = {*global_names(editor.tree.file), *KEYWORDS, "module", "include"}
        self.header: list[str] = []
        self.module: dict[str, str] = {}
        """The arguments of a new `module()`."""
        self.dependencies: list[str] = []
        """Each `bazel_dep`, followed by its override."""
        self._usages: dict[tuple[str, str], ExtensionUsage] = {}
        self._rules: dict[tuple[str, str], str] = {}
        self._repositories: list[str] = []
        self.registrations: list[str] = []

    def _variable(self, function: str, file: str, name: str, lines: list[str]) -> str:
        """One that the file has for it, or a new one, whose assignment is added to `lines`."""
        for node in self._editor.tree.file.body:
            if isinstance(node, syntax.Assignment) and isinstance(call := node.value, syntax.Call):
                is_same = [each.value[2] for each in call.arguments] == [file, name]
                if is_same and is_call_of(call, function):
                    return syntax.last_name(node.target)
        variable = name
        while variable in self._taken:
            variable += "_"
        self._taken.add(variable)
        lines.append(f"{variable} = {call_code(function, {}, first=[file, name])}")
        return variable

    def extension(self, file: str, name: str) -> ExtensionUsage:
        if (file, name) not in self._usages:
            lines: list[str] = []
            self._usages[file, name] = ExtensionUsage(
                self._variable("use_extension", file, name, lines), lines
            )
        return self._usages[file, name]

    def repository(
        self, file: str, rule: str, given: Mapping[str, Any], comments: Comments
    ) -> None:
        if (file, rule) not in self._rules:
            self._rules[file, rule] = self._variable(
                "use_repo_rule", file, rule, self._repositories
            )
        self._repositories.append(call_code(self._rules[file, rule], given, comments))

    def edits(self) -> Iterator[Edit]:
        path, text, body = self._editor.path, self._editor.text, self._editor.tree.file.body
        newline = line_ending(text, 0)

        def joined(blocks: Iterable[str]) -> str:
            return reindent("\n\n".join(filter(None, blocks)), "", "", newline)

        top = ["\n".join(self.header), call_code("module", self.module) if self.module else ""]
        usages = (block for x in self._usages.values() for block in (x.code(), *x.after))
        rest = [*usages, *self._repositories, *self.registrations]
        deps = _run(self.dependencies)
        calls = (node.expression for node in body if isinstance(node, syntax.ExpressionStatement))
        leading = [call for call in calls if _is_leading(self._editor.code(call))]
        if body and any(top):
            yield Edit.insert(path, start_with_comments(text, body, 0), joined(top) + newline * 2)
        if leading and deps:
            last = self._editor.code(leading[-1])
            is_run = last.startswith("bazel_dep") and "dev_dependency" not in last
            gap = newline * (1 if is_run and deps[0] != "#" else 2)
            yield Edit.insert(path, line_end(text, leading[-1].end), gap + joined([deps]))
        if code := joined([*([] if body else top), "" if leading else deps, *rest]):
            yield append_statement(path, text, code)
