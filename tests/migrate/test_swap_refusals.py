"""Places that cannot be edited, scopes, and what the proof refuses."""

import pytest

from tests.support.migration import mentions

SWAP = "<<//log:v1|//trace:api>>"
USER = 'cc_library(name = "app", deps = ["//log:v1"], visibility = ["//visibility:public"])\n'
CHANGED_USER = USER.replace("//log:v1", SWAP)
MIXED = 'cc_library(name = "lib", deps = ["//log:" + n for n in ["v1", "v1_lite"]])\n'


def test_place_that_gives_other_labels(swap):
    swap(
        {"app/BUILD": USER, "lib/BUILD": MIXED},
        refused=["lib/BUILD:1:34: ", "no one literal", "//lib:lib"],
    )


def test_partial(swap):
    swap({"app/BUILD": CHANGED_USER, "lib/BUILD": MIXED}, refused="lib/BUILD:1", partial=True)


def test_macro_that_gives_other_labels_in_another_package(swap):
    swap(
        {
            "conf/defs.bzl": """
                def logged(name, log):
                    native.cc_library(name = name, deps = ["//log:" + log])
                """,
            "app/BUILD": 'load("//conf:defs.bzl", "logged")\nlogged("app", "v1")',
            "lib/BUILD": 'load("//conf:defs.bzl", "logged")\nlogged("lib", "v1_lite")',
        },
        new="//trace:v1",
        refused=["conf/defs.bzl:2", "//lib:lib, and take away //log:v1_lite", "//app:app"],
    )


def test_argument_from_which_a_macro_derives_another_label(swap):
    swap(
        {
            "app/defs.bzl": """
                def both(name, log):
                    native.cc_library(name = name, deps = [log])
                    native.cc_library(name = name + "_lite", deps = [log + "_lite"])
                """,
            "app/BUILD": 'load(":defs.bzl", "both")\nboth("app", "//log:v1")',
        },
        refused=["app/BUILD:2", "//app:app_lite"],
    )


def test_glob(swap):
    swap(
        {"app/BUILD": 'filegroup(name = "a", srcs = glob(["a.txt"]))', "app/a.txt": ""},
        old="//app:a.txt",
        refused=["app/BUILD:1", "is not written out"],
    )


def test_macro_of_another_repository(swap):
    swap(
        {
            "WORKSPACE": 'local_repository(name = "kit", path = "../kit")',
            "../kit/WORKSPACE": "",
            "../kit/BUILD": "",
            "../kit/defs.bzl": 'def tool(n):\n  native.cc_test(name = n, deps = ["@//log:v1"])',
            "app/BUILD": 'load("@kit//:defs.bzl", "tool")\ntool("app")',
        },
        refused=["not written in this workspace", "kit/defs.bzl:2"],
    )


def test_location_and_its_input_stay_together(swap):
    swap(
        """
        genrule(
            name = "a",
            srcs = ["//log:v1"],
            outs = ["a.txt"],
            cmd = "cp $(location //log:%s) $@" % "v1",
        )
        """,
        refused=["app/BUILD:5", "put together from pieces"],
        partial=True,
    )


def test_scope(swap):
    outcome = swap(
        {
            "app/BUILD": f"""
                cc_library(name = "a", deps = ["{SWAP}"] + (["{SWAP}"] if False else []))

                cc_library(name = "b", deps = ["//log:v1"] if False else [])
                """,
            "lib/BUILD": USER,
            "lib/unloaded.bzl": 'DEPS = ["//log:v1"]',
        },
        scope="//app:a",
    )
    assert [line.partition(":")[0] for line in mentions(outcome)] == [
        "app/BUILD",
        "lib/BUILD",
        "lib/unloaded.bzl",
    ]
    assert all(line.endswith("outside the scope") for line in mentions(outcome))


@pytest.mark.parametrize(("value", "use"), [('["//log:v1"]', "LOG"), ('"//log:v1"', "[LOG]")])
def test_scope_does_not_leak(swap, value, use):
    user = f'load("//conf:defs.bzl", "LOG")\ncc_library(name = "a", deps = {use})'
    swap(
        {"conf/defs.bzl": f"LOG = {value}", "app/BUILD": user, "lib/BUILD": user},
        scope="//app/...",
        refused=["conf/defs.bzl:1", "//lib:a, outside the scope"],
    )


def test_new_target_keeps_its_dependency(swap):
    outcome = swap(
        {
            "trace/BUILD": """
                cc_library(name = "api", deps = ["//log:v1"] + (["//log:v1"] if False else []))

                cc_library(name = "sink", deps = ["<<//log:v1|:api>>"])
                """
        }
    )
    assert ["must not depend on itself" in line for line in mentions(outcome)] == [True, True]


