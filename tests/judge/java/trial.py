"""Makes changes to generated Java workspaces, and has javac and the JVM judge what is left."""

import shutil
from random import Random

from tests.judge.changes import MIGRATION
from tests.judge.java.changes import random_change
from tests.judge.java.javac import BuildFailure
from tests.judge.java.workspaces import Project
from tests.judge.trial import Verdict, buildgraph
from tests.support.tree import read_tree, write_tree


def verdicts(javac, scratch, seed, count, only=None):
    project, root = Project(seed), scratch / "workspace"

    def lay_out(files):
        shutil.rmtree(root, ignore_errors=True)
        write_tree(root, files)

    lay_out(project.files)
    before = javac.results(root)
    for number in range(count) if only is None else [only]:
        change, spoilt = random_change(project, Random(f"{seed}/{number}"))
        lay_out(files := project.files | spoilt)
        (scratch / MIGRATION).write_text(change.steps)
        command = [str(scratch / x) if x == MIGRATION else x for x in change.command]
        code, said = buildgraph(root, command)
        assert code < 2 or not change.sound, said
        if read_tree(root) == files:
            outcome = "refused" if code else "nothing to do", said
        elif code and not spoilt:
            outcome = "refused, yet changed", said
        elif not (damage := _damage(javac, root, change, before)):
            outcome = "held", said
        elif "code that was left" in said or (spoilt and _leaves_findings(root)):
            outcome = "not claimed", said + damage
        else:
            outcome = "false proof", said + damage
        yield Verdict(seed, number, change, *outcome)


def _leaves_findings(root):
    return buildgraph(root, ["check", "--select", "missing-dep"])[0] == 1


def _damage(javac, root, change, before):
    try:
        after = javac.results(root)
    except BuildFailure as failure:
        return str(failure)
    is_kept = set(after) <= set(before) if "delete" in change.steps else after == before
    return "" if is_kept else f"the programs differ: {sorted(set(before) ^ set(after))}"
