"""A short run of the judge of Python. `python -m tests.judge.python` makes long ones."""

from collections import Counter

import pytest

from tests.judge.python.trial import verdicts
from tests.judge.trial import FAULTS


@pytest.mark.slow
def test_what_is_proved_runs_as_before(tmp_path):
    found = [each for seed in range(5) for each in verdicts(tmp_path, seed, 10)]
    assert [str(each) for each in found if each.result in FAULTS] == []
    sound = Counter(each.result for each in found if each.change.sound)
    assert sound["refused"] <= sound.total() * 0.1
    assert sound["held"] >= sound.total() * 0.7
    assert "refused" in {each.result for each in found if not each.change.sound}
