import pytest

PUBLIC = 'package(default_visibility = ["//visibility:public"])\n'
EVERYONE = 'visibility = ["//visibility:public"]'
MACRO = """
def suite(name, **kwargs):
    native.cc_library(name = name, deps = [name + "_impl"], **kwargs)
    native.cc_library(name = name + "_impl", **kwargs)
"""


def test_every_spelling_of_a_renamed_target_follows(swap_text):
    before = {
        "WORKSPACE": 'workspace(name = "own")\nregister_toolchains("//t:core")\n',
        "t/BUILD": PUBLIC
        + 'cc_binary(name = "core")\n'
        + 'genrule(name = "g", outs = ["o"], tools = ["core"], cmd = "$(location :core) core")\n'
        + 'filegroup(name = "f", srcs = [":core.stripped"], tags = ["core"])\n',
        "u/defs.bzl": 'TOOLS = [Label("@own//t:core")]\n',
        "u/BUILD": 'load(":defs.bzl", "TOOLS")\nfilegroup(name = "u", srcs = TOOLS)\n',
    }
    edits = {
        "WORKSPACE": ("t:core", "t:main"),
        "t/BUILD": ('e = "core"', 'e = "main"', 'ls = ["core', 'ls = ["main', ":core", ":main"),
        "u/defs.bzl": ("core", "main"),
    }
    swap_text("//t:core //t:main", before, edits)


def test_a_name_in_a_variable_or_a_list(swap_text):
    before = {
        "t/BUILD": 'NAME = "a"\ncc_library(name = NAME, tags = [NAME])\n'
        '[cc_library(name = "lib_" + n, deps = [":a"]) for n in ["x", "y"]]\n'
        'alias(name = "z", actual = ":lib_x")\n'
    }
    edits = ("name = NAME", 'name = "b"', '":a"', '":b"', '"x"', '"w"', ":lib_x", ":lib_w")
    names = 'names = {"//t:a" = "//t:b", "//t:lib_x" = "//t:lib_w"}'
    swap_text(names, before, {"t/BUILD": edits})


def test_what_a_macro_names_after_a_target_follows_it(swap_text):
    before = {
        "t/defs.bzl": MACRO.lstrip(),
        "t/BUILD": 'load(":defs.bzl", "suite")\nsuite(name = "a")\n'
        'alias(name = "z", actual = ":a_impl")\n',
    }
    outcome = swap_text("//t:a //t:b", before, {"t/BUILD": ('"a"', '"b"', ":a_", ":b_")})
    assert "with it: //t:a_impl -> //t:b_impl" in outcome.steps[0].proposal.notes


def test_text_that_a_macro_makes_from_the_name_follows(swap_text):
    macro = """def header(name):
    native.genrule(name = name, outs = [name + ".h"], cmd = "echo > $(location %s.h) %s" % (name, name))
"""  # noqa: E501
    before = {
        "t/defs.bzl": macro,
        "t/BUILD": 'load(":defs.bzl", "header")\nheader(name = "one")\n',
        "t/x.cc": '#include "t/one.h"\n',
    }
    swap_text("//t:one //t:two", before, {"t/BUILD": ("one", "two"), "t/x.cc": ("one", "two")})


def test_a_file_that_is_named_after_a_target_follows(swap_text):
    before = {
        "t/BUILD": '[cc_test(name = n, srcs = [n + ".cc"]) for n in ["one", "two"]]\n',
        "t/one.cc": "1",
        "t/two.cc": "2",
    }
    swap_text("//t:one //t:uno", before, {"t/BUILD": ("one", "uno")}, {"t/one.cc": "t/uno.cc"})


OPAQUE = {
    "t/BUILD": 'load("@absent//:defs.bzl", "schema")\nschema(name = "a")\nschema(name = "a_b")\n',
    "u/BUILD": 'cc_library(name = "u", deps = ["//t:a_b_cc", "//t:a_cc"])\n',
}


def test_what_an_opaque_macro_seems_to_name_after_a_target_follows(swap_text):
    edits = {"t/BUILD": ('"a"', '"z"'), "u/BUILD": ("t:a_cc", "t:z_cc")}
    notes = swap_text("//t:a //t:z", OPAQUE, edits).steps[0].proposal.notes
    assert "with it: //t:a_cc -> //t:z_cc (a guess: it is unseen)" in notes


