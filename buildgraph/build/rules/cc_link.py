"""Archives, shared libraries and executables.

As in Bazel, a binary links its libraries' archives, and a test loads each library as a shared
object unless `linkstatic` says otherwise. The difference shows: a shared object is loaded whole,
while an archive gives only the members that something refers to.
"""

from __future__ import annotations

import hashlib
import posixpath
import re
from collections.abc import Sequence

from buildgraph.build.actions import File, Library
from buildgraph.build.context import RuleContext
from buildgraph.build.toolchain import APPLE
from buildgraph.diagnostics import encode
from buildgraph.loading.labels import name_of

_is_shared = re.compile(r"\.(so(\.\d+)*|dylib)$").search


def is_prebuilt(file: File) -> bool:
    return file.path.endswith((".a", ".lo")) or bool(_is_shared(file.path))


def archive(context: RuleContext, objects: Sequence[str]) -> File:
    folder, name = posixpath.split(name_of(context.label))
    output = context.output(f"{context.package}:{posixpath.join(folder, f'lib{name}.a')}")
    # ar only ever adds to an archive, so an old one would keep the objects of removed sources.
    fresh = ["sh", "-c", 'rm -f "$0" && exec "$@"', output.path]
    command = [*fresh, *context.toolchain.archiver, "qcs", output.path, *objects]
    context.add_action(f"Archiving {output.short_path}", command, objects, [output.path])
    return output


def shared_library(context: RuleContext, objects: Sequence[str]) -> File:
    # The loader finds it by its name alone, so the name must be its own in the whole build.
    digest = hashlib.sha256(encode(context.label)).hexdigest()[:8]
    name = f"lib{re.sub(r'[^A-Za-z0-9]', '_', name_of(context.label))}_{digest}.so"
    output = File(f"{context.options.bin_folder}/_solib/{name}", f"_solib/{name}")
    _link(context, output, [*objects, "-shared", f"-Wl,-soname,{name}"], objects)
    return output


def link_program(
    context: RuleContext, output: File, objects: Sequence[str], own: Library
) -> list[File]:
    """Link an executable, or a `linkshared` binary. Gives the shared libraries that it loads."""
    mode = context.options.dynamic_mode
    dynamic = mode == "fully" or (mode == "default" and not context.value("linkstatic"))
    ordered = link_order(own)
    arguments, files = list(objects), []
    for library in ordered:
        built = (library.shared if dynamic else None) or library.archive
        for file in [built, *library.prebuilt] if built else library.prebuilt:
            files.append(file)
            arguments += _library_arguments(file, library.alwayslink)
    loaded = [file for file in files if _is_shared(file.path)]
    for folder in dict.fromkeys(posixpath.dirname(file.path) or "." for file in loaded):
        relative = posixpath.relpath(folder, posixpath.dirname(output.path))
        arguments += [
            "-Xlinker",
            "-rpath",
            "-Xlinker",
            f"{'@loader_path' if APPLE else '$ORIGIN'}/{relative}",
        ]
    if loaded and not APPLE:
        arguments.insert(0, "-Wl,--no-as-needed")
    if context.value("linkshared"):
        arguments.append("-shared")
    if context.has_feature("fully_static_link"):
        arguments.append("-static")
    arguments += [option for library in ordered for option in library.linkopts]
    scripts = [path for library in ordered for path in library.linker_inputs]
    _link(context, output, arguments, [*objects, *(file.path for file in files), *scripts])
    return loaded


def link_order(root: Library) -> list[Library]:
    """Every library before those that it depends on, and otherwise in the order of `deps`."""
    finished = []
    seen = {root}
    stack = [(root, reversed(root.dependencies))]
    while stack:
        library, remaining = stack[-1]
        if dependency := next((each for each in remaining if each not in seen), None):
            seen.add(dependency)
            stack.append((dependency, reversed(dependency.dependencies)))
        else:
            finished.append(library)
            stack.pop()
    return finished[::-1]


def _library_arguments(file: File, alwayslink: bool) -> list[str]:
    if _is_shared(file.path):
        # By its name, not its path: a library without a soname would be recorded with the path.
        folder, name = posixpath.split(file.path)
        return [file.path] if APPLE else [f"-L{folder or '.'}", f"-l:{name}"]
    if not alwayslink and not file.path.endswith(".lo"):
        return [file.path]
    if APPLE:
        return ["-Xlinker", "-force_load", file.path]
    return ["-Wl,--whole-archive", file.path, "-Wl,--no-whole-archive"]


def _link(
    context: RuleContext, output: File, arguments: Sequence[str], inputs: Sequence[str]
) -> None:
    command = [*context.compiler(cxx=True).command, "-o", output.path, *arguments]
    command += [*context.options.linkopts, *context.toolchain.runtime_libraries()]
    context.add_action(f"Linking {output.short_path}", command, inputs, [output.path])
