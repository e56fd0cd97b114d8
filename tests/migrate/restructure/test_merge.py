"""Merging targets and trees, inlining, and include guards."""

import pytest

from buildgraph.languages.c.guards import followed

PUBLIC = 'package(default_visibility = ["//visibility:public"])\n'
ON = 'select({"//flags:on": %s, "//conditions:default": []})'
FILES = {
    "flags/BUILD": PUBLIC + 'config_setting(name = "on", values = {"define": "on=1"})\n',
    "base/BUILD": PUBLIC + 'cc_library(name = "base")\ncc_library(name = "more")\n',
    "a/a.h": "",
    "b/b.h": "#ifndef B_B_H_\n#define B_B_H_\nint b();\n#endif\n",
    "b/b.cc": '#include "b/b.h"\nint b() { return LEVEL; }\n',
    "app/BUILD": 'cc_library(name = "app", srcs = ["app.cc"], deps = ["//b"])\n',
    "app/app.cc": '#include "b/b.h"\n',
}
MERGE = "merge from=//b into=//a"


def pair(a="", b="", hdrs='["a.h"]'):
    return FILES | {
        "a/BUILD": f'cc_library(name = "a", hdrs = {hdrs}, {a})\n',
        "b/BUILD": PUBLIC + f'cc_library(name = "b", srcs = ["b.cc"], hdrs = ["b.h"], {b})\n',
    }


def test_files_includes_guards_and_visibility_follow(reshape):
    reshape(f"{MERGE} guards=true", pair())
    assert reshape.value("//a", "srcs") == ["//a:b.cc"]
    assert reshape.value("//a", "visibility") == ["//app:__pkg__"]
    assert reshape.value("//app") == ["//a:a"]
    assert reshape.text("app/app.cc") == '#include "a/b.h"\n'
    assert reshape.text("a/b.h").count("A_B_H_") == 2
    assert reshape.text("b/BUILD") is None


@pytest.mark.parametrize(
    ("a", "b", "expected"),
    [
        ('["//base"]', '["//base", "//base:more"]', ["//base:base", "//base:more"]),
        ('["//b"]', '["//base"]', ["//base:base"]),
        ("[]", ON % '["//base"]', ["//base:base if //flags:on"]),
        ('["//base"]', ON % '["//base"]', ["//base:base"]),
        (ON % '["//base"]', '["//base"]', ["//base:base"]),
        (ON % '["//base"]', ON % '["//base"]', ["//base:base if //flags:on"]),
        (
            ON % '["//base"]',
            ON % '["//base:more"]',
            ["//base:base if //flags:on", "//base:more if //flags:on"],
        ),
    ],
)
def test_dependencies_are_joined_under_their_conditions(reshape, a, b, expected):
    reshape(MERGE, pair(f"deps = {a}", f"deps = {b}"))
    assert reshape.value("//a") == expected


def test_options_and_tags_are_joined(reshape):
    reshape(
        MERGE, pair('copts = ["-Wall"], tags = ["x"]', 'copts = ["-Wall", "-O2"], tags = ["y"]')
    )
    assert reshape.value("//a", "copts") == ["-O2", "-Wall"]
    assert reshape.value("//a", "tags") == ["x", "y"]


def test_a_glob_takes_the_file_in(reshape):
    reshape(MERGE, pair(hdrs='glob(["*.h"])'))
    assert reshape.value("//a", "hdrs") == ["//a:a.h", "//a:b.h"]
    assert "b.h" not in reshape.text("a/BUILD")


@pytest.mark.parametrize("into", ["//b:c", "//b:new", "//new"])
def test_within_a_package_or_under_a_new_label(reshape, into):
    files = pair()
    files["b/BUILD"] += 'cc_library(name = "c", hdrs = ["c.h"], deps = [":b"])\n'
    files["b/BUILD"] += 'cc_library(name = "user", deps = [":b", ":c"])\n'
    reshape(f"merge from=//b from=//b:c into={into}", files | {"b/c.h": ""})
    label = into if ":" in into else "//new:new"
    assert reshape.value("//b:user") == reshape.value("//app") == [label]
    assert (len(reshape.value(label, "hdrs")), reshape.value(label)) == (2, [])