def test_opaque_calls_that_part_still_see_each_other(move):
    load, call = 'load("@absent//:defs.bzl", "lib")\n\n', 'lib(\n    name = "{}",\n{})\n'
    before = {
        "t/BUILD": load + call.format("a", '    deps = [":b"],\n') + "\n" + call.format("b", "")
    }
    after = {
        "t/BUILD": load + call.format("b", '    visibility = ["//n:__pkg__"],\n'),
        "n/BUILD": load + call.format("a", '    deps = ["//t:b"],\n'),
    }
    move("//t:a //n:a", before, after)


def test_a_name_that_only_an_opaque_macro_gives_is_refused(move):
    move("//t:a_cc //t:z_cc", OPAQUE, refused="t/BUILD:2:1: cannot move //t:a_cc: only this call")


def test_an_environment_group_is_refused(move):
    build = 'environment(name = "e")\n'
    build += 'environment_group(name = "g", environments = [":e"], defaults = [":e"])\n'
    move("//t:g //t:h", {"t/BUILD": build}, refused="t/BUILD:2:1: cannot move //t:g: an environ")


@pytest.mark.parametrize("new", ["//t:b_impl", "//t:other", "//u:a_impl"])
def test_a_target_that_only_a_macro_names_is_refused(move, new):
    before = {"t/defs.bzl": MACRO, "t/BUILD": 'load(":defs.bzl", "suite")\nsuite(name = "a")\n'}
    move(f"//t:a_impl {new}", before, refused=["t/BUILD:2:", "t/defs.bzl:3:"])


def test_a_target_goes_to_another_package_with_what_it_needs(move):
    before = {
        "t/defs.bzl": "COPTS = []\n",
        "t/BUILD": """
        load("@rules_cc//cc:defs.bzl", "cc_library")
        load(":defs.bzl", "COPTS")

        _DEPS = [":base"]

        cc_library(
            name = "base",
            hdrs = ["shared.h"],
        )

        # Does the work.
        cc_library(
            name = "core",
            srcs = [
                "core.cc",
                "shared.h",
            ],
            hdrs = ["core.h"],
            copts = COPTS,
            deps = _DEPS,
        )  # Keep.

        cc_library(
            name = "user",
            srcs = ["user.cc"],
            deps = [":core"],
        )
        """,
        "t/core.cc": '#include "core.h"\n#include "shared.h"\n',
        "t/core.h": "int f();\n",
        "t/shared.h": "",
        "t/user.cc": '#include "t/core.h"\n',
    }
    after = {
        "t/BUILD": """
        load("@rules_cc//cc:defs.bzl", "cc_library")

        cc_library(
            name = "base",
            hdrs = ["shared.h"],
            visibility = ["//n:__pkg__"],
        )

        cc_library(
            name = "user",
            srcs = ["user.cc"],
            deps = ["//n"],
        )

        exports_files(
            ["shared.h"],
            visibility = ["//n:__pkg__"],
        )
        """,
        "n/BUILD": """
        load("@rules_cc//cc:defs.bzl", "cc_library")
        load("//t:defs.bzl", "COPTS")

        _DEPS = ["//t:base"]

        # Does the work.
        cc_library(
            name = "n",
            srcs = [
                "core.cc",
                "//t:shared.h",
            ],
            hdrs = ["core.h"],
            copts = COPTS,
            visibility = ["//t:__pkg__"],
            deps = _DEPS,
        )  # Keep.
        """,
        "t/core.cc": None,
        "t/core.h": None,
        "n/core.cc": '#include "core.h"\n#include "t/shared.h"\n',
        "n/core.h": "int f();\n",
        "t/user.cc": '#include "n/core.h"\n',
    }
    move("//t:core //n", before, after)


