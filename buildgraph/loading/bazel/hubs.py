"""What the stand-ins in rules/hubs learn of their lock files."""

from __future__ import annotations

from collections.abc import Mapping

from buildgraph.diagnostics import encode
from buildgraph.loading.bazel.analysis import Inert
from buildgraph.loading.bazel.context import evaluation, require_bzl_file
from buildgraph.loading.bazel.structs import Struct
from buildgraph.loading.evaluation.inputs import digest
from buildgraph.loading.labels import repository_of
from buildgraph.loading.managers.manager import Locked
from buildgraph.starlark.builtin import Builtins
from buildgraph.starlark.thread import Thread
from buildgraph.starlark.values import FALSE, TRUE, Object, from_unicode

FUNCTIONS = Builtins()
UNKNOWN = Inert("UNKNOWN")
"""A stand-in's symbol that has this value is opaque, as if the stand-in lacked it."""


@FUNCTIONS.add
def this_hub(thread: Thread) -> Struct:
    """Its `packages` are None if it has no lock file, or one that cannot be read."""
    require_bzl_file(thread, "this_hub")
    run = evaluation(thread)
    repository, locks = repository_of(run.label), run.evaluator.locks
    hub = locks.hub_of(repository)
    lock = hub and locks.read(hub).lock
    if not (hub and lock):
        run.guessed.update([repository] if hub else [])
        return Struct({"repository": f"@{repository}", "packages": None})
    cycles = locks.cycles(hub)
    fields = {
        "repository": f"@{repository}",
        "root": hub.paths[0].rpartition("/")[0],
        "options": hub.options,
        "links": lock.links,
        "packages": {x: _package(x, lock.packages, cycles) for x in lock.packages},
    }
    return Struct(_starlark(fields))


def _package(name: str, packages: Mapping[str, Locked], cycles: Mapping[str, list[str]]) -> Struct:
    """Packages may need each other, and targets may not. So for those of one `cycle`, `deps`
    are what any of them needs beyond it."""
    package, cycle = packages[name], cycles.get(name, [])
    needed = {dep for each in cycle or [name] for dep in packages[each].deps}
    fields = {
        "version": package.version,
        "pin": digest(encode(package.pin)).hex(),
        "folder": package.folder,
        "deps": sorted(dep for dep in needed - {name, *cycle} if dep in packages),
        "cycle": cycle,
    }
    return Struct(_starlark(fields))


def _starlark(value: object) -> Object:
    if isinstance(value, Mapping):
        return {from_unicode(key): _starlark(each) for key, each in value.items()}
    if isinstance(value, list | tuple):
        return list(map(_starlark, value))
    if isinstance(value, bool):
        return TRUE if value else FALSE
    return from_unicode(value) if isinstance(value, str) else value
