"""What is stored since the first release: released/version_2, which must never be edited."""

import tomllib
from pathlib import Path

import pytest

from buildgraph.check import checks
from tests.support.tree import write_tree

RELEASED = Path(__file__).with_name("released")
FILES = {
    ".bazelversion": "8.0.0\n",
    "MODULE.bazel": 'bazel_dep(name = "fmt", version = "11.0.2")\n',
    "api/BUILD": 'cc_library(name = "api")\ncc_library(name = "idle")\n',
    "app/BUILD": """cc_library(name = "old", deps = ["//log"])
cc_library(name = "new", deps = ["//log", ":tool", "@nowhere//:x"])
py_binary(name = "tool", srcs = ["other.py"])
genrule(name = "copy", outs = ["b"], cmd = "cp $(location a) $@")
platform(name = "linux", constraint_values = ["@bazel_tools//platforms:linux"])
""",
    "app/other.py": "",
    "base/BUILD": 'cc_library(name = "log", visibility = ["//visibility:public"])\n',
}
STORED = {
    "buildgraph.toml": "buildgraph.toml",
    "buildgraph-baseline.toml": "baseline.toml",
    "log/BUILD": "forwarders.BUILD",
}


@pytest.fixture(autouse=True)
def _workspace(root):
    stored = {path: (RELEASED / "version_2" / name).read_bytes() for path, name in STORED.items()}
    write_tree(root, FILES | stored)


def test_the_baseline_accepts_every_finding_and_has_no_stale_entry(cli):
    assert cli("check")[:2] == (0, "")


def test_every_check_has_an_entry_in_some_released_baseline():
    baselines = (tomllib.loads(x.read_text("utf-8")) for x in RELEASED.glob("*/baseline.toml"))
    assert set().union(*baselines) >= {*checks.ALL}


def test_the_record_of_forwarders_allows_only_its_users(cli):
    shown = cli("check --no-baseline --select forwarder").out
    assert "//app:new is a new user" in shown
    assert "//app:old" not in shown


def test_the_public_api_counts_as_used(cli):
    assert cli("unused //api:all").out == "//api:idle\n"


def test_the_migrations_that_a_file_names_run_first(cli, root):
    (root / "WORKSPACE").write_text('register_toolchains("//api:all")\n')
    assert cli(f"migrate {RELEASED / 'version_2/migration.toml'}").exit == 0
    assert "//api:all" in (root / "MODULE.bazel").read_text()
