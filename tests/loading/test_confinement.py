"""A workspace can name any file, but cannot have one quoted that is not its own."""

import pytest

import buildgraph
from tests.support.git import commit, git
from tests.support.tree import write_tree

SECRET = "hunter2"
TARGET = 'filegroup(name = "a")\n'
COMMANDS = [
    "query //... -k",
    "cquery //...",
    *(f"check --select all --output={form}" for form in ("text", "json", "sarif", "github")),
    "migrate --list",
    "move //a:a //a:b --dry-run",
    "move //a:a //a:b --dry-run --output=json",
    "diff",
]


@pytest.fixture
def outside(root):
    return root.parent / "outside"


def link(root, path, destination):
    (root / path).parent.mkdir(parents=True, exist_ok=True)
    (root / path).unlink(missing_ok=True)
    (root / path).symlink_to(destination)


def assert_is_kept(cli):
    for command in COMMANDS:
        done = cli(command)
        assert SECRET not in done.out + done.err, command


@pytest.mark.parametrize(
    "path",
    [
        *("b/BUILD", "a/defs.bzl", "b/unused.bzl", "WORKSPACE", "MODULE.bazel", "REPO.bazel"),
        *(".bazelrc", "platform_mappings", "buildgraph.toml", "buildgraph-baseline.toml"),
        *("migrations/m.toml", "a/a.cc", "a/notes.md"),
    ],
)
@pytest.mark.parametrize("text", [f"{SECRET} = 1 1 //a:a\n#include <{SECRET}>", f"{SECRET} = x"])
def test_a_link(cli, root, outside, path, text):
    write_tree(outside, {"file": text})
    build = 'load(":defs.bzl", "X")\ncc_library(name = "a", srcs = ["a.cc"])'
    commit(root, {"WORKSPACE": "", "a/BUILD": build, "a/defs.bzl": "X = 1", "a/a.cc": ""})
    link(root, path, outside / "file")
    git(root, "add", "-A")
    assert_is_kept(cli)


@pytest.mark.parametrize(
    "files",
    [
        {".bazelrc": "import ../outside/file"},
        {".bazelrc": "try-import %workspace%/../outside/file"},
        {".bazelrc": "import .git/extra"},
        {".bazelrc": "common --platform_mappings=../outside/file"},
        {
            ".bazelrc": "import ../outside/file",
            "WORKSPACE": 'new_local_repository(name = "all", path = "..", build_file_content = "")',
        },
        {
            "buildgraph.toml": 'loading.stand_ins = [".."]',
            "b/BUILD": 'load("@outside//:defs.bzl", "x")',
        },
    ],
)
def test_a_path(cli, root, outside, files):
    text = f"{SECRET} --{SECRET}\nbuild --{SECRET}\nimport {SECRET}"
    write_tree(outside, {"file": text, "defs.bzl": SECRET})
    commit(root, {"WORKSPACE": "", "a/BUILD": TARGET, **files})
    (root / ".git/extra").write_text(text)
    assert_is_kept(cli)


def test_path_and_line_are_given_and_the_user_can_ask_for_more(cli, outside):
    write_tree(outside, {"rc": f"\n{SECRET} -k"})
    files = {"a/BUILD": TARGET, ".bazelrc": "import ../outside/rc"}
    assert cli("cquery //a", files).err.startswith("../outside/rc:2:1: ")
    assert SECRET in cli("cquery //a --allow_outside_files").err
    assert SECRET in cli(f"cquery //a --noworkspace_rc --bazelrc={outside}/rc").err


@pytest.mark.parametrize(("path", "destination"), [("a/BUILD", "BUILD"), ("a", "")])
def test_only_the_users_own_link_is_evaluated(cli, root, outside, path, destination):
    write_tree(outside, {"BUILD": TARGET})
    commit(root, {"WORKSPACE": ""})
    link(root, path, outside / destination)
    assert cli("query //a").out == "//a:a\n"
    git(root, "add", "-A")
    for _ in range(2):
        done = cli("query //a")
        assert (done.exit, done.out) == (7, "")
        assert f"a/BUILD:1:1: not evaluated, since the link {path} leads out" in done.err
        assert cli("query //a --allow_outside_files").out == "//a:a\n"
    (root / path).unlink()
    assert cli("query //a", {"a/BUILD": TARGET}).out == "//a:a\n"


def test_without_git_and_in_workers(cli, make_workspace, root, outside):
    write_tree(outside, {"BUILD": TARGET})
    make_workspace({f"p{number}/BUILD": "" for number in range(50)})
    link(root, "a/BUILD", outside / "BUILD")
    assert cli("query //... -k --jobs=2")[:2] == (3, "")
    with pytest.raises(buildgraph.BuildgraphError, match="not evaluated"):
        buildgraph.open_workspace(root).query("//a")
    assert buildgraph.open_workspace(root, allow_outside_files=True).query("//a") == ["//a:a"]


def test_a_link_of_an_old_revision(cli, root, outside):
    write_tree(outside, {"BUILD": f'filegroup(name = "{SECRET}")'})
    link(root, "a/BUILD", outside / "BUILD")
    commit(root, {"WORKSPACE": ""})
    (root / "a/BUILD").unlink()
    done = cli("diff", {"a/BUILD": TARGET})
    assert "+ //a:a" in done.out
    assert SECRET not in done.out + done.err


@pytest.mark.parametrize(
    "step",
    [
        'op = "move"\nfrom = "//a:a.cc"\nto = "//b:BUILD"',
        'op = "move"\nfrom = "//a:a.cc"\nto = "//a:b.cc"',
        'op = "move"\nnames = {"//a:a.cc" = "//a:z.cc", "//a:z.cc" = "//a:a.cc"}',
        'op = "delete"\nfile = "a/a.cc"',
        'op = "add_include"\nheader = "<new>"',
        'op = "rewrite"\nfrom = "int $X;"\nto = "long $X;"',
    ],
)
@pytest.mark.parametrize("output", ["text", "json"])
def test_a_migration_shows_nothing_of_a_linked_source(cli, root, outside, step, output):
    write_tree(outside, {"file": f"int {SECRET};\n"})
    link(root, "a/a.cc", outside / "file")
    build = 'cc_library(name = "a", srcs = ["a.cc", "z.cc"])'
    commit(root, {"WORKSPACE": "", "a/BUILD": build, "a/z.cc": "", "m.toml": f"[[step]]\n{step}"})
    done = cli(f"migrate m.toml --dry-run --output={output}")
    assert done.exit != 2
    assert SECRET not in done.out + done.err
    if (done.exit, output) == (0, "text"):
        (root / "patch").write_text(done.out)
        git(root, "apply", "patch")


def test_a_repository_is_the_workspaces_own(cli, root, outside):
    write_tree(outside, {"WORKSPACE": "", "BUILD": TARGET, "bad/BUILD": "undefined"})
    link(root, "a/BUILD", outside / "BUILD")
    commit(root, {"WORKSPACE": 'local_repository(name = "r", path = "../outside")'})
    assert cli("query //a").out == "//a:a\n"
    assert "    undefined\n" in cli("query @r//bad:all").err
