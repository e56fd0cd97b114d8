import pytest

OLD = {
    "old/BUILD": 'exports_files(["n.txt"])\n'
    'cc_library(name = "a", hdrs = ["a.h"], deps = ["//old/in"])',
    "old/a.h": '#include "old/in/b.h"\n',
    "old/n.txt": "",
    "old/in/BUILD": 'load(":d.bzl", "V")\ncc_library(name = "in", hdrs = ["b.h"], visibility = V)',
    "old/in/d.bzl": 'V = ["//visibility:public"]',
    "old/in/b.h": "",
    "old/empty/BUILD": "",
    "old/broken/BUILD": 'cc_library(name = "x", deps = ["//old:a"] + NOWHERE)',
    "older/BUILD": 'filegroup(name = "f")',
}


@pytest.mark.parametrize(
    "keys", ["file=old", "file=old/", "file=//old/...", "target=//old/... with_files=true"]
)
def test_a_tree_goes_whole(reshape, root, keys):
    reshape(f"delete {keys}", OLD)
    assert not (root / "old").exists()
    assert reshape.text("older/BUILD")


@pytest.mark.parametrize(
    ("user", "place"),
    [
        ({"u/BUILD": 'alias(name = "u", actual = "//old/in")'}, "u/BUILD:1:28"),
        ({"u/BUILD": 'filegroup(name = "u", srcs = ["//old:n.txt"])'}, "u/BUILD:1:31"),
        ({"u/BUILD": 'load("//old/in:d.bzl", "V")'}, "u/BUILD:1:6"),
        ({"u/u.cc": '#include "old/a.h"'}, "u/u.cc:1:10"),
        ({"old/in/sub/WORKSPACE": "", "old/in/sub/x": ""}, "a repository of its own"),
        ({"WORKSPACE": 'register_toolchains("//old/empty:all")'}, "WORKSPACE:1:21"),
    ],
)
def test_a_tree_in_use_is_refused(reshape, user, place):
    assert place in reshape.refusal("delete file=old", OLD | user)


def test_nothing_is_deleted_through_a_link(reshape, cli, root):
    cli("query //...", {"BUILD": "", "real/a.txt": ""})
    (root / "link").symlink_to("real")
    assert "link to a folder" in cli("edit delete file=link").err
    assert reshape.text("real/a.txt") == ""


def test_a_plain_folder_leaves_its_rules(reshape):
    build = 'cc_library(name = "a", hdrs = ["a.h", "v1/b.h"])\n'
    reshape("delete file=a/v1", {"a/BUILD": build, "a/a.h": "", "a/v1/b.h": "", "a/v1/c.md": ""})
    assert (reshape.value("//a", "hdrs"), reshape.text("a/v1/c.md")) == (["//a:a.h"], None)


@pytest.mark.parametrize("keys", ["target=//a/...", "target=//a:all", "where=//a:all"])
def test_an_emptied_build_file_goes_and_the_sources_stay(reshape, keys):
    reshape(f"delete {keys}", {"a/BUILD": 'cc_library(name = "a", hdrs = ["a.h"])', "a/a.h": ""})
    assert (reshape.text("a/BUILD"), reshape.text("a/a.h")) == (None, "")


@pytest.mark.parametrize(
    "files",
    [
        {"a/d.bzl": ""},
        {
            "a/x.patch": "",
            "WORKSPACE": 'load("@x//:h.bzl", "h")\nh(name = "z", patches = ["//a:x.patch"])',
        },
        {"a/x.txt": "", "BUILD": 'filegroup(name = "r", srcs = glob(["**/*.txt"]))'},
        {".bazelrc": "build --extra_toolchains=//a/..."},
    ],
)
def test_an_emptied_build_file_that_is_needed_stays(reshape, files):
    reshape("delete target=//a:f", {"a/BUILD": 'filegroup(name = "f")\n', **files})
    assert reshape.text("a/BUILD") == ""


def test_only_the_files_that_nothing_else_needs_go(reshape):
    kept = ["LICENSE", "d.bzl", "exported.txt", "scripted.txt", "swept.txt", "shared.txt"]
    build = """
        exports_files(["exported.txt"])
        filegroup(name = "old", srcs = ["LICENSE", "d.bzl", "exported.txt", "own.txt"])
        filegroup(name = "old2", srcs = ["scripted.txt", "shared.txt"] + glob(["in/*"]))
        filegroup(name = "old3", srcs = glob(["**"]))
        filegroup(name = "new", srcs = ["shared.txt"])
    """
    files = {f"a/{name}": "" for name in (*kept, "own.txt", "in/x.txt")}
    files |= {"a/BUILD": build, "ci.sh": "cat $ROOT/a/scripted.txt\n"}
    reshape("delete 'where=filter(old, //a:all)' with_files=true", files)
    assert [name for name in kept if reshape.text(f"a/{name}") is None] == []
    assert (reshape.text("a/own.txt"), reshape.text("a/in/x.txt")) == (None, None)


@pytest.mark.parametrize("keys", ["target=//...", "file=.", "with_files=true", "file=//a/../..."])
def test_wrong_keys(reshape, keys):
    assert reshape.refusal(f"delete {keys}", {"a/BUILD": 'filegroup(name = "f")'}, exit=2)
