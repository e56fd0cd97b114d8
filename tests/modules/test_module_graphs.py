import pytest

from tests.modules.comparison import differences
from tests.support.bazel import real_bazel


@pytest.mark.bazel
@pytest.mark.parametrize(("release", "seeds"), [(8, range(6)), (9, range(24, 40))])
def test_generated_module_graphs_are_seen_as_bazel_sees_them(root, release, seeds):
    with real_bazel(root, release=release) as bazel:
        for seed in seeds:
            assert differences(bazel, seed) == [], f"seed {seed}"
