"""What a package that does not load is taken to use."""

import pytest

from buildgraph.graph.references.broken import broken_packages

MACRO = 'def dep(name):\n    return "//lib" + ":" + name\n'


@pytest.mark.parametrize(
    ("text", "may_name", "may_use"),
    [
        ('["//lib:log"]', True, True),
        ('["//lib:%s" % x]', True, True),
        ('["//lib:" + x]', True, True),
        ('["//lib" + ":" + x for x in "a log b".split()]', True, True),
        ('"$(location //lib:log)"', True, True),
        ('load("//m:m.bzl", "dep")\n[dep("log")]', True, True),
        ('load("//m:m.bzl", "dep")\n[dep("other")]', True, False),
        ('["//lib", "//lib:other", "//far:log"]', True, False),
        ('f(log = "//lib:other")  # or "log", or "//lib:log"', True, False),
        ('["log", ":log", "//library:log"]', False, False),
    ],
)
def test_a_label_takes_its_folder_and_its_name(make_workspace, text, may_name, may_use):
    files = {"m/BUILD": "", "m/m.bzl": MACRO, "lib/BUILD": "", "p/BUILD": text + "\n("}
    [broken] = broken_packages(make_workspace(files))
    assert (broken.may_name("//lib"), broken.may_use("//lib:log")) == (may_name, may_use)
