"""Each `edit` line in the manual's table of buildozer's commands makes a change."""

import re

import pytest

from tests.support.manual import PROJECT

PAGE = (PROJECT / "docs/coming-from.md").read_text()
FILES = {
    "p/BUILD": """\
load(":defs.bzl", "OPTS")

cc_binary(name = "x", copts = OPTS, env = {"LANG": "C"}, tags = ["slow"], deps = [":old"])

cc_library(name = "old")

cc_library(name = "y")

config_setting(name = "arm", values = {"cpu": "arm"})
""",
    "p/defs.bzl": "OPTS = []\n",
    "q/BUILD": 'cc_library(name = "old", visibility = ["//visibility:public"])\n',
    "q/defs.bzl": "OPTS = []\n",
}


@pytest.mark.parametrize("line", re.findall(r"\| `buildgraph (edit [^`]+)`", PAGE))
def test_the_line_works(cli, root, line):
    result = cli(line, FILES)
    assert result.exit == 0, result.err
    assert (root / "p/BUILD").read_text() != FILES["p/BUILD"]
