"""The cache, the workers and edited states give the answers of a plain evaluation."""

import os
import random
import sqlite3
import subprocess
import sys
from contextlib import closing, contextmanager

import pytest

from buildgraph.loading import files as files_module
from buildgraph.loading.cache import database, folder
from buildgraph.loading.evaluation import workers
from buildgraph.loading.observer import Observer
from buildgraph.loading.options import Options
from buildgraph.loading.packages import store
from buildgraph.loading.workspace import Workspace
from tests.support.tree import read_tree, write_tree

MACRO = """load(":names.bzl", "EXTRA")
def library(name, fancy = False, **kwargs):
    deps = EXTRA + (["//lib:%s"] if fancy else [])
    native.cc_library(name = name, srcs = native.glob(["**/*.cc"]), deps = deps, **kwargs)
"""
BUILD_FILES = [
    "",
    'filegroup(name = "all_files", srcs = glob(["**"], exclude = ["*.h"]))',
    'filegroup(name = "nested", srcs = ["d/a.cc"])\nexports_files(["a.h"])',
    'load("//lib:defs.bzl", "library")\nlibrary(name = "plain")',
    'load("//lib:defs.bzl", "library")\nlibrary(name = "x", fancy = 1, tags = select({"a": []}))',
    'load("//lib:defs.bzl", "library")\nlibrary(name = "fancy", fancy = True)',
    'load("@other//:defs.bzl", "thing", "LIST")\nthing(name = "t", deps = LIST + ["@main//a"])',
    'package_group(name = "g", packages = ["//" + p for p in subpackages(include = ["*"])])',
    'genrule(name = "g", outs = ["o"], cmd = select({":a": "x", "//conditions:default": None}))',
    "not Starlark",
]
FOLDERS = ["a", "a/d", "a/d/e", "b", "b/d", "c"]
CHOICES = {
    "WORKSPACE": ["", 'workspace(name = "main")', 'local_repository(name = "other", path = "c")'],
    ".bazelignore": [None, "b/d", "a"],
    ".bazelrc": [None, "common --deleted_packages=a/d"],
    "REPO.bazel": [None, "repo(default_testonly = True)"],
    "buildgraph.toml": [None, "limits.steps = 150", "loading.repositories.other = 'lib'"],
    "lib/BUILD": ["", "", None],
    "lib/defs.bzl": [MACRO % "one", MACRO % "two", MACRO % "three", None],
    "lib/names.bzl": ['EXTRA = ["//x"]', 'EXTRA = ["//y"]', 'load(":defs.bzl", "library")'],
    "c/defs.bzl": [None, 'LIST = [":l"]\nthing = native.cc_library'],
    **{f"{name}/BUILD": [*BUILD_FILES, None] for name in FOLDERS},
    **{f"{name}/BUILD.bazel": [None, None, BUILD_FILES[3]] for name in FOLDERS[:2]},
    **{f"{name}/{file}": ["", None] for name in FOLDERS for file in ("a.cc", "a.h")},
}
SMALL = {
    "WORKSPACE": "",
    "lib/BUILD": "",
    "lib/defs.bzl": MACRO % "one",
    "lib/names.bzl": "EXTRA = []",
    "a/BUILD": BUILD_FILES[3],
    "b/BUILD": BUILD_FILES[5],
    "c/BUILD": 'filegroup(name = "one")',
}


class Counter(Observer):
    evaluated = 0

    @contextmanager
    def phase(self, name, total=0):
        self.evaluated += total
        yield lambda count: None


def contents(workspace):
    found = {}
    for package in workspace.packages():
        fields = {name: value for name, value in vars(package).items() if name[0] != "_"}
        found[package.id] = fields | {"targets": package.targets}
    derived = sorted(workspace.derived("targets", workspace.package_ids(), target_labels))
    guessed = workspace.guessed_repositories
    return found, derived, workspace.kinds(), workspace.loose_labels(), guessed


def target_labels(package):
    return list(package.targets)


def uncached(root):
    return contents(Workspace(root, Options(cache=False, jobs=1)))


def evaluated(root):
    counter = Counter()
    assert contents(Workspace(root, Options(observer=counter))) == uncached(root)
    return counter.evaluated


