"""The macros of the stand-ins: the targets that they declare, and that no argument is lost."""

# ruff: noqa: E501
import ast

import pytest

from buildgraph import bundled

FOLDER = bundled.folder("rules") / "repos"
MACROS = {
    "aspect_rules_js//js:defs.bzl": {
        "js_run_binary": ('tool = ":in", outs = ["o"]', "o x x_copy_srcs_to_bin x_js_info_files x_runfiles"),
        "js_run_devserver": ("", "x"),
    },
    "aspect_rules_js//npm:defs.bzl": {
        "npm_link_package": ('src = ":in"', ".aspect_rules_js/x x x/dir"),
        "npm_package": ('srcs = [":in"]', "x x_files"),
    },
    "aspect_rules_ts//ts:defs.bzl": {
        "ts_project": (
            'srcs = ["a.ts", "b.d.ts", "c.mts"], declaration = True, source_map = True, out_dir = "o"',
            "o/a.d.ts o/a.js o/a.js.map o/c.d.mts o/c.mjs o/c.mjs.map x x_types",
        ),
    },
    "bazel_skylib//rules:build_test.bzl": {
        "build_test": ('targets = [":in"]', "x x_0__deps x_0__deps.out"),
    },
    "bazel_skylib//rules:copy_directory.bzl": {"copy_directory": ('src = "in", out = "o"', "x")},
    "bazel_skylib//rules:copy_file.bzl": {"copy_file": ('src = "in", out = "o"', "o x")},
    "bazel_skylib//rules:write_file.bzl": {"write_file": ('out = "o"', "o x")},
    "gazelle//:def.bzl": {
        "gazelle": ("", "x x-runner"),
        "gazelle_binary": ('languages = [":in"]', "x x_main"),
        "gazelle_test": ('workspace = "in"', "x x-runner"),
    },
    "rules_go//go:def.bzl": {"go_binary": ("", "x"), "nogo": ("", "x x_actual")},
    "rules_go//proto:def.bzl": {"go_grpc_library": ("", "x")},
    "rules_jvm_external//:defs.bzl": {
        "java_export": (
            'maven_coordinates = "g:a:1"',
            "libx-lib-src.jar libx-lib.jar x x-docs x-lib x-maven-artifact x-maven-source x-pom x-project x.bom-fragment x.publish",
        ),
    },
    "rules_license//rules:license.bzl": {"license": ("", "x")},
    "rules_license//rules:license_kind.bzl": {"license_kind": ("", "x")},
    "rules_license//rules:package_info.bzl": {"package_info": ("", "x")},
    "rules_oci//oci:defs.bzl": {
        "oci_image": (
            'cmd = ["a"], env = {"k": "v"}, labels = ":in"',
            "x x.cmd.txt x.digest x.env.txt x.json.sha256 x_index.json x_index_json x_index_json_cp x_write_cmd x_write_env",
        ),
        "oci_image_index": ('images = [":in"]', "x x.digest x.json.sha256 x_index.json x_index_json x_index_json_cp"),
        "oci_load": ('image = ":in", repo_tags = ["a:b"]', "x x.tags.txt x_write_tags"),
        "oci_push": ('image = ":in", remote_tags = ["b"]', "x x.tags.txt x_write_tags"),
    },
    "rules_pkg//pkg:mappings.bzl": {"pkg_mklink": ('link_name = "a", target = "b"', "x")},
    "rules_pkg//pkg:pkg.bzl": {
        "pkg_deb": ('data = ":in", maintainer = "m", package = "p"', "x x.deb"),
        "pkg_tar": ('extension = ".tgz"', "x x.tgz"),
        "pkg_zip": ("", "x x.zip"),
    },
    "rules_python//python:packaging.bzl": {
        "py_wheel": ('distribution = "d", version = "1"', "x x.dist x.publish"),
    },
    "rules_python//python:pip.bzl": {"compile_pip_requirements": ("", "x x.test x.update x_test")},
    "rules_rust//cargo:defs.bzl": {"cargo_build_script": ('srcs = ["a.rs"]', "x x- x_")},
    "rules_rust//rust:defs.bzl": {"rust_test_suite": ('srcs = ["t/a.rs"]', "x x_t/a_test")},
}  # fmt: skip
"""The arguments of a call of each, and the targets that the real macro then declares."""
OTHER_VALUES = {
    "declaration_transpiler": "filegroup",
    "excluded_workspaces": '{"w": None}',
    "newline": '"unix"',
    "py_binary": "other_rule",
    "py_test": "other_rule",
    "root_package": '"elsewhere"',
    "size": '"large"',
    "timeout": '"long"',
    "transpiler": "filegroup",
    "version": "2",
    "visibility": '["//elsewhere:__pkg__"]',
    **dict.fromkeys(["languages", "license_kinds", "srcs", "tags", "targets"], '["other.rs"]'),
}
"""For the parameters whose default does not show their type."""
CALLS = [(file, name) for file, macros in MACROS.items() for name in macros]


