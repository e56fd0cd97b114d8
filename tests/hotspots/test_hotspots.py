import json
import random
import shlex

import networkx
import pytest

from buildgraph.hotspots import reach
from buildgraph.query.answer import Flags, select
from tests.support.git import commit, git

PUBLIC = 'package(default_visibility = ["//visibility:public"])\n'
FILES = {
    "MODULE.bazel": "",
    "base/BUILD": PUBLIC + 'cc_library(name = "base", hdrs = ["base.h"])',
    "base/base.h": "",
    "log/BUILD": PUBLIC + 'cc_library(name = "log", hdrs = ["log.h"], deps = ["//base"])',
    "log/log.h": '#include "base/base.h"\n',
    "app/BUILD": '[cc_test(name = n, srcs = [n + ".cc"], deps = ["//log"]) for n in ["a", "b"]]',
    "app/a.cc": '#include "log/log.h"\n',
    "app/b.cc": '#include "log/log.h"\n',
}
TWO_HEADERS = {
    "log/BUILD": PUBLIC
    + 'cc_library(name = "log", hdrs = ["log.h", "trace.h"], deps = ["//base"])',
    "log/trace.h": "",
    "app/b.cc": '#include "log/trace.h"\n',
}


@pytest.fixture
def hotspots(cli):
    def run(arguments="", files=None):
        done = cli(f"hotspots --output json {arguments}", files)
        assert done.exit == 0, done.err
        return {each.pop("label"): each for each in json.loads(done.out)["hotspots"]}

    return run


def touch(root, path, times=1):
    for _ in range(times):
        commit(root, {path: (root / path).read_text() + "// More.\n"})


def test_the_table(cli, root):
    commit(root, FILES)
    touch(root, "log/log.h", 2)
    assert cli("hotspots --top 2").out.splitlines()[:5] == [
        "Cost  Commits  Tests  Targets  Target",
        "  15        3      2        3  //log:log",
        f"{'':33}removing an edge, once nothing needs it, spares 1 test and 1 target:",
        f"{'':33}buildgraph why --cut //app:a //log:log",
        "   6        1      2        4  //base:base",
    ]


def random_files(chance):
    files, labels = {}, [f"//p{n % 5}:r{n}" for n in range(40)]
    kinds = chance.choices(["cc_library", "cc_test", "genrule"], [3, 2, 1], k=40)
    names = [x + ".out" * (kind == "genrule") for x, kind in zip(labels, kinds, strict=True)]
    for n, kind in enumerate(kinds):
        pool = names if chance.random() < 0.1 else names[:n]  # A few make cycles.
        used = chance.sample(pool, min(len(pool), 3))
        value = f"{used[:1]} + select({{'//:on': {used[1:2]}, '//conditions:default': []}})"
        rest = f"outs = ['r{n}.out'], cmd = '', srcs" if kind == "genrule" else "data"
        call = f"{kind}(name = 'r{n}', {rest} = {value})\n"
        files[f"p{n % 5}/BUILD"] = files.get(f"p{n % 5}/BUILD", "") + call
    return files | {"BUILD": "config_setting(name = 'on', values = {'cpu': 'k8'})"}


@pytest.mark.parametrize("seed", range(4))
def test_the_counts_are_those_of_queries(hotspots, make_workspace, monkeypatch, seed):
    monkeypatch.setattr(reach, "_BLOCK", 16)
    workspace = make_workspace(random_files(random.Random(seed)))

    def count(kind, users):
        return len(select(workspace, f"kind('{kind} rule', {users})", flags=Flags()))

    found = hotspots("--top 99")
    assert len(found) == 40
    for label, each in found.items():
        users = f"rdeps(//..., {label})"
        assert (each["tests"], each["targets"]) == (count("_test", users), count("", users))
        if advice := each["advice"]:
            edge = tuple(shlex.split(advice["command"])[3:])
            graph = networkx.DiGraph(
                (rule, used.removesuffix(".out"))
                for rule in found
                for used in workspace.target(rule).dependencies()
            )
            graph.remove_edge(*edge)
            left = 1 + len(networkx.ancestors(graph, label))
            assert advice["spares"]["targets"] == each["targets"] - left


def test_a_commit_counts_once_follows_a_rename_and_only_within_the_period(
    hotspots, root, monkeypatch
):
    with monkeypatch.context() as patch:
        patch.setenv("GIT_COMMITTER_DATE", "2001-01-01T12:00:00")
        commit(root, FILES | TWO_HEADERS)
    commit(root, {"log/log.h": "// One.\n", "log/trace.h": "// Two.\n"})
    build = TWO_HEADERS["log/BUILD"].replace("trace.h", "träce.h")
    commit(root, {"log/trace.h": "// Three.\n"})
    commit(root, {"log/trace.h": None, "log/träce.h": "// Three.\n", "log/BUILD": build})
    assert hotspots("//log")["//log:log"]["commits"] == 2
    assert hotspots("//log --since 2000-12-31")["//log:log"]["commits"] == 3


