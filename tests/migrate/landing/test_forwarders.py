import shutil
import subprocess

import pytest

from tests.support.bazel import real_bazel
from tests.support.git import change
from tests.support.landing import PUBLIC, logging_workspace, rule, run_python
from tests.support.tree import read_tree

TREE = "move //log/... //base/log/..."
MOVES = ["move //log:log //base:log", TREE, "move log/log.h log/level.h"]
TS = 'load("@aspect_rules_ts//ts:defs.bzl", "ts_project")\n\n'


def leave(cli, root, files, command, scope="//a/..."):
    result = cli(f"{command} --leave-alias --scope {scope}", {"MODULE.bazel": "", **files})
    assert result.exit == 0, result.err
    assert (checked := cli("check")).exit == 0, checked.out
    return result.out, read_tree(root)


@pytest.mark.parametrize("command", MOVES)
def test_a_header_forwards_and_the_move_is_finished_later(cli, root, command):
    files = logging_workspace() | {"c/BUILD": rule("cc_library", "c", deps=["//log"])}
    assert cli(command, files).exit == 0
    whole = read_tree(root)
    assert cli("undo").exit == 0

    _, now = leave(cli, root, files, command)
    assert [now[x] for x in ("b/b.cc", "c/BUILD")] == [files["b/b.cc"], files["c/BUILD"]]
    assert now["a/a.cc"] == whole["a/a.cc"]
    assert now["log/log.h"].startswith("/* Deprecated")
    assert now["log/log.h"].endswith(whole["a/a.cc"])
    assert "Nothing to do" in cli(f"{command} --leave-alias --scope //a/...").out

    assert cli(f"{command} --scope //b/...").exit == 0
    assert (root / "b/b.cc").read_text() == whole["b/b.cc"]
    assert (root / "log/log.h").exists()
    assert (result := cli(command)).exit == 0, result.err
    assert read_tree(root) == whole


def test_undo_takes_forwarders_back(cli, root):
    leave(cli, root, logging_workspace(), TREE)
    assert cli("undo").exit == 0
    assert read_tree(root) == logging_workspace()


def test_a_tree_without_a_scope_keeps_aliases_of_what_others_may_use(cli, root):
    files = logging_workspace()
    files["log/BUILD"] += '\ncc_library(name = "inner")\n'
    assert cli(f"{TREE} --leave-alias", files).exit == 0
    assert cli("query //log:all").out.split() == ["//log:log"]
    assert not (root / "log/log.h").exists()


@pytest.mark.slow
@pytest.mark.parametrize(
    "program",
    [
        "import text.slug\nprint(text.slug.low('A'), text.slug._SEEN)",
        "from text import slug\nprint(slug.low('A'), slug._SEEN)",
        "from text.slug import _SEEN, low\nprint(low('A'), _SEEN)",
        "import text\nfrom text import low\nprint(low('A'), text.slug._SEEN)",
        "import text.slug\nprint(text.low('A'), text.slug._SEEN)",
    ],
)
def test_python_users_get_the_one_real_module(cli, root, program):
    files = {
        "text/BUILD": rule("py_library", "text", srcs=["__init__.py", "slug.py"]),
        "text/__init__.py": "from text.slug import low\n",
        "text/slug.py": "print('run')\n_SEEN = 1\nlow = str.lower\n",
        "old/BUILD": rule("py_binary", "main", srcs=["main.py"], deps=["//text"]),
        "old/main.py": program + "\n",
        "a/BUILD": rule("py_library", "a", deps=["//text"]),
    }
    _, now = leave(cli, root, files, "move //text/... //base/text/...")
    assert now["old/main.py"] == files["old/main.py"]
    assert run_python(root, "old.main") == "run\na 1\n"
    assert (result := cli("move //text/... //base/text/...")).exit == 0, result.err
    assert run_python(root, "old.main") == "run\na 1\n"
    assert not (root / "text").exists()