def test_a_build_file_stays_for_a_file_that_is_loaded(reshape):
    reshape(MERGE, pair() | {"b/defs.bzl": "X = 1\n"})
    assert "cc_library" not in reshape.text("b/BUILD")


@pytest.mark.parametrize(
    ("a", "b", "message"),
    [
        (
            "",
            "alwayslink = True",
            "b/BUILD:2:1: cannot merge //b:b and //a:a: they differ in 'alwayslink'",
        ),
        ("", 'tags = ["manual"]', "only one has the tag 'manual'"),
        ('deps = ["//base:level"]', "", "b/b.cc uses LEVEL"),
        ("", "testonly = True", "differ in 'testonly'"),
        ('include_prefix = "x"', "", "differ in 'include_prefix'"),
        ("", 'target_compatible_with = ["@platforms//os:linux"]', "'target_compatible_with'"),
        ('copts = ["-O0"]', 'copts = ["-O2"]', "each has 'copts' that the other lacks"),
        ('features = ["x"]', 'features = ["-x"]', "'x' would be both on and off"),
        ('local_defines = ["LEVEL=2"]', "", "b/b.cc uses LEVEL, which only one of them defines"),
        ('deps = ["//app"]', "", "cycle"),
    ],
)
def test_what_cannot_be_merged(reshape, a, b, message):
    files = pair(a, b)
    files["base/BUILD"] += 'cc_library(name = "level", defines = ["LEVEL=2"])\n'
    files["app/BUILD"] = PUBLIC + files["app/BUILD"]
    assert message in reshape.refusal(MERGE, files)


def test_other_kinds_taken_names_and_users_outside_the_scope(reshape):
    assert "outside the scope" in reshape.refusal(f"{MERGE} where=//a", pair())
    assert "is taken" in reshape.refusal(MERGE, pair() | {"a/b.h": "other"})
    assert "one is a cc_library" in reshape.refusal(MERGE, {"a/BUILD": 'filegroup(name = "a")'})


TREES = {
    "include/x/BUILD": """
        load(":defs.bzl", "NAME")

        package(default_testonly = True)

        SRCS = ["x.h"]

        # The interface.

        cc_library(
            name = NAME,
            hdrs = SRCS,
            deps = ["//lib/x:base"],
        )
        """,
    "include/x/defs.bzl": 'NAME = "api"\n',
    "include/x/x.h": "",
    "include/x/OWNERS": "same",
    "include/y/BUILD": 'filegroup(name = "y")\n',
    "lib/x/OWNERS": "same",
    "lib/x/BUILD": PUBLIC + 'SRCS = []\n\ncc_library(name = "base", srcs = SRCS)\n',
}
JOIN = "move from=//include/... to=//lib/... merge=true"


def test_a_package_joins_another_and_keeps_its_meaning(reshape):
    reshape(JOIN, TREES)
    assert reshape.value("//lib/x:api", "hdrs") == ["//lib/x:x.h"]
    assert reshape.value("//lib/x:api", "testonly") == [True]
    assert reshape.value("//lib/x:api", "visibility") == ["//visibility:private"]
    assert reshape.value("//lib/x:base", "srcs") == []
    assert "# The interface.\n" in reshape.text("lib/x/BUILD")
    assert 'deps = [":base"]' in reshape.text("lib/x/BUILD")
    assert reshape.text("lib/y/BUILD")
    assert reshape.text("include/x/BUILD") is reshape.text("include/x/OWNERS") is None


