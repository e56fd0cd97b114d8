"""A large change is planned and proved in two processes, with the result that one gives."""

import multiprocessing
import os
import sys

import pytest

from buildgraph.diagnostics import Span
from buildgraph.edit.draft import Draft
from buildgraph.edit.proposal import Proposal
from buildgraph.languages.index import Index
from buildgraph.loading import workspace as workspaces
from buildgraph.loading.evaluation import workers
from buildgraph.loading.workspace import Workspace
from buildgraph.proof.final import FinalProof
from buildgraph.text.edits import Edit
from buildgraph.validate.validators import imports
from tests.support.tree import read_tree, write_workspace

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="the process is forked")

FILES = {
    "MODULE.bazel": "",
    "log/BUILD": 'cc_library(name = "log", hdrs = ["log.h"],'
    ' visibility = ["//app:__subpackages__"])\n',
    "log/log.h": "",
    "app/BUILD": 'cc_library(name = "app", srcs = ["a.cc", "b.rs"], deps = ["//log"])\n'
    'cc_library(name = "idle", srcs = ["c.rs"], deps = ["//log"])\n',
    "app/a.cc": '#include "log/log.h"\n',
    "app/b.rs": "",
    "app/c.rs": "",
    "app/tool/BUILD": 'cc_library(name = "tool", deps = ["//log"])\n',
    "README.md": "See log/log.h.\n",
}


def replaced(draft, path, old, new):
    start = draft.workspace.read_text(path).index(old)
    return draft.applied(Proposal([Edit(Span(path, start, start + len(old)), new)]))


@pytest.fixture
def done_here(monkeypatch):
    """Every change counts as large. Gives the jobs that this process has done itself."""
    monkeypatch.setattr(workspaces, "_FEWEST_FOR_SECOND_PROCESS", 0)
    monkeypatch.setattr(workers, "available", lambda jobs: jobs or 2)
    done = []
    for owner, name in (imports, "compare_imports"), (Index, "uses_anywhere"):
        original = getattr(owner, name)

        def noting(*arguments, name=name, original=original, **options):
            done.append(name)
            return original(*arguments, **options)

        monkeypatch.setattr(owner, name, noting)
    return done


@pytest.mark.parametrize(
    ("command", "said"),
    [
        ("move //log/... //base/log/...", "still says log/log.h"),
        ("move //app/tool/... //tool/...", "added to visibility"),
        ("move //log/... //base/... --mentions README.md", "README.md"),
        ("edit remove_dep label=//log where=//app:idle", "language that is not read"),
        ("edit remove_dep label=//log", "none of its dependencies"),
    ],
)
def test_two_processes_give_what_one_gives(cli, root, done_here, command, said):
    alone = cli(f"{command} --dry-run --output json --jobs 1", FILES)
    assert said in alone.out
    assert "compare_imports" in done_here
    done_here.clear()
    assert cli(f"{command} --dry-run --output json") == alone
    assert not done_here
    assert read_tree(root) == FILES
    assert not multiprocessing.active_children()


PYTHON = {
    "lib/BUILD": 'py_library(name = "lib", srcs = ["util.py"], imports = ["."],'
    ' visibility = ["//mid:__pkg__"])\n',
    "BUILD": 'py_library(name = "top", srcs = ["util.py"])\n',
    "util.py": "",
    "lib/util.py": "",
    "mid/BUILD": 'py_library(name = "mid", deps = ["//lib"], visibility = ["//bin:__pkg__"])\n',
    "MODULE.bazel": 'bazel_dep(name = "rules_python", version = "1.4.0")\n',
    "bin/BUILD": 'load("@rules_python//python:defs.bzl", "py_binary")\n'
    'py_binary(name = "b", srcs = ["b.py"], main_module = "bin.b",'
    ' deps = ["//mid"])\n',
    "bin/b.py": "import util\n",
}
UNPARSED = {
    "old/BUILD": 'py_library(name = "old", srcs = ["old.py"], deps = ["//app:kit"])\n',
    "old/old.py": 'print "a tool"\n',
    "app/BUILD": 'py_library(name = "kit", visibility = [":__subpackages__", "//old:__pkg__"])\n',
    "app/tool/BUILD": 'py_library(name = "tool", srcs = ["tool.py"], deps = ["//app:kit"])\n',
    "app/tool/tool.py": "",
}