def test_a_variable_that_others_read_is_copied(move):
    before = {
        "t/BUILD": PUBLIC + 'DEPS = [":base"]\ncc_library(name = "base")\n'
        'cc_library(name = "a", deps = DEPS)\ncc_library(name = "b", deps = DEPS)\n',
        "n/BUILD": PUBLIC,
    }
    after = {
        "t/BUILD": PUBLIC + 'DEPS = [":base"]\ncc_library(name = "base")\n'
        'cc_library(name = "b", deps = DEPS)\n',
        "n/BUILD": PUBLIC + '\nDEPS = ["//t:base"]\n\ncc_library(name = "a", deps = DEPS)\n',
    }
    move("//t:a //n:a", before, after)


@pytest.mark.parametrize(
    ("here", "there", "added"),
    [
        (f"default_{EVERYONE}", "", EVERYONE),
        ("", f"default_{EVERYONE}", 'visibility = ["//visibility:private"]'),
        ('default_visibility = [":__subpackages__"]', "", 'visibility = ["//t:__subpackages__"]'),
        ("default_testonly = True", "", "testonly = True"),
        ('features = ["lto"]', "", 'features = ["lto"]'),
    ],
)
def test_what_it_had_from_its_package_stays_in_effect(move, here, there, added):
    old, new = (f"package({each})\n\n" if each else "" for each in (here, there))
    before = {"t/BUILD": old + 'cc_library(\n    name = "a",\n)\n', "n/BUILD": new}
    after = {
        "t/BUILD": old.removesuffix("\n"),
        "n/BUILD": new + f'cc_library(\n    name = "a",\n    {added},\n)\n',
    }
    move("//t:a //n:a", before, after)


def test_a_macros_call_takes_all_its_targets_along(move):
    before = {
        "t/defs.bzl": MACRO,
        "t/BUILD": 'load(":defs.bzl", "suite")\n\n'
        'suite(name = "a", visibility = ["//u:__pkg__"])\n',
        "u/BUILD": 'alias(name = "z", actual = "//t:a_impl")\n',
    }
    after = {
        "t/BUILD": "",
        "n/BUILD": 'load("//t:defs.bzl", "suite")\n\nsuite(name = "b", visibility = ["//u:__pkg__"])\n',  # noqa: E501
        "u/BUILD": 'alias(name = "z", actual = "//n:b_impl")\n',
    }
    move("//t:a //n:b", before, after)


ALIAS = """
alias(
    name = "a",
    actual = ":b",
    deprecation = "Use //t:b instead.",
    visibility = ["//visibility:public"],
)

# buildgraph: forwarders left by the move of //t:a
#   a -> //t:b
#     //v:v
"""
USED = {
    "t/BUILD": 'cc_library(name = "a", visibility = ["//visibility:public"])\n',
    "u/BUILD": 'cc_library(name = "u", deps = ["//t:a"])\n',
    "v/BUILD": 'cc_library(name = "v", deps = ["//t:a"])\n',
}


def test_an_alias_can_stay_for_the_users_outside_the_scope(swap_text):
    edits = {"t/BUILD": ('"a"', '"b"', "])\n", "])\n" + ALIAS), "u/BUILD": ("t:a", "t:b")}
    swap_text("//t:a //t:b", USED, edits, keys="leave_alias = true", scope="//u:all")


def test_without_an_alias_a_user_outside_the_scope_stops_it(move):
    move("//t:a //t:b", USED, refused=["v/BUILD:1", "outside the scope"], scope="//u:all")


def test_a_package_group_and_an_output_are_targets_too(swap_text):
    before = {
        "t/BUILD": 'package_group(name = "pals", packages = ["//u"])\n'
        'genrule(name = "g", outs = ["a.h"], cmd = "", visibility = [":pals"])\n',
        "u/BUILD": 'cc_library(name = "u", srcs = ["u.cc", "//t:a.h"])\n',
        "u/u.cc": '#include "t/a.h"\n',
    }
    edits = dict.fromkeys(before, ("a.h", "b.h"))
    edits["t/BUILD"] += ("pals", "friends")
    swap_text('names = {"//t:pals" = "//t:friends", "//t:a.h" = "//t:b.h"}', before, edits)


