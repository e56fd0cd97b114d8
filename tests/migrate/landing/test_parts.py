import json
import os

import pytest

from tests.support.git import change, commit, git
from tests.support.landing import Lander, logging_workspace, rule
from tests.support.tree import read_tree

MOVE = "move //log:log //base:log"
OWNERS = "--split-by owners"


@pytest.fixture
def lander(cli, root):
    return Lander(cli, root, logging_workspace())


def outline(parts):
    return [(part["role"], *part["files"]) for part in parts]


def test_the_index_has_owners_files_prerequisites_and_tests(lander):
    parts = lander.split(MOVE, OWNERS)
    assert outline(parts) == [
        ("first", "base/BUILD", "base/log.h", "log/BUILD", "log/log.h"),
        ("independent", "a/BUILD", "a/a.cc"),
        ("independent", "b/b.cc"),
        ("last", "base/BUILD", "log/BUILD", "log/log.h"),
    ]
    assert [x["owners"] for x in parts] == [["@x/core"], ["@x/alpha"], ["@x/beta"], ["@x/core"]]
    assert [x["prerequisites"] for x in parts] == [[], [1], [1], [1, 2, 3]]
    assert all(x["tests"] == ["//b:b"] for x in parts)
    assert "owners: @x/beta\n  prerequisites: part 1\n" in (lander.out / "index.txt").read_text()


@pytest.mark.slow
@pytest.mark.parametrize("command", ["apply", "am"])
@pytest.mark.parametrize("folder", ["", "in ner"])
def test_git_takes_files_as_people_save_them(cli, root, command, folder):
    files = logging_workspace()
    files |= {x: files[x].replace("\n", "\r\n") for x in ("a/a.cc", "log/log.h", "log/BUILD")}
    files["b/b.cc"] = "\ufeff// é\n" + files["b/b.cc"].rstrip()
    files[".github/CODEOWNERS"] = "\ufeff* @x/core\r\nb/ zoë@example.org"
    files = {x if x[0] == "." else os.path.join(folder, x): y for x, y in files.items()}
    lander = Lander(lambda words: cli(words, cwd=folder), root, files)
    (root / folder / "log/log.h").chmod(0o755)
    commit(root, {})
    whole = lander.whole(MOVE)
    parts = lander.split(MOVE, OWNERS)
    lander.apply(*parts, command=command)
    assert read_tree(root) == whole
    assert os.access(root / folder / "base/log.h", os.X_OK)
    assert ("zoë@example.org" in git(root, "log", "--format=%s").stdout) == (command == "am")


def test_running_again_gives_what_is_left_with_the_new_uses(lander, root):
    late = {"c/BUILD": rule("cc_library", "c", srcs=["c.cc"], deps=["//log"])}
    late["c/c.cc"] = '#include "log/log.h"\n'
    first, alpha, *_ = lander.split(MOVE, OWNERS)
    commit(root, late)
    whole = lander.whole(MOVE)
    lander.apply(first, alpha, command="am")
    parts = lander.split(MOVE, OWNERS)
    assert outline(parts) == [
        ("independent", "b/b.cc"),
        ("independent", "c/BUILD", "c/c.cc"),
        ("last", "base/BUILD", "log/BUILD", "log/log.h"),
    ]
    lander.apply(*parts)
    assert read_tree(root) == whole
    result = lander.cli(f"{MOVE} {OWNERS} --out ../none")
    assert (result.exit, "Nothing to do" in result.out) == (0, True)


@pytest.mark.slow
def test_branches_leave_the_work_tree_and_the_index_alone(lander, root):
    whole = lander.whole(MOVE)
    change(root, {"notes.txt": "staged\n"})
    git(root, "add", "notes.txt")
    before = read_tree(root), (root / ".git/index").read_bytes()
    assert (result := lander.cli(f"{MOVE} {OWNERS} --branches log")).exit == 0, result.err
    assert (read_tree(root), (root / ".git/index").read_bytes()) == before
    names = git(root, "branch", "--list", "log/*", "--format=%(refname:short)").stdout.split()
    assert names == [
        "log/0001-new-home",
        "log/0002-x-alpha",
        "log/0003-x-beta",
        "log/0004-clean-up",
    ]

    result = lander.cli(f"{MOVE} {OWNERS} --branches log/")
    assert (result.exit, "log/0001-new-home exists already" in result.err) == (2, True)
    lander.reset()
    for number in 0, 2, 1, 3:
        git(root, "merge", "--no-edit", names[number])
        assert lander.cli("check").exit == 0
    assert read_tree(root) == whole


