import json

import pytest

from tests.languages.typescript.workspace import HEAD, LINK, locked, package, strict, yarn
from tests.support.tree import read_tree

EXPORT = "export const a = 1;\n"


@pytest.fixture
def after(cli, root):
    def run(command, files):
        result = cli(command, files)
        assert result.exit == 0, result.out + result.err
        return read_tree(root)

    return run


@pytest.fixture
def refusal(cli):
    def run(command, files):
        result = cli(command, files)
        assert result.exit == 1, result.out + result.err
        return result.out + result.err

    return run


def importing(name, more=""):
    return package("app", {"main.ts": f"export * from '{name}';\n"}, "//ui/tip", more=more)


@pytest.mark.parametrize(
    ("old", "new", "written", "expected"),
    [
        ("a.ts", "b.ts", "a", "/b"),
        ("a.ts", "b.tsx", "a.js", "/b.js"),
        ("a.ts", "b.ts", "a.ts", "/b.ts"),
        ("a.mts", "b.mts", "a.mjs", "/b.mjs"),
        ("a.ts", "b.cts", "a", "/b.cjs"),
        ("a.d.ts", "b.d.ts", "a.js", "/b.js"),
        ("a.ts", "a/index.ts", "a", "/a"),
        ("a.ts", "b/index.ts", "a.js", "/b/index.js"),
        ("index.ts", "main.ts", "", "/main"),
        ("index.ts", "b/index.ts", "index", "/b/index"),
        ("a/index.ts", "b/index.ts", "a/", "/b/"),
        ("a.json", "b.json", "a.json", "/b.json"),
        ("a.svg", "b.svg", "a.svg?url", "/b.svg?url"),
    ],
)
def test_a_specifier_keeps_its_form(after, old, new, written, expected):
    files = package("ui/tip", {old: ""}) | importing("../ui/tip" + f"/{written}" * bool(written))
    tree = after(f"move ui/tip/{old} ui/tip/{new}", files)
    assert tree["app/main.ts"] == f"export * from '../ui/tip{expected}';\n"


def test_the_imports_of_a_moved_tree_follow(after):
    source = (
        "\ufeff/// <reference path='../../app/env.d.ts' />\r\nimport '..';\r\nimport './own';\r\n"
        "import '../../app/made_pb';\r\nimport(`../../app/${x}.js`);"
    )
    files = package("ui", {"index.ts": ""}) | package("app", {"env.d.ts": ""})
    files |= package("ui/tip", {"a.ts": source, "own.ts": ""}, "//app", "//ui")
    expected = source.replace("../../", "../").replace("'..'", "'../ui'")
    assert after("move //ui/tip/... //tip/...", files)["tip/a.ts"] == expected


def test_an_import_is_kept_from_a_file_that_would_capture_it(after):
    sources = {"a/index.ts": "", "b.ts": "", "c.ts": "import './a';\n"}
    assert after("move p/b.ts p/a.ts", package("p", sources))["p/c.ts"] == "import './a/index';\n"


def configured(paths, name, **options):
    base = json.dumps({"compilerOptions": {"paths": paths, **options}})
    return {
        **package("ui/tip", {"index.ts": EXPORT}),
        **importing(name, ', tsconfig = "//:config"'),
        "BUILD": HEAD + 'ts_config(name = "config", src = "app.json", deps = ["base.json"])\n',
        "app.json": '\ufeff{\r\n  // Shared.\r\n  "extends": ["@tsconfig/node", "./base"],\r\n}',
        "base.json": base,
    }


@pytest.mark.parametrize(
    ("move", "paths", "old", "new", "target"),
    [
        ("//ui/tip/... //ui/parts/tip/...", {"@ui/*": ["./ui/*"]}, "@ui/tip", "@ui/parts/tip", ""),
        ("//ui/... //web/ui/...", {"@ui/*": ["./ui/*"]}, "@ui/tip", "@ui/tip", "./web/ui/*"),
        ("//ui/tip/... //tip/...", {"@ui/*": ["./ui/*"]}, "@ui/tip", "../tip", ""),
        ("//ui/tip/... //x/tip/...", {"@ui/*": ["ui/*"], "~/*": ["x/*"]}, "@ui/tip", "~/tip", ""),
        ("ui/tip/index.ts ui/tip/b.ts", {"t": ["ui/tip/index.ts"]}, "t", "t", "ui/tip/b.ts"),
        ("ui/tip/index.ts ui/tip/b.ts", {"t": ["ui/tip"]}, "t", "t", "ui/tip/b"),
        ("//ui/tip/... //tip/...", {"t": ["none", "ui/tip"]}, "t", "t", "tip"),
        ("//ui/tip/... //tip/...", {"@/*": ["${configDir}/ui/*"]}, "@/tip", "../tip", ""),
    ],
)
def test_an_alias_follows_or_the_import_does(after, move, paths, old, new, target):
    tree = after(f"move {move}", configured(paths, old))
    assert tree["app/main.ts"] == f"export * from '{new}';\n"
    first, targets = next(iter(paths.items()))
    expected = paths | {first: [*targets[:-1], target or targets[-1]]}
    assert json.loads(tree["base.json"])["compilerOptions"]["paths"] == expected


