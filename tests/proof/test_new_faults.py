"""What the validators make the proof refuse, what they let pass, and what the verdict names."""

import json

import pytest

PUBLIC = 'package(default_visibility = ["//visibility:public"])\n'
WINDOWS = 'target_compatible_with = ["@platforms//os:windows"]'
SWAP = "migrate --from //lib:old --to //lib:new"
FORBID = '[[check.forbid]]\nfrom = "//app:all"\nto = "//lib:%s"\n'
ASPECT = """
def _nothing(*args):
    return []
visit = aspect(_nothing, attrs = {"_tool": attr.label(default = "//lib:old")})
top = rule(_nothing, attrs = {"deps": attr.label_list(aspects = [visit])})
"""
MACRO = """
def _impl(name, visibility):
    native.filegroup(name = name + "_inner")
    native.filegroup(name = name, srcs = [name + "_inner"], visibility = visibility)
group = macro(_impl)
"""


def files(old, new, user, **others):
    calls = old.replace("(", '(name = "old", ', 1), new.replace("(", '(name = "new", ', 1)
    lib = PUBLIC + "\n".join(calls)
    named = {path.replace("__", "/").replace("_", "."): text for path, text in others.items()}
    return {"lib/BUILD": lib, "app/BUILD": user, "lib/a.txt": "", "lib/b.txt": "", **named}


CC = 'cc_library(name = "app", deps = ["//lib:old"])'
ONE, TWO = 'filegroup(srcs = ["a.txt"])', 'filegroup(srcs = ["a.txt", "b.txt"])'
OPT = 'config_setting(values = {"compilation_mode": "%s"})'
COPY = 'genrule(name = "app", srcs = ["//lib:old"], outs = ["o"], cmd = "cp %s $@")'


@pytest.mark.parametrize(
    ("workspace", "reason"),
    [
        (files("cc_library()", "py_library()", CC), "does not provide CcInfo"),
        (files(ONE, TWO, COPY % "$<"), "needs a single file in 'srcs'"),
        (files(ONE, TWO, COPY % "$(location //lib:old)"), "needs a single file, and gets 2"),
        (files(ONE, "py_library()", COPY % "$<"), "needs a single file in 'srcs'"),
        (files(ONE, "sh_library()", 'sh_test(name = "app", srcs = ["//lib:old"])'), "gives none"),
        (
            files(
                "py_runtime()",
                ONE,
                'toolchain_type(name = "type")\n'
                'toolchain(name = "app", toolchain = "//lib:old", toolchain_type = ":type")',
            ),
            "does not provide ToolchainInfo",
        ),
        (files(ONE, TWO, COPY % "$(locations //lib:old)"), ""),
        (files(ONE, TWO, 'sh_binary(name = "app", srcs = ["//lib:old"])'), "a single file"),
        (
            files(
                OPT % "opt",
                OPT % "dbg",
                'config_setting(name = "dbg", values = {"compilation_mode": "dbg"})\n'
                'cc_library(name = "app", copts = select({":dbg": ["-g"], "//lib:old": []}))',
            ),
            "is ambiguous",
        ),
        (
            files(
                "cc_library()",
                f'cc_library(deps = [":win"])\ncc_library(name = "win", {WINDOWS})',
                CC + '\ncc_test(name = "test", deps = [":app"])',
            ),
            "these tests depend on it: //app:test",
        ),
        (files(f"cc_library({WINDOWS})", f"cc_library({WINDOWS})", CC), ""),
        (files("cc_library()", f"cc_library({WINDOWS})", CC[:-1] + f", {WINDOWS})"), ""),
        (
            files(
                "cc_library()",
                f"cc_library({WINDOWS})",
                'cc_library(name = "app", deps = select({"@platforms//os:windows": ["//lib:old"],'
                ' "//conditions:default": []}))',
            ),
            "",
        ),
        (files("cc_library()", "cc_library()", CC, buildgraph_toml=FORBID % "new"), "forbidden"),
        (
            files(
                "cc_library()",
                "cc_library()",
                CC,
                buildgraph_toml='[check]\ndisable = ["forbidden-dep"]\n' + FORBID % "new",
            ),
            "",
        ),
        (files("cc_library()", "cc_library(visibility = [])", CC), "not visible"),
        (
            files(
                "cc_library()",
                "cc_library(visibility = [])",
                CC,
                _bazelrc="build --nocheck_visibility",
            ),
            "",
        ),
        (
            files(
                "filegroup()",
                "filegroup(visibility = [])",
                'load(":defs.bzl", "top")\nfilegroup(name = "a")\ntop(name = "app", deps = [":a"])',
                app__defs_bzl=ASPECT,
            ),
            "not visible",
        ),
        (
            files("platform()", "filegroup()", "", _bazelrc="build --platforms=//lib:old"),
            "needs a platform",
        ),
    ],
)
def test_a_swap(cli, workspace, reason):
    result = cli(SWAP, workspace)
    assert result.exit == bool(reason), result.out + result.err
    assert (reason or "Proved") in result.out + result.err


