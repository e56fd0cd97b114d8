"""Builds a workspace without buildgraph: Python runs its BUILD files, and tsc its rules."""

import json
import posixpath
import shutil
import subprocess
from contextlib import contextmanager
from graphlib import CycleError, TopologicalSorter
from pathlib import Path

from tests.judge.typescript.workspaces import PACKAGES

TSC = shutil.which("tsc")


class Broken(Exception):
    pass


def read_rules(root):
    """By label. A file's label has become its path."""
    packages = {x.parent.relative_to(root).as_posix().strip(".") for x in root.rglob("BUILD")}
    rules = {}
    for package in packages:
        rules |= _rules_of(root, package, packages)
    for label, rule in rules.items():
        if any(x.partition(":")[0] != label.partition(":")[0] for x in rule["srcs"]):
            raise Broken(f"{label} has a source of another package")
        for key in "srcs", "deps":
            rule[key] = [x if x in rules else _file(root, x, packages) for x in rule[key]]
    return rules


def _owner(path, packages):
    return max((x for x in packages if not x or path.startswith(x + "/")), key=len)


def _file(root, label, packages):
    package, _, name = label[2:].partition(":")
    path = posixpath.join(package, name)
    if not (root / path).is_file() or _owner(path, packages) != package:
        raise Broken(f"no such target: {label}")
    return path


def _rules_of(root, package, packages):
    rules = {}

    def label(text):
        if not text.startswith("//"):
            return f"//{package}:{text.removeprefix(':')}"
        return text if ":" in text else f"{text}:{posixpath.basename(text)}"

    def declare(name, srcs=(), deps=(), src=None, tsconfig=None, **_):
        rules[label(name)] = {
            "srcs": [label(x) for x in ([src] if src else srcs)],
            "deps": [label(x) for x in deps],
            "tsconfig": tsconfig and label(tsconfig),
        }

    def glob(include, exclude=(), **_):
        def matches(patterns):
            return {x.relative_to(root) for p in patterns for x in (root / package).glob(p)}

        paths = sorted(x.as_posix() for x in matches(include) - matches(exclude))
        return [x.removeprefix(package + "/") for x in paths if _owner(x, packages) == package]

    def link(name):
        for each in PACKAGES:
            declare(f"{name}/{each}")

    names = dict.fromkeys(["load", "package", "exports_files"], lambda *_, **__: None)
    names |= {"ts_project": declare, "ts_config": declare, "glob": glob}
    names["npm_link_all_packages"] = link
    for macros in root.rglob("*.bzl"):
        exec(macros.read_text(), names)
    exec((root / package / "BUILD").read_text(), names)
    return rules


def _actions(root):
    rules = read_rules(root)
    graph = {
        label: [*rule["deps"], *filter(None, [rule["tsconfig"]])] for label, rule in rules.items()
    }
    below = {}
    try:
        for label in TopologicalSorter(graph).static_order():
            below[label] = {label}.union(*(below[x] for x in graph.get(label, ())))
    except CycleError as error:
        raise Broken(f"a cycle: {error.args[1]}") from None
    for label, rule in rules.items():
        if rule["tsconfig"]:
            if rule["tsconfig"] not in rules:
                raise Broken(f"no such target: {rule['tsconfig']}")
            inputs = [x for each in below[label] for x in rules.get(each, {"srcs": [each]})["srcs"]]
            linked = (x for x in PACKAGES if f"//:node_modules/{x}" in below[label])
            yield {
                "label": label,
                "tsconfig": rules[rule["tsconfig"]]["srcs"][0],
                "srcs": rule["srcs"],
                "inputs": inputs,
                "installed": {f"node_modules/{x}/index.d.ts": PACKAGES[x] for x in linked},
            }


@contextmanager
def compiler():
    """Gives a function from a workspace's root to its errors. One process serves all calls."""
    script, library = Path(__file__).with_name("compile.js"), Path(TSC).resolve().parents[1]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen(["node", script, library], **pipes) as node:

        def errors(root):
            try:
                request = {"root": str(root), "rules": list(_actions(root))}
            except Broken as error:
                return [str(error)]
            print(json.dumps(request), file=node.stdin, flush=True)
            return json.loads(node.stdout.readline())

        yield errors
