"""The loads that a BUILD file needs when it is the string of a `build_file_content`."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Mapping
from typing import TYPE_CHECKING

from buildgraph.diagnostics import Span
from buildgraph.edit.proposal import Proposal
from buildgraph.edit.starlark.editors import Editors
from buildgraph.edit.starlark.literals import literal_code
from buildgraph.graph.removed import in_contents
from buildgraph.loading.releases.table import RULE_SETS
from buildgraph.loading.repositories.root import MODULE_FILE
from buildgraph.starlark import syntax
from buildgraph.text.edits import Edit, line_ending

if TYPE_CHECKING:
    from buildgraph.loading.workspace import Workspace


def load_in_contents(
    workspace: Workspace, editors: Editors, modules: Mapping[str, str], proposal: Proposal
) -> dict[str, str]:
    """`modules` has the file of each symbol. Gives those that are loaded."""
    wanted = defaultdict[Span, set[str]](set)
    moved = modules.keys() & " ".join(RULE_SETS.values()).split()
    for call, names in in_contents(workspace, moved):
        if span := _argument(editors, call.stack):
            wanted[span].update(names)
        else:
            message = f"load {names[0]} in the build_file_content of @{call.name} by hand"
            proposal.refuse(call.stack[-1], message)
    for span, symbols in wanted.items():
        labels = {x: workspace.spell(modules[x], MODULE_FILE) or modules[x] for x in symbols}
        loads = "".join(sorted(f'load("{label}", "{x}")\n' for x, label in labels.items()))
        proposal.edits += _prefixed(editors, span, loads)
        proposal.count += len(symbols)
    return {symbol: modules[symbol] for symbols in wanted.values() for symbol in symbols}


def _argument(editors: Editors, stack: tuple[Span, ...]) -> Span | None:
    """The value in the innermost call that writes the keyword. Others pass it on in `**`."""
    for span in reversed(stack):
        call = editors[span.path].tree.at(span)
        for each in call.arguments if isinstance(call, syntax.Call) else ():
            if each.keyword == "build_file_content":
                return Span(span.path, each.value.start, each.value.end)
    return None


def _prefixed(editors: Editors, span: Span, loads: str) -> list[Edit]:
    editor, (path, start, end) = editors[span.path], span
    literal, node = literal_code(loads, tall=False), editor.tree.at(span)
    if not isinstance(node, syntax.String) or editor.text[start] in "rR":
        is_plain = isinstance(node, syntax.String | syntax.Name | syntax.Call)
        code = editor.text[start:end] if is_plain else f"({editor.text[start:end]})"
        return [Edit(span, f"{literal} + {code}")]
    if editor.text.startswith(('"""', "'''"), start):
        return [Edit.insert(path, start + 3, loads.replace("\n", line_ending(editor.text, start)))]
    return [Edit.insert(path, start + 1, loads.replace('"', '\\"').replace("\n", "\\n"))]