def step(cli, workspace, **keys):
    text = "[[step]]\n" + "".join(f"{key} = {json.dumps(value)}\n" for key, value in keys.items())
    result = cli("migrate m.toml", {**workspace, "m.toml": text})
    return result.exit, result.out + result.err


def test_a_count_is_followed_through_filegroups_to_other_packages(cli):
    workspace = files('filegroup(srcs = [":new"])', ONE, COPY % "$<")
    code, said = step(cli, workspace, op="add_value", attr="srcs", value="b.txt", where="//lib:new")
    assert code == 1
    assert "app/BUILD:1:1: $< in 'cmd' of //app:app" in said


def test_a_path_is_followed_through_filegroups_too(cli):
    workspace = files(TWO, ONE, COPY % "lib/b.txt")
    code, said = step(cli, workspace, op="remove_value", attr="srcs", value="b.txt")
    assert code == 1
    assert "//app:app has lib/b.txt in 'cmd'" in said


def test_a_constraint_that_is_asked_for_names_the_tests_that_it_reaches(cli):
    workspace = files("cc_library()", ONE, CC + '\ncc_test(name = "test", deps = [":app"])')
    keys = {"attr": "target_compatible_with", "value": "@platforms//os:windows"}
    code, said = step(cli, workspace, op="add_value", where="//lib:old", **keys)
    assert code == 0
    assert "//app:test (may be skipped" in said


@pytest.mark.parametrize(("flags", "code"), [("", 1), ("build --define=SIZE=1", 0)])
def test_a_make_variable_needs_something_to_set_it(cli, flags, code):
    workspace = files(ONE, ONE, COPY % "$<", _bazelrc=flags)
    keys = {"attr": "cmd", "value": "echo $(SIZE) > $@", "where": "//app"}
    assert step(cli, workspace, op="set_attr", **keys)[0] == code


def test_a_fault_that_was_there_does_not_refuse_a_move(cli):
    result = cli("move //app:app //app:main", files(TWO, ONE, COPY % "$<"))
    assert result.exit == 0, result.err


def test_a_program_does_not_take_the_name_of_a_folder_with_outputs(cli):
    program = 'cc_binary(name = "%s")'
    result = cli("move //a:x //a:b", {"a/BUILD": program % "x", "a/b/BUILD": program % "y"})
    assert result.exit == 1
    assert "//a:b and //a/b:y conflict" in result.err


def test_a_deleted_source_is_missed_beside_an_opaque_macro(cli, root):
    build = 'load("@far//:defs.bzl", "far")\nfar(name = "x")\nfilegroup(name = "a", srcs = ["a.c"])'
    assert cli("check", {"a/BUILD": build}).exit == 0
    assert "no such file" in cli("check a/a.c").out


@pytest.mark.parametrize(("name", "code"), [("group", 0), ("group_inner", 1)])
def test_a_symbolic_macro_keeps_its_targets_private(cli, name, code):
    build = (
        f'load("//m:m.bzl", "group")\ngroup(name = "group")\nalias(name = "a", actual = "{name}")'
    )
    assert cli("check", {"m/BUILD": "", "m/m.bzl": MACRO, "a/BUILD": build}).exit == code


@pytest.mark.parametrize(
    ("flag", "code"), [("", 0), ("build --incompatible_no_implicit_file_export", 1)]
)
def test_a_flag_makes_files_private(cli, flag, code):
    user = 'filegroup(name = "app", srcs = ["//lib:a.txt"])'
    assert cli("check", files(ONE, ONE, user, _bazelrc=flag)).exit == code


def test_labels_in_setting_files_are_checked(cli):
    workspace = {
        "WORKSPACE": 'register_toolchains("//a:gone")',
        ".bazelrc": "build --platforms=//a\nbuild:old --platforms=//a:unused",
        "a/BUILD": 'filegroup(name = "a")',
    }
    for command in ("check", "check a/BUILD"):
        findings = json.loads(cli(f"{command} --output json", workspace).out)["findings"]
        assert [(each["path"], each["check"]) for each in findings] == [
            (".bazelrc", "attribute"),
            ("WORKSPACE", "missing-target"),
        ]


