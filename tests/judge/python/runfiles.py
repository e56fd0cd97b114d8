"""Runs every library of a workspace as Bazel would, and prints each module's result as JSON.

It knows nothing of buildgraph. BUILD files are run as Python, and each library gets a folder with
only its own files and its dependencies', an `__init__.py` in every package, and its `imports`.
"""

import importlib
import json
import posixpath
import sys
import tempfile
import unittest.mock  # noqa: F401  It is loaded once, before any library can hide a part of it.
from pathlib import Path


def read_rules(root):
    rules = {}
    for build in root.rglob("BUILD"):
        folder = build.parent.relative_to(root).as_posix()

        def label(text, folder=folder):
            package, colon, name = (
                text if text[:2] == "//" else f"//{folder}:{text.lstrip(':')}"
            ).partition(":")
            return f"{package}:{name if colon else package.rpartition('/')[2]}"

        def py_library(name, srcs=(), deps=(), imports=(), folder=folder, label=label, **_):
            paths = [label(each)[2:].replace(":", "/") for each in srcs]
            roots = [posixpath.normpath(f"{folder}/{each}") for each in imports]
            rules[label(name)] = paths, list(map(label, deps)), roots

        ignored = dict.fromkeys(["package", "exports_files", "load"], lambda *_, **__: None)
        exec(build.read_text(), {"py_library": py_library, **ignored})
    return rules


def run_library(root, rules, label, scratch):
    closure = [label]
    for each in closure:
        closure += (dep for dep in rules[each][1] if dep not in closure)
    for path in {path for each in closure for path in rules[each][0]}:
        (scratch / path).parent.mkdir(parents=True, exist_ok=True)
        (scratch / path).write_bytes((root / path).read_bytes())
    for folder in [each for each in scratch.rglob("*") if each.is_dir()]:
        (folder / "__init__.py").touch()
    roots = [folder for each in closure for folder in rules[each][2]]
    sys.path[:0] = [str(scratch / folder) for folder in (*roots, "")]
    for path in rules[label][0]:
        top = next((f"{x}/" for x in rules[label][2] if path.startswith(f"{x}/")), "")
        name = path.removeprefix(top).removesuffix(".py").removesuffix("/__init__")
        module = importlib.import_module(name.replace("/", "."))
        yield module.ID, module.twin()


def main():
    root, results = Path(sys.argv[1]), {}
    rules, modules, search = read_rules(root), set(sys.modules), list(sys.path)
    for label in rules:
        with tempfile.TemporaryDirectory() as scratch:
            try:
                results.update(run_library(root, rules, label, Path(scratch)))
            except Exception as error:
                results["failure"] = f"{label}: {error!r}"
        sys.path[:] = search
        for name in set(sys.modules) - modules:
            del sys.modules[name]
    print(json.dumps(results))


if __name__ == "__main__":
    main()