@pytest.mark.parametrize("jobs", [1, 2])
@pytest.mark.parametrize(
    ("files", "commands", "untouched"),
    [
        (PYTHON, ["move //lib:util.py //lib:helpers.py"], "bin/BUILD"),
        (UNPARSED, ["move //app/tool/... //tool/..."], "old/BUILD"),
        (
            FILES,
            [
                "move //log/... //base/log/... --leave-alias --scope //log/...",
                "move //base/log/... //core/log/...",
            ],
            "app/a.cc",
        ),
    ],
    ids=["views made before their stems", "a grant reaches no source", "a forwarder's record"],
)
def test_a_sound_move_is_proved_with_any_number_of_processes(
    cli, root, done_here, files, commands, untouched, jobs
):
    write_workspace(root, files)
    for command in commands:
        result = cli(f"{command} --jobs {jobs}")
        assert result.exit == 0, result.err
    assert read_tree(root)[untouched] == files[untouched]


@pytest.mark.parametrize("failure", ["raises", "dies", "cannot start"])
def test_what_the_second_process_fails_to_do_is_done_here(
    cli, done_here, monkeypatch, capfd, failure
):
    def fail(*_):
        if failure == "dies":
            os._exit(1)
        raise BlockingIOError

    command = "move //log/... //base/log/... --dry-run"
    alone = cli(f"{command} --jobs 1", FILES)
    done_here.clear()
    if failure == "cannot start":
        monkeypatch.setattr(multiprocessing.get_context("fork").Process, "start", fail)
    else:
        monkeypatch.setattr(Workspace, "guessed_repositories", property(fail))
    assert cli(command) == alone
    assert done_here == ["uses_anywhere", "compare_imports"]
    assert capfd.readouterr().err == ""


@pytest.mark.parametrize(
    ("path", "old", "new", "holds"),
    [
        ("log/BUILD", "//app:__subpackages__", "//visibility:public", True),
        ("log/BUILD", '"log.h"', "", False),
        ("log/BUILD", "cc_library", 'filegroup(name = "more")\ncc_library', False),
        ("log/BUILD", "cc_library", "# gazelle:resolve cc a.h //app\ncc_library", False),
        ("app/a.cc", "log/log.h", "log.h", False),
    ],
)
def test_an_early_proof_of_imports_outlasts_only_edits_of_visibility(
    make_workspace, done_here, path, old, new, holds
):
    early = Draft.of(make_workspace(FILES)).applied(Proposal(created={"new.txt": b""}))
    late = replaced(early, path, old, new)
    with FinalProof(labels_only=False, rewrites_imports=False) as proof:
        proof.start(early)
        assert proof.delta(late).awaited_imports() == ([] if holds else None)


def test_a_fault_whose_place_has_shifted_is_found_again(make_workspace, done_here):
    text = (
        'cc_library(name = "first")\n'
        'cc_library(name = "a", srcs = ["a.cc"], copts = ["-include log/log.h"], deps = ["//log"])'
    )
    workspace = make_workspace(FILES | {"a/BUILD": text, "a/a.cc": ""})
    early = replaced(Draft.of(workspace), "a/BUILD", '"//log"', "")
    late = replaced(early, "a/BUILD", '"first"', '"first", visibility = ["//app:__pkg__"]')
    with FinalProof(labels_only=False, rewrites_imports=False) as proof:
        proof.start(early)
        assert [x.span.path for x in proof.delta(early).awaited_imports()] == ["a/BUILD"]
        assert proof.delta(late).awaited_imports() is None


def test_what_the_second_process_reads_is_cached_and_counts_as_guessed(make_workspace, root):
    first = make_workspace({"a/BUILD": 'load("@far//:defs.bzl", "thing")\n', "a/x.txt": "x"})
    assert first.package_ids() == ["//a"]

    def read():
        return first.package("//a").id, first.by_content("upper", ["a/x.txt"], str.upper)

    with first.in_second_process(read) as result:
        assert result() == ("//a", {"a/x.txt": "A/X.TXT"})
    assert first.guessed_repositories == {"far"}
    assert Workspace(root).by_content("upper", ["a/x.txt"], str.lower) == {"a/x.txt": "A/X.TXT"}


def test_the_second_process_may_have_workers_and_a_daemon_may_not():
    with workers.in_second_process(
        lambda: list(workers.spread(abs, [-1, -2], workers.available(2)))
    ) as got:
        assert got() == [1, 2]
    with workers.in_second_process(lambda: workers.available(2)) as got:
        assert got() == 2
    with multiprocessing.get_context("fork").Pool(1) as pool:
        assert pool.apply(workers.available, [2]) == 1
