"""What the languages share in moves and checks."""

import pytest

from tests.languages.typescript.workspace import package, strict, yarn
from tests.support.git import commit, git
from tests.support.tree import read_tree

_GO = 'load("@rules_go//go:def.bzl", "go_library")\n'
_SHOP = {
    "go.mod": "module example.com/shop\n",
    "lib/BUILD": _GO + 'go_library(name = "lib", srcs = ["a.go"],'
    ' importpath = "example.com/shop/lib", visibility = ["//visibility:public"])',
    "lib/a.go": "package lib\n",
    "app/BUILD": _GO + 'go_library(name = "app", srcs = ["a.go"], deps = ["//lib"],'
    ' importpath = "example.com/shop/app")',
    "app/a.go": 'package app\n\nimport _ "example.com/shop/lib"\n',
}
_TWO = {
    "p/BUILD": "".join(f'py_library(name = "{x}", srcs = ["{x}.py"])\n' for x in "abc"),
    "p/a.py": "import p.c\n",
    "p/b.py": "import p.c\n",
    "p/c.py": "",
    "p/notes.txt": "",
}


def said(result, status):
    assert result.exit == status, result.out + result.err
    return result.out + result.err


@pytest.mark.parametrize(
    ("given", "reported"), [("p/a.py", "a"), ("p/BUILD", "ab"), ("p/a.py p/notes.txt", "ab")]
)
def test_a_source_has_only_its_own_rules_judged(cli, given, reported):
    text = said(cli(f"check --select missing-dep {given}", _TWO), 1)
    assert "".join(x for x in "ab" if f"//p:{x} imports" in text) == reported


def test_the_baseline_of_the_other_rules_is_not_stale(cli):
    said(cli("check --select missing-dep --write-baseline", _TWO), 0)
    said(cli("check --select missing-dep p/a.py"), 0)
    assert "stale" in said(cli("check --select missing-dep p/a.py", {"p/a.py": ""}), 1)


def test_an_accepted_dependency_stays_accepted_until_it_is_used(cli):
    files = _TWO | {"p/BUILD": _TWO["p/BUILD"].replace('"a",', '"a", deps = [":b"],')}
    said(cli("check --select unused-dep p/a.py", files | {"p/a.py": "import os\n"}), 1)
    said(cli("check --select unused-dep --write-baseline"), 0)
    said(cli("check --select unused-dep p/a.py"), 0)
    assert "stale" in said(cli("check --select unused-dep p/a.py", {"p/a.py": "import p.b\n"}), 1)


@pytest.mark.parametrize("option", ["--select missing-dep", "--select=cycle --select=missing-dep"])
def test_the_hook_takes_its_selection(cli, root, option):
    git(root, "init")
    commit(root, _TWO | {"MODULE.bazel": "", "p/a.py": ""})
    (root / "p/a.py").write_text(_TWO["p/a.py"])
    git(root, "add", "p/a.py")
    assert "1 finding: 1 missing-dep" in said(cli(f"check --pre-commit {option}"), 1)
    said(cli("check --pre-commit --select"), 2)


def test_a_given_go_source_is_parsed_whole(cli):
    files = _SHOP | {"app/a.go": _SHOP["app/a.go"] + "var x = = 1\n"}
    assert "app/a.go:4 does not parse" in said(cli("check --select missing-dep app/a.go", files), 0)


def test_a_go_package_clause_is_no_leftover(cli):
    text = said(cli("move //lib/... //x/lib/...", _SHOP), 0)
    assert "rewrote 'importpath'" in text
    assert "Not proved" not in text


def test_go_imports_nothing_through_vendor(cli):
    assert "vendor folder" in said(cli("move //lib/... //vendor/lib/...", _SHOP), 1)


def test_a_plain_folder_moves_to_where_no_package_is(cli, root):
    files = {
        "p/BUILD": 'py_library(name = "p", srcs = ["a.py", "sub/b.py"])',
        "p/a.py": "from p.sub import b\n",
        "p/sub/b.py": "",
    }
    said(cli("move p/sub q/sub", files), 0)
    assert read_tree(root)["p/a.py"] == "from q.sub import b\n"
    said(cli("move p/sub q/sub"), 0)


