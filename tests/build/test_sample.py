"""The sample, built for real. One copy goes through a whole story, so that builds are shared."""

import os
import re
import sys
from pathlib import Path

import pytest

from tests.support.bazel import real_bazel
from tests.support.tree import read_tree

OLD = "//third_party/gemmlowp:profiler"
SWAP = f"migrate --from {OLD} --to //profiler:instrumentation"
OPENCL = "//delegates/gpu/cl:opencl_test"
TESTS = 11


@pytest.fixture
def sample(cli, root):
    """Runs a command in a fresh sample, and checks its exit code."""

    def run(command, exit=0):
        result = cli(command)
        assert result.exit == exit, result.out + result.err
        return result

    run("sample .")
    return run


def assert_all_pass(summary):
    """Only the OpenCL test may be skipped, and where CI requires a device it fails instead."""
    passed = re.findall(r"^(//\S+) .*PASSED in [\d.]+s$", summary, re.MULTILINE)
    assert len({*passed, OPENCL}) == TESTS, summary
    assert OPENCL in passed or "BUILDGRAPH_REQUIRE_OPENCL" not in os.environ


def replace(path, old, new):
    text = path.read_text()
    assert old in text
    path.write_text(text.replace(old, new))


def test_it_is_written_with_its_migrations_and_over_nothing(sample, root):
    assert len(list(root.glob("migrations/*.toml"))) == 5
    assert os.access(root / "gemm/benchmark_test.sh", os.X_OK)
    (root / "gemm/BUILD").write_text("# Mine.")
    before = read_tree(root)
    assert "not empty" in sample("sample .", exit=1).err
    sample("sample gemm/BUILD", exit=1)
    assert read_tree(root) == before


def test_only_the_old_profilers_own_test_uses_it_after_the_swap(sample):
    users = f"query rdeps {OLD} --depth 1"
    assert len(sample(users).out.split()) == 12
    sample(SWAP)
    assert sorted(sample(users).out.split()) == ["//third_party/gemmlowp:gemmlowp_test", OLD]
    sample("check")


@pytest.mark.slow
def test_it_passes_before_and_after_each_migration(sample, root):
    assert_all_pass(sample("test //...").out)
    assert "nothing to do" in sample("build //...").err
    (root / "gemm/pack.h").touch()
    rebuilt = re.findall(r"Compiling (\S+)", sample("build //...").err)
    assert sorted(rebuilt) == ["gemm/gemm.cc", "gemm/pack.cc"]

    sample(f"{SWAP} --test")
    assert_all_pass(sample("test //...").out)
    for migration in sorted(root.glob("migrations/*.toml")):
        sample(f"migrate {migration.stem}")
        assert_all_pass(sample("test //...").out)


@pytest.mark.slow
def test_it_passes_with_the_profiler_on_and_without_gl(sample):
    flags = "--config=profile --config=no_gl"
    assert_all_pass(sample(f"test //... {flags}").out)
    sample(SWAP)
    assert_all_pass(sample(f"test //... {flags}").out)


@pytest.mark.slow
def test_the_profiler_is_clean_under_thread_sanitizer(sample):
    sample(SWAP)
    sample("test --config=tsan //profiler:profiler_test //gemm:gemm_test_float")


@pytest.mark.slow
def test_a_broken_kernel_fails_its_test_and_a_missing_device_skips_it(
    sample, root, tmp_path, monkeypatch
):
    has_device = "PASSED" in sample(f"test {OPENCL}").out
    if sys.platform == "linux" and "avx2" in Path("/proc/cpuinfo").read_text():
        replace(root / "gemm/kernel_avx2.cc", "_mm256_fmadd_ps", "_mm256_fmsub_ps")
        assert "1 test passes, 1 fails" in sample("test //gemm:gemm_test", exit=1).out
    replace(root / "gemm/kernel_portable.cc", "sums[j] +=", "sums[j] -=")
    assert "2 fail" in sample("test //gemm:gemm_test", exit=1).out

    if has_device:
        replace(root / "delegates/gpu/cl/gemm.cl", "k < GROUP", "k < GROUP - 1")
        assert "FAILED" in sample(f"test {OPENCL}", exit=1).out

    no_drivers = f"test {OPENCL} '--test_env=OCL_ICD_VENDORS={tmp_path}'"
    monkeypatch.setenv("BUILDGRAPH_REQUIRE_OPENCL", "1")
    assert "FAILED" in sample(no_drivers, exit=1).out
    monkeypatch.delenv("BUILDGRAPH_REQUIRE_OPENCL")
    assert "SKIPPED: no OpenCL" in sample(no_drivers).out


@pytest.mark.bazel
def test_bazel_passes_before_and_after_the_swap(sample, root):
    with real_bazel(root) as bazel:
        assert_all_pass("\n".join(bazel.lines("test", "//...", "--test_output=errors")))
        sample(SWAP)
        assert_all_pass("\n".join(bazel.lines("test", "//...", "--test_output=errors")))
