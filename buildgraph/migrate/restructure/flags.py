"""The compiler options and prefixes that name a folder from the root, such as `-Iold/include`."""

from __future__ import annotations

import re

from buildgraph.edit.starlark.editors import Editors
from buildgraph.edit.starlark.literals import strings_in
from buildgraph.loading.files import folders_above
from buildgraph.loading.labels import folder_of
from buildgraph.loading.model.attributes import Branches, Select, Value
from buildgraph.migrate.restructure.moves import Moves
from buildgraph.migrate.restructure.stages import Stages
from buildgraph.starlark import syntax

_PREFIXES = ("strip_include_prefix", "strip_import_prefix")
_option = re.compile(
    r"(?<!\S)(?P<flag>(?:[-/]I|-iquote|-isystem|-idirafter|-include) ?(?:\$\(\w+DIR\)/|\./)?)"
    r"(?P<path>[\w.+/-]+)"
)


def follow_folders(stages: Stages) -> None:
    respeller = _Respeller(stages.moves)
    if not (stages.moves.trees or stages.moves.repositories):
        return
    start, editors = stages.now, Editors(stages.now)
    paths = []
    for path in start.starlark_files():
        text = (start.read_text(path) or "").replace('"', " ").replace("'", " ")
        if respeller.options(text) != text or re.search(r"strip_\w+_prefix\s*=\s*/", text):
            paths.append(path)
    for editor in map(editors.__getitem__, paths):
        for string, value in strings_in(editor.tree.file):
            parent = editor.tree.parent(string)
            keyword = parent.keyword if isinstance(parent, syntax.Argument) else ""
            if (new := respeller.value(value, keyword)) != value:
                editor.replace_string(string, new, sort=False)
    stages.apply(editors.edits())
    for package in start.packages(stages.now.differing(start) if stages.now is not start else []):
        for rule in package.rules.values():
            for name, value in rule.attrs.items():
                if (new := respeller.value(value, name)) != value:
                    stages.proposal.intent.expect(rule.label, name, new)


class _Respeller:
    def __init__(self, moves: Moves) -> None:
        self._moves = moves
        self._folders = folders_above(moves.files)

    def value(self, value: Value, attribute: str) -> Value:
        if type(value) is Select:
            return Select(tuple(self.value(part, attribute) for part in value.parts))
        if type(value) is Branches:
            choices = {key: self.value(each, attribute) for key, each in value.choices.items()}
            return value._replace(choices=choices)
        if isinstance(value, list):
            return [self.value(each, attribute) for each in value]
        if not isinstance(value, str):
            return value
        if attribute in _PREFIXES and value.startswith("/"):
            return "/" + self._path(value[1:])
        return self.options(value)

    def options(self, text: str) -> str:
        return _option.sub(lambda found: found["flag"] + self._path(found["path"]), text)

    def _path(self, path: str) -> str:
        top, name, *_ = [*path.split("/"), ""]
        if top == "external" and name in self._moves.repositories:
            return path.replace(f"external/{name}", f"external/{self._moves.repositories[name]}", 1)
        if (folder := path.rstrip("/")) in self._folders:
            return (folder_of(self._moves("//" + folder)) or ".") + path[len(folder) :]
        return self._moves.path(path)
