"""A new file of module extensions, for what `use_repo_rule` cannot say or says at great length."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Mapping
from typing import Any

from buildgraph.edit.starlark.editors import Editors
from buildgraph.edit.starlark.loads import Symbol, in_order, load_code, loads_of
from buildgraph.edit.starlark.text import reindent
from buildgraph.loading.files import is_file, join
from buildgraph.loading.labels import folder_of
from buildgraph.loading.repositories.calls import Call
from buildgraph.migrate.modules.comments import Comments
from buildgraph.migrate.modules.module_text import call_code
from buildgraph.migrate.modules.selection import ConversionPlan
from buildgraph.starlark import syntax

MOST_INLINED = 20
"""A macro that declares more repositories than this is kept."""


class OwnExtensions:
    def __init__(self, plan: ConversionPlan, editors: Editors) -> None:
        self._plan, self._editors = plan, editors
        workspace = plan.workspace
        self.package = "//third_party" if workspace.build_file("//third_party") else "//"
        name = "extensions.bzl"
        while is_file(workspace.files, join(folder_of(self.package), name)):
            name = f"more_{name}"
        self.label, self.path = f"{self.package}:{name}", join(folder_of(self.package), name)
        self._symbols: dict[tuple[str, str], str] = {}
        self._bodies: dict[str, str] = {}

    def add(
        self, stem: str, file: str, symbol: str, given: Mapping[str, Any], comments: Comments
    ) -> str:
        """An extension that makes one call. Gives its name."""
        local = self._symbols.get((file, symbol), symbol)
        while (file, symbol) not in self._symbols and local in self._symbols.values():
            local += "_"
        self._symbols[file, symbol] = local
        name = "".join(c if c.isalnum() else "_" for c in stem) + "_extension"
        while name in self._bodies:
            name += "_"
        self._bodies[name] = call_code(local, given, comments)
        return name

    def kept_macros(self, converted: Mapping[str, Call]) -> Iterator[tuple[str, str, list[Call]]]:
        """The file, name and calls of each long macro that only declares some of these."""
        plan, groups = self._plan, defaultdict(list)
        for call in plan.calls:
            # An extension sees no existing rule, so a macro that asks is never portable.
            if call.function != "Label":
                groups[call.stack[0]].append(call)
        editor = self._editors[plan.main.workspace_file]
        loads = loads_of(editor.tree.file)
        for span, calls in groups.items():
            node = editor.tree.at(span)
            if len(calls) > MOST_INLINED and isinstance(node, syntax.Call) and not node.arguments:
                bound = [
                    (plan.sources.label(load.module.value), each.original.value)
                    for load in loads
                    for each in load.names
                    if load.start < span.start and each.local == editor.code(node.function)
                ]
                is_alone = bound and not plan.loaded_by(bound[-1][0])
                if is_alone and all(self._is_portable(call, converted) for call in calls):
                    yield *bound[-1], calls

    def _is_portable(self, call: Call, converted: Mapping[str, Call]) -> bool:
        """Whether the call means the same within an extension."""
        sources, given = self._plan.sources, call.given
        is_rule = call.source and not call.is_foreign and "repo_mapping" not in given
        files = [given.get("build_file", "//"), *given.get("patches", [])]
        is_same = all("//" in str(x) for x in files) and (
            not sources.binds or "//external:" not in str(given)
        )
        return bool(converted.get(call.name) is call and is_rule and is_same)

    def text(self) -> str:
        symbols = defaultdict(set)
        for (file, symbol), local in self._symbols.items():
            symbols[file].add(Symbol(local, symbol))
        loads = in_order({file: load_code(file, each) for file, each in symbols.items()})
        blocks = [
            '"""Module extensions that declare repositories of this workspace."""',
            "\n".join(loads),
        ]
        for name, body in self._bodies.items():
            blocks.append(f"def _{name}(_ctx):\n    {reindent(body, '', '    ')}")
            blocks.append(f"{name} = module_extension(implementation = _{name})")
        return "\n\n".join(blocks) + "\n" if self._bodies else ""