@pytest.mark.parametrize(
    ("options", "files", "code", "message"),
    [
        (f"{OWNERS} --out ../parts", {".github/CODEOWNERS": None}, 2, "use --split-by folder"),
        (f"{OWNERS} --out ../parts", {".github/CODEOWNERS": "\n/a/ al"}, 2, "CODEOWNERS:2: 'al'"),
        ("--out a", {}, 2, "is not empty"),
        ("--out a/BUILD", {}, 2, "is not a folder"),
        ("--out a/BUILD/x", {}, 1, "cannot write"),
        ("--max-files 3 --out ../parts", {}, 1, "give --max-files 4 or more"),
        ("--max-files 0", {}, 2, "at least 1"),
        ("--branches main", {}, 2, "the branch main exists"),
        ("--branches 'a b'", {}, 2, "no branch's name"),
        ("--branches x --out ../parts", {}, 2, "either"),
        ("--out ../parts --test", {}, 2, "--test"),
    ],
)
def test_bad_input_writes_nothing(lander, root, options, files, code, message):
    change(root, files)
    before = read_tree(root.parent)
    result = lander.cli(f"{MOVE} {options}")
    assert (result.exit, message in result.err) == (code, True), result.err
    assert read_tree(root.parent) == before
    assert git(root, "branch").stdout == "* main\n"


def test_the_plan_alone(lander, root):
    result = lander.cli(f"{MOVE} {OWNERS} --output json")
    assert len(json.loads(result.out)["parts"]) == 4
    assert "Would make 4 parts" in lander.cli(f"{MOVE} {OWNERS} --out ../parts --dry-run").out
    assert not lander.out.exists()


def swap_workspace():
    files = logging_workspace() | {"new/new.h": "inline int level() { return 1; }\n"}
    files["new/BUILD"] = (
        'cc_library(name = "new", hdrs = ["new.h"], visibility = ["//a:__pkg__"])\n'
    )
    for name in "cd":
        files[f"{name}/BUILD"] = rule("cc_library", name, srcs=["x.cc"], deps=["//log"])
        files[f"{name}/x.cc"] = '#include "log/log.h"\nint x = level();\n'
    return files


def migration(*steps):
    tables = ("".join(f"{key} = {json.dumps(x)}\n" for key, x in step.items()) for step in steps)
    return {"migrations/m.toml": "".join(f"[[step]]\n{each}" for each in tables)}


def test_grants_come_first_deletions_last_and_what_is_bound_together(cli, root):
    grant = {"op": "set_attr", "attr": "visibility", "value": ["//visibility:public"]}
    steps = migration(
        {**grant, "where": "//new"},
        {"op": "replace_dep", "from": "//log", "to": "//new"},
        {"op": "replace_include", "from": "log/log.h", "to": "new/new.h"},
        {"op": "delete", "target": "//log", "file": "log/log.h"},
    )
    assert outline(Lander(cli, root, swap_workspace() | steps).split("migrate m")) == [
        ("first", "new/BUILD"),
        ("independent", "a/BUILD", "a/a.cc", "b/b.cc"),
        ("independent", "c/BUILD", "c/x.cc"),
        ("independent", "d/BUILD", "d/x.cc"),
        ("last", "log/BUILD", "log/log.h"),
    ]


def test_a_renamed_symbol_lands_with_all_its_users(cli, root):
    lander = Lander(cli, root, swap_workspace())
    parts = lander.split("edit rename_symbol from=level to=verbosity")
    assert outline(parts) == [
        ("independent", "b/b.cc", "c/x.cc", "d/x.cc", "log/log.h", "new/new.h")
    ]
    result = cli("edit rename_symbol from=level to=verbosity --max-files 2")
    assert (result.exit, "only work together" in result.err) == (1, True)


