"""Makes changes to generated Python workspaces, and has Python judge what buildgraph left."""

import json
import shutil
import subprocess
import sys
from pathlib import Path
from random import Random

from tests.judge.changes import MIGRATION
from tests.judge.python.changes import random_change
from tests.judge.python.workspaces import generate
from tests.judge.trial import Verdict, buildgraph
from tests.support.tree import read_tree, write_tree


def results(root):
    """By the ID of each module, the code that it reaches."""
    command = [sys.executable, "-IBS", Path(__file__).with_name("runfiles.py"), root]
    return json.loads(subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout)


def verdicts(scratch, seed, count, only=None):
    project, root = generate(seed), scratch / "workspace"

    def lay_out():
        shutil.rmtree(root, ignore_errors=True)
        write_tree(root, project.files)

    lay_out()
    before = results(root)
    assert len(before) == len(project.modules), f"workspace {seed} is broken: {before}"
    for number in range(count) if only is None else [only]:
        change = random_change(project, Random(f"{seed}/{number}"))
        lay_out()
        (scratch / MIGRATION).write_text(change.steps)
        command = [str(scratch / x) if x == MIGRATION else x for x in change.command]
        code, said = buildgraph(root, command)
        if read_tree(root) == project.files:
            outcome = "refused" if code else "nothing to do", said
        elif code and change.command[0] != "check":
            outcome = "refused, yet changed", said
        else:
            damage = _damage(change, before, results(root), said)
            outcome = "false proof" if damage else "held", said + damage
        yield Verdict(seed, number, change, *outcome)


def _damage(change, before, after, said):
    if "failure" in after:
        return "" if "code that was left" in said else after["failure"]
    if "delete" not in change.steps and after.keys() != before.keys():
        return f"modules {sorted(before.keys() - after.keys())} are gone"
    # A swap reaches other code on purpose, and a patch of the old module does not show in it.
    is_swap = "rename_symbol" in change.steps and not change.sound
    wrong = [] if is_swap else [key for key in after if after[key] != before[key]]
    return "".join(f"was {before[key]}, is {after[key]}" for key in wrong[:1])