def apply(root, changes):
    for path, text in changes.items():
        if text is None:
            (root / path).unlink(missing_ok=True)
        else:
            write_tree(root, {path: text})


@pytest.fixture(params=["fresh", "settled"])
def age(request, monkeypatch):
    """Files that are old enough are known by their `stat`, and others by their content."""
    if request.param == "settled":
        monkeypatch.setattr(files_module, "_SETTLING_NANOSECONDS", 0)


@pytest.mark.usefixtures("age")
@pytest.mark.parametrize("seed", range(3))
def test_random_edits_give_one_answer_cached_edited_or_in_parallel(root, seed, monkeypatch):
    monkeypatch.setattr(store, "_FEWEST_FOR_WORKERS", 1)
    rng = random.Random(seed)
    apply(root, {"lib/keep": "", **{path: options[0] for path, options in CHOICES.items()}})
    apply(root, {f"{name}/BUILD": rng.choice(BUILD_FILES) for name in FOLDERS})
    for step in range(20):
        before = Workspace(root, Options(jobs=1))
        old = contents(before)[0]
        before.starlark_files()
        for path in CHOICES:
            before.files.read(path)
        changes = {path: rng.choice(CHOICES[path]) for path in rng.sample(sorted(CHOICES), 2)}
        edited = before.edited({k: v if v is None else v.encode() for k, v in changes.items()})
        planned, differing = contents(edited), edited.differing(before)
        apply(root, changes)
        expected = uncached(root)
        assert planned == expected, changes
        new = expected[0]
        assert {name for name in old | new if old.get(name) != new.get(name)} <= set(differing)
        assert contents(Workspace(root, Options(jobs=1 + step % 3))) == expected, changes
    assert contents(Workspace(root, Options(cache=False, jobs=3))) == expected


@pytest.mark.usefixtures("age")
def test_only_what_an_edit_can_reach_is_evaluated_again(root):
    write_tree(root, SMALL)
    assert [evaluated(root), evaluated(root)] == [4, 0]
    for changes, count in [
        ({"c/BUILD": 'filegroup(name = "two")'}, 1),
        ({"c/BUILD": 'filegroup(name = "two")', "notes.txt": "", "c/a.cc": ""}, 0),
        ({"a/new.cc": ""}, 1),
        ({"a/sub/BUILD": ""}, 2),
        ({"lib/names.bzl": 'EXTRA = ["//x"]'}, 2),
    ]:
        apply(root, changes)
        assert evaluated(root) == count, changes


def test_an_edit_that_keeps_size_and_time_is_noticed(root):
    write_tree(root, SMALL)
    evaluated(root)
    status = (root / "c/BUILD").stat()
    (root / "c/BUILD").write_text('filegroup(name = "two")')
    os.utime(root / "c/BUILD", ns=(status.st_atime_ns, status.st_mtime_ns))
    assert evaluated(root) == 1


def test_another_build_of_the_program_starts_afresh(root, monkeypatch):
    write_tree(root, SMALL)
    evaluated(root)
    monkeypatch.setattr(folder, "_program", lambda: ["another"])
    assert evaluated(root) == 4


def test_a_label_in_a_macro_reaches_only_the_packages_that_ran_it(root):
    write_tree(root, SMALL)
    before = Workspace(root)
    assert before.edited({"lib/defs.bzl": (MACRO % "two").encode()}).differing(before) == ["//b"]
    wider = (MACRO % "two").replace("fancy = False", "fancy = True").encode()
    assert before.edited({"lib/defs.bzl": wider}).differing(before) == ["//a", "//b"]


