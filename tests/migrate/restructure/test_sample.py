"""Moves in the sample, judged by a compiler and by Bazel."""

import pytest

from tests.support.bazel import real_bazel

HEADERS = r"""
[[step]]
op = "move"
pattern = '//math/gemm:(.*)\.h'
to = '//math/gemm:\1.hpp'
"""


@pytest.fixture
def moved_sample(cli, root):
    assert cli("sample .").exit == 0
    (root / "migrations/headers.toml").write_text(HEADERS)
    for command in [
        "move //gemm/... //math/gemm/...",
        "migrate headers",
        "move //math/gemm:thread_pool //base:threads --leave-alias",
    ]:
        result = cli(command)
        assert result.exit == 0, result.out + result.err
    assert not list(root.glob("math/gemm/*.h"))
    assert (root / "base/thread_pool.hpp").exists()


@pytest.mark.slow
@pytest.mark.usefixtures("moved_sample")
def test_its_tests_pass_afterwards(cli):
    result = cli("test //...")
    assert result.exit == 0, result.out + result.err
    assert "//math/gemm:" in result.out


@pytest.mark.bazel
@pytest.mark.usefixtures("moved_sample")
def test_bazel_builds_it_afterwards(root):
    (root / "WORKSPACE").touch()
    with real_bazel(root) as bazel:
        bazel.lines("build", "//workloads:all", "//math/gemm:thread_pool")
