"""What the move to Bazel 9 does about the files and rules of the other repositories."""

import json

import pytest

from buildgraph.edit.starlark.editor import Editor
from buildgraph.migrate.modules.own_extensions import MOST_INLINED
from tests.support.bazel import real_bazel
from tests.support.tree import read_tree, write_tree

HTTP = 'load("@bazel_tools//tools/build_defs/repo:http.bzl", "http_archive")\n'
BIND = 'bind(name = "words", actual = "//data:words")\n'
OUTSIDE = 'local_repository(name = "kit", path = "../kit")\n'


def group(name, *labels):
    return (
        f'filegroup(name = "{name}", srcs = {list(labels)}, visibility = ["//visibility:public"])\n'
    )


USERS = {"app/BUILD": group("app", "@kit"), "data/BUILD": group("words")}
BOUND = {
    "WORKSPACE": BIND + 'local_repository(name = "kit", path = "kit")\n'
    'new_local_repository(name = "file", path = "plain", build_file = "//data:file.BUILD")\n'
    'new_local_repository(name = "text", path = "plain", '
    f"build_file_content = {group('text', '//external:words')!r})\n",
    **USERS,
    "app/BUILD": group("app", "@@kit//:kit", "@file", "@text"),
    "kit/WORKSPACE": "",
    "kit/BUILD": group("kit", "//external:words"),
    "data/file.BUILD": group("file", "//external:words"),
    "plain/README": "",
}


def test_binds_are_replaced_in_every_repository(convert, root):
    _, module = convert(BOUND)
    assert "@//data:words" in module
    assert (root / "kit/BUILD").read_text() == group("kit", "@//data:words")
    assert (root / "data/file.BUILD").read_text() == group("file", "@//data:words")


def test_a_canonical_name_of_workspace_becomes_a_plain_one(convert, root):
    convert(BOUND)
    assert "'@kit//:kit'" in (root / "app/BUILD").read_text()


@pytest.mark.parametrize(
    ("label", "exit", "said"),
    [
        ("//external:words", 1, "WORKSPACE:1:1: @kit uses //external:words"),
        ("@codec//:tables", 1, "WORKSPACE:1:1: @codec is in use"),
        ("@platforms//os:linux", 0, "it becomes platforms 1.0.0"),
    ],
)
def test_a_repository_outside_the_workspace_keeps_what_it_names(convert, root, label, exit, said):
    write_tree(root.parent / "kit", {"WORKSPACE": "", "BUILD": group("kit", label)})
    macro = 'http_archive(name = "x")\nload("@x//:deps.bzl", "deps")\ndeps()\n'
    assert said in convert({"WORKSPACE": OUTSIDE + BIND + HTTP + macro, **USERS}, exit=exit)[0]


def test_one_outside_that_bazel_9_would_not_load_is_refused(cli, root):
    write_tree(root.parent / "kit", {"WORKSPACE": "", "BUILD": 'sh_library(name = "kit")'})
    result = cli("migrate bazel9", {"WORKSPACE": OUTSIDE, **USERS})
    assert result.exit == 1
    assert "kit/BUILD:1:1: Bazel 9 has no built-in 'sh_library'" in result.err


def test_a_macro_of_bazel_tools_is_called_from_an_extension(convert, root):
    load = 'load("@bazel_tools//tools/build_defs/repo:jvm.bzl", "jvm_maven_import_external")\n'
    _, module = convert({"WORKSPACE": load + 'jvm_maven_import_external(name = "kit")', **USERS})
    assert "use_repo_rule" not in module
    assert 'jvm_maven_import_external(name = "kit")' in (root / "extensions.bzl").read_text()


def test_a_long_macro_that_asks_what_exists_is_not_kept(convert):
    macro = f"""{HTTP}
def deps():
    if not native.existing_rule("kit"):
        http_archive(name = "kit", url = "second")
    for n in range({MOST_INLINED + 1}):
        http_archive(name = "r%d" % n, url = native.existing_rule("kit")["url"] + "/more")
"""
    calls = 'http_archive(name = "kit", url = "first")\nload("//data:deps.bzl", "deps")\ndeps()\n'
    _, module = convert({"WORKSPACE": HTTP + calls, "data/deps.bzl": macro, **USERS})
    assert module.count('url = "first/more"') == MOST_INLINED + 1
    assert "second" not in module


@pytest.mark.parametrize(("code", "is_named"), [("c.name", True), ("c.os.name", False)])
def test_a_rule_that_reads_its_own_name_is_not_proved(convert, code, is_named):
    rule = f'def _make(c):\n    c.file("BUILD", {code})\n\nmake = repository_rule(_make)\n'
    rule += "def _other(ctx):\n    return ctx.attr.name\n"
    calls = 'load("//data:make.bzl", "make")\nmake(name = "kit")\n'
    said, _ = convert({"WORKSPACE": calls, "data/make.bzl": rule, **USERS})
    assert ("@kit (its rule reads ctx.name" in said) == is_named


