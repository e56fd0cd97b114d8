"""Short runs of the judge. `python -m tests.judge` makes long ones."""

from collections import Counter

import pytest

from tests.judge.trial import FAULTS, Judge
from tests.support.bazel import real_bazel

pytestmark = pytest.mark.bazel


def _verdicts(root, seeds, **options):
    with real_bazel(root) as bazel:
        judge = Judge(bazel, root.parent)
        verdicts = [each for seed in seeds for each in judge.verdicts(seed, 20, **options)]
    assert [str(each) for each in verdicts if each.result in FAULTS] == []
    return verdicts


def test_what_is_proved_builds_and_passes_as_before(root):
    verdicts = _verdicts(root, range(3))
    sound = Counter(each.result for each in verdicts if each.change.sound)
    assert sound["refused"] <= sound.total() * 0.05
    assert sound["held"] >= sound.total() * 0.8
    assert "refused" in {each.result for each in verdicts if not each.change.sound}


def test_so_does_what_is_split_merged_inlined_or_created(root):
    results = Counter(each.result for each in _verdicts(root, [0], reshaping=True))
    assert results["held"] >= 10


def test_so_does_what_is_cleaned_up(root):
    results = Counter(each.result for each in _verdicts(root, [0], cleaning=True))
    assert results["held"] >= 8


def test_a_spoilt_proposal_is_refused(root):
    results = Counter(each.result for each in _verdicts(root, range(3, 5), mutants=3))
    assert results["mutant refused"] >= 50
