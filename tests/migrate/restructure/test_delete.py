import pytest

from buildgraph.diagnostics import UsageError
from tests.support.migration import check_step, mentions

FILE = 'op = "delete"\nfile = "t/old.h"'
TARGET = 'op = "delete"\ntarget = "//t:old"'
OWNER = 'cc_library(name = "t", hdrs = ["old.h"], visibility = ["//visibility:public"])\n'


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ('cc_library(name = "t", hdrs = glob(["*.h"]))\n', None),
        ('exports_files(glob(["*.h"]))\n', None),
        ("", None),
        ('exports_files(["new.h", "old.h"])\n', 'exports_files(["new.h"])\n'),
        ('exports_files(["old.h"])\n\nfilegroup(name = "f")\n', 'filegroup(name = "f")\n'),
        (
            'H = ["new.h", "old.h"]\n[cc_library(name = n, hdrs = H) for n in ["a", "b"]]\n',
            'H = ["new.h"]\n[cc_library(name = n, hdrs = H) for n in ["a", "b"]]\n',
        ),
        (
            'filegroup(name = "a", srcs = glob(["*.h"]))\n'
            'cc_library(name = "b", srcs = select({"//conditions:default": [":old.h", "n.h"]}))\n',
            'filegroup(name = "a", srcs = glob(["*.h"]))\n'
            'cc_library(name = "b", srcs = select({"//conditions:default": ["n.h"]}))\n',
        ),
    ],
)
def test_a_file_leaves_its_rules(root, before, after):
    files = {"t/BUILD": before, "t/old.h": "", "t/new.h": '// #include "t/old.h"\n'}
    check_step(root, FILE, files, {"t/old.h": None, "t/BUILD": after or before})


@pytest.mark.parametrize(
    ("files", "place"),
    [
        ({"u/unowned.cc": '//\n#if 0\n#include "t/old.h"\n#endif\n'}, "u/unowned.cc:3:10"),
        ({"u/parser.y": '%{\n#include "../t/old.h"\n%}\n'}, "u/parser.y:2:10"),
        (
            {
                "t/BUILD": 'cc_library(name = "t", hdrs = ["old.h"], include_prefix = "x")',
                "u/BUILD": 'cc_library(name = "u", srcs = ["u.cc"], deps = ["//t"])',
                "u/u.cc": "#include <x/old.h>\n",
            },
            "u/u.cc:1:10",
        ),
        (
            {"u/BUILD": 'sh_test(name = "u", srcs = ["u.sh"],\n data = ["//t:old.h"])'},
            "u/BUILD:2:10",
        ),
        (
            {"t/BUILD": 'genrule(name = "g", srcs = ["old.h"], outs = ["o"], cmd = "cp $< $@")'},
            "t/BUILD:1:29: cannot delete: //t:g has //t:old.h in 'srcs'",
        ),
        ({"u/BUILD": 'filegroup(name = "u", srcs = ["//t:old.h"]'}, "does not load"),
    ],
)
def test_a_file_in_use_is_refused(root, files, place):
    check_step(root, FILE, {"t/BUILD": OWNER, "t/old.h": "", **files}, refused=place)


def test_another_file_of_the_same_name_is_no_obstacle(root):
    others = {"u/old.h": "", "u/u.cc": '#include "old.h"\n#include <sys/old.h>\n'}
    check_step(root, FILE, {"t/BUILD": "", "t/old.h": "", **others}, {"t/old.h": None})


def test_files_that_include_each_other_go_together(root):
    files = {"t/BUILD": "", "t/old.h": "", "t/old.cc": '#include "t/old.h"\n'}
    step = 'op = "delete"\nfile = ["//t:old.h", "./t/old.cc"]'
    check_step(root, step, files, {"t/old.h": None, "t/old.cc": None})


def test_a_rule_outside_where_keeps_its_file(root):
    files = {"t/BUILD": OWNER + 'filegroup(name = "f", srcs = ["old.h"])', "t/old.h": ""}
    check_step(root, FILE + '\nwhere = "//t"', files, refused="//t:f has //t:old.h")


@pytest.mark.parametrize(
    ("path", "files", "place"),
    [
        ("t/defs.bzl", {"u/BUILD": 'load("//t:defs.bzl", "X")'}, "u/BUILD:1:6"),
        ("t/defs.bzl", {"t/unloaded.bzl": 'load(":defs.bzl", "X")'}, "t/unloaded.bzl:1:6"),
        ("t/defs.bzl", {"WORKSPACE": 'load("//t:defs.bzl", "X")'}, "WORKSPACE:1:6"),
        ("t/z.BUILD", {"WORKSPACE": 'bind(name = "z", actual = "@//t:z.BUILD")'}, "WORKSPACE:1:27"),
        ("t/t", {"MODULE.bazel": 'register_toolchains("//t")'}, "MODULE.bazel:1:21"),
        ("t/a.proto", {"u/b.proto": '// B.\nimport public "t/a.proto";'}, "u/b.proto:2:16"),
    ],
)
def test_loads_imports_and_labels_in_the_root_files_are_uses(root, path, files, place):
    files = {"t/BUILD": "", path: "X = 1", **files}
    check_step(root, f'op = "delete"\nfile = "{path}"', files, refused=place)


