"""Generated changes, landed in random allowed orders. LANDING_SEEDS sets how many are tried."""

import json
import os
import re
from random import Random

import pytest

from buildgraph.graph.walk import reachable
from buildgraph.loading.workspace import Workspace
from tests.support.git import commit
from tests.support.landing import Lander, in_any_order, rule
from tests.support.tree import read_tree

SEEDS = int(os.environ.get("LANDING_SEEDS", "6"))
SWAP = [
    {"op": "replace_dep", "from": "//lib:l0", "to": "//next"},
    {"op": "replace_include", "from": "lib/l0.h", "to": "next/next.h"},
    {"op": "delete", "target": "//lib:l0", "file": "lib/l0.h"},
]
COMMANDS = [
    "move //lib/... //base/lib/...",
    "migrate changes/swap.toml",
    "move //lib:l0 //base:core",
    "move lib/l0.h lib/zero.h",
    "migrate changes/both.toml",
    "check --select missing-dep,unused-dep --fix",
]


def generated(random):
    """Libraries that include any header in reach, directly or not, some of them through a macro."""
    files = {"MODULE.bazel": "", "next/next.h": "#pragma once\n", "lib/BUILD": ""}
    files["next/BUILD"] = rule("cc_library", "next", hdrs=["next.h"])
    files["lib/defs.bzl"] = "def library(**values):\n    native.cc_library(**values)\n"
    files["CODEOWNERS"] = "* @core\n" + "".join(f"/p{n}/ @team{n % 3}\n" for n in range(8))
    files["CODEOWNERS"] += random.choice(["", "BUILD @build\n", "*.h @headers\n"])
    for name, steps in (
        ("swap", SWAP),
        ("both", [{"op": "move", "from": "//lib:l1", "to": "//base:l1"}, *SWAP]),
    ):
        tables = ("".join(f"{k} = {json.dumps(v)}\n" for k, v in x.items()) for x in steps)
        files[f"changes/{name}.toml"] = "".join(f"[[step]]\n{each}" for each in tables)
    deps = {}
    for number in range(8):
        folder, name = "lib" if number < 2 else f"p{number}", f"l{number}"
        own = random.sample(sorted(deps), min(len(deps), random.randint(1, 2)))
        seen = sorted(reachable(own, deps.get))
        deps[f"//{folder}:{name}"] = own
        sources = [f"{name}.cc"] * (number > 1)
        for path in f"{name}.h", *sources:
            used = (x[2:].replace(":", "/") for x in seen if random.random() < 0.6)
            lines = ["#pragma once"] * path.endswith("h") + [f'#include "{x}.h"' for x in used]
            files[f"{folder}/{path}"] = "".join(f"{line}\n" for line in lines)
        kind = "library" if number > 1 and random.random() < 0.3 else "cc_library"
        start = 'load("//lib:defs.bzl", "library")\n' * (kind == "library")
        start = files.get(f"{folder}/BUILD", start)
        own = [x.removeprefix(f"//{folder}") for x in sorted(own)]
        call = rule(kind, name, srcs=sources, hdrs=[f"{name}.h"], deps=own)
        files[f"{folder}/BUILD"] = start + "\n" * bool(start) + call
    return files


def assert_sandboxed_includes(root):
    """Each include names a file that the rule's dependencies give, as Bazel's sandbox demands."""
    workspace = Workspace(root)
    packages = workspace.packages()
    assert not [error for each in packages for error in each.errors]
    rules = {label: x for each in packages for label, x in each.rules.items()}
    for label, each in rules.items():
        inputs = reachable([label], lambda x: rules[x].dependencies() if x in rules else [])
        paths = {workspace.own_path(x) for x in inputs - rules.keys()}
        pending = [workspace.own_path(x) for x in each.dependencies() if x not in rules]
        read = reachable(pending, lambda x: re.findall(r'include "(.*)"', (root / x).read_text()))
        assert read <= paths, label


def land(cli, root, seed, builds):
    random, command = Random(seed), COMMANDS[seed % len(COMMANDS)]
    lander = Lander(cli, root, generated(random))
    whole = lander.whole(command)
    options = f"--split-by {random.choice(['owners', 'folder'])}"
    options += random.choice(["", " --max-files 12"]) * command.startswith("move")
    parts = lander.split(command, options)
    assert len(parts) >= 3 or not command.startswith("move"), lander.result.out
    again = random.randrange(2 * len(parts))
    for count, part in enumerate(order := list(in_any_order(parts, random))):
        if count == again:  # The rest is cut anew.
            commit(root, {})
            order[count + 1 :] = in_any_order(lander.split(command, options), random)
            continue
        lander.apply(part)
        builds()
    assert read_tree(root) == whole


@pytest.mark.parametrize("seed", range(SEEDS))
def test_every_state_is_sound_and_the_last_is_the_whole(cli, root, seed):
    def builds():
        assert (result := cli("check")).exit == 0, result.out
        assert_sandboxed_includes(root)

    land(cli, root, seed, builds)


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(SEEDS, SEEDS + len(COMMANDS)))
def test_every_state_compiles(cli, root, seed):
    def builds():
        assert (result := cli("build //...")).exit == 0, result.err

    land(cli, root, seed, builds)