def definitions():
    """Each public function that takes a `name`, by repository and its own name."""
    for path in FOLDER.rglob("*.bzl"):
        for node in ast.parse(path.read_text()).body:
            if isinstance(node, ast.FunctionDef) and node.name[0] != "_":
                is_helper = "private" in path.parts and not node.args.kwarg
                if [each.arg for each in node.args.args[:1]] == ["name"] and not is_helper:
                    yield (path.relative_to(FOLDER).parts[0], node.name), node.args


DEFINITIONS = dict(definitions())


def build_file(file, macro, arguments):
    loads = f'load("@{file}", "{macro}")\nload("@absent//:defs.bzl", "other_rule")\n'
    return f'{loads}{macro}(name = "x", {arguments})\n'


def other_value(parameter, default):
    if parameter in OTHER_VALUES:
        return OTHER_VALUES[parameter]
    if isinstance(default, ast.Constant) and isinstance(default.value, bool):
        return str(not default.value)
    return {ast.List: '["other.rs"]', ast.Dict: '{"k": "other"}'}.get(type(default), '"other"')


def test_every_macro_has_a_call_here():
    assert DEFINITIONS.keys() == {(file.partition("//")[0], name) for file, name in CALLS}


@pytest.mark.parametrize(("file", "macro"), CALLS, ids=[name for _, name in CALLS])
def test_a_macro_declares_its_targets_and_drops_no_argument(make_workspace, file, macro):
    arguments, targets = MACROS[file][macro]
    call = ast.parse(f"f({arguments})", mode="eval").body
    given = {each.arg: ast.unparse(each.value) for each in call.keywords}
    signature = DEFINITIONS[file.partition("//")[0], macro]
    defaults = [None] * (len(signature.args) - len(signature.defaults)) + signature.defaults
    others = {x.arg: other_value(x.arg, d) for x, d in zip(signature.args, defaults, strict=True)}
    others |= {"name": None, "newer_argument": '"other"', "tags": '["other"]'}
    variants = {"same": given} | {key: given | {key: x} for key, x in others.items() if x}
    workspace = make_workspace(
        {
            f"{key}/BUILD": build_file(file, macro, ", ".join(map(" = ".join, variant.items())))
            for key, variant in variants.items()
        }
    )

    def declared(key):
        package = workspace.package(f"//{key}")
        errors = [error.message for error in package.errors]
        # Only a native rule's attributes are all known.
        assert all("no attribute 'newer_argument'" in error for error in errors), (key, errors)
        rules = [(rule.label, rule.kind, rule.attrs) for rule in package.rules.values()]
        return repr([rules, errors]).replace(f"//{key}:", "//:")

    assert [key for key in variants if declared(key) == declared("same")] == ["same"]
    made = workspace.package("//same").rules.values()
    names = {label.partition(":")[2] for rule in made for label in (rule.label, *rule.outputs)}
    assert sorted(names) == targets.split()


def test_no_function_ignores_its_keyword_arguments():
    for path in FOLDER.rglob("*.bzl"):
        for node in ast.walk(ast.parse(path.read_text())):
            if isinstance(node, ast.Expr):
                assert not ast.unparse(node).startswith("kwargs.pop("), path
            elif isinstance(node, ast.FunctionDef) and node.args.kwarg:
                used = {each.id for each in ast.walk(node) if isinstance(each, ast.Name)}
                assert node.args.kwarg.arg in used or used == {"fail"}, (path, node.name)


@pytest.mark.parametrize(
    "arguments",
    [
        "srcs = other_rule()",
        'srcs = ["a.ts", other_rule()]',
        'srcs = select({"//conditions:default": ["a.ts"]})',
        "tsconfig = other_rule, transpiler = other_rule",
        "tsconfig = {'compilerOptions': other_rule}, declaration = other_rule",
    ],
)
def test_ts_project_takes_what_is_unknown(make_workspace, arguments):
    build = build_file("aspect_rules_ts//ts:defs.bzl", "ts_project", arguments + ', deps = ["d"]')
    package = make_workspace({"BUILD": build}).package("//")
    assert package.errors == []
    assert "//:d" in package.rules["//:x"].dependencies()