@pytest.mark.parametrize("command", ["move //id/... //api/id/...", "move //id:id //api/id:id"])
def test_a_proto_is_imported_publicly_by_a_library_of_its_own(cli, root, command):
    files = {
        "id/BUILD": rule("proto_library", "id", srcs=["id.proto"]),
        "id/id.proto": 'syntax = "proto3";\nmessage Id {}\n',
        "old/BUILD": rule("proto_library", "old", srcs=["old.proto"], deps=["//id"]),
        "old/old.proto": 'syntax = "proto3";\nimport "id/id.proto";\n',
        "a/BUILD": rule("proto_library", "a", deps=["//id"]),
    }
    _, now = leave(cli, root, files, command)
    assert now["old/old.proto"] == files["old/old.proto"]
    assert 'import public "api/id/id.proto";' in now["id/id.proto"]
    assert cli("query 'labels(exports, //id)'").out == "//api/id:id\n"
    assert (result := cli(command)).exit == 0, result.err
    assert not (root / "id/id.proto").exists()


def typescript_files(source):
    return {
        "BUILD": TS.replace("ts_project", "ts_config")
        + rule("ts_config", "config", src="tsconfig.json"),
        "MODULE.bazel": 'bazel_dep(name = "aspect_rules_ts", version = "3.0.0")\n',
        "tsconfig.json": "{}",
        "ui/BUILD": TS + rule("ts_project", "ui", srcs=["ui.ts"], tsconfig="//:config"),
        "ui/ui.ts": source,
        "old/BUILD": TS
        + rule("ts_project", "old", srcs=["old.ts"], deps=["//ui"], tsconfig="//:config"),
        "old/old.ts": 'import size, { type Box } from "../ui/ui";\nexport const x: Box = size;\n',
        "a/BUILD": 'filegroup(name = "a")\n',
    }


@pytest.mark.parametrize("default", ["export default 1;", "const a = 1;\nexport { a as default };"])
def test_typescript_is_exported_again_with_its_default(cli, root, default):
    files = typescript_files(f"export type Box = number;\n{default}\n")
    _, now = leave(cli, root, files, "move //ui/... //web/ui/...")
    assert now["old/old.ts"] == files["old/old.ts"]
    assert now["ui/ui.ts"].endswith('export { default } from "../web/ui/ui.js";\n')
    assert cli("query 'labels(srcs, //ui)'").out == "//ui:ui.ts\n"
    assert (result := cli("move //ui/... //web/ui/...")).exit == 0, result.err
    assert '"../web/ui/ui"' in (root / "old/old.ts").read_text()
    assert not (root / "ui").exists()


@pytest.mark.slow
@pytest.mark.skipif(not shutil.which("tsc"), reason="needs tsc")
def test_tsc_takes_the_forwarder(cli, root):
    files = typescript_files("export type Box = number;\nexport default 1;\n")
    leave(cli, root, files, "move //ui/... //web/ui/...")
    subprocess.run(["tsc", "--noEmit", "--strict"], cwd=root, check=True)


def test_a_bzl_file_exports_its_symbols_again(cli, root):
    user = 'load("//tools:defs.bzl", "group")\n\ngroup("x")\n'
    files = {
        "tools/BUILD": "",
        "tools/defs.bzl": "A, _B = 1, 2\n\ndef group(name):\n    native.filegroup(name = name)\n",
        "a/BUILD": user,
        "old/BUILD": user,
        "more/BUILD": "",
        "more/more.bzl": 'load("//tools:defs.bzl", "A")\n\nC = A\n',
    }
    for command in "move //tools/... //build/...", "move //tools:defs.bzl //build:defs.bzl":
        _, now = leave(cli, root, files, command)
        assert [now["old/BUILD"], now["more/more.bzl"]] == [user, files["more/more.bzl"]]
        assert now["tools/defs.bzl"].endswith("\nA = _A\ngroup = _group\n")
        assert "is a new user" in cli("check", {"new/BUILD": user}).out
        assert (result := cli(command)).exit == 0, result.err
        assert "//tools" not in "".join(read_tree(root).values())
        for folder in "build", "new":
            shutil.rmtree(root / folder)


def test_users_follow_at_once_where_a_language_has_no_forwarder(cli, root):
    files = {
        "java/x/log/BUILD": rule("java_library", "log", srcs=["Log.java"]),
        "java/x/log/Log.java": "package x.log;\n\npublic class Log {}\n",
        "java/x/old/BUILD": rule("java_library", "old", srcs=["Old.java"], deps=["//java/x/log"]),
        "java/x/old/Old.java": "package x.old;\n\nimport x.log.Log;\n\nclass Old { Log log; }\n",
        "a/BUILD": 'filegroup(name = "a")\n',
    }
    out, now = leave(cli, root, files, "move //java/x/log/... //java/x/base/...")
    assert "import x.base.Log;" in now["java/x/old/Old.java"]
    assert "no Java forwarder serves: java/x/old/Old.java" in out


