"""A short run of the judge. `python -m tests.judge.typescript` makes long ones."""

from collections import Counter

import pytest

from tests.judge.typescript.compiler import TSC, compiler
from tests.judge.typescript.trial import FAULTS, verdicts
from tests.judge.typescript.workspaces import Project
from tests.support.tree import write_tree

pytestmark = [pytest.mark.slow, pytest.mark.skipif(not TSC, reason="tsc is not installed")]


def test_what_is_proved_compiles(root):
    with compiler() as errors:
        found = [each for seed in range(6) for each in verdicts(errors, root, seed, 10)]
    assert [str(each) for each in found if each.result in FAULTS] == []
    results = Counter((each.change.sound, each.result) for each in found)
    assert results[True, "held"] >= 20
    assert results[True, "refused"] <= 2
    assert results[False, "refused"]


def test_the_judge_sees_a_missing_dependency(root):
    files = Project(0).tree()
    write_tree(root, {x: text.replace("    deps =", "    data =") for x, text in files.items()})
    with compiler() as errors:
        assert any("Cannot find module" in each for each in errors(root))