@pytest.mark.parametrize(
    ("files", "message"),
    [
        (
            {"lib/y/BUILD": 'filegroup(name = "y")'},
            "include/y/BUILD:1:1: cannot move //include/y:y",
        ),
        ({"lib/x/OWNERS": "other"}, "the name lib/x/OWNERS is taken"),
        ({"lib/x/BUILD": PUBLIC + 'filegroup(name = "base", srcs = glob(["*.h"]))'}, "this glob"),
    ],
)
def test_what_stops_two_trees_from_joining(reshape, files, message):
    assert message in reshape.refusal(JOIN, TREES | files)


def test_a_file_that_lands_in_a_package_further_down_belongs_to_that(reshape):
    files = {"include/BUILD": 'cc_library(name = "i", hdrs = ["x/i.h"])', "include/x/i.h": ""}
    reshape(JOIN, files | {"lib/x/BUILD": ""})
    assert reshape.value("//lib:i", "hdrs") == ["//lib/x:i.h"]


@pytest.mark.parametrize(
    ("guard", "old", "new", "expected"),
    [
        ("A_B_H_", "a/b.h", "c/d-e/b.h", "C_D_E_B_H_"),
        ("PROJECT_A_B_H", "a/b.h", "c/b.h", "PROJECT_C_B_H"),
        ("__a_b_h_included", "a/b.h", "c/b.h", "__c_b_h_included"),
        ("A_B_H_", "src/a/b.h", "src/c/b.h", "C_B_H_"),
        ("A_B_H_", "src/a/b.h", "lib/deep/a/b.h", "A_B_H_"),
        ("B_H", "a/b.h", "c/b.h", "B_H"),
        ("B_H", "a/b.h", "c/d.h", "D_H"),
        ("A_B_H_", "a/b.h", "3d/b.h", "_3D_B_H_"),
        ("X_INCLUDE_A_Older_H", "include/a/b/c.h", "lib/a/b/c.h", "X_LIB_A_Older_H"),
        ("INCLUDE_GUARD_H", "include/a/c.h", "lib/a/c.h", "INCLUDE_GUARD_H"),
        ("UUID_1234", "a/b.h", "c/d.h", "UUID_1234"),
        ("LAB_H", "a/b.h", "c/d.h", "LAB_H"),
    ],
)
def test_a_guard_follows_as_much_of_the_path_as_it_spells(guard, old, new, expected):
    assert followed(guard, old, new) == expected


def test_a_guard_changes_where_others_test_it_unless_the_build_defines_it(reshape):
    move = "move from=//b/... to=//c/... guards=true"
    said = reshape.refusal(move, pair() | {"a/a.h": "#define C_B_H_\n"})
    assert "b/b.h:1:9: cannot rename this guard to C_B_H_: that name is taken" in said
    reshape(move, {"a/a.h": "#ifdef B_B_H_\n#endif // NO_B_B_H_\n"})
    assert reshape.text("a/a.h") == "#ifdef C_B_H_\n#endif // NO_B_B_H_\n"
    reshape("move from=//c/... to=//d/... guards=true", {".bazelrc": "build --copt=-DC_B_H_\n"})
    assert "C_B_H_" in reshape.text("d/b.h")


def test_a_guard_that_spells_a_folder_which_is_merged_away_follows_too(reshape):
    guard = "#ifndef INCLUDE_X_STALE_H_\n#define INCLUDE_X_STALE_H_\n#endif\n"
    reshape(f"{JOIN} guards=true", TREES | {"lib/x/stale.h": guard})
    assert reshape.text("lib/x/stale.h") == guard.replace("INCLUDE", "LIB")


def test_a_guard_in_a_file_with_a_mark_and_crlf(reshape):
    header = "\ufeff// é\r\n" + FILES["b/b.h"].replace("\n", "\r\n")
    reshape(f"{MERGE} guards=true", pair() | {"b/b.h": header})
    assert reshape.text("a/b.h") == header.replace("B_B", "A_B")


def test_two_programs_cannot_be_one(reshape):
    files = {"a/BUILD": '[cc_binary(name = n, srcs = [n + ".cc"]) for n in ("a", "b")]'}
    files |= dict.fromkeys(["a/a.cc", "a/b.cc"], "int main() {}\n")
    assert "each has a main" in reshape.refusal("merge from=//a:b into=//a", files)


