import json
import shutil

import pytest

from tests.support.git import change, commit, git

LIB = """load("//tools:macros.bzl", "library")
package(default_visibility = ["//visibility:public"])
library(name = "lib", srcs = ["lib.cc"])
filegroup(name = "data", srcs = glob(["data/*.txt"], allow_empty = True))
config_setting(name = "fast", values = {"compilation_mode": "opt"})
"""
APP = """load("//tools:rules.bzl", "stamp")
cc_test(name = "test", deps = ["//lib"], tags = ["manual"])
cc_test(name = "data_test", data = select({"//lib:fast": ["//lib:data"]}))
stamp(name = "stamp", out = "stamp.h")
cc_library(name = "stamped", hdrs = ["stamp.h"])
"""
MACROS = "def library(name, srcs):\n    native.cc_library(name = name, srcs = srcs)\n"
RULES = """load(":text.bzl", "TEXT")
def _stamp(ctx):
    ctx.actions.write(ctx.outputs.out, TEXT)
stamp = rule(_stamp, attrs = {"out": attr.output()})
"""
FILES = {
    "WORKSPACE": "",
    ".bazelrc": "import %workspace%/tools/ci.rc\n",
    ".gitignore": "*.log\n",
    "lib/BUILD": LIB,
    "lib/lib.cc": "int x;",
    "lib/data/one.txt": "one",
    "app/BUILD": APP,
    "tools/BUILD": "",
    "tools/ci.rc": "",
    "tools/macros.bzl": MACROS,
    "tools/rules.bzl": RULES,
    "tools/text.bzl": 'TEXT = "1"',
}
USERS_OF_LIB = ["//app:test", "//lib:lib"]
USERS_OF_DATA = ["//app:data_test", "//lib:data"]
STAMPS = ["//app:stamp", "//app:stamped"]
EVERYTHING = sorted([*USERS_OF_LIB, *USERS_OF_DATA, *STAMPS, "//lib:fast"])


@pytest.fixture(autouse=True)
def _repository(root):
    commit(root, FILES)


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        ({}, []),
        ({"README.md": "new", "lib/build.log": "ignored"}, []),
        ({"lib/BUILD": "# A comment\n" + LIB.replace('"', "'").replace(", ", ",\n  ")}, []),
        ({"tools/rules.bzl": '"""A docstring."""\n\n' + RULES + "# A comment"}, []),
        ({"tools/macros.bzl": MACROS + "def unused():\n    pass"}, []),
        ({"lib/lib.cc": "int y;"}, USERS_OF_LIB),
        ({"lib/lib.cc": None}, USERS_OF_LIB),
        ({"lib/data/two.txt": ""}, USERS_OF_DATA),
        ({"lib/data/one.txt": None}, USERS_OF_DATA),
        ({"lib/data/one.txt": None, "lib/data/uno.txt": "one"}, USERS_OF_DATA),
        ({"lib/data/BUILD": ""}, USERS_OF_DATA),
        ({"lib/BUILD": LIB.replace('"opt"', '"dbg"')}, ["//app:data_test", "//lib:fast"]),
        ({"lib/BUILD": LIB.replace('"lib",', '"new",')}, ["//app:test", "//lib:new"]),
        ({"lib/BUILD": None}, ["//app:data_test", "//app:test"]),
        ({"tools/macros.bzl": MACROS.replace("srcs = srcs", "hdrs = srcs")}, USERS_OF_LIB),
        ({"tools/rules.bzl": RULES.replace("TEXT)", "TEXT * 2)")}, STAMPS),
        ({"tools/text.bzl": 'TEXT = "2"'}, STAMPS),
        ({"MODULE.bazel": 'bazel_dep(name = "zlib")'}, []),
        ({"tools/ci.rc": "# Quiet\nbuild --color=no --jobs=4\nquery --notool_deps"}, []),
        ({".bazelversion": "7.4.0"}, EVERYTHING),
        ({"tools/ci.rc": "build -c opt"}, EVERYTHING),
        ({"platform_mappings": "flags:"}, EVERYTHING),
    ],
)
def test_what_a_change_reaches_before_and_after_its_commit(cli, root, files, expected):
    change(root, files)
    assert cli("affected")[:2] == (0, "".join(f"{label}\n" for label in expected))
    commit(root, {})
    assert cli("affected").out == ""
    assert cli("affected --since HEAD~").out.split() == expected