@pytest.mark.parametrize(
    ("names", "message"),
    [
        ("//t:a //t:b", "t/BUILD:2:1: cannot move //t:a to //t:b: that name is taken"),
        ("//t:a //t:x.h", "that name is taken"),
        ("//t:aa //t:c", "no such target or file (did you mean '//t:a'?)"),
        ("//t:a @other//t:a", "outside the workspace"),
        ("//t:a //../t:a", "outside the workspace"),
        ("//t:BUILD //u:BUILD", "move //t/... instead"),
        ("//t:x.h //t:sub/x.h", "lies in the package //t/sub"),
        ("//t:kept //u:kept", "t/BUILD:3:5: cannot move //t:kept to //u: its call is part of"),
        ('names = {"//t:a" = "//t:c", "//t:b" = "//t:c"}', "would both become //t:c"),
    ],
)
def test_what_cannot_be_moved(move, names, message):
    before = {
        "t/BUILD": 'cc_library(name = "a")\ncc_library(name = "b")\n'
        'V = cc_library(name = "kept")\n',
        "t/x.h": "",
        "t/sub/BUILD": "",
    }
    move(names, before, refused=message)


def test_line_ends_and_quotes_stay(move):
    before = {
        "t/BUILD": "load(':d.bzl', 'X')\r\n\r\n# Caf\u00e9.\r\ncc_library(\r\n    name = 'a',\r\n"
        "    copts = X,\r\n)\r\n\r\nalias(name = 'z', actual = ':a')",
        "t/d.bzl": "X = []",
        "n/BUILD": "filegroup(name = 'f')\r\n",
    }
    after = {
        "t/BUILD": "alias(name = 'z', actual = '//n:a')",
        "n/BUILD": 'load("//t:d.bzl", "X")\r\n\r\n' + before["n/BUILD"] + "\r\n# Caf\u00e9.\r\n"
        "cc_library(\r\n    name = 'a',\r\n    copts = X,\r\n"
        "    visibility = ['//t:__pkg__'],\r\n)\r\n",
    }  # fmt: skip
    move("//t:a //n:a", before, after)


def test_a_test_may_leave_a_suite_that_takes_all_of_its_package(move):
    suite, test = 'test_suite(name = "s")\n', 'cc_test(name = "a")\n'
    outcome = move("//t:a //n:a", {"t/BUILD": suite + test}, {"t/BUILD": suite, "n/BUILD": test})
    assert "//t:s loses or gains: //n:a" in outcome.steps[0].proposal.notes


def test_a_call_takes_the_files_of_its_glob_along(move):
    call = 'cc_library(name = "a", srcs = glob(["src/*.cc"]))\n'
    after = {"t/BUILD": "", "n/BUILD": call, "t/src/x.cc": None, "n/src/x.cc": "x"}
    move("//t:a //n:a", {"t/BUILD": call, "t/src/x.cc": "x"}, after)


def test_a_glob_may_not_gain_files_in_its_new_package(move):
    before = {"t/BUILD": 'filegroup(name = "a", srcs = glob(["*.h"]))', "t/x.h": "", "n/y.h": ""}
    move("//t:a //n:a", before, refused="n/y.h would fall into this glob")


def test_two_targets_trade_packages(move):
    a, b = 'cc_library(name = "x", copts = ["-a"])\n', 'cc_library(name = "x", copts = ["-b"])\n'
    names = 'names = {"//a:x" = "//b:x", "//b:x" = "//a:x"}'
    move(names, {"a/BUILD": a, "b/BUILD": b}, {"a/BUILD": b, "b/BUILD": a})


def test_a_setting_follows_as_a_key_and_in_a_rules_default(swap_text):
    before = {
        "t/BUILD": PUBLIC + 'config_setting(name = "a", values = {"cpu": "a"})\n',
        "t/defs.bzl": 'r = rule(lambda ctx: [], attrs = {"_c": attr.label(default = ":a")})\n'
        'def unused():\n    return select({"//t:a": []})\n',
        "u/BUILD": 'load("//t:defs.bzl", "r")\nr(name = "r")\n'
        'filegroup(name = "f", srcs = select({"//t:a": []}))\n',
    }
    edits = {
        "t/BUILD": ('e = "a"', 'e = "b"'),
        "t/defs.bzl": ('":a"', '"//t:b"', "t:a", "t:b"),
        "u/BUILD": ("t:a", "t:b"),
    }
    swap_text("//t:a //t:b", before, edits)