def test_the_verdict_names_what_the_change_reaches_and_the_proof_cannot_see(cli):
    broken = 'load("//gone:defs.bzl", "x")\nfilegroup(name = "a", srcs = ["//%s:" + x])'
    workspace = files("cc_library()", "cc_library()", CC)
    workspace |= {"near/BUILD": broken % "lib", "far/BUILD": broken % "other"}
    result = cli("migrate --from //lib:old --to @ext//:new", workspace)
    (verdict,) = [line for line in (result.out + result.err).splitlines() if "Proved" in line]
    assert "//near (does not load)" in verdict
    assert "@ext//:new (@ext is not on disk)" in verdict
    assert "//far" not in verdict


def test_a_policy_that_cannot_be_answered_is_named_and_blocks_nothing(cli):
    result = cli(SWAP, files("cc_library()", "cc_library()", CC, buildgraph_toml=FORBID % "gone"))
    assert result.exit == 0
    assert "Not proved: the policies of buildgraph.toml" in result.out + result.err


def test_the_report_names_the_sources_of_a_language_that_is_not_read(cli):
    workspace = {"a/BUILD": 'sh_library(name = "a", srcs = ["a.rs"])', "a/a.rs": ""}
    report = json.loads(cli("move a/a.rs a/b.rs --output json", workspace).out)
    assert [each["subject"] for each in report["unchecked"]] == ["a/a.rs"]


RULES = """
load(":mode.bzl", Kind = "Mode")
def _mode(ctx):
    kind = Kind()
    return [kind]
def _open(ctx):
    return ctx.attr.providers
def _cc(ctx):
    return [CcInfo(), ctx.attr.more]
mode = rule(_mode)
open = rule(_open)
cc = rule(_cc)
"""


@pytest.mark.parametrize(
    ("kind", "code", "end"),
    [("mode", 1, "does not provide CcInfo"), ("open", 0, "may not provide"), ("cc", 0, "fault.\n")],
)
def test_the_providers_of_a_rule_in_starlark(cli, kind, code, end):
    workspace = files("cc_library()", f"{kind}()", CC, lib__rules_bzl=RULES)
    workspace["lib/BUILD"] = f'load(":rules.bzl", "{kind}")\n' + workspace["lib/BUILD"]
    result = cli(SWAP, {**workspace, "lib/mode.bzl": "Mode = provider()"})
    assert result.exit == code
    assert end in result.out + result.err


PLATFORM = """
constraint_setting(name = "color")
[constraint_value(name = name, constraint_setting = ":color") for name in ("red", "blue")]
platform(name = "app", constraint_values = [":red"])
"""


@pytest.mark.parametrize(
    ("user", "keys", "reason"),
    [
        (COPY % "$<", {"op": "remove_attr", "attr": "cmd"}, "needs a value in one of cmd"),
        (COPY % "$<", {"op": "set_attr", "attr": "cmd", "value": "ls $HOME >$@"}, "needs '$$'"),
        (COPY % "$<", {"op": "set_attr", "attr": "cmd", "value": "ls $$HOME >$@"}, ""),
        (
            'config_setting(name = "app", values = {"cpu": "k8"})',
            {"op": "remove_attr", "attr": "values"},
            "needs a value",
        ),
        (
            PLATFORM,
            {"op": "add_value", "attr": "constraint_values", "value": ":blue"},
            "two values",
        ),
        (COPY % "lib/a.txt", {"op": "remove_attr", "attr": "srcs"}, "has lib/a.txt in 'cmd'"),
        (COPY % "lib/b.txt", {"op": "remove_attr", "attr": "srcs"}, ""),
        (
            'sh_test(name = "app", srcs = ["t.sh"], data = ["//lib:old"])',
            {"op": "remove_dep", "label": "//lib:old"},
            "app/t.sh:1:5: this names lib/a.txt",
        ),
        (
            'sh_test(name = "app", srcs = ["t.sh"], data = ["//lib:old", "//lib:new"])',
            {"op": "remove_dep", "label": "//lib:old"},
            "",
        ),
    ],
)
def test_what_a_rule_cannot_do_without(cli, user, keys, reason):
    workspace = files(ONE, ONE, user, app__t_sh="cat lib/a.txt")
    code, said = step(cli, workspace, where="//app", **keys)
    assert code == bool(reason), said
    assert reason in said