def test_the_tool_of_an_aspect(cli, root):
    aspect = 'lint = aspect(lambda t, c: [], attrs = {"_tool": attr.label(default = "//lib:data")})'
    rules = 'load(":lint.bzl", "lint")\n' + RULES.replace(
        '"out":', '"deps": attr.label_list(aspects = [lint]), "out":'
    )
    commit(root, {"tools/lint.bzl": aspect, "tools/rules.bzl": rules})
    change(root, {"lib/data/one.txt": "new"})
    assert cli("affected").out.split() == sorted([*USERS_OF_DATA, *STAMPS])


def test_tests_only(cli, root):
    change(root, {"lib/lib.cc": "", "lib/data/one.txt": ""})
    assert cli("affected --tests").out.split() == ["//app:data_test", "//app:test"]
    assert cli("affected --tests --skip-manual").out.split() == ["//app:data_test"]


def test_explain(cli, root):
    change(root, {"lib/lib.cc": ""})
    assert cli("affected --explain --tests").out == (
        "//app:test  # depends, through //lib:lib, on //lib:lib.cc: the file changed\n"
    )
    change(root, {".bazelrc": "build -c opt"})
    assert "//lib:fast  # .bazelrc changed" in cli("affected --explain").out


def test_json_has_distances_and_reasons(cli, root):
    assert json.loads(cli("affected --output json").out) == {"version": 1, "targets": []}
    change(root, {"lib/lib.cc": "", "app/BUILD": APP.replace('out = "', 'tags = ["x"], out = "')})
    targets = json.loads(cli("affected --output json").out)["targets"]
    distances = {"//app:stamp": 0, "//app:stamped": 1, "//app:test": 2, "//lib:lib": 1}
    assert {each["label"]: each["distance"] for each in targets} == distances
    assert (targets[0]["kind"], targets[0]["reason"]) == ("stamp rule", "'tags' changed")


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        ("lib/lib.cc", USERS_OF_LIB),
        ("-C lib lib.cc data", [*USERS_OF_LIB, *USERS_OF_DATA]),
        ("lib/data/deleted.txt", USERS_OF_DATA),
        ("README.md", []),
        ("lib/BUILD", [*USERS_OF_LIB, *USERS_OF_DATA, "//lib:fast"]),
        ("tools/text.bzl", ["//app:data_test", "//app:test", *STAMPS]),
        ("WORKSPACE", EVERYTHING),
        ("tools/ci.rc", EVERYTHING),
        ("lib/lib.cc --within //lib/...", ["//lib:lib"]),
        ("-C app ../lib --within 'kind(test, :all)'", ["//app:data_test", "//app:test"]),
        ("lib/lib.cc --test_tag_filters=-manual", ["//lib:lib"]),
        ("lib --tests --test_tag_filters=manual,other", ["//app:test"]),
    ],
)
def test_named_files_need_no_git(cli, root, arguments, expected):
    shutil.rmtree(root / ".git")
    assert cli(f"affected {arguments}")[:2] == (0, "".join(f"{x}\n" for x in sorted(expected)))


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("lib/lib.cc --since HEAD", "either files or a revision"),
        ("../outside.cc", "no path within the workspace"),
        ("//lib:lib", "is a label"),
        ("--within 'deps('", "deps("),
    ],
)
def test_bad_arguments(cli, arguments, message):
    result = cli(f"affected {arguments}")
    assert (result.exit, result.out, message in result.err) == (2, "", True)


