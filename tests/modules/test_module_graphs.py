import pytest

from tests.modules.comparison import differences
from tests.support.bazel import real_bazel


@pytest.mark.bazel
def test_generated_module_graphs_are_seen_as_bazel_9_sees_them(root):
    with real_bazel(root, release=9) as bazel:
        for seed in range(24):
            assert differences(bazel, seed) == [], f"python -m tests.modules {seed} 1"