OLD = {
    **FILES,
    "b/BUILD": 'cc_library(name = "b", hdrs = ["b.h"], visibility = ["//old:__pkg__"])\n',
    "old/BUILD": PUBLIC
    + 'alias(name = "b", actual = "//b")\n'
    + 'alias(name = "on", actual = "//flags:on")\n'
    + 'cc_library(name = "both", deps = [":b", "//base"])\n',
    "app/BUILD": 'cc_library(name = "app", srcs = ["app.cc"], deps = ["//base", "//old:both"])\n'
    'cc_library(name = "some", deps = select({"//old:on": ["//old:both"]}))\n',
}


def test_inline_follows_chains_and_conditions_and_grants_visibility(reshape):
    reshape("inline where=//old:all", OLD)
    assert reshape.value("//app") == ["//b:b", "//base:base"]
    assert reshape.value("//app:some") == ["//b:b if //flags:on", "//base:base if //flags:on"]
    assert "//app:__pkg__" in reshape.value("//b", "visibility")
    assert reshape.text("old/BUILD") is None


def test_inline_of_a_library_that_only_exports(reshape):
    build = """
        java_library(name = "guava", exports = ["@maven//:guava"])
        java_library(name = "user", runtime_deps = [":guava"])
        """
    reshape("inline target=//j:guava", {"j/BUILD": build})
    assert reshape.value("//j:user", "runtime_deps") == ["@maven//:guava"]


def test_inline_reaches_commands_and_bazelrc(reshape):
    files = {
        "t/BUILD": """
            sh_binary(name = "tool", srcs = ["tool.sh"])
            alias(name = "old", actual = ":tool")
            genrule(name = "g", outs = ["o"], cmd = "$(location :old) >$@", tools = [":old"])
            """,
        "t/tool.sh": "",
        ".bazelrc": "test --run_under=//t:old\n",
    }
    reshape("inline target=//t:old", files)
    assert "old" not in reshape.text("t/BUILD") + reshape.text(".bazelrc")


@pytest.mark.parametrize(
    ("build", "reason"),
    [
        ('alias(name = "x", actual = select({"//flags:on": "//base"}))', "not the same in every"),
        ('cc_library(name = "x", linkopts = ["-lm"], deps = ["//base"])', "it has 'linkopts' too"),
        (
            'cc_library(name = "x", deps = ["//base"])\nfilegroup(name = "y", srcs = [":x"])',
            "//old:y has it in 'srcs'",
        ),
    ],
)
def test_what_does_more_than_forward_stays(reshape, build, reason):
    files = {**FILES, "app/BUILD": "", "old/BUILD": build}
    assert reason in reshape.refusal("inline target=//old:x", files)
    assert reason in reshape("inline where=//old:all").said


def test_inline_needs_a_selection_and_refuses_a_circle(reshape):
    files = {"a/BUILD": 'alias(name = "a", actual = ":b")\nalias(name = "b", actual = ":a")\n'}
    assert "give 'target'" in reshape.refusal("inline", files, exit=2)
    assert "stands for itself" in reshape.refusal("inline where=//a:all", files)


def test_an_output_that_an_opaque_macro_names_within_a_tuple_follows(reshape):
    build = (
        'load("@absent//:t.bzl", "tables")\n\ntables(name = "t", outs = [(["-x"], "t.h.inc")])\n'
    )
    files = {"lib/BUILD": 'cc_library(name = "a", srcs = ["a.cc"])', "include/BUILD": build}
    reshape(JOIN, files | {"lib/a.cc": '#include "include/t.h.inc"\n'})
    assert reshape.text("lib/a.cc") == '#include "lib/t.h.inc"\n'