def test_what_a_rule_takes_from_bazel_is_declared(convert):
    rule = 'def _make(c):\n    c.file("BUILD", "OS = \'@platforms//os:linux\'")  # @rules_cc//cc\n'
    rule += "make = repository_rule(_make)\n"
    calls = 'load("//data:make.bzl", "make")\nmake(name = "kit")\n'
    _, module = convert({"WORKSPACE": calls, "data/make.bzl": rule, **USERS})
    assert 'bazel_dep(name = "platforms"' in module
    assert "rules_cc" not in module


PRIVATE = {
    "WORKSPACE": 'load("//data:make.bzl", "rules")\nrules.make(name = "kit")\n',
    "data/make.bzl": "_make = repository_rule(lambda c: None)\nrules = struct(make = _make)\n",
    **USERS,
}


def test_a_private_rule_in_a_struct_gets_a_public_name(convert, root):
    convert(PRIVATE)
    assert (root / "data/make.bzl").read_text().endswith("\nmake = _make\n")


def test_the_proof_sees_a_rule_that_is_not_exported(convert, monkeypatch):
    monkeypatch.setattr(Editor, "append_statement", lambda *_: None)
    assert "would not export 'make'" in convert(PRIVATE, exit=1)[0]


SCRIPTS = 'sh_library(name = "%s", visibility = ["//visibility:public"])'
UNLOADED = {
    "WORKSPACE": 'new_local_repository(name = "file", path = "plain", '
    'build_file = "//data:file.BUILD")\n'
    'new_local_repository(name = "text", path = "plain", '
    f"build_file_content = {SCRIPTS % 'text'!r})\n"
    'register_execution_platforms("@local_config_platform//:host")\n',
    **USERS,
    "app/BUILD": group("app", "@file", "@text"),
    "data/file.BUILD": SCRIPTS % "file",
    "plain/README": "",
}


def test_their_build_files_get_loads(cli, root):
    result = cli("migrate bazel9", UNLOADED)
    assert result.exit == 0, result.err
    after = read_tree(root)
    assert after["data/file.BUILD"].startswith('load("@rules_shell//shell:sh_library.bzl"')
    assert 'content = "load(\\"@rules_shell//shell:sh_library.bzl' in after["MODULE.bazel"]
    assert after["MODULE.bazel"].startswith('bazel_dep(name = "platforms"')
    assert (cli("migrate bazel9").exit, read_tree(root)) == (0, after)


@pytest.mark.parametrize(
    "value",
    [
        "'sh_library(name = \"kit\")'",
        '"""\r\nsh_library(name = "kit")\r\n"""',
        "r'sh_library(name = \"kit\")'",
        "'sh_library(name = %r)' % 'kit' if True else ''",
    ],
)
def test_any_expression_can_take_a_load(cli, root, value):
    rule = '"@bazel_tools//tools/build_defs/repo:local.bzl", "new_local_repository"'
    module = f'new = use_repo_rule({rule})\nnew(name = "kit", path = "plain", '
    files = {"MODULE.bazel": f"{module}build_file_content = {value})\n", "plain/README": ""}
    assert cli("check --bazel 9", files).exit == 1
    assert cli("migrate bazel9-loads").exit == 0
    assert cli("check --bazel 9").exit == 0


def test_rules_that_no_package_calls_are_reported_once_each(cli, root):
    rule = '"@bazel_tools//tools/build_defs/repo:http.bzl", "http_archive"'
    files = {
        "MODULE.bazel": f'get = use_repo_rule({rule})\nget(name = "z", build_file = "//a:z.BUILD")',
        "a/BUILD": 'load(":defs.bzl", "called")\ncalled()\n',
        "a/z.BUILD": 'cc_library(name = "z")\n',
        "a/defs.bzl": 'def called():\n    native.sh_library(name = "s")\n'
        "def idle():\n    native.py_test()\n"
        '    if hasattr(native, "sh_test"):\n        native.sh_test()\n',
    }
    found = json.loads(cli("check --bazel 9 --output json", files).out)["findings"]
    places = sorted(f"{each['path']}:{each['line']}" for each in found)
    assert places == ["a/defs.bzl:2", "a/defs.bzl:4", "a/z.BUILD:1"]
    assert cli("check --bazel 9 --fix").exit == 0


@pytest.mark.bazel
@pytest.mark.parametrize("files", [BOUND, UNLOADED], ids=["binds", "loads"])
def test_bazel_9_builds_them(cli, root, files):
    assert cli("migrate bazel9", files).exit == 0
    (root / "WORKSPACE").unlink()
    with real_bazel(root, release=9) as bazel:
        bazel.lines("build", "--incompatible_autoload_externally=", "//app")