@pytest.mark.parametrize(("old", "new"), [("m.ts", "m.tsx"), ("m.js", "m.ts")])
def test_a_typescript_source_changes_only_its_suffix(cli, root, old, new):
    sources = {"a.ts": "import './m.js';\n", old: "", "z.ts": ""}
    files = package("ui", sources, more=', allow_js = True, out_dir = "o"')
    assert "Not proved" not in said(cli(f"move ui/{old} ui/{new}", files), 0)
    assert read_tree(root)["ui/BUILD"] == files["ui/BUILD"].replace(old, new)


def test_a_file_that_joins_a_rule_has_no_colon(cli, root):
    files = package("a", {"a.ts": "", "m.ts": ""}) | package("b", {"b.ts": "", "z.ts": ""})
    said(cli("move a/m.ts b/m.ts", files), 0)
    assert '["b.ts", "m.ts", "z.ts"]' in read_tree(root)["b/BUILD"]


def test_removing_a_project_passes_over_its_own_helpers(cli, root):
    files = package("ui", {"a.ts": ""}) | package("app", {"b.ts": ""}, "//ui")
    files["m.toml"] = '[[step]]\nop = "remove_dep"\nlabel = "//ui"'
    said(cli("migrate m.toml", files), 0)
    assert "//ui" not in read_tree(root)["app/BUILD"]


@pytest.mark.parametrize(
    ("name", "added"),
    [
        ("kit/button", "//via:one"),
        ("kit/icon", "//via:two"),
        ("kit/menu", "//via:kit_menu"),
        ("kit/new", "@npm//kit"),
        ("kit", "@npm//kit"),
    ],
)
def test_a_package_is_added_as_its_other_importers_have_it(cli, root, name, added):
    def user(folder, names, *deps):
        return strict(folder, {"a.ts": "".join(f"import '{x}';\n" for x in names)}, *deps)

    files = user("a", ["kit/button", "kit/icon"], "//via:one", "//via:two")
    files |= user("b", ["kit/button", "kit"], "//via:one") | user("c", ["kit/icon"], "//via:two")
    files |= user("d", ["kit"], "@npm//kit") | user("app", [name]) | yarn("kit")
    files["via/BUILD"] = files["d/BUILD"].rpartition("ts_library(")[0] + "".join(
        f'ts_library(name = "{x}", srcs = [], deps = ["@npm//kit"])\n'
        for x in ("one", "two", "kit_menu")
    )
    said(cli("check --select missing-dep --fix", files), 0)
    assert f'deps = ["{added}"]' in read_tree(root)["app/BUILD"]


def _java(body):
    return {
        "java/BUILD": 'java_library(name = "j", srcs = glob(["**/*.java"]),'
        ' resources = glob(["**/*.txt"]))',
        "java/org/a/A.java": f"package org.a;\npublic class A {{ Object x = {body}; }}\n",
        "java/org/a/x.txt": "",
    }


@pytest.mark.parametrize(
    ("call", "moved", "status"),
    [
        ('A.class.getResource("x.txt")', "/A.java", 1),
        ('getClass().getResourceAsStream("x.txt")', "/A.java", 1),
        ('A.class.getResource("/org/a/x.txt")', "/A.java", 0),
        ('A.class.getResource("x.txt")', "", 0),
    ],
)
def test_a_java_class_stays_with_its_resources(cli, call, moved, status):
    text = said(cli(f"move java/org/a{moved} java/org/b{moved}", _java(call)), status)
    assert ("org/b/x.txt: move org/a/x.txt too" in text) == bool(status)


@pytest.mark.parametrize(
    ("rest", "status"), [("{}", 1), ("{ static int one; }", 0), ("extends far.Base {}", 0)]
)
def test_java_uses_pass_only_to_a_member_that_may_exist(cli, rest, status):
    files = _java("Old.one") | {
        "java/org/a/Old.java": "package org.a;\nclass Old { static int one; }\n",
        "java/org/a/New.java": f"package org.a;\nclass New {rest}\n",
        "m.toml": '[[step]]\nop = "rename_symbol"\nlanguage = "java"\n'
        'from = "org.a.Old.one"\nto = "org.a.New.one"',
    }
    assert ("declares no 'one'" in said(cli("migrate m.toml", files), status)) == bool(status)


def test_a_missing_dependency_that_is_not_allowed_says_why_it_has_no_fix(cli):
    files = {"q/BUILD": 'py_library(name = "q", srcs = ["q.py"])', "q/q.py": "import p.c\n"}
    text = said(cli("check --select missing-dep --fix q", _TWO | files), 1)
    assert "no fix, as //q:q depends on //p:c, which is not visible to it" in text
