import pytest

from buildgraph import bundled
from buildgraph.loading.repositories.stand_ins import aliases

REPOSITORIES = sorted(
    path for path in (bundled.folder("rules") / "repos").iterdir() if path.is_dir()
)


@pytest.mark.parametrize("folder", REPOSITORIES, ids=lambda folder: folder.name)
def test_every_file_of_a_stand_in_loads(folder, make_workspace):
    paths = [path.relative_to(folder) for path in folder.rglob("*.bzl")]
    loads = (
        f'load("@{folder.name}//{"/".join(path.parts[:-1])}:{path.name}", x{i} = "x")\n'
        for i, path in enumerate(paths)
    )
    workspace = make_workspace({"BUILD": "".join(loads)})
    packages = workspace.packages(["//", *workspace.package_ids(f"@{folder.name}//")])
    assert paths or len(packages) > 1
    assert [error for package in packages for error in package.errors] == []


def test_every_alias_leads_to_a_stand_in():
    assert set(aliases().values()) <= {folder.name for folder in REPOSITORIES}


def test_every_native_rule_is_defined_where_the_index_says(make_workspace):
    for name, rule in make_workspace({}).catalogue.rules.items():
        assert rule.definition().name == name


def test_a_stand_in_takes_any_attribute_and_leaves_opaque_what_it_lacks(make_workspace):
    build = """
load("@io_bazel_rules_go//go:def.bzl", "go_library", "go_novelty")
go_library(name = "a", embed = [":b"], newer_deps = [":c"])
go_novelty(name = "b")
"""
    package = make_workspace({"BUILD": build}).package("//")
    assert package.rules["//:a"].dependencies() == ["//:b", "//:c"]
    assert [rule.rule_class.opaque for rule in package.rules.values()] == [False, True]
    assert package.guessed == {"io_bazel_rules_go"}


def test_a_workspace_adds_its_own(make_workspace):
    workspace = make_workspace(
        {
            "buildgraph.toml": '[loading]\nstand_ins = ["stand_ins"]',
            "stand_ins/rules_x/x/defs.bzl": 'x_library = rule(attrs = {"uses": attr.label_list()})',
            "stand_ins/rules_x/BUILD": 'filegroup(name = "runtime")',
            "BUILD": 'load("@rules_x//x:defs.bzl", "x_library")\nx_library(name="a", uses=["b"])',
        }
    )
    assert workspace.target("//:a").dependencies() == ["//:b"]
    assert (workspace.package_ids(), workspace.guessed_repositories) == (["//"], set())
