"""A short run of Go's judge. `python -m tests.judge.go` makes long ones."""

import shutil
from collections import Counter
from random import Random

import pytest

from tests.judge.go.trial import FAULTS, problems, verdicts
from tests.judge.go.workspaces import workspace

pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(not shutil.which("go"), reason="go is not on PATH"),
]


def test_what_is_proved_builds_and_prints_as_before(tmp_path):
    found = [each for seed in range(3) for each in verdicts(tmp_path, seed, 15)]
    assert [str(each) for each in found if each.result in FAULTS] == []
    results = Counter(each.result for each in found)
    assert results["held"] >= 15
    assert results["refused"] >= 3


def test_the_judge_sees_a_lost_dependency_and_a_lost_file(tmp_path):
    root, (_, packages) = tmp_path / "workspace", workspace(Random(0))
    list(verdicts(tmp_path, 0, 0))
    build = root / "cmd/BUILD"
    build.write_text(build.read_text().replace("deps", "data"))
    assert "//cmd:cmd imports" in problems(root)
    for package in packages:
        (root / package.folder / f"{package.units[0].lower()}.go").write_text(
            f"package {package.name}\n"
        )
    assert "undefined" in problems(root) or "not used" in problems(root)
