"""The tags of Gazelle's `go_deps` that stand for calls of `go_repository`."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from buildgraph.migrate.modules.matching import patching
from buildgraph.migrate.modules.tags import Tag, Unconvertible, require_known

_DIRECTIVES = {
    "build_file_proto_mode": "proto",
    "build_naming_convention": "go_naming_convention",
    "build_file_name": "build_file_name",
}
_GAZELLE = ("build_extra_args", "build_file_generation")
_OTHERS = (
    "name", "importpath", "sum", "version", "replace", "patches", "patch_args", "build_directives",
    "build_external",
)  # fmt: skip


def is_as_required(given: Mapping[str, Any], required: Mapping[str, tuple[str, str]]) -> bool:
    """Whether go.mod gives the same module at the same version."""
    path = given.get("importpath")
    return required.get(str(path)) == (given.get("replace") or path, given.get("version"))


def go_tags(given: Mapping[str, Any], *, from_file: bool) -> list[Tag]:
    """The module itself, unless go.mod has it, and how its BUILD files are made and patched."""
    require_known(given)
    if others := [x for x in given if x not in (*_DIRECTIVES, *_GAZELLE, *_OTHERS)]:
        raise Unconvertible(f"go_deps has nothing for '{others[0]}'; give it 'version' and 'sum'")
    path = {"path": given.get("importpath")}
    if not all(map(given.get, ("importpath", "version", "sum"))):
        raise Unconvertible("go_deps needs its 'importpath', 'version' and 'sum'")
    if not from_file and given.get("replace", path["path"]) != path["path"]:
        raise Unconvertible(
            "only go.mod can replace a module, and it does not agree with WORKSPACE"
        )
    if (patches := patching(given)) is None:
        raise Unconvertible("go_deps takes only the workspace's own patches, and only -p for them")
    directives = [f"gazelle:{x} {given[key]}" for key, x in _DIRECTIVES.items() if key in given]
    made = {key: given.get(key) for key in _GAZELLE}
    made["directives"] = [*given.get("build_directives", ()), *directives]
    tags = {
        "module": {} if from_file else {key: given[key] for key in ("sum", "version")},
        "gazelle_override": {key: value for key, value in made.items() if value},
        "module_override": patches,
    }
    return [Tag(name, path | arguments) for name, arguments in tags.items() if arguments]