def test_a_name_from_the_base_url_stays_one(after):
    tree = after("move //ui/tip/... //ui/hint/...", configured({}, "tip", baseUrl="ui"))
    assert tree["app/main.ts"] == "export * from 'hint';\n"


def test_a_moved_tsconfig_keeps_its_meaning(after):
    files = configured({"@/*": ["*"]}, "@/tip", baseUrl="ui", outDir="dist")
    tree = after("move base.json config/common.json", files)
    assert tree["app.json"] == files["app.json"].replace("./base", "./config/common")
    assert tree["config/common.json"] == files["base.json"].replace('"ui"', '"../ui"')


def test_a_tsconfig_that_is_a_dict_is_read(after):
    config = ', tsconfig = {"compilerOptions": {"strict": True, "paths": {"@/*": ["../ui/*"]}}}'
    files = package("ui/tip", {"a.ts": ""}) | importing("@/tip/a", config)
    assert "'@/tip/b'" in after("move ui/tip/a.ts ui/tip/b.ts", files)["app/main.ts"]


def test_package_json_follows(after):
    manifest = '{"name": "a", "main": "lib/a.js", "imports": {"#a": {"node": "./lib/a.js"}}}'
    files = package("ui/tip", {"lib/a.ts": "", "b.ts": "import '#a';"}) | importing("../ui/tip")
    tree = after("move ui/tip/lib/a.ts ui/tip/c.ts", files | {"ui/tip/package.json": manifest})
    assert tree["ui/tip/package.json"] == manifest.replace("lib/a", "c")
    assert (tree["app/main.ts"], tree["ui/tip/b.ts"]) == (files["app/main.ts"], "import '#a';")


def test_an_import_of_an_output_follows(after):
    files = package("ui/tip", {"a.ts": ""}, more=', out_dir = "dist"')
    tree = after("move ui/tip/a.ts ui/tip/b.ts", files | importing("../ui/tip/dist/a.js"))
    assert "/dist/b.js'" in tree["app/main.ts"]


def test_rules_nodejs_names_follow(after):
    source = "import 'shop/ui/a';\nimport '@shop/ui/a';\n"
    files = strict("ui", {"a.ts": ""}, more=', module_name = "@shop/ui"')
    files |= strict("app", {"main.ts": source}, "//ui") | yarn()
    assert after("move ui/a.ts ui/b.ts", files)["app/main.ts"] == source.replace("/a'", "/b'")


def test_a_source_that_leaves_its_tsconfig_is_refused(refusal):
    files = configured({}, "../ui/tip") | {"app.json": '{\n"include": ["app/**/*"]}'}
    files["app/sub/BUILD"] = ""
    assert "app.json:2" in refusal("move //app:app //web:app", files)


@pytest.mark.parametrize(
    ("command", "place"),
    [
        ("edit delete file=ui/tip/index.ts", "app/main.ts:1"),
        ("edit remove_dep label=//ui/tip where=//app", "app/main.ts:1"),
        ("edit remove_value attr=srcs value=//ui/tip:index.ts where=//ui/tip", "app/main.ts:1"),
        ("edit set_attr attr=tsconfig value=//app:other.json where=//app", "app/main.ts:1"),
    ],
)
@pytest.mark.parametrize("name", ["tip", "@/tip"])
def test_what_cuts_off_an_import_is_refused(refusal, command, place, name):
    files = configured({"tip": ["ui/tip/index.ts"], "@/*": ["ui/*"]}, name) | {
        "app/other.json": "{}"
    }
    assert place in refusal(command, files)


def test_an_unused_source_can_be_deleted(after):
    tree = after("edit delete file=p/b.ts", package("p", {"a.ts": "", "b.ts": ""}))
    assert 'srcs = ["a.ts"]' in tree["p/BUILD"]


def test_a_script_cannot_leave_its_declarations(refusal):
    files = package("ui/tip", {"a.d.ts": "", "a.js": ""}, kind="js_library")
    assert "app/main.ts:1" in refusal(
        "move ui/tip/a.js ui/tip/b.js", files | importing("../ui/tip/a")
    )


def test_a_program_keeps_what_its_entry_point_imports(refusal):
    files = package("a", {"a.js": ""}, kind="js_library")
    files |= package("b", {"b.js": ""}, "//a", kind="js_library")
    files["c/BUILD"] = HEAD + 'js_binary(name = "c", entry_point = "c.js", data = ["//b"])'
    files["c/c.js"] = "require('../a/a');"
    assert "c/c.js:1" in refusal("edit remove_dep label=//a", files)


