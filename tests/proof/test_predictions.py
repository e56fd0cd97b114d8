"""What follows a name or a label is predicted from the old graph, and all else is refused."""

import pytest

from buildgraph.diagnostics import BuildgraphError
from buildgraph.edit.attributes.facts import facts_of
from buildgraph.edit.draft import Draft
from buildgraph.edit.intent import Entries
from buildgraph.migrate.context import Context
from buildgraph.migrate.engine import plan_migration
from buildgraph.migrate.file import parse_migration
from buildgraph.text.edits import Edit
from tests.support.migration import problems
from tests.support.proof import prove

LOAD = 'load("//:defs.bzl", "made")\n'


def migration(keys):
    return parse_migration("m.toml", ("[[step]]\n" + keys.replace("; ", "\n")).encode())


def moved(make_workspace, flag, old, new):
    defs = f"def made(name, dep):\n  native.cc_library(name = name, deps = [dep], copts = [{flag}])"
    workspace = make_workspace(
        {
            "BUILD": "",
            "defs.bzl": defs,
            "app/BUILD": LOAD + 'made("a", "//lib:core")',
            "lib/BUILD": 'cc_library(name = "core", visibility = ["//visibility:public"])',
        }
    )
    return plan_migration(workspace, migration(f'op = "move"; from = "{old}"; to = "{new}"'))


@pytest.mark.parametrize(
    ("flag", "old", "new", "expected"),
    [
        ('"-Dname=" + name', "//app:a", "//app:b", "-Dname=b"),
        ('"-Dcat=%s,%s" % (name, name.upper())', "//app:a", "//app:b", "-Dcat=b,B"),
        ('"-D{n}_a".format(n = name.replace("-", "_"))', "//app:a", "//app:b-c", "-Db_c_a"),
        ('"-D" + "_".join([name] + ["a1"])', "//app:a", "//app:b", "-Db_a1"),
        ('"-DP=" + native.package_name().replace("/", ".")', "//app/...", "//x/y/...", "-DP=x.y"),
        ('"-DD=" + dep.split(":")[-1]', "//lib:core", "//lib:base", "-DD=base"),
        ('"-DD=" + Label(dep).name', "//lib:core", "//lib:base", "-DD=base"),
        ('"-DD=" + dep[2:]', "//lib/...", "//sys/...", "-DD=sys:core"),
    ],
)
def test_text_follows_a_name(make_workspace, flag, old, new, expected):
    outcome = moved(make_workspace, flag, old, new)
    assert not outcome.blocked, problems(outcome)
    assert outcome.draft.workspace.target(outcome.draft.renamed("//app:a")).attrs["copts"] == [
        expected
    ]


@pytest.mark.parametrize(
    "flag",
    [
        '"-DV=1.10" if name == "a" else "-DV=11.0"',
        '"-DV=" + {"a": "1.10", "bb": "11.0"}[name]',
        '"-Da" if name == "a" else "-Dbb"',
        '"-D%s=%d" % (name, len(name))',
    ],
)
def test_text_that_a_name_only_chooses_may_not_change(make_workspace, flag):
    assert "also change 'copts'" in problems(moved(make_workspace, flag, "//app:a", "//app:bb"))


@pytest.mark.parametrize(
    ("keys", "docs"),
    [
        ('op = "replace_dep"; from = "//lib:old"; to = "//lib:new"', ["new"]),
        ('op = "replace_dep"; from = "//lib:old"; to = ["//lib:new", "//lib:too"]', ["new", "too"]),
        ('op = "replace_value"; attr = "deps"; from = "//lib:old"; to = "//lib:new"', ["new"]),
        ('op = "remove_dep"; label = "//lib:old"', []),
        ('op = "add_dep"; label = "//lib:too"; where = "//app:a"', ["old", "too"]),
        ('op = "replace_dep"; from = "//lib:old"; to = "//lib:bare"', None),
    ],
)
def test_companions_follow_a_dependency(make_workspace, keys, docs):
    defs = (
        "def made(name, deps = []):\n  native.cc_library(name = name, deps = deps)\n"
        '  native.filegroup(name = name + ".docs", srcs = [d + ".docs" for d in deps])'
    )
    library = LOAD + 'package(default_visibility = ["//visibility:public"])\n'
    library += '[made(n) for n in ["old", "new", "too"]]\ncc_library(name = "bare")'
    files = {"BUILD": "", "defs.bzl": defs, "lib/BUILD": library}
    workspace = make_workspace(files | {"app/BUILD": LOAD + 'made("a", ["//lib:old"])'})
    outcome = plan_migration(workspace, migration(keys))
    assert outcome.blocked == (docs is None), problems(outcome)
    if docs is not None:
        srcs = outcome.draft.workspace.target("//app:a.docs").value("srcs")
        assert srcs == [f"//lib:{name}.docs" for name in docs]


@pytest.mark.parametrize(
    "keys",
    [
        'op = "replace_rule"; from = "old"; to = "new"; load = "@kit//:new.bzl"; attrs = {x = "y"}',
        'op = "replace_load"; from = "@kit//:old.bzl"; to = "@kit//:new.bzl"',
        'op = "rename_bzl_symbol"; file = "@kit//:old.bzl"; from = "other"; to = "new"',
        'op = "add_load"; file = "@kit//:new.bzl"; symbols = ["filegroup"]',
        'op = "rename_attr"; from = "x"; to = "new"',
    ],
)
def test_no_edit_of_an_unseen_rule_may_be_dropped_or_corrupted(make_workspace, keys):
    text = 'load("@kit//:old.bzl", "old", alias = "other")\n\n'
    text += 'old(name = "a", x = 1)\nold(name = "b")\nalias(name = "c")\nfilegroup(name = "d")\n'
    workspace = make_workspace({"BUILD": text})
    proposal = migration(keys).steps[0].plan(Context(workspace))
    right = proposal.edits
    assert prove(Draft.of(workspace), proposal).changes()
    for edit in right:
        wrong = Edit(edit.span, edit.text.replace("new", "nex").replace("y", "z"))
        for instead in [[]] + [[wrong]] * (wrong != edit):
            proposal.edits = [each for each in right if each != edit] + instead
            with pytest.raises(BuildgraphError):
                prove(Draft.of(workspace), proposal)


def test_options_keep_their_order_around_what_is_added():
    expected = Entries(facts_of(["-a", "-b"]), [facts_of(["-f", "x"])], ordered=True)
    assert expected.holds(["-a", "-f", "x", "-b"])
    assert not expected.holds(["-b", "-a", "-f", "x"])
    assert not expected.holds(["-f", "-a", "-b", "x"])