@pytest.mark.parametrize(
    ("kind", "a", "b", "message"),
    [
        ("py_test", 'srcs = ["a.py"]', 'srcs = ["b.py"]', "an entry point of its own"),
        ("java_test", 'srcs = ["a.java"]', 'srcs = ["b.java"]', "an entry point of its own"),
        ("cc_test", 'args = ["-x", "1"]', 'args = ["1", "-x"]', "differ in 'args'"),
        ("test_suite", 'tags = ["small"]', 'tags = ["large"]', "differ in 'tags'"),
        ("test_suite", "", 'tests = [":t"]', "only one names its tests"),
        ("platform", 'constraint_values = ["@x//:y"]', "", "differ in 'constraint_values'"),
    ],
)
def test_a_merge_loses_no_test_and_no_meaning(reshape, kind, a, b, message):
    build = f'{kind}(name = "a", {a})\n{kind}(name = "b", {b})\ncc_test(name = "t")\n'
    files = {f"java/p/{x}": "" for x in ("a.py", "b.py", "a.java", "b.java")}
    words = "merge from=//java/p:b into=//java/p:a"
    assert message in reshape.refusal(words, files | {"java/p/BUILD": build})


def test_a_dependency_through_an_alias_makes_no_cycle(reshape):
    files = pair(b='deps = [":old", "//base"]')
    files["b/BUILD"] += 'alias(name = "old", actual = ":older")\n'
    files["b/BUILD"] += 'alias(name = "older", actual = "//a")\n'
    files["a/BUILD"] = PUBLIC + files["a/BUILD"]
    assert reshape(MERGE, files).value("//a") == ["//base:base"]


@pytest.mark.parametrize("kind", ["sh_library", "bzl_library"])
def test_inline_of_a_library_in_no_language(reshape, kind):
    build = f"""
        load("@bazel_skylib//:bzl_library.bzl", "bzl_library")
        {kind}(name = "real", srcs = ["x.bzl"])
        {kind}(name = "old", deps = [":real"])
        {kind}(name = "user", srcs = ["x.bzl"], deps = [":old"])
        """
    reshape("inline target=//a:old", {"a/BUILD": build, "a/x.bzl": ""})
    assert reshape.value("//a:user") == ["//a:real"]


@pytest.mark.parametrize("kind", ["cc_shared_library", "cc_proto_library", "java_proto_library"])
def test_what_makes_something_of_its_dependencies_is_no_forwarder(reshape, kind):
    build = f'{kind}(name = "made", deps = ["@other//:lib"])\n'
    assert reshape("inline where=//a:all", {"a/BUILD": build}).text("a/BUILD") == build


PYTHON = {
    "a/BUILD": PUBLIC + 'py_library(name = "a", srcs = ["__init__.py", "x.py"])\n',
    "b/BUILD": PUBLIC + 'py_library(name = "b", srcs = ["__init__.py", "y.py"])\n',
    "app/BUILD": 'py_library(name = "app", srcs = ["app.py"], deps = ["//b"])\n',
    "app/app.py": "from b import y\n",
    **dict.fromkeys(["a/__init__.py", "a/x.py", "b/__init__.py", "b/y.py"], ""),
}


def test_of_two_equal_files_one_is_kept(reshape):
    reshape(MERGE, PYTHON)
    assert reshape.value("//a", "srcs") == ["//a:__init__.py", "//a:x.py", "//a:y.py"]
    assert reshape.text("app/app.py") == "from a import y\n"
    assert reshape.text("b/__init__.py") is reshape.text("b/BUILD") is None


def test_two_different_files_of_one_name_get_one_message(reshape):
    assert reshape.refusal(MERGE, PYTHON | {"b/__init__.py": "X = 1\n"}).count("is taken") == 1


def test_a_file_that_is_imported_does_not_go_for_its_equal(reshape):
    files = PYTHON | dict.fromkeys(["a/__init__.py", "b/__init__.py"], "X = 1\n")
    assert "app/app.py:1" in reshape.refusal(MERGE, files | {"app/app.py": "from b import X\n"})
