"""Cuts a change into parts, and lands them as a reviewer would."""

import json
import shutil
import subprocess
import sys

from tests.support.git import commit, git
from tests.support.tree import read_tree

PUBLIC = 'visibility = ["//visibility:public"]'


def rule(kind, name, **values):
    lines = "".join(f"    {key} = {json.dumps(value)},\n" for key, value in values.items() if value)
    return f'{kind}(\n    name = "{name}",\n{lines}    {PUBLIC},\n)\n'


def logging_workspace():
    """`b` has the header only through `a`."""
    return {
        "MODULE.bazel": "",
        ".github/CODEOWNERS": "* @x/core\n/a/ @x/alpha\n/b/ @x/beta\n",
        "log/BUILD": rule("cc_library", "log", hdrs=["log.h"]),
        "log/log.h": "inline int level() { return 0; }\n",
        "a/BUILD": rule("cc_library", "a", srcs=["a.cc"], deps=["//log"]),
        "a/a.cc": '#include "log/log.h"\n',
        "b/BUILD": rule("cc_test", "b", srcs=["b.cc"], deps=["//a"]),
        "b/b.cc": '#include "log/log.h"\nint main() { return level(); }\n',
    }


def run_python(root, module):
    command = [sys.executable, "-B", "-m", module]
    done = subprocess.run(command, cwd=root, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout


class Lander:
    def __init__(self, cli, root, files):
        self.cli, self.root, self.out = cli, root, root.parent / "parts"
        commit(root, files)

    def whole(self, command):
        """The files after the unsplit change, which is then taken back."""
        result = self.cli(command)
        assert result.exit == 0, result.err
        files = read_tree(self.root)
        self.reset()
        return files

    def reset(self):
        git(self.root, "reset", "-q", "--hard")
        git(self.root, "clean", "-qfd")

    def split(self, command, options="--split-by folder"):
        shutil.rmtree(self.out, ignore_errors=True)
        before = read_tree(self.root)
        self.result = self.cli(f"{command} {options} --out {self.out}")
        assert self.result.exit == 0, self.result.err
        assert read_tree(self.root) == before
        return json.loads((self.out / "index.json").read_text())["parts"]

    def apply(self, *parts, command="apply"):
        for part in parts:
            git(self.root, command, self.out / part["patch"])


def in_any_order(parts, random):
    landed = set()
    while ready := [
        x for x in parts if x["number"] not in landed and landed.issuperset(x["prerequisites"])
    ]:
        landed.add((part := random.choice(ready))["number"])
        yield part