@pytest.mark.parametrize("seed", range(8))
def test_a_damaged_cache_is_done_without_and_then_rebuilt(root, seed):
    write_tree(root, SMALL)
    evaluated(root)
    (path,) = folder.packages_folder().glob("*.db")
    data, rng = bytearray(path.read_bytes()), random.Random(seed)
    for _ in range(4**seed // 16 + 1):
        data[rng.randrange(len(data))] ^= 1 << rng.randrange(8)
    path.write_bytes(data[: len(data) // 2] if seed == 0 else data)
    evaluated(root)
    evaluated(root)
    assert evaluated(root) == 0


def test_one_damaged_row_has_the_whole_cache_removed(root):
    write_tree(root, SMALL)
    evaluated(root)
    (path,) = folder.packages_folder().glob("*.db")
    with closing(sqlite3.connect(path)) as other, other:
        other.execute("UPDATE heads SET sum = sum + 1 WHERE key = ?", [b"//a"])
    assert evaluated(root) == 4
    assert not path.exists()


def test_a_cache_that_turns_busy_between_two_loads_is_done_without(root, monkeypatch):
    monkeypatch.setattr(database, "_SECONDS_TO_WAIT", 0)
    monkeypatch.setattr(store, "_FEWEST_FOR_WORKERS", 2)
    write_tree(root, SMALL)
    workspace = Workspace(root, Options(jobs=2))
    workspace.package_ids()
    (path,) = folder.packages_folder().glob("*.db")
    with closing(sqlite3.connect(path)) as other:
        other.execute("BEGIN EXCLUSIVE")
        workspace.package("//a")
        assert contents(workspace) == uncached(root)


@pytest.mark.skipif(sys.platform != "linux", reason="workers are forked")
@pytest.mark.parametrize(("seconds", "is_shared"), [(-1, True), (1000, False)])
def test_workers_take_over_slow_files(root, monkeypatch, seconds, is_shared):
    monkeypatch.setattr(store, "_SECONDS_FOR_WORKERS", seconds)
    monkeypatch.setattr(workers, "available", lambda jobs: 2)
    texts = {f"{number}.txt": str(number) for number in range(170)}
    write_tree(root, {"WORKSPACE": "", **texts})
    workspace = Workspace(root)
    found = workspace.by_content("who", texts, lambda x: (workspace.read_text(x), os.getpid()))
    assert {path: text for path, (text, _) in found.items()} == texts
    assert any(pid != os.getpid() for _, pid in found.values()) == is_shared


@pytest.mark.skipif(sys.platform != "linux", reason="workers are forked")
def test_a_worker_reads_the_cache_and_never_writes_it(tmp_path):
    cache = database.Database(tmp_path / "cache.db", 1)
    cache.write({database.SHARED: [(b"old", b"1")]})

    def rows(keys):
        cache.write({database.SHARED: [(b"new", b"2")]})
        return list(cache.read(database.SHARED, keys))

    assert list(workers.spread(rows, [[b"old", b"new"]], 1)) == [[(b"old", b"1")]]
    assert list(cache.read(database.SHARED, [b"old", b"new"])) == [(b"old", b"1")]


def test_a_cache_that_others_can_write_is_not_read(root):
    write_tree(root, SMALL)
    evaluated(root)
    folder.packages_folder().chmod(0o777)
    assert evaluated(root) == 4


def test_a_cache_that_cannot_be_made_is_done_without(root, tmp_path, monkeypatch):
    write_tree(root, SMALL)
    (tmp_path / "file").touch()
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "file"))
    assert [evaluated(root), evaluated(root)] == [4, 4]


def test_the_cache_can_be_turned_off_and_stays_out_of_the_workspace(root):
    files = {**SMALL, "buildgraph.toml": "cache.enabled = false"}
    write_tree(root, files)
    assert [evaluated(root), evaluated(root)] == [4, 4]
    assert read_tree(root) == files


def test_the_longest_unused_databases_go_when_the_bound_is_passed(root):
    write_tree(root, {**SMALL, "buildgraph.toml": "cache.max_megabytes = 1"})
    folder.packages_folder().mkdir(0o700, parents=True)
    for age, name in enumerate(["oldest.db", "newer.db"]):
        (folder.packages_folder() / name).write_bytes(bytes(600_000))
        os.utime(folder.packages_folder() / name, (age, age))
    evaluated(root)
    left = {path.name for path in folder.packages_folder().iterdir()}
    assert (len(left), "newer.db" in left) == (2, True)


@pytest.mark.slow
def test_commands_can_run_at_once(root):
    write_tree(root, {"WORKSPACE": "", **{f"p{i}/BUILD": BUILD_FILES[1] for i in range(300)}})
    command = [sys.executable, "-m", "buildgraph", "-C", root, "query", "//..."]
    runs = [subprocess.Popen(command, stdout=subprocess.PIPE) for _ in range(4)]
    assert [len(run.communicate()[0].split()) for run in runs] == [300] * 4
    assert evaluated(root) == 0


def test_edited_states_share_only_the_modules_that_they_leave_alone(root):
    write_tree(root, SMALL)
    origin = Workspace(root, Options(cache=False))
    for extra in (["//x:x"], [], ["//y:y"], []):
        changes = {"lib/names.bzl": f"EXTRA = {extra}".encode()} if extra else {}
        edited = origin.edited({"a/BUILD": BUILD_FILES[3].encode() + b"\n", **changes})
        assert edited.target("//a:plain").attrs["deps"] == extra
    assert contents(origin) == uncached(root)


@pytest.mark.usefixtures("age")
def test_a_package_appears_when_its_linked_build_file_does(root, tmp_path):
    write_tree(root, {"WORKSPACE": "", "a/notes": ""})
    (root / "a/BUILD").symlink_to(tmp_path / "elsewhere")
    assert Workspace(root).package_ids() == []
    (tmp_path / "elsewhere").touch()
    assert Workspace(root).package_ids() == ["//a"]


@pytest.mark.usefixtures("age")
def test_packages_and_globs_follow_a_link_whose_far_end_changes(root, tmp_path):
    write_tree(root, {"WORKSPACE": "", "a/BUILD": BUILD_FILES[1]})
    write_tree(tmp_path, {"one/x.cc": "", "two/y.cc": "", "two/sub/BUILD": ""})
    (root / "a/link").symlink_to(tmp_path / "hop")
    for end, packages in [("one", ["//a"]), ("two", ["//a", "//a/link/sub"]), ("gone", ["//a"])]:
        (tmp_path / "hop").unlink(missing_ok=True)
        (tmp_path / "hop").symlink_to(tmp_path / end)
        assert evaluated(root) == len(packages)
        assert evaluated(root) == 0
        assert Workspace(root).package_ids() == packages


@pytest.mark.usefixtures("age")
def test_a_package_is_evaluated_again_when_a_folder_that_it_looked_for_appears(root):
    write_tree(root, {"WORKSPACE": "", "a/BUILD": 'filegroup(name = "a", srcs = ["sub/deep/x"])'})
    assert (evaluated(root), evaluated(root)) == (1, 0)
    write_tree(root, {"a/sub/deep/BUILD": ""})
    (error,) = Workspace(root).package("//a").errors
    assert "reaches into the package //a/sub/deep" in error.message


def test_a_label_that_is_no_target_hides_no_other_that_reaches_into_a_package(root):
    rule = 'filegroup(name = "a", srcs = ["sub/m"], visibility = [":sub/a", ":sub/z"])'
    write_tree(root, {"WORKSPACE": "", "a/BUILD": rule, "a/sub/BUILD": ""})
    (error,) = Workspace(root).package("//a").errors
    assert error.message == "the label '//a:sub/m' reaches into the package //a/sub"


def test_what_is_derived_is_worked_out_again_only_for_a_changed_package_or_question(root):
    def worked_out(question):
        Workspace(root).packages()
        workspace, asked = Workspace(root), []
        workspace.derived(question, workspace.package_ids(), lambda each: asked.append(each.id))
        return asked

    write_tree(root, SMALL)
    assert worked_out("one") == worked_out("two") == ["//a", "//b", "//c", "//lib"]
    assert worked_out("one") == []
    write_tree(root, {"c/BUILD": 'filegroup(name = "two")'})
    assert worked_out("one") == ["//c"]


def test_nothing_is_derived_for_later_from_a_package_that_changed_under_a_command(
    root, monkeypatch
):
    def rules(workspace):
        return workspace.derived("rules", ["//c"], lambda package: list(package.rules))

    monkeypatch.setattr(files_module, "_SETTLING_NANOSECONDS", 0)
    write_tree(root, SMALL)
    Workspace(root).packages()
    slow = Workspace(root)
    slow.kinds()
    write_tree(root, {"c/BUILD": 'filegroup(name = "second")'})
    Workspace(root).packages()
    assert rules(slow) == [["//c:second"]]
    write_tree(root, SMALL)
    Workspace(root).packages()
    assert rules(Workspace(root)) == [["//c:one"]]