def test_new_target_shares_a_variable(swap):
    text = 'D = ["//log:v1"]\n[cc_library(name = n, deps = D) for n in ["api", "sink"]]'
    swap({"trace/BUILD": text}, refused=["trace/BUILD:1", "//trace:api", "//trace:sink"])


@pytest.mark.parametrize(
    ("declaration", "message"),
    [
        ('cc_library(name = "api")', "//app:app depends on //trace:api, which is not visible"),
        ('cc_library(name = "api", visibility = [":friends"])', "not visible"),
        ('cc_library(name = "api", visibility = PUBLIC, testonly = True)', "is not testonly"),
        ('cc_library(name = "apis", visibility = PUBLIC)', "did you mean '//trace:apis'"),
        (
            'cc_library(name = "api", visibility = PUBLIC, deps = ["//app"])',
            "cycle: //app:app -> //trace:api -> //app:app",
        ),
    ],
)
def test_new_fault(swap, declaration, message):
    group = 'package_group(name = "friends", packages = ["//...", "-//app"])'
    text = f'PUBLIC = ["//visibility:public"]\n{group}\n{declaration}'
    swap({"app/BUILD": USER, "trace/BUILD": text}, refused=message, partial=True)


def test_misspelt_package(swap):
    swap(USER, new="//trase:api", refused="did you mean '//trace:api'")


def test_missing_target_in_code_that_is_not_reached(swap):
    swap({"app/defs.bzl": 'DEPS = ["//log:v1"]'}, new="//trace:apj", refused="does not exist")


def test_cycle_that_no_configuration_has(swap):
    def only_on(cpu, label):
        return f'select({{"//conf:{cpu}": ["{label}"], "//conditions:default": []}})'

    public = 'package(default_visibility = ["//visibility:public"])\n'
    swap(
        {
            "app/BUILD": f'{public}cc_library(name = "app", deps = {only_on("arm", SWAP)})',
            "trace/BUILD": f'{public}cc_library(name = "api", deps = {only_on("x86", "//app")})',
        }
    )


def test_old_faults_block_nothing(swap):
    swap(
        {
            "app/BUILD": """
                cc_library(name = "a", deps = [":b", "//lib:hidden", "//no:such", "<<//old|//trace:api>>"])

                cc_library(name = "b", deps = [":a"])
                """,  # noqa: E501
            "lib/BUILD": 'cc_library(name = "hidden")',
            "broken/BUILD": "cc_library(name = ",
        },
        old="//old",
    )


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("lib/BUILD", 'cc_library(name = "lib", deps = ["//log:v1"'),
        ("lib/BUILD", 'cc_library(name = "lib", deps = ["//log:" + VERSION'),
        ("lib/unloaded.bzl", 'DEPS = ["//conf:base" "//log:v1"]'),
    ],
)
def test_file_that_may_hold_the_label_and_does_not_parse(swap, path, text):
    swap({"app/BUILD": USER, path: text}, refused=f"{path}:1", partial=True)


def test_nothing_uses_it(swap):
    outcome = swap(USER, old="//log:vl")
    assert outcome.steps[0].proposal.notes == ["nothing uses //log:vl (did you mean '//log:v1'?)"]


def test_what_could_not_be_checked_is_said(swap):
    outcome = swap(USER.replace("//log:v1", "<<//log:v1|@zlog//:core>>"), new="@zlog//:core")
    assert ("@zlog//:core", "@zlog is not on disk") in outcome.unchecked
    assert "not declared" in dict(outcome.unchecked)["@zlog"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [("", "not visible"), ('deps = ["//app"], visibility = ["//app:__pkg__"]', "cycle")],
)
def test_fault_of_an_opaque_macro(swap, arguments, message):
    user = 'load("@gpu//:defs.bzl", "kernel")\n' + USER.replace("cc_library", "kernel")
    swap(
        {"app/BUILD": user, "trace/BUILD": f'cc_library(name = "api", {arguments})'},
        refused=message,
    )


def test_default_of_a_package_is_in_scope_only_with_all_its_rules(swap):
    outcome = swap(
        """
        package(default_visibility = [":staff"])

        [package_group(name = name) for name in ["staff", "team"]]

        cc_library(name = "a", visibility = ["<<:staff|:team>>"])

        cc_library(name = "b")
        """,
        old="//app:staff",
        new="//app:team",
        scope="//app:a",
    )
    assert mentions(outcome) == ["app/BUILD:1:32: outside the scope"]


def test_misspelling_is_pointed_out_even_with_nothing_to_do(swap):
    assert "did you mean '//trace:api'" in swap("", new="//trace:apj").steps[0].proposal.notes[1]


def test_user_that_should_have_been_testonly_already(swap):
    library = 'cc_library(name = "%s", testonly = True, visibility = ["//visibility:public"])'
    swap({"app/BUILD": CHANGED_USER, "log/BUILD": library % "v1", "trace/BUILD": library % "api"})
