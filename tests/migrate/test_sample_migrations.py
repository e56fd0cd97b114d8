"""The sample's five migrations, each alone and all together."""

import shutil

import pytest

from buildgraph import bundled
from tests.support.tree import read_tree

NAMES = sorted(path.stem for path in (bundled.folder("migrations") / "sample").iterdir())
CHOICES = [*([name] for name in NAMES), NAMES, NAMES[::-1]]
EFFECTS = {
    "clock-read": ("linalg/trmm.c", "volatile", "linalg_clock_read()"),
    "delete-opencl-timer": ("delegates/gpu/cl/BUILD", "opencl_timer", "kernel_timer"),
    "profiler": ("gemm/gemm.cc", "ScopedProfilingLabel", "Shape %dx%dx%d"),
    "retire-no-gl": ("delegates/gpu/cl/BUILD", "select(", ":gl_interop"),
    "workload-details": ("workloads/softmax_workload.cc", "desc,", "SoftmaxWorkload_Construct"),
}


@pytest.fixture(params=CHOICES, ids=" ".join)
def migrated(request, cli):
    assert cli("sample .").exit == 0
    for name in request.param:
        result = cli(["migrate", name])
        assert result.exit == 0, result.err
    return request.param


def test_they_apply_once(migrated, cli, root):
    files = read_tree(root)
    for name in migrated:
        path, gone, there = EFFECTS[name]
        assert gone not in files[path]
        assert there in files[path]
        assert cli(["migrate", name, "--check"]).exit == 0


@pytest.mark.slow
@pytest.mark.skipif(not shutil.which("c++"), reason="needs a C++ compiler")
def test_the_tests_pass_afterwards(migrated, cli):
    flags = ["--config=profile"] if len(migrated) > 1 and migrated != NAMES else []
    result = cli(["test", *flags, "//..."])
    assert result.exit == 0, result.out + result.err