def test_a_renamed_macro_lands_with_all_its_users(cli, root):
    user = 'load("//t:t.bzl", "old")\n\nold("x")\n'
    files = {"MODULE.bazel": "", "t/BUILD": "", "a/BUILD": user, "b/BUILD": user}
    files["t/t.bzl"] = "def old(name):\n    native.filegroup(name = name)\n"
    parts = Lander(cli, root, files).split("edit rename_bzl_symbol file=//t:t.bzl from=old to=new")
    assert outline(parts) == [("independent", "a/BUILD", "b/BUILD", "t/t.bzl")]


def test_an_edge_is_not_reversed_by_halves(cli, root):
    files = {"MODULE.bazel": "", "a/BUILD": rule("cc_library", "a", deps=["//b"])}
    files |= {"b/BUILD": rule("cc_library", "b")} | migration(
        {"op": "remove_dep", "label": "//b", "where": "//a"},
        {"op": "add_dep", "label": "//a", "where": "//b"},
    )
    assert len(Lander(cli, root, files).split("migrate m")) == 1


def test_fixes_are_cut_too(cli, root):
    files = logging_workspace() | {"c/c.cc": '#include "log/log.h"\n'}
    lander = Lander(cli, root, files | {"c/BUILD": rule("cc_library", "c", srcs=["c.cc"])})
    whole = lander.whole("check --select missing-dep --fix")
    parts = lander.split("check --select missing-dep --fix", OWNERS)
    assert outline(parts) == [("independent", "b/BUILD"), ("independent", "c/BUILD")]
    lander.apply(*parts)
    assert read_tree(root) == whole


def test_a_deleted_package_counts_to_its_own_folder(cli, root):
    files = {"MODULE.bazel": "", "BUILD": ""}
    lander = Lander(cli, root, files | {f"{x}/BUILD": rule("cc_library", x) for x in "ab"})
    patches = [part["patch"] for part in lander.split("unused --delete")]
    assert patches == ["0001-a.patch", "0002-b.patch"]


def test_a_faulty_owners_file_does_not_stop_a_cut_by_folder(lander, root):
    change(root, {".github/CODEOWNERS": "* nobody\n"})
    assert len(lander.split(MOVE)) == 4
    assert "CODEOWNERS:1" in lander.result.err


def users_in(language):
    """A library in lib/, and the same user in a/ and b/."""
    kind, name, text, user = {
        "python": ("py_library", "x.py", "X = 1\n", "from lib.x import X\n"),
        "proto": ("proto_library", "x.proto", "message X {}\n", 'import "lib/x.proto";\n'),
        "typescript": ("ts_project", "x.ts", "export const X = 1;\n", 'import "../lib/x";\n'),
    }[language]
    start = 'load("@aspect_rules_ts//ts:defs.bzl", "ts_project")\n\n' * (kind == "ts_project")
    files = {"WORKSPACE": "", "lib/BUILD": start + rule(kind, "lib", srcs=[name])}
    for each in "ab":
        files[f"{each}/BUILD"] = start + rule(kind, each, srcs=[name], deps=["//lib"])
        files[f"{each}/{name}"] = user
    configs = {f"{x}/tsconfig.json": "{}" for x in ("lib", "a", "b") if start}
    return files | configs | {f"lib/{name}": text}


def limited(visibility):
    files = users_in("python") | {"lib/y.py": ""}
    files["lib/BUILD"] = f'py_library(name = "lib", srcs = glob(["*.py"]), {visibility})\n'
    return files


