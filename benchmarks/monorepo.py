"""Writes a seeded monorepo of any size, which Bazel loads with no network."""

from __future__ import annotations

import random
from pathlib import Path

from tests.support.bazel import REPOSITORIES

OLD, NEW = "//vendor/timing", "//base/clock"
_PACKAGES_IN_A_TEAM = 100
_LIBRARIES = 8
_OPEN = 'package(default_visibility = ["//visibility:public"])\n\n'
_MACRO = f"""def component(name, deps, timed = False):
    native.cc_library(name = name, deps = deps + (["{OLD}"] if timed else []))
    native.cc_test(name = name + "_test", srcs = [name + "_test.cc"], deps = [name])
"""
_SHARED = {
    "WORKSPACE": "".join(
        f'local_repository(name = "{r}", path = "stubs/{r}")\n' for r in REPOSITORIES
    ),
    ".bazelignore": "stubs\n",
    **{
        f"stubs/{name}/{path}": text
        for name, files in REPOSITORIES.items()
        for path, text in {"WORKSPACE": "", **files}.items()
    },
    "base/BUILD": _OPEN + 'cc_library(name = "base")\n\n'
    'config_setting(\n    name = "debug",\n    values = {"compilation_mode": "dbg"},\n)\n',
    "base/component.bzl": _MACRO,
    "base/clock/BUILD": _OPEN + 'cc_library(name = "clock")\n',
    "vendor/timing/BUILD": _OPEN + 'cc_library(name = "timing")\n',
}


def folder(number: int) -> str:
    return f"team{number // _PACKAGES_IN_A_TEAM}/part{number}"


def write(root: Path, packages: int) -> None:
    """Each package has ten rules, and every tenth uses `OLD`, in one of four ways in turn."""
    rng = random.Random(packages)
    files = _SHARED | {f"{folder(n)}/BUILD": _build_file(n, rng) for n in range(packages)}
    write_files(root, files)


def write_files(root: Path, files: dict[str, str]) -> None:
    for path, text in files.items():
        (root / path).parent.mkdir(parents=True, exist_ok=True)
        (root / path).write_text(text)


def _build_file(number: int, rng: random.Random) -> str:
    way = "" if number % 10 else ("list", "variable", "select", "macro")[number // 10 % 4]
    variable, branch = (OLD if way == this else "//base" for this in ("variable", "select"))
    sums = {
        1: " + SHARED",
        2: f' + select({{\n        "//base:debug": ["{branch}"],\n'
        '        "//conditions:default": [],\n    })',
    }
    text = f'load("//base:component.bzl", "component")\n\n{_OPEN}SHARED = ["{variable}"]\n\n'
    for library in range(_LIBRARIES):
        others = rng.sample(range(max(0, number - 500), number), min(number, 3))
        labels = [f"//{folder(other)}:unit{rng.randrange(_LIBRARIES)}" for other in others]
        labels += [OLD] if way == "list" and not library else []
        entries = "".join(f'        "{label}",\n' for label in sorted(labels))
        text += (
            f'cc_library(\n    name = "unit{library}",\n    srcs = ["unit{library}.cc"],\n'
            f'    hdrs = ["unit{library}.h"],\n'
            f"    deps = [\n{entries}    ]{sums.get(library, '')},\n)\n\n"
        )
    timed = "    timed = True,\n" if way == "macro" else ""
    return text + f'component(\n    name = "main",\n{timed}    deps = [":unit0"],\n)\n'


def write_sources(root: Path, packages: int) -> None:
    """The empty source files, without which `check` has a finding for each."""
    names = [f"unit{n}.{suffix}" for n in range(_LIBRARIES) for suffix in ("cc", "h")]
    for number in range(packages):
        for name in (*names, "main_test.cc"):
            (root / folder(number) / name).touch()
