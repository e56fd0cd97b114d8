import json

import pytest

from tests.languages.typescript.workspace import HEAD, locked, package, strict, yarn

EXPORT = "export const a = 1;\n"
PACKAGES = "pad", "@acme/kit", "@types/acme__kit", "@types/node", "react", "tslib"


@pytest.fixture
def fixed(cli):
    """The dependencies of //app after `--fix`, and the messages of the findings that remain."""

    def run(files, checks="missing-dep,unused-dep", target="//app"):
        left = json.loads(cli(f"check --select {checks} --fix --output json", files).out)[
            "findings"
        ]
        deps = cli(["query", f"labels(deps, {target})"]).out.split()
        return sorted(deps), [each["message"] for each in left]

    return run


def links(*names):
    return [f"//:node_modules/{name}" for name in sorted(names)]


@pytest.mark.parametrize(
    ("name", "source", "expected"),
    [
        ("a.ts", "import 'pad/left';", ["pad"]),
        ("a.ts", "import '@acme/kit/x';", ["@acme/kit", "@types/acme__kit"]),
        ("a.js", "require('@acme/kit'); require('fs');", ["@acme/kit"]),
        ("a.js", "/** @type {import('pad').A} */ let a;", ["pad"]),
        ("a.ts", "import 'node:fs'; import 'path/posix';", ["@types/node"]),
        ("a.ts", "/// <reference types='node' />", ["@types/node"]),
        ("a.ts", "import 'unlisted'; import 'virtual:x'; import 'https://x/y';", []),
    ],
)
def test_a_package_gets_its_label_from_the_lock_file(fixed, name, source, expected):
    files = package("app", {name: source}) | locked({".": PACKAGES})
    assert fixed(files) == (links(*expected), [])


def test_the_nearest_project_gives_the_label(fixed):
    files = package("web/app", {"a.ts": "import 'pad'; import 'react';"})
    files |= locked({".": PACKAGES, "web": ["pad"]})
    assert fixed(files, target="//web/app")[0] == [*links("react"), "//web:node_modules/pad"]


@pytest.mark.parametrize("given", ["//:node_modules", "//:node_modules/@acme", "//lib:all"])
def test_a_target_that_forwards_the_package_will_do(fixed, given):
    files = package("app", {"a.js": "import '@acme/kit';"}, given) | locked({".": PACKAGES})
    files["lib/BUILD"] = HEAD + 'js_library(name = "all", deps = ["//:node_modules/@acme/kit"])'
    assert fixed(files) == ([given], [])


@pytest.mark.parametrize(
    ("sources", "kept"),
    [
        ({"a.ts": EXPORT, "data.json": "{}"}, []),
        ({"a.tsx": "export const a = <p/>;"}, ["react"]),
        ({"a.ts": "use({plugin: 'pad'});"}, ["pad"]),
        ({"a.ts": "import(name);"}, ["pad", "react"]),
        ({"a.ts": "let = {)"}, ["pad", "react"]),
        ({"jest.config.js": ""}, ["pad", "react"]),
    ],
)
def test_an_unused_package_goes_unless_it_may_act_with_no_import(fixed, sources, kept):
    files = package("app", sources, *links("pad", "react", "tslib", "@types/node"))
    assert fixed(files | locked({".": PACKAGES})) == (links(*kept, "tslib", "@types/node"), [])


@pytest.mark.parametrize(
    ("sources", "is_kept"),
    [
        ({"a.ts": EXPORT}, False),
        ({"a.d.ts": "export interface A {}"}, False),
        ({"a.d.ts": "declare const VERSION: string;"}, True),
        ({"a.d.ts": "declare module '*.svg';"}, True),
        ({"a.ts": "export {};\ndeclare global { interface Window {} }"}, True),
        ({"a.spec.ts": EXPORT}, True),
    ],
)
def test_an_unused_library_goes_unless_it_acts_by_being_there(fixed, sources, is_kept):
    files = package("app", {"main.ts": EXPORT}, "//lib") | package("lib", sources)
    assert fixed(files) == (["//lib:lib"] * is_kept, [])


def test_a_dependency_through_which_a_user_gets_a_package_stays(fixed):
    files = package("app", {"a.ts": EXPORT}, *links("pad"))
    files |= package("top", {"t.ts": "import '../app/a'; import 'pad';"}, "//app")
    deps, left = fixed(files | locked({".": PACKAGES}), "unused-dep")
    assert (deps, len(left)) == (links("pad"), 1)


def test_an_alias_of_the_nearest_tsconfig_finds_the_library(fixed):
    files = package("app", {"a.ts": "import 'pad';"}) | package("lib", {"index.ts": EXPORT})
    files["tsconfig.json"] = '{"compilerOptions": {"paths": {"pad": ["./lib"]}}}'
    assert fixed(files | locked({".": PACKAGES})) == (["//lib:lib"], [])


def test_the_types_of_a_tsconfig_are_needed(fixed):
    files = package("app", {"a.ts": ""}, more=', tsconfig = "tsconfig.json"')
    files["app/tsconfig.json"] = '{"compilerOptions": {"types": ["node"]}}'
    assert fixed(files | locked({".": PACKAGES})) == (links("@types/node"), [])