def test_an_opaque_macro_makes_no_file_that_is_on_disk(cli, root):
    build = """load("@far//:defs.bzl", "far_library", "far_test", "far_image")
far_library(name = "code", srcs = ["code.x"], module = "test", visibility = ["//:__subpackages__"])
far_test(name = "test", srcs = ["test.x"], deps = [":code", ":unseen"])
far_image(name = "image", base = "code_layer.tar")
far_image(name = "layer", srcs = select({"//lib:fast": {"app/lib": "//lib"}}))
far_image(name = "pairs", files = {":image": "//lib:data"})
"""
    commit(root, {"far/BUILD": build, "far/code.x": "", "far/test.x": ""})
    assert cli("affected far/test.x").out.split() == ["//far:test"]
    assert cli("affected far/code.x").out.split() == [
        "//far:code", "//far:image", "//far:pairs", "//far:test",
    ]  # fmt: skip
    assert "//far:layer" in cli("affected lib/lib.cc").out.split()
    assert "//far:pairs" in cli("affected lib/data").out.split()


def test_a_script_that_is_no_longer_executable(cli, root):
    (root / "lib/lib.cc").chmod(0o755)
    assert cli("affected").out.split() == USERS_OF_LIB


def test_a_file_behind_a_link(cli, root):
    (root / "lib/data/link.txt").symlink_to("../../notes.md")
    commit(root, {"notes.md": "old"})
    change(root, {"notes.md": "new"})
    assert cli("affected").out.split() == cli("affected notes.md").out.split() == USERS_OF_DATA


def test_a_workspace_in_a_folder_of_the_repository(cli, root):
    commit(root, {f"inner/{path}": text for path, text in FILES.items()})
    change(root, {"inner/lib/lib.cc": "", "lib/data/one.txt": ""})
    assert cli("affected", cwd="inner").out.split() == USERS_OF_LIB


def test_a_local_repository(cli, root):
    files = {
        "WORKSPACE": 'local_repository(name = "z", path = "z")',
        "z/WORKSPACE": "",
        "z/BUILD": 'cc_library(name = "z", srcs = glob(["*.c"]))',
        "z/z.c": "",
        "BUILD": 'cc_library(name = "user", deps = ["@z"])',
    }
    commit(root, files)
    for edit in ({"z/z.c": "int z;"}, {"z/new.c": ""}, {"z/BUILD": 'cc_library(name = "z")'}):
        commit(root, edit)
        assert cli("affected --since HEAD~").out.split() == ["//:user"]


def test_the_merge_base_leaves_out_what_the_other_branch_did(cli, root):
    git(root, "branch", "work")
    commit(root, {"lib/data/one.txt": ""})
    git(root, "checkout", "-q", "work")
    commit(root, {"lib/lib.cc": ""})
    assert cli("affected --since main --merge-base").out.split() == USERS_OF_LIB


def test_a_change_that_breaks_a_package_has_no_whole_answer(cli, root):
    change(root, {"lib/BUILD": "fail('no')"})
    assert cli("affected")[:2] == (7, "")
    assert cli("affected --keep_going")[:2] == (3, "//app:data_test\n//app:test\n")


@pytest.mark.parametrize("command", ["affected --since", "diff", "check --since"])
def test_each_fault_of_git_says_what_to_do(cli, root, tmp_path, command):
    def error(folder, revision):
        result = cli(f"-C {folder} {command} {revision}")
        assert result[:2] == (2, "")
        return result.err

    assert "unknown revision 'nope'" in error(root, "nope")
    assert "not a range" in error(root, "main..HEAD")
    commit(root, {"README.md": ""})
    git(tmp_path, "clone", "-q", "--depth=1", root.as_uri(), "shallow")
    assert "git fetch --unshallow" in error(tmp_path / "shallow", "HEAD~")
    change(tmp_path, {"plain/WORKSPACE": ""})
    assert "is not in a git repository" in error(tmp_path / "plain", "HEAD")
    git(tmp_path / "plain", "init", "-q")
    assert "no commit yet" in error(tmp_path / "plain", "HEAD")


def test_git_runs_no_command_that_the_repository_names(cli, root):
    commit(root, {".gitattributes": "*.cc filter=mark"})
    git(root, "config", "filter.mark.clean", "touch ran; cat")
    change(root, {"lib/lib.cc": "int y;"})
    assert cli("affected").out.split() == USERS_OF_LIB
    assert not (root / "ran").exists()