@pytest.mark.slow
@pytest.mark.parametrize("move", ["move //lib/... //base/lib/...", "move //lib:lib //base:lib"])
@pytest.mark.parametrize(
    "files",
    [
        *map(users_in, ["python", "proto", "typescript"]),
        limited('visibility = ["//a:__pkg__", "//b:__pkg__"]'),
    ],
    ids=["python", "proto", "typescript", "limited"],
)
def test_each_language_lands_in_parts_and_again(cli, root, files, move):
    lander = Lander(cli, root, files)
    whole = lander.whole(move)
    first, a, b, _ = lander.split(move)
    assert [{x[0] for x in part["files"]} for part in (a, b)] == [{"a"}, {"b"}]
    lander.apply(first, b, command="am")
    assert (result := cli("check --select default,missing-dep")).exit == 0, result.out
    lander.apply(*lander.split(move))
    assert read_tree(root) == whole


def test_users_in_go_stay_in_the_first_part(cli, root):
    load = 'load("@rules_go//go:def.bzl", "go_library")\n\n'
    files = {"WORKSPACE": "", "go.mod": "module x.org/m\n", "lib/x.go": "package lib\n"}
    files["lib/BUILD"] = load + rule("go_library", "lib", srcs=["x.go"], importpath="x.org/m/lib")
    files["a/BUILD"] = load + rule(
        "go_library", "a", srcs=["a.go"], importpath="x.org/m/a", deps=["//lib"]
    )
    files["a/a.go"] = 'package a\n\nimport _ "x.org/m/lib"\n'
    lander = Lander(cli, root, files)
    (part,) = lander.split("move //lib/... //base/lib/...")
    assert {"a/BUILD", "a/a.go"} < set(part["files"])
    assert "no Go forwarder serves: a/a.go" in lander.result.out


@pytest.mark.parametrize(
    ("header", "count"),
    [
        ("enum Level { kOld };", 1),
        ("int f() { return 0; }\nconst int kOld = 0;", 1),
        ("#define kOld 0", 1),
        ("#include <levels.h>\ntemplate <class T> int f(T) { if (1) {} return kOld; }", 3),
    ],
)
def test_sources_are_independent_if_only_their_functions_change(cli, root, header, count):
    files = logging_workspace() | {"log/log.h": header + "\n"}
    files |= dict.fromkeys(["a/a.cc", "b/b.cc"], '#include "log/log.h"\nint g() { return kOld; }\n')
    assert len(Lander(cli, root, files).split("edit rename_symbol from=kOld to=kNew")) == count


@pytest.mark.parametrize("through", ["a/a.h", "a/outer.h"])
def test_code_lands_with_the_header_that_gives_it_its_names(cli, root, through):
    files = swap_workspace() | {"new/BUILD": rule("cc_library", "new", hdrs=["new.h"])}
    files["new/new.h"] = "inline int verbosity() { return 1; }\n"
    files |= {"a/a.h": '#include "log/log.h"\n', "a/outer.h": '#include "a/a.h"\n'}
    files["a/BUILD"] = rule("cc_library", "a", hdrs=["a.h", "outer.h"], deps=["//log"])
    files["b/b.cc"] = f'#include "{through}"\nint main() {{ return level(); }}\n'
    files |= dict.fromkeys(["c/x.cc", "d/x.cc"], '#include "log/log.h"\nint f() { level(); }\n')
    files |= migration(
        {"op": "replace_dep", "from": "//log", "to": "//new"},
        {"op": "replace_include", "from": "log/log.h", "to": "new/new.h"},
        {"op": "rename_symbol", "from": "level", "to": "verbosity", "where": "//... - //log"},
    )
    assert outline(Lander(cli, root, files).split("migrate m")) == [
        ("independent", "a/BUILD", "a/a.h", "b/b.cc"),
        ("independent", "c/BUILD", "c/x.cc"),
        ("independent", "d/BUILD", "d/x.cc"),
    ]


@pytest.mark.slow
@pytest.mark.parametrize("language", ["python", "proto", "typescript"])
def test_build_files_and_sources_may_have_different_owners(cli, root, language):
    lander = Lander(cli, root, users_in(language) | {"CODEOWNERS": "* @code\nBUILD @build\n"})
    first, *users, _ = lander.split("move //lib/... //base/lib/...", OWNERS)
    for part in users:
        lander.apply(first, part)
        assert (result := cli("check --select default,missing-dep")).exit == 0, result.out
        lander.reset()