def test_what_no_alias_can_stand_for_follows_at_once(cli, root):
    files = {
        "log/BUILD": rule("sh_test", "t", srcs=["t.sh"]) + 'package_group(name = "friends")\n',
        "log/t.sh": "",
        "suite/BUILD": f'test_suite(name = "all", tests = ["//log:t"], {PUBLIC})\n',
        "seen/BUILD": 'filegroup(name = "x", visibility = ["//log:friends", "//log:__pkg__"])\n',
        "a/BUILD": 'filegroup(name = "a")\n',
    }
    _, now = leave(cli, root, files, TREE)
    assert "//log" not in now["suite/BUILD"] + now["seen/BUILD"]


def test_check_lets_no_new_use_in_and_the_list_counts_the_old_ones(cli, root):
    leave(cli, root, logging_workspace(), MOVES[0], scope="//log/...")
    listed = cli("migrate --list").out
    assert listed.endswith("of //log:log: 3 uses left\n  @x/alpha: 2 uses\n  @x/beta: 1 use\n")
    change(root, {"a/new.cc": '#include "log/log.h"\n'})
    assert "a/new.cc:1" in cli("check a/new.cc").out
    with (root / "a/BUILD").open("a") as file:
        file.write(rule("cc_library", "new", deps=["//log"]))
    assert "//a:new is a new user of the forwarder //log:log" in cli("check a/BUILD").out
    assert cli("check").err.startswith("2 findings: 2 forwarder")


def test_a_later_move_keeps_the_record_true(cli, root):
    leave(cli, root, logging_workspace(), MOVES[0], scope="//log/...")
    for command in "move //a/... //apps/a/...", "move //base/... //core/...":
        assert (result := cli(command)).exit == 0, result.err
        assert (result := cli("check")).exit == 0, result.out
    assert (result := cli("move //log:log //core:log")).exit == 0, result.err
    assert (root / "apps/a/a.cc").read_text() == '#include "core/log.h"\n'


@pytest.mark.slow
@pytest.mark.parametrize("config", [{}, {"ui/tsconfig.json": '{"extends": "../tsconfig.json"}'}])
def test_a_library_of_forwarders_keeps_the_tsconfig_of_its_package(cli, root, config):
    files = typescript_files("export type Box = number;\nexport default 1;\n") | config
    files["ui/BUILD"] = TS + rule("ts_project", "ui", srcs=["ui.ts"])
    result = cli("move //ui/... //web/ui/... --leave-alias --scope //a/...", files)
    assert result.exit == 0, result.err
    assert read_tree(root).items() >= {"old/old.ts": files["old/old.ts"], **config}.items()
    assert (result := cli("move //ui/... //web/ui/...")).exit == 0, result.err
    assert not (root / "ui").exists()


def test_a_real_file_in_the_place_of_a_forwarder_is_none(cli, root):
    leave(cli, root, logging_workspace(), MOVES[0])
    change(root, {"log/log.h": "int real();\n", "a/new.cc": '#include "log/log.h"\n'})
    assert cli("check").exit == 0
    assert cli(MOVES[0]).exit == 0
    assert (root / "log/log.h").read_text() == "int real();\n"


def test_a_deleted_forwarder_leaves_the_record(cli, root):
    assert cli(f"{MOVES[0]} --leave-alias", logging_workspace()).exit == 0
    assert (result := cli("edit delete target=//log")).exit == 0, result.err
    assert "forwarders" not in "".join(read_tree(root).values())


@pytest.mark.bazel
def test_bazel_builds_and_runs_the_users_of_forwarders(cli, root):
    files = logging_workspace() | {"WORKSPACE": "", "log/x.py": "X = 1\n", "log/d.bzl": "D = 1\n"}
    files["log/BUILD"] += rule("py_library", "py", srcs=["x.py"])
    files["c/BUILD"] = 'load("//log:d.bzl", "D")\n\n'
    files["c/BUILD"] += rule("py_test", "c", srcs=["c.py"], deps=["//log:py"])
    files["c/c.py"] = "from log.x import X\n"
    _, now = leave(cli, root, files, TREE)
    assert {"log/log.h", "log/x.py", "log/d.bzl"} < now.keys()
    with real_bazel(root) as bazel:
        bazel.lines("test", "//...")