@pytest.mark.parametrize(
    ("expression", "value"),
    [
        ('relativize("a/b/../c/d", "./a/")', "c/d"),
        ('relativize("a/b", "a/b")', "a/b"),
        ('relativize("C:/a", "")', "C:/a"),
        ('starts_with("a/b", "")', "True"),
        ('starts_with("a/b", ".")', "False"),
        ('starts_with("a/bc", "a/b")', "False"),
    ],
)
def test_skylibs_paths(make_workspace, expression, value):
    build = 'load("@bazel_skylib//lib:paths.bzl", "paths")\n'
    build += f'filegroup(name = "x", tags = [str(paths.{expression})])'
    assert make_workspace({"BUILD": build}).target("//:x").attrs["tags"] == [value]


@pytest.mark.parametrize(
    ("argument", "actual"), [("match_any", "@bazel_skylib//lib:always_true"), ("match_all", "//:a")]
)
def test_the_default_condition_in_a_group_always_holds(make_workspace, argument, actual):
    build = 'load("@bazel_skylib//lib:selects.bzl", "selects")\n'
    build += f'selects.config_setting_group(name = "x", {argument} = ["a", "//conditions:default"])'
    assert make_workspace({"BUILD": build}).target("//:x").dependencies() == [actual]


def test_a_java_test_has_a_deploy_jar_since_bazel_8(make_workspace):
    workspace = make_workspace({".bazelversion": "8.0.0", "BUILD": 'java_test(name = "t")'})
    assert "//:t_deploy.jar" in workspace.target("//:t").outputs


@pytest.mark.parametrize(
    "call",
    [
        'rust_test_suite(name = "x", srcs = ["a.c"])',
        'rust_test_suite(name = "x", srcs = ["a.rs"], deps = 1)',
        'rust_test_suite(name = "x", srcs = ["a.rs"], deps = [":d", ":d"])',
        'rust_test_suite(name = "x", srcs = ["a.rs", "a.rs"])',
        'native.java_binary(name = "x", deps = 1)',
    ],
)
def test_a_fault_in_a_stand_in_is_placed_at_the_call(make_workspace, call):
    files = {
        "m.bzl": f'load("@rules_rust//rust:defs.bzl", "rust_test_suite")\ndef m():\n    {call}',
        "BUILD": 'load(":m.bzl", "m")\nm()',
    }
    workspace = make_workspace(files)
    package = workspace.package("//")
    [fault] = package.errors + package.repeats
    assert fault.span.describe(workspace.read_text) == "m.bzl:3:5"
    assert {note.span.path for note in fault.notes} == {"BUILD"}


def test_a_fault_in_the_workspaces_own_stand_in_also_shows_its_line(make_workspace):
    files = {
        "buildgraph.toml": '[loading]\nstand_ins = ["s"]',
        "s/rules_x/defs.bzl": 'def m():\n    fail("no")',
        "BUILD": 'load("@rules_x//:defs.bzl", "m")\nm()',
    }
    [fault] = make_workspace(files).package("//").errors
    assert [fault.span.path, fault.notes[0].span.path] == ["BUILD", "s/rules_x/defs.bzl"]


@pytest.mark.parametrize("srcs", ['["src/a.ts"]', 'glob(["src/**"])'])
def test_the_outputs_of_a_source_follow_its_move(cli, root, srcs):
    arguments = f'srcs = {srcs}, declaration = True, out_dir = "a.out", root_dir = "src"'
    build = build_file("aspect_rules_ts//ts:defs.bzl", "ts_project", arguments)
    build += 'filegroup(name = "user", srcs = ["a.out/a.d.ts"])\n'
    files = {"BUILD": build, "src/a.ts": "", "tsconfig.json": ""}
    result = cli("move src/a.ts src/sub/b.ts", files)
    assert result.exit == 0, result.err
    assert (root / "BUILD").read_text() == build.replace("/a.", "/sub/b.")


def test_a_package_moves_with_a_macro_that_has_its_name(cli, root):
    build = build_file("rules_python//python:pip.bzl", "compile_pip_requirements", "")
    result = cli("move //x/... //y/...", {"x/BUILD": build, "x/x.txt": "", "x/pyproject.toml": ""})
    assert result.exit == 0, result.err
    assert (root / "y/BUILD").read_text() == build
