"""A short run of the judge of Java. `python -m tests.judge.java` makes long ones."""

import shutil
from collections import Counter

import pytest

from tests.judge.java.javac import BuildFailure, javac
from tests.judge.java.trial import verdicts
from tests.judge.trial import FAULTS
from tests.support.tree import write_workspace

pytestmark = [pytest.mark.slow, pytest.mark.skipif(not shutil.which("javac"), reason="no javac")]


@pytest.fixture(scope="module")
def compiler(tmp_path_factory):
    with javac(tmp_path_factory.mktemp("javac")) as started:
        yield started


def test_what_is_proved_compiles_and_runs_as_before(compiler, tmp_path):
    found = [each for seed in range(4) for each in verdicts(compiler, tmp_path, seed, 10)]
    assert [str(each) for each in found if each.result in FAULTS] == []
    sound = Counter(each.result for each in found if each.change.sound)
    assert sound["held"] >= sound.total() * 0.85
    assert "refused" in {each.result for each in found if not each.change.sound}


def test_the_judge_wants_direct_dependencies(compiler, root):
    rule = 'java_library(name = "{0}", srcs = ["{0}.java"], deps = {1})\n'
    build = rule.format("A", []) + rule.format("B", [":A"]) + rule.format("C", [":B"])
    sources = {"A.java": "class A {}", "B.java": "class B {}", "C.java": "class C { A a; }"}
    write_workspace(root, {"BUILD": build, **sources})
    with pytest.raises(BuildFailure, match="no direct dependency for A"):
        compiler.results(root)