@pytest.mark.parametrize(("is_partial", "commits"), [(False, 5), (True, 1)])
def test_a_file_that_moves_with_an_edit_keeps_its_commits(hotspots, root, is_partial, commits):
    commit(root, FILES)
    touch(root, "log/log.h", 3)
    text = (root / "log/log.h").read_text() + "// Moved.\n"
    moved = {"new/BUILD": FILES["log/BUILD"], "new/log.h": text}
    commit(root, moved | dict.fromkeys(["log/BUILD", "log/log.h", "app/BUILD"]))
    git(root, "config", f"remote.origin.{'promisor' if is_partial else 'prune'}", "true")
    assert hotspots("//new:log")["//new:log"]["commits"] == commits


def test_a_workspace_below_the_top_of_its_repository(cli, root):
    commit(root, {f"inner/{path}": text for path, text in FILES.items()} | {"log/log.h": ""})
    touch(root, "log/log.h")
    assert "   5        1      2        3  //log:log" in cli("hotspots", cwd="inner").out


def test_an_unused_edge_is_removed_by_its_command(cli, hotspots):
    advice = hotspots("//base", FILES | {"log/log.h": ""})["//base:base"]["advice"]
    assert advice == {
        "kind": "unused-edge",
        "command": "buildgraph edit remove_dep label=//base:base where=//log:log",
        "spares": {"tests": 2, "targets": 3},
    }
    assert cli(advice["command"].removeprefix("buildgraph")).exit == 0
    assert hotspots("//base")["//base:base"]["targets"] == 1


@pytest.mark.parametrize("name", ["c++", "a (b)", "x=y", "it's", 'a"b'])
def test_the_command_works_for_a_name_that_a_query_must_quote(cli, hotspots, name):
    user = f'cc_library(name = {name!r}, srcs = ["a.cc"], deps = ["//base"])'
    files = FILES | {"app/BUILD": user, "app/a.cc": ""}
    command = hotspots("//base", files)["//base:base"]["advice"]["command"]
    assert cli(shlex.split(command)[1:]).exit == 0
    assert hotspots("//base")["//base:base"]["targets"] == 2


@pytest.mark.parametrize(
    "files",
    [
        {"log/log.h": FILES["log/log.h"]},
        {"app/a.cc": '#include "base/base.h"\n#include "log/log.h"\n'},
        {"log/BUILD": FILES["log/BUILD"].replace('"//base"', '\n"//base",  # keep\n')},
        {"base/BUILD": FILES["base/BUILD"].replace("hdrs", "alwayslink = True, hdrs")},
    ],
    ids=["included", "included further up", "kept", "linked for its effects"],
)
def test_an_edge_in_use_is_not_called_unused(hotspots, files):
    advice = hotspots("//base", FILES | {"log/log.h": ""} | files)["//base:base"]["advice"]
    assert advice["command"] == "buildgraph why --cut //log:log //base:base"
    assert advice["spares"] == {"tests": 2, "targets": 3}


def test_a_split_is_advised_where_users_need_different_files(cli, hotspots):
    advice = hotspots("//log", FILES | TWO_HEADERS)["//log:log"]["advice"]
    assert (advice["kind"], advice["spares"]) == ("split", {"tests": 1, "targets": 1})
    done = cli(advice["command"].removeprefix("buildgraph"))
    assert "spares 1 of 2 users" in done.out
    assert done.err.endswith("No file was changed: this is a proposal.\n")


def test_without_git_the_rank_is_by_reach(cli, hotspots):
    assert "by reach alone" in cli("hotspots", FILES).err
    first, *_ = hotspots().items()
    assert (first[0], first[1]["commits"], first[1]["cost"]) == ("//base:base", None, 6)


def test_a_repository_without_a_commit(cli, root):
    git(root, "init", "-q")
    done = cli("hotspots", FILES)
    assert done.exit == 0
    assert "no commit yet" in done.err


@pytest.mark.parametrize(("depth", "commits"), [(1, None), (2, 1)])
def test_a_shallow_clone_counts_only_whole_commits(cli, root, tmp_path, depth, commits):
    commit(root, FILES)
    touch(root, "log/log.h", 2)
    git(tmp_path, "clone", "-q", f"--depth={depth}", root.as_uri(), "shallow")
    done = cli(f"-C {tmp_path}/shallow hotspots //log --output json")
    assert json.loads(done.out)["hotspots"][0]["commits"] == commits
    assert "git fetch --unshallow" in done.err


@pytest.mark.parametrize(
    ("arguments", "files", "code", "message"),
    [
        ("//empty:all", {"empty/BUILD": ""}, 0, "No rule of this workspace matches //empty:all"),
        ("//none/...", {}, 7, "no targets found beneath '//none'"),
        ("//log:lag", {}, 7, "no such target '//log:lag'"),
        ("", {"bad/BUILD": "fail('no')"}, 3, "bad/BUILD:1"),
        ("--since yesterday", {}, 2, "--since takes a period"),
        ("--since 99999999999d", {}, 2, "--since takes a period"),
    ],
)
def test_bad_input(cli, arguments, files, code, message):
    done = cli(f"hotspots {arguments}", FILES | files)
    assert done.exit == code
    assert message in done.err
