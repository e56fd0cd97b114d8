"""Where a new `bazel_dep` goes in MODULE.bazel."""

from __future__ import annotations

from collections.abc import Mapping

from buildgraph.edit.starlark.editor import Editor
from buildgraph.edit.starlark.literals import literal_code
from buildgraph.edit.starlark.statements import append_statement, start_with_comments
from buildgraph.loading.repositories.root import MODULE_FILE
from buildgraph.starlark import syntax
from buildgraph.text.edits import Edit, line_ending
from buildgraph.text.lines import line_end, line_start


def add_dependency(editor: Editor, arguments: Mapping[str, object]) -> Edit:
    """Development dependencies stay apart from the others, as buildifier keeps them."""
    text, body = editor.text, editor.tree.file.body
    listed = ", ".join(f"{k} = {literal_code(v, tall=False)}" for k, v in arguments.items())
    code, newline = f"bazel_dep({listed})", line_ending(text, 0)
    calls = {
        number: (editor.code(call.function), {a.keyword: a.value for a in call.arguments})
        for number, statement in enumerate(body)
        if isinstance(call := getattr(statement, "expression", None), syntax.Call)
    }
    is_dev = "dev_dependency" in arguments
    peers = {
        number: str(getattr(given.get("name"), "value", ""))
        for number, (function, given) in calls.items()
        if function == "bazel_dep" and ("dev_dependency" in given) == is_dev
    }
    later = [number for number, name in peers.items() if name > str(arguments["name"])]
    if later and [*peers.values()] == sorted(peers.values()):
        start = start_with_comments(text, body, later[0])
        has_comment = start < line_start(text, body[later[0]].start)
        return Edit.insert(MODULE_FILE, start, code + newline * (1 + has_comment))
    leading = (n for n, (function, _) in calls.items() if function in ("module", "bazel_dep"))
    last = max(peers or leading, default=None)
    if last is None and body:
        return Edit.insert(MODULE_FILE, start_with_comments(text, body, 0), code + newline * 2)
    if last is None:
        return append_statement(MODULE_FILE, text, code)
    while last + 1 in calls and calls[last + 1][0].endswith("_override"):
        last += 1
    gap = newline if last in peers else newline * 2
    return Edit.insert(MODULE_FILE, line_end(text, body[last].end), gap + code)