MACRO = """
    def pair(name):
        native.filegroup(name = name + "_files")
        native.filegroup(name = name, srcs = [name + "_files"])
"""


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (
            'load(":m.bzl", "pair")\n\npair(name = "old")\n\nfilegroup(name = "f")\n',
            'filegroup(name = "f")\n',
        ),
        (
            '[filegroup(name = n) for n in ["new", "old"]]\n',
            '[filegroup(name = n) for n in ["new"]]\n',
        ),
        (
            'test_suite(name = "all_tests")\n\ncc_test(name = "old")\n',
            'test_suite(name = "all_tests")\n',
        ),
        ('package_group(name = "old")\nfilegroup(name = "f")\n', 'filegroup(name = "f")\n'),
    ],
)
def test_a_target_goes(root, before, after):
    check_step(root, TARGET, {"t/BUILD": before, "t/m.bzl": MACRO}, {"t/BUILD": after})


@pytest.mark.parametrize(
    ("old", "user", "place"),
    [
        ('filegroup(name = "old")', 'alias(name = "u", actual = "//t:old")', "u/BUILD:1:28"),
        (
            'config_setting(name = "old", values = {"cpu": "k8"})',
            'filegroup(name = "u", srcs = select({"//t:old": []}))',
            "u/BUILD:1:38",
        ),
        (
            'package_group(name = "old")',
            'package(default_visibility = ["//t:old"])',
            "u/BUILD:1:31",
        ),
        (
            'package_group(name = "old")',
            'filegroup(name = "u", visibility = ["//t:old"])',
            "u/BUILD:1:37",
        ),
        (
            'genrule(name = "old", outs = ["out"], cmd = "")',
            'filegroup(name = "u", srcs = ["//t:out"])',
            "u/BUILD:1:31",
        ),
        (
            'load(":m.bzl", "pair")\npair(name = "old")',
            'filegroup(name = "u", srcs = ["//t:old_files"])',
            "u/BUILD:1:31",
        ),
        ('cc_library(name = "old", hdrs = ["old.h"])', "", "u/u.cc:1:10"),
        ('[filegroup(name = x + y) for x in ["o", "b"] for y in ["ld", "ar"]]', "", "but also"),
    ],
)
def test_a_target_in_use_is_refused(root, old, user, place):
    files = {"t/BUILD": old, "t/m.bzl": MACRO, "t/old.h": "", "u/u.cc": '#include "t/old.h"\n'}
    check_step(root, TARGET, {**files, "u/BUILD": user}, refused=place)


def test_what_still_names_it_is_listed(root):
    files = {
        "t/BUILD": 'filegroup(name = "old")\n',
        "t/m.bzl": 'def unused():\n    return ["//t:old", "//t:older"]\n',
        "ci/job.yml": "run: bazel run //t:old\n",
    }
    outcome = check_step(root, TARGET, files, {"t/BUILD": ""})
    assert [line.split(": ")[0] for line in mentions(outcome)] == [
        "ci/job.yml:1:16",
        "t/m.bzl:2:14",
    ]


def test_a_name_that_is_not_there_gets_a_suggestion(root):
    outcome = check_step(root, FILE, {"t/BUILD": "", "t/olde.h": ""})
    assert outcome.steps[0].proposal.notes == ["there is no file t/old.h (did you mean 'olde.h'?)"]


@pytest.mark.parametrize(
    "keys",
    [
        "",
        'file = "../x"',
        'file = "/etc/x"',
        'file = "t/BUILD"',
        'target = "t"',
        'target = "@r//:x"',
    ],
)
def test_wrong_keys(root, keys):
    with pytest.raises(UsageError):
        check_step(root, f'op = "delete"\n{keys}', {"t/BUILD": ""})


@pytest.mark.parametrize(
    ("arguments", "is_listed"),
    [('["*.h", "*.cc"]', True), ('["*.h"], allow_empty = True', False), ('["**/*"]', False)],
)
def test_a_glob_that_loses_its_last_file_is_listed(root, arguments, is_listed):
    files = {"t/BUILD": f'filegroup(name = "f", srcs = glob({arguments}))', "t/old.h": ""}
    outcome = check_step(root, FILE, files | {"t/a.cc": ""}, {"t/old.h": None})
    listed = "t/BUILD:1:30: '*.h' now matches nothing, so Bazel 8 needs allow_empty here"
    assert mentions(outcome) == [listed] * is_listed


def test_the_verdict_names_a_compiled_file_that_leaves_its_library(root):
    rule = 'cc_library(name = "t", srcs = [{}"b.cc"])\n'
    before = {"t/BUILD": rule.format('"a.cc", '), "t/a.cc": "", "t/b.cc": ""}
    after = {"t/BUILD": rule.format(""), "t/a.cc": None}
    outcome = check_step(root, 'op = "delete"\nfile = "t/a.cc"', before, after)
    assert [each.subject for each in outcome.unchecked] == ["//t:a.cc"]


def test_a_file_that_a_link_leads_to_stays(cli, root):
    cli(
        "query //...",
        {"a/BUILD": "", "a/x.h": "", "m.toml": '[[step]]\nop = "delete"\nfile = "a/x.h"'},
    )
    (root / "a/link.h").symlink_to("x.h")
    assert "the link a/link.h leads to a/x.h" in cli("migrate m.toml").err
    assert (root / "a/x.h").exists()


def test_an_opaque_call_stays_while_a_target_that_it_may_make_is_used(root):
    before = {
        "a/BUILD": 'load("@far//:defs.bzl", "schema")\nschema(name = "p")\n',
        "u/BUILD": 'cc_library(name = "u", deps = ["//a:p_cc"])\n',
    }
    check_step(root, 'op = "delete"\ntarget = "//a:p"', before, refused="//u:u has //a:p_cc")
