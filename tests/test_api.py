import subprocess
import sys

import pytest

import buildgraph
from tests.support.manual import PROJECT
from tests.support.tree import read_tree, write_tree

FILES = {
    "WORKSPACE": "",
    "lib/BUILD": """
[cc_library(name = n, visibility = ["//visibility:public"]) for n in ["old", "new"]]
cc_library(name = "hidden")
""",
    "app/BUILD": """# Once //lib:old.
config_setting(name = "on", define_values = {"on": "1"})
cc_library(name = "app", data = ["//lib:old"], deps = select({":on": ["//lib:old"]}))
""",
}


@pytest.fixture
def workspace(root):
    write_tree(root, FILES)
    return buildgraph.open_workspace(root / "app")


def test_a_query_and_its_graph(workspace):
    assert workspace.query("deps(//app)") == ["//app:app", "//app:on", "//lib:old"]
    graph = workspace.graph()
    assert graph.nodes["//lib:new"] == {"kind": "cc_library rule"}
    assert sorted(graph.edges) == [("//app:app", "//app:on"), ("//app:app", "//lib:old")]
    uses = graph.edges["//app:app", "//lib:old"]["uses"]
    assert set(uses) == {("data", None), ("deps", "//app:on")}


def test_a_plan_writes_only_when_applied(workspace, root):
    plan = workspace.plan_swap("//lib:old", "//lib:new")
    assert (plan.files, plan.blocked, plan.problems) == (["app/BUILD"], False, [])
    assert plan.notes[0].startswith("app/BUILD:1:")
    assert b'+cc_library(name = "app", data = ["//lib:new"]' in plan.patch()
    assert read_tree(root) == FILES
    plan.apply()
    plan.apply()
    assert "//lib:new" in workspace.query("deps(//app)")
    assert workspace.plan_swap("//lib:old", "//lib:new").files == []


@pytest.mark.parametrize("by_path", [False, True])
def test_a_migration_by_name_or_by_path(workspace, root, by_path):
    step = '[[step]]\nop = "replace_dep"\nfrom = "//lib:old"\nto = "//lib:new"'
    write_tree(root, {"migrations/swap.toml": step})
    workspace.reload()
    plan = workspace.plan_migration(root / "migrations/swap.toml" if by_path else "swap")
    assert plan.files == ["app/BUILD"]


def test_a_blocked_plan_says_why_and_is_not_applied(workspace, root):
    plan = workspace.plan_swap("//lib:old", "//lib:hidden")
    assert plan.blocked
    assert plan.problems[0].startswith("app/BUILD:3:")
    with pytest.raises(buildgraph.BuildgraphError, match="not visible"):
        plan.apply()
    assert read_tree(root) == FILES


def test_a_plan_does_not_overwrite_a_later_edit(workspace, root):
    plan = workspace.plan_swap("//lib:old", "//lib:new")
    (root / "app/BUILD").write_text("# Mine.")
    with pytest.raises(buildgraph.BuildgraphError, match="app/BUILD"):
        plan.apply()
    assert (root / "app/BUILD").read_text() == "# Mine."


@pytest.mark.parametrize(
    "mistake",
    [
        lambda workspace: buildgraph.open_workspace(workspace.root.parent),
        lambda workspace: buildgraph.open_workspace(workspace.root / "nowhere"),
        lambda workspace: workspace.query("deps("),
        lambda workspace: workspace.plan_swap("//a:b:c", "//lib:new"),
        lambda workspace: workspace.plan_migration("nothing"),
    ],
)
def test_a_wrong_argument(workspace, mistake):
    with pytest.raises(buildgraph.UsageError):
        mistake(workspace)


def test_an_error_has_its_place(workspace, root):
    write_tree(root, {"bad/BUILD": "\nundefined()"})
    workspace.reload()
    with pytest.raises(buildgraph.BuildgraphError, match="bad/BUILD:2:1"):
        workspace.query("//...")


def test_a_guess_warns_until_the_repository_is_given(root, tmp_path, recwarn):
    write_tree(root, {"WORKSPACE": "", "BUILD": 'load("@far//:d.bzl", "m")\nm(name = "t")'})
    write_tree(tmp_path / "far", {"WORKSPACE": "", "BUILD": "", "d.bzl": "m = rule(print)"})
    given = buildgraph.open_workspace(root, repositories={"far": tmp_path / "far"})
    assert (given.query("//..."), len(recwarn)) == (["//:t"], 0)
    assert buildgraph.open_workspace(root).query("//...") == ["//:t"]
    assert recwarn.pop(buildgraph.GuessWarning).filename == __file__


@pytest.mark.parametrize("method", ["query", "graph"])
def test_a_walk_that_stops_at_an_absent_repository_warns(root, recwarn, method):
    write_tree(root, {"WORKSPACE": "", "BUILD": 'filegroup(name = "t", srcs = ["@far//lib"])'})
    ask = getattr(buildgraph.open_workspace(root), method)
    assert (list(ask("//:t")), len(recwarn)) == (["//:t"], 0)
    assert list(ask("deps(//:t)")) == ["//:t", "@far//lib:lib"]
    warning = recwarn.pop(buildgraph.GuessWarning)
    assert (warning.filename, "@far" in str(warning.message)) == (__file__, True)


def test_importing_the_package_does_not_import_the_api():
    code = "import sys, buildgraph; sys.exit('buildgraph.api' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], cwd=PROJECT).returncode == 0
    assert all(hasattr(buildgraph, name) for name in buildgraph.__all__)


def test_a_swap_takes_two_trees_as_the_command_does(root):
    library = 'cc_library(name = "a", visibility = ["//visibility:public"])'
    user = 'cc_library(name = "u", deps = ["//v1:a"])'
    write_tree(
        root, {"MODULE.bazel": "", "v1/BUILD": library, "v2/BUILD": library, "u/BUILD": user}
    )
    buildgraph.open_workspace(root).plan_swap("//v1/...", "//v2/...").apply()
    assert (root / "u/BUILD").read_text() == user.replace("v1", "v2")
