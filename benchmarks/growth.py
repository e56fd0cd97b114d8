"""Works whose cost could grow with the square of their input, and their workspaces."""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

Files = dict[str, str]
_OPEN = 'package(default_visibility = ["//visibility:public"])\n'


class Work(NamedTuple):
    title: str
    size: int
    """Of the smaller input. The larger is ten times that."""
    files: Callable[[int], Files]
    arguments: tuple[str, ...]
    exit_code: int = 0


def _library(name: str, deps: list[str], files: str = "hdrs", suffix: str = "h") -> str:
    entries = "".join(f'        "{label}",\n' for label in sorted(deps))
    listed = f"    deps = [\n{entries}    ],\n" if deps else ""
    return f'\ncc_library(\n    name = "{name}",\n    {files} = ["{name}.{suffix}"],\n{listed})\n'


def _one_long_list(size: int) -> Files:
    names = [f"part{n}" for n in range(size)]
    return {
        "lib/BUILD": _OPEN + "".join(_library(name, []) for name in names),
        **{f"lib/{name}.h": "" for name in names},
        "app/BUILD": _library("app", [f"//lib:{name}" for name in names], "srcs", "cc"),
        "app/app.cc": "",
    }


def _many_rules(size: int) -> Files:
    """Each has an unused dependency of its own, and one that all share."""
    names = [f"part{n}" for n in range(size)]
    users = (_library(name, ["//lib:part0", f"//lib:{name}"], "srcs", "cc") for name in names[1:])
    files = {"app/BUILD": "".join(users), **{f"app/{name}.cc": "" for name in names[1:]}}
    return _one_long_list(size) | files


def _chain(size: int) -> Files:
    """Each link includes the one before it, and has an unused dependency."""
    files, rules = {"lib/idle.h": ""}, [_library("idle", [])]
    for n in range(size):
        files[f"lib/link{n}.h"] = f'#include "lib/link{n - 1}.h"\n' if n else ""
        files[f"lib/spare{n}.h"] = ""
        deps = [":idle", f":spare{n}", *([f":link{n - 1}"] if n else [])]
        rules += [_library(f"link{n}", deps), _library(f"spare{n}", [])]
    return files | {"lib/BUILD": "".join(rules)}


def _functions(size: int) -> Files:
    body = "(int n) {\n  int sum = n;\n  { int count = sum; sum += count; }\n  return sum + n;\n}\n"
    source = "".join(f"int Run{n}{body}" for n in range(size))
    return {"lib/BUILD": _library("run", [], "srcs", "cc"), "lib/run.cc": source}


_FIX = ("check", "--select", "unused-dep", "--fix")
WORKS = (
    Work(
        "A tree move, with one list of labels",
        200,
        _one_long_list,
        ("move", "//lib/...", "//base/..."),
    ),
    Work("`--fix` of the unused dependencies of one target", 40, _one_long_list, _FIX),
    Work("`--fix` of the rules in one file", 200, _many_rules, _FIX),
    Work(
        "The dependency checks on a chain",
        200,
        _chain,
        ("check", "--select", "missing-dep,unused-dep"),
        exit_code=1,
    ),
    Work(
        "`rename_parameter` in the functions of one file",
        500,
        _functions,
        ("edit", "rename_parameter", "function=Run*", "from=n", "to=count"),
    ),
)