@pytest.mark.parametrize(
    ("keys", "limit"),
    [
        ({"op": "remove_dep", "label": "//lib:old"}, "//app:app (may need to link //lib:old)"),
        ({"op": "replace_dep", "from": "//lib:old", "to": "//lib:new"}, ""),
        ({"op": "remove_value", "attr": "srcs", "value": "old.c"}, "//lib:old.c (other code may"),
        ({"op": "rename_symbol", "from": "one", "to": "two"}, "the edited code"),
    ],
)
def test_the_verdict_leaves_compiling_and_linking_open(cli, keys, limit):
    one = "int one() { return 1; }"
    workspace = files(
        'cc_library(srcs = ["old.c"])',
        'cc_library(srcs = ["new.c"])',
        'cc_binary(name = "app", srcs = ["app.c"], deps = ["//lib:old"])',
        lib__old_c=one,
        lib__new_c=one,
        app__app_c="int one(); int main() { return one(); }",
    )
    code, said = step(cli, workspace, **keys)
    assert code == 0, said
    assert said.partition("Not proved: ")[2].startswith(limit)
    assert ("Not proved" in said) == bool(limit)


@pytest.mark.parametrize("folder", ["$(RULEDIR)", "$(@D)"])
def test_a_path_in_the_output_folder_follows(cli, root, folder):
    build = f'genrule(name = "g", outs = ["x.h"], cmd = "touch {folder}/x.h {folder}/scratch")'
    assert cli("move //a:x.h //a:y.h", {"a/BUILD": build}).exit == 0
    assert (root / "a/BUILD").read_text() == build.replace("x.h", "y.h")
    assert cli("move //a:g //b:g").exit == 0
    assert f"touch {folder}/y.h {folder}/scratch" in (root / "b/BUILD").read_text()


def test_a_command_that_still_spells_a_moved_file_is_named(cli):
    build = 'genrule(name = "g", srcs = ["x.txt"], outs = ["o"], cmd = "(cd a; cat x.txt) >$@")'
    result = cli("move a/x.txt a/y.txt", {"a/BUILD": build, "a/x.txt": ""})
    assert "a/BUILD (still spells an old name)" in result.out.partition("Not proved:")[2]


def test_a_renamed_aspect_is_followed_into_flags(cli, root):
    flags = "build --aspects=//a:a.bzl%{},//a:a.bzl%visit_all"
    workspace = files(ONE, ONE, "", a__BUILD="", a__a_bzl=ASPECT, _bazelrc=flags.format("visit"))
    keys = {"file": "//a:a.bzl", "from": "visit", "to": "walk"}
    assert step(cli, workspace, op="rename_bzl_symbol", **keys)[0] == 0
    assert (root / ".bazelrc").read_text() == flags.format("walk")


def test_a_platform_has_one_parent(cli):
    workspace = files("platform()", "platform()", 'platform(name = "app", parents = ["//lib:old"])')
    result = cli(
        f"{SWAP} --to //app:other",
        workspace | {"app/BUILD": workspace["app/BUILD"] + '\nplatform(name = "other")'},
    )
    assert "takes only one label" in result.err


@pytest.mark.parametrize("features", [[], ["layering_check"]])
def test_the_verdict_names_a_direct_dependency_that_layers_need(cli, features):
    user = f"""package(features = {features})
cc_library(name = "app", srcs = ["a.c"], deps = ["//lib:old", "//lib:new"])"""
    libraries = 'cc_library(hdrs = ["old.h"])', 'cc_library(deps = [":old"])'
    workspace = files(*libraries, user, lib__old_h="", app__a_c='#include "lib/old.h"')
    code, said = step(cli, workspace, op="remove_dep", label="//lib:old", where="//app")
    assert code == 0
    assert ("layering_check may ask for //lib:old" in said) == bool(features)


@pytest.mark.parametrize(("used", "is_fixed"), [("//app", False), ("//apple", True)])
def test_a_fix_waits_for_a_broken_package_that_may_need_the_library(cli, root, used, is_fixed):
    user = 'cc_library(name = "app", hdrs = ["a.h"], deps = ["//lib:old"])'
    broken = f'load("//gone:defs.bzl", "x")\ncc_library(name = "top", deps = ["{used}"])'
    others = {"lib__old_h": "", "app__a_h": "", "top__BUILD": broken}
    cli(
        "check --select unused-dep --fix",
        files('cc_library(hdrs = ["old.h"])', ONE, user, **others),
    )
    assert ("//lib:old" not in (root / "app/BUILD").read_text()) == is_fixed


@pytest.mark.parametrize(
    ("new", "reason"), [("py_library()", "not executable"), ("cc_binary()", "only as asked")]
)
def test_the_tool_of_an_aspect_keeps_its_kind(cli, new, reason):
    defs = ASPECT.replace("default =", 'executable = True, cfg = "exec", default =')
    user = 'load(":defs.bzl", "top")\nfilegroup(name = "a")\ntop(name = "app", deps = [":a"])'
    assert cli("check", files("cc_binary()", new, user, app__defs_bzl=defs)).exit == 0
    result = cli(SWAP)
    assert reason in result.out + result.err
