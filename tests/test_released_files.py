"""Settings and baselines that users have stored must open in every later release.

Never edit a file under released/. A new key gets a new folder there.
"""

import tomllib
from pathlib import Path

import pytest

from tests.support.tree import write_tree

RELEASED = Path(__file__).with_name("released") / "version_1"
BASELINE = "tools/baseline.toml"
FAULTS = """load(":defs.bzl", "UNUSED")
config_setting(name = "never", define_values = {"a": "1"}, values = {"define": "a=2"})
filegroup(name = "absent", srcs = ["//nowhere", "//lib:nothing", "no file é.txt"])
filegroup(name = "twice", srcs = ["BUILD", "BUILD"])
filegroup(name = "ring", srcs = [":round"])
filegroup(name = "round", srcs = [":ring"])
filegroup(name = "nosy", srcs = ["//lib:inner", "//lib:fake", "//lib:old"])
filegroup(name = "forbidden", srcs = ["@near//:near"])
filegroup(name = "low", srcs = ["//lib"])
filegroup(name = "dead", srcs = select({":never": ["BUILD"], "//conditions:default": []}))
cc_library(name = "lacking", srcs = ["lacking.cc"])
cc_library(name = "idle", srcs = ["idle.cc"], deps = ["//lib"])
"""
PUBLIC = 'package(default_visibility = ["//visibility:public"])\n'
FILES = {
    "faults/BUILD": FAULTS,
    "faults/defs.bzl": "\ufeffUNUSED = 1",
    "faults/lacking.cc": '#include "lib/lib.h"',
    "faults/idle.cc": "",
    "faults/unowned.cc": "",
    "lib/BUILD": PUBLIC
    + """cc_library(name = "lib", hdrs = ["lib.h"])
filegroup(name = "inner", visibility = ["//visibility:private"])
filegroup(name = "fake", testonly = True)
filegroup(name = "old", deprecation = "Use //lib:new.")
filegroup(name = "new")
""",
    "lib/lib.h": "",
    "broken/BUILD": 'fail("not yet")',
    "excluded/BUILD": 'fail("excluded")',
    "deleted/BUILD": 'fail("deleted")',
    "migrations/new.toml": '[[step]]\nop = "replace_dep"\nfrom = "//lib:old"\nto = "//lib:new"',
    "tools/stand_ins/web/defs.bzl": "def page(name):\n    native.filegroup(name = name + '_html')",
    "tools/test.sh": 'echo "$@" > arguments.txt',
    "vendor/near/BUILD": PUBLIC + 'filegroup(name = "near")',
    "vendor/near/WORKSPACE": "",
    "web/BUILD": 'load("@web//:defs.bzl", "page")\npage(name = "home")',
    "WORKSPACE": "",
}


@pytest.fixture(autouse=True)
def _workspace(root):
    stored = {"buildgraph.toml": "buildgraph.toml", BASELINE: "baseline.toml"}
    write_tree(
        root, FILES | {path: (RELEASED / name).read_bytes() for path, name in stored.items()}
    )


def test_the_baseline_accepts_a_finding_of_each_check_and_has_no_stale_entry(cli, root):
    assert cli("check")[:2] == cli("check --select all")[:2] == (0, "")
    shown = cli("check --select all --no-baseline").out
    for check in tomllib.loads((root / BASELINE).read_text("utf-8")).keys() - {"version"}:
        assert f"[{check}]" in shown


def test_the_settings_of_the_checks_apply(cli):
    shown = cli("check --no-baseline").out
    assert "It ships alone." in shown
    assert "[unused-load]" in shown
    assert "[layers]" not in shown
    assert "excluded" not in shown
    assert "The lowest layer stands alone." in cli("check --no-baseline --select layers").out


def test_the_settings_of_loading_apply(cli):
    assert cli("query '//web:all + @near//:all'").out == "//web:home_html\n@near//:near\n"
    assert "no such package" in cli("query //deleted:all").err
    assert "1,000,000" in cli("query //big:all", {"big/BUILD": 'X = "x" * 2000000'}).err


def test_the_settings_of_migrations_apply(cli, root):
    result = cli("migrate new --test")
    assert result.exit == 0, result.err
    assert "--config=ci" in (root / "arguments.txt").read_text()