@pytest.mark.parametrize("broken", ["app/main.ts", "base.json"])
def test_a_file_that_does_not_parse_blocks_a_change_that_may_reach_it(refusal, broken):
    files = configured({"@/*": ["ui/*"]}, "@/tip")
    files[broken] += "\n\n{)"
    line = files[broken].count("\n") + 1
    assert f"{broken}:{line}" in refusal("move //ui/tip/... //ui/hint/...", files)


def test_so_does_one_that_no_library_compiles(refusal):
    files = {"p/BUILD": "", "p/a.ts": "", "p/b.ts": "import './a';\nlet = {)"}
    assert "p/b.ts:2" in refusal("move p/a.ts p/c.ts", files)


def test_it_blocks_no_other_change(after):
    files = package("p", {"one.ts": "", "two.ts": ""}) | package("q", {"q.ts": "let = {)"})
    assert "p/new.ts" in after("move p/one.ts p/new.ts", files)


def test_a_source_cannot_leave_the_project_that_has_its_package(refusal):
    files = package("web/a", {"a.ts": "import 'pad';"}, "//web:node_modules/pad")
    files |= locked({".": ["other"], "web": ["pad"]})
    assert files["web/BUILD"] == LINK
    assert "a.ts:1" in refusal("move //web/a/... //a/...", files)


def test_a_computed_name_that_a_move_may_reach_is_named_in_the_verdict(cli):
    files = package("p", {"a.ts": "import(`./texts/${x}.js`);", "texts/en.ts": ""})
    result = cli("move p/texts/en.ts p/texts/english.ts", files)
    assert "Not proved: p/a.ts (imports a computed name)" in result.out + result.err


def test_installed_packages_are_left_alone(after):
    installed = {"node_modules/x/a.js": "require('../../p/a');"}
    tree = after("move p/a.ts p/b.ts", package("p", {"a.ts": ""}) | installed)
    assert tree | installed == tree


@pytest.mark.slow
@pytest.mark.parametrize("old", ['["a.ts", "stays.ts"]', 'glob(["*.ts"])'])
@pytest.mark.parametrize("new", ['["b.ts"]', 'glob(["*.ts"])'])
def test_a_source_joins_the_library_of_its_new_package(after, cli, old, new):
    sources = {"a.ts": "import 'pad';", "stays.ts": "import './a';"}
    files = package("a", sources, "//:node_modules/pad") | package("b", {"b.ts": ""})
    files["a/BUILD"] = files["a/BUILD"].replace('["a.ts", "stays.ts"]', old)
    files["b/BUILD"] = files["b/BUILD"].replace('["b.ts"]', new)
    tree = after("move a/a.ts b/a.ts", files | locked({".": ["pad"]}))
    assert tree["a/stays.ts"] == "import '../b/a';"

    def labels(query):
        return sorted(cli(["query", f"labels({query})"]).out.split())

    assert labels("srcs, //a") == ["//a:stays.ts"]
    assert labels("srcs, //b") == ["//b:a.ts", "//b:b.ts"]
    assert labels("deps, //a") == ["//:node_modules/pad", "//b:b"]
    assert labels("deps, //b") == ["//:node_modules/pad"]


@pytest.mark.parametrize(
    ("move", "said"),
    [
        ("ui/tip/index.ts c/index.ts", "no library there"),
        ("app.json c/app.json", "rules_js refuses"),
    ],
)
def test_rules_js_takes_no_file_of_another_package(refusal, move, said):
    assert said in refusal(f"move {move}", configured({}, "../ui/tip") | {"c/BUILD": ""})


def test_a_plain_folder_moves_with_its_alias(after):
    files = configured({"@x/*": ["ui/tip/x/*"]}, "@x/a") | package("ui/tip", {"x/a.ts": ""})
    tree = after("move ui/tip/x ui/tip/y", files)
    assert (tree["app/main.ts"], '"ui/tip/y/*"' in tree["base.json"]) == (
        files["app/main.ts"],
        True,
    )


def test_a_copy_that_a_macro_names_after_a_source_follows(after):
    macro = """load("@bazel_skylib//rules:copy_file.bzl", "copy_file")
def specs(srcs):
    for src in srcs:
        out = src[:src.rindex(".ts")] + ".spec.ts"
        copy_file(name = out + "_copy", src = src, out = out)
"""
    files = {"p/m.bzl": macro, "p/BUILD": 'load(":m.bzl", "specs")\nspecs(["a.ts"])', "p/a.ts": ""}
    assert 'specs(["b.ts"])' in after("move p/a.ts p/b.ts", files)["p/BUILD"]


def test_a_source_whose_output_another_rule_names_cannot_go(refusal):
    files = package("p", {"a.ts": "", "b.ts": ""})
    files["q/BUILD"] = 'filegroup(name = "q", srcs = ["//p:b.js"])'
    assert "q/BUILD:1" in refusal("edit delete file=p/b.ts", files)
