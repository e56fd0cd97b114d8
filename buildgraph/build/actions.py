"""What analysis makes of the graph: the actions to run, and what each target gives its users.

Paths are relative to the execution root, the folder in which every action runs. As in Bazel, it
holds the sources under their own names, other repositories under `external/`, and all that is
generated under `bazel-out/`.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

OUTPUT_FOLDER = "bazel-out"


def is_generated(path: str) -> bool:
    return path.startswith(OUTPUT_FOLDER + "/")


class File(NamedTuple):
    path: str
    short_path: str
    """Its path among runfiles, from the main repository's folder: `a/b` or `../repository/a/b`."""


class Compilation(NamedTuple):
    source: str
    headers: Mapping[str, str]
    """Every file that the source may include, with the label of the target that lists it."""


class Action(NamedTuple):
    label: str
    description: str
    command: Sequence[str]
    inputs: Sequence[str]
    outputs: Sequence[str]
    compilation: Compilation | None = None

    @property
    def title(self) -> str:
        return f"{self.label}: {self.description}"


class Interface(NamedTuple):
    """What compiling against a library takes, its dependencies' needs included."""

    headers: Mapping[str, str] = {}
    defines: Sequence[str] = ()
    search_paths: Sequence[tuple[str, str]] = ()
    """Each is a compiler's option and a folder."""


@dataclass(eq=False)
class Library:
    interface: Interface
    dependencies: Sequence[Library]
    linkopts: Sequence[str]
    linker_inputs: Sequence[str]
    prebuilt: Sequence[File]
    """The archives and shared libraries in its `srcs`."""
    archive: File | None = None
    shared: File | None = None
    alwayslink: bool = False


class Program(NamedTuple):
    executable: File
    args: Sequence[str] = ()
    env: Mapping[str, str] = {}

    @property
    def runfiles_folder(self) -> str:
        return self.executable.path + ".runfiles"


class Product(NamedTuple):
    """What a target gives to those that depend on it."""

    label: str
    files: Sequence[File] = ()
    runfiles: Sequence[File] = ()
    """What it needs at run time, a program's own executable included."""
    program: Program | None = None
    library: Library | None = None


@dataclass
class ActionGraph:
    actions: list[Action] = field(default_factory=list)
    """Each comes after those that make its inputs."""
    scripts: dict[str, str] = field(default_factory=dict)
    """Files to write before any action runs, with their text."""
    trees: dict[str, dict[str, str]] = field(default_factory=dict)
    """Folders of links to lay out before any action runs, with the target of each link."""