@pytest.mark.parametrize(
    ("name", "more"),
    [("b", ', types = ["b.d.ts"]'), ("b.css", ', data = ["b.css"]')],
)
def test_a_file_that_is_no_source_has_its_library_too(fixed, name, more):
    files = package("app", {"a.ts": f"import '../lib/{name}';"})
    files |= package("lib", {"a.js": EXPORT}, kind="js_library", more=more)
    assert fixed(files | {"lib/b.d.ts": "export {};", "lib/b.css": ""}) == (["//lib:lib"], [])


def test_a_tsconfig_that_does_not_parse_is_named_and_gives_no_unused_dep(cli):
    files = package("app", {"a.ts": EXPORT}, "//lib", more=', tsconfig = "tsconfig.json"')
    files |= package("lib", {"a.ts": EXPORT}) | {"app/tsconfig.json": "```json\n{}\n```"}
    result = cli("check --select unused-dep", files)
    assert (result.exit, "app/tsconfig.json:1 does not parse" in result.err) == (0, True)


def test_a_file_of_two_libraries_is_not_guessed(fixed):
    files = package("app", {"a.ts": "import '../lib/a';"}) | package("lib", {"a.ts": EXPORT})
    files["lib/BUILD"] += 'js_library(name = "other", srcs = ["a.ts"])'
    deps, (message,) = fixed(files)
    assert not deps
    assert "any of //lib:lib, //lib:other" in message


@pytest.mark.parametrize(
    ("directive", "expected"),
    [
        ("resolve js pad //lib", ["//lib:lib"]),
        ("js_resolve p* //lib", ["//lib:lib"]),
        ("js_ignore_imports p*", []),
        ("exclude a.ts", []),
    ],
)
def test_a_directive_of_gazelle_has_the_last_word(fixed, directive, expected):
    files = package("app", {"a.ts": "import 'pad';"}) | package("lib", {"a.ts": EXPORT})
    files["app/BUILD"] += f"# gazelle:{directive}\n"
    assert fixed(files | locked({".": PACKAGES})) == (expected, [])


def test_rules_nodejs_is_judged_though_it_is_not_on_disk(fixed):
    source = "import '../base/a'; import 'pad';"
    files = strict("base", {"a.ts": EXPORT}) | strict(
        "lib", {"a.ts": "import '../base/a';"}, "//base"
    )
    files |= strict("app", {"a.ts": source}, "//lib", "@npm//react") | yarn(*PACKAGES)
    assert fixed(files) == (["//base:base", "@npm//pad:pad"], [])


def test_a_library_of_rules_nodejs_stands_for_no_other_of_its_package(fixed):
    files = strict("app", {"a.ts": "import './b';"}) | yarn() | {"app/b.ts": EXPORT}
    files["app/BUILD"] += 'ts_library(name = "b", srcs = ["b.ts"])'
    assert fixed(files) == (["//app:b"], [])


def test_the_original_of_a_copied_source_is_read(fixed):
    files = package("lib", {"a.ts": EXPORT}) | package("app", {"a.spec.ts": ""}, "//idle")
    files |= package("idle", {"a.ts": EXPORT}) | {"app/a.ts": "import '../lib/a';"}
    del files["app/a.spec.ts"]
    files["app/BUILD"] += 'copy_file(name = "copy", src = "a.ts", out = "a.spec.ts")\n'
    files["app/BUILD"] = (
        'load("@bazel_skylib//rules:copy_file.bzl", "copy_file")\n' + files["app/BUILD"]
    )
    assert fixed(files) == (["//lib:lib"], [])


def test_a_project_that_is_not_strict_needs_no_types(fixed):
    files = package("app", {"a.ts": "import '@acme/kit';"}) | locked({".": PACKAGES})
    files["tsconfig.json"] = '{"compilerOptions": {"strict": false}}'
    assert fixed(files) == (links("@acme/kit"), [])


def test_a_library_of_globals_stays_though_another_dependency_has_it_too(fixed):
    files = package("env", {"a.d.ts": "declare const VERSION: string;"})
    files |= package("lib", {"a.ts": EXPORT}, "//env")
    files |= package("app", {"a.ts": "import '../lib/a';"}, "//env", "//lib")
    assert fixed(files) == (["//env:env", "//lib:lib"], [])


def test_a_program_that_runs_a_compiled_source_hinders_no_fix(fixed):
    files = package("app", {"a.ts": EXPORT}, "//lib") | package("lib", {"a.ts": EXPORT})
    files["app/BUILD"] += 'js_binary(name = "run", entry_point = "a.js", data = [":app"])'
    assert fixed(files) == ([], [])


def test_a_project_of_the_workspace_comes_by_its_link_though_an_alias_names_it(fixed, cli):
    files = package("app", {"a.ts": "import 'pad';"}) | package("pad", {"index.ts": EXPORT})
    files |= locked({".": ["pad"]}) | {"tsconfig.json": '{"compilerOptions": {"baseUrl": "."}}'}
    files["pnpm-lock.yaml"] = files["pnpm-lock.yaml"].replace("1.0.0}", "'link:pad'}")
    files["pad/BUILD"] += 'js_library(name = "pkg", deps = [":pad"])'
    assert fixed(files) == (links("pad"), [])
    assert "app/a.ts:1" in cli("edit remove_dep label=//:node_modules/pad").err
