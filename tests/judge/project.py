"""A generated workspace: its files, and the facts that say which changes to it are sound."""

import json
from dataclasses import dataclass, field

PUBLIC = ["//visibility:public"]


class Code(str):
    """A Starlark expression, where a value would be quoted."""


def starlark(value):
    if isinstance(value, Code | bool):
        return str(value)
    if isinstance(value, list):
        return f"[{', '.join(map(starlark, value))}]"
    return json.dumps(value)


def call(function, **arguments):
    lines = (f"    {k} = {starlark(v)},\n" for k, v in arguments.items() if v not in (None, []))
    return f"{function}(\n{''.join(lines)})"


@dataclass
class Thing:
    """A target or a file. Things of one role can stand in for each other, as far as Bazel goes."""

    label: str
    role: str

    @property
    def folder(self):
        return self.label.partition("//")[2].partition(":")[0]

    @property
    def name(self):
        return self.label.partition(":")[2]

    @property
    def is_file(self):
        return "." in self.name


@dataclass
class BuildFile:
    folder: str
    default_visibility: list | None = None
    loads: dict = field(default_factory=dict)
    statements: list = field(default_factory=list)

    def label(self, name):
        return f"//{self.folder}:{name}"

    def load(self, file, *symbols):
        self.loads.setdefault(file, set()).update(symbols)

    def add(self, statement):
        self.statements.append(statement)

    def text(self):
        loads = [
            f"load({', '.join(map(starlark, [file, *sorted(symbols)]))})"
            for file, symbols in sorted(self.loads.items())
        ]
        parts = ["\n".join(loads)] if loads else []
        if self.default_visibility:
            parts.append(f"package(default_visibility = {starlark(self.default_visibility)})")
        return "\n\n".join([*parts, *self.statements]) + "\n"


@dataclass
class Project:
    folders: list
    """The packages that hold libraries and programs."""
    files: dict = field(default_factory=dict)
    builds: dict = field(default_factory=dict)
    workspace: list = field(default_factory=lambda: ['workspace(name = "judged")'])
    rc: list = field(default_factory=list)
    things: list = field(default_factory=list)
    libraries: list = field(default_factory=list)

    def package(self, folder):
        return self.builds.setdefault(folder, BuildFile(folder))

    def of_role(self, *roles):
        return [thing for thing in self.things if thing.role in roles]

    def tree(self):
        return {
            **self.files,
            **{f"{folder}/BUILD": build.text() for folder, build in self.builds.items()},
            "WORKSPACE": "\n\n".join(self.workspace) + "\n",
            ".bazelrc": "\n".join(self.rc) + "\n",
        }
