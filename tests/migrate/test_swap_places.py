"""Every way in which a label can be written or computed."""

import pytest

from buildgraph.migrate.swap import Swap
from tests.support.migration import mentions

SWAP = "<<//log:v1|//trace:api>>"


@pytest.mark.parametrize(
    "deps",
    [
        f'["{SWAP}"]',
        f"['{SWAP}']",
        f'[r"{SWAP}"]',
        f'["""{SWAP}"""]',
        f'("{SWAP}",)',
        f'[("{SWAP}")]',
        f'[d for d in ["{SWAP}"]]',
        f'["{SWAP}"] if False else []',
        f'{{"a": ["{SWAP}"]}}["a"]',
        f'[{{"a": "{SWAP}"}}.get("a")]',
        f'{{"{SWAP}": 1}}.keys()',
        f'depset(["{SWAP}"]).to_list()',
        f'sorted(["{SWAP}"])',
        f'select({{"//conf:arm": ["{SWAP}"], "//conditions:default": []}})',
        f'["%s" % "{SWAP}"]',
        f'["{SWAP}".strip()]',
        f'["@shop" + "{SWAP}"]',
        f'"//conf:base {SWAP}".split(" ")',
        '["<<@//log:v1|//trace:api>>"]',
        '["<<@@//log:v1|//trace:api>>"]',
        '["<<@shop//log:v1|//trace:api>>"]',
        '["<<//log:v\\061|//trace:api>>"]',
        '[<<"//log" + ":v1"|"//trace:api">>]',
        '[<<"//log:v%d" % 1|"//trace:api">>]',
        "[<<'//{}:v1'.format('log')|'//trace:api'>>]",
        '[":".join([<<"//log", "v1"|"//trace", "api">>])]',
        '[<<"//log:v1_lite"[:-5]|"//trace:api">>]',
        '[<<"//log:v1_lite".replace("_lite", "")|"//trace:api">>]',
    ],
)
@pytest.mark.parametrize("guesses", [True, False])
def test_expression(swap, monkeypatch, deps, guesses):
    monkeypatch.setattr(Swap, "guesses", guesses)
    swap(f'cc_library(name = "app", deps = {deps})\n')


def test_only_the_label_changes(swap):
    swap(f"\ufeff# café\r\ncc_library( name='app',\r\n\tdeps=['{SWAP}' ] )")


def test_other_labels_stay(swap):
    outcome = swap(f"""
        cc_library(name = "v1")

        cc_library(name = "a", deps = ["{SWAP}"])

        cc_library(name = "b", deps = ["//log:v1_lite", ":v1", "@other//log:v1", "//x/log:v1"])
        """)
    assert mentions(outcome) == []


def test_macros(swap):
    swap(
        {
            "conf/defs.bzl": f"""
                LOG = "{SWAP}"
                KIT = struct(deps = ["{SWAP}"])

                def wrapped(label):
                    return str(Label(label))

                def library(name, log = "{SWAP}", **kwargs):
                    deps = kwargs.pop("deps", [])
                    if "{SWAP}" not in deps:
                        deps = deps + [log]
                    native.cc_library(name = name, deps = deps, **kwargs)
                    native.cc_test(name = name + "_test", deps = [Label("{SWAP}")])

                def never_called(name):
                    native.cc_library(name = name, deps = ["{SWAP}"])
                """,
            "conf/unloaded.bzl": f'DEPS = ["{SWAP}"]\n',
            "app/BUILD": f"""
                load("//conf:defs.bzl", "KIT", "library", "wrapped", L = "LOG")

                library(name = "a")

                library(name = "b", deps = [L])

                cc_library(name = "c", deps = KIT.deps)

                cc_library(name = "d", deps = [wrapped("{SWAP}")])

                cc_library(name = "e", deps = [<<"//log:" + "v1"|"//trace:api">>])
                """,
        }
    )


def test_attributes_of_every_type_and_their_defaults(swap):
    swap(
        {
            "app/defs.bzl": f"""
                bundle = rule(
                    implementation = lambda ctx: [],
                    attrs = {{
                        "one": attr.label(default = "{SWAP}"),
                        "many": attr.label_list(default = [Label("{SWAP}")]),
                        "named": attr.label_keyed_string_dict(),
                        "_tool": attr.label(default = Label("{SWAP}")),
                    }},
                )
                """,
            "app/BUILD": f"""
                load(":defs.bzl", "bundle")

                bundle(name = "a", named = {{"{SWAP}": "log"}})

                bundle(name = "b", one = "//conf:base")

                alias(name = "c", actual = "{SWAP}")
                """,
        }
    )


def test_spelling_follows_the_place(swap):
    swap(
        {
            "log/BUILD": """
                load(":defs.bzl", "with_log")

                cc_library(name = "v1")

                cc_library(name = "a", deps = ["<<v1|:v2>>"])

                cc_library(name = "b", deps = ["<<:v1|:v2>>"])

                cc_library(name = "c", deps = ["<<//log:v1|:v2>>"] + (["<<:v1|:v2>>"] if 0 else []))

                with_log(name = "d")

                cc_test(name = "e", deps = ["<<v1|:v2>>"] if 0 else [], args = ["v1"] if 0 else [])

                cc_library(name = "v2")
                """,
            "log/defs.bzl": """
                def with_log(name):
                    native.cc_library(name = name, deps = ["<<:v1|//log:v2>>"])
                """,
        },
        new="//log:v2",
    )


@pytest.mark.parametrize(
    ("new", "spelt"),
    [("//trace:trace", "//trace"), ("@zlog//:zlog", "@zlog"), ("@z//:a", "@z//:a")],
)
def test_short_form(swap, new, spelt):
    swap(f'cc_library(name = "app", deps = ["<<//log:v1|{spelt}>>"])', new=new)


def test_label_that_another_package_resolves_is_written_in_full(swap):
    swap(
        {
            "conf/defs.bzl": "def wrapped(label):\n    return str(Label(label))\n",
            "trace/BUILD": f"""
                load("//conf:defs.bzl", "wrapped")

                cc_library(name = "api")

                cc_library(name = "user", deps = [wrapped("{SWAP}")])
                """,
        }
    )


def test_call_is_replaced_and_not_the_function(swap):
    swap(
        {
            "conf/defs.bzl": 'def log(name):\n    return "//log:" + name\n',
            "app/BUILD": """
                load("//conf:defs.bzl", "log")

                cc_library(name = "a", deps = [<<log("v1")|"//trace:api">>])

                cc_library(name = "b", deps = [log("v1_lite")])
                """,
        }
    )


def test_load_that_is_left_unused_goes(swap):
    swap(
        {
            "conf/defs.bzl": 'ROOT = "//log"\nCOPTS = []\n',
            "app/BUILD": """
                load("//conf:defs.bzl", "COPTS"<<, "ROOT"|>>)

                cc_library(name = "a", copts = COPTS, deps = [<<ROOT + ":v1"|"//trace:api">>])
                """,
        }
    )


@pytest.mark.parametrize("other", ['deps = [LOG + "_lite"]', "tags = [LOG]"])
def test_constant_that_feeds_something_else_stays(swap, other):
    outcome = swap(
        {
            "conf/defs.bzl": 'LOG = "//log:v1"\n',
            "app/BUILD": """
                <<load("//conf:defs.bzl", "LOG")

                |>>cc_library(name = "a", deps = [<<LOG|"//trace:api">>])
                """,
            "lib/BUILD": f'load("//conf:defs.bzl", "LOG")\ncc_library(name = "b", {other})\n',
        }
    )
    assert [line.partition(": ")[0] for line in mentions(outcome)] == ["conf/defs.bzl:1:8"]


def test_package_prefix_is_no_label(swap):
    swap(
        """
        ROOT = "//trace"

        cc_library(name = "a", deps = ["<<//trace|//conf:base>>"] + ([ROOT + ":sink"] if 0 else []))

        package_group(name = "friends", packages = ["//trace"])
        """,
        old="//trace",
        new="//conf:base",
    )


def test_location(swap):
    swap(f"""
        LOG = "{SWAP}"

        genrule(
            name = "a",
            srcs = [LOG],
            outs = ["a.txt"],
            cmd = "cat $(location %s) $(execpaths {SWAP}) $(location a.txt) $$(location //log:v1)" % LOG,
        )

        cc_test(
            name = "b",
            args = ["--log=$(rootpath <<@shop//log:v1|//trace:api>>)"],
            data = ["{SWAP}"],
            env = {{"LOG": "$(rlocationpath {SWAP})"}},
        )
        """)  # noqa: E501


def test_select_keys_and_groups(swap):
    swap(
        """
        load("@bazel_skylib//lib:selects.bzl", "selects")

        cc_library(name = "a", copts = select({"<<//conf:arm|//conf:fast>>": ["-g"]}))

        cc_library(name = "b", deps = selects.with_or({("<<//conf:arm|//conf:fast>>", "//conf:x86"): []}))

        selects.config_setting_group(name = "c", match_any = ["<<//conf:arm|//conf:fast>>", "//conf:x86"])
        """,  # noqa: E501
        old="//conf:arm",
        new="//conf:fast",
    )


def test_package_group(swap):
    group = '"<<//acl:staff|//acl:team>>"'
    swap(
        {
            "acl/BUILD": 'package_group(name = "staff")\npackage_group(name = "team")\n',
            "app/BUILD": f"""
                package(default_visibility = [{group}])

                exports_files(["BUILD"], visibility = [{group}])

                package_group(name = "all", includes = [{group}])

                cc_library(name = "a", visibility = [{group}])
                """,
            "lib/BUILD": 'package(default_visibility = ["//acl:" + "<<staff|team>>"])\n',
        },
        old="//acl:staff",
        new="//acl:team",
    )


def test_opaque_macros_and_functions(swap):
    swap(f"""
        load("@gpu//:defs.bzl", "if_gpu", "kernel", "register")

        kernel(name = "a", deps = ["{SWAP}"], tags = ["//log:v1"])

        cc_library(name = "b", deps = if_gpu(["{SWAP}"], []))

        register(["{SWAP}"])
        """)


def test_mentions_are_listed(swap):
    outcome = swap(
        {
            "app/BUILD": f'''
                """Uses //log:v1."""

                # See //log:v1, and //log:v1_lite.
                cc_library(
                    name = "a",
                    defines = ["LOG=//log:v1"],
                    tags = ["//log:v1"],
                    deps = ["{SWAP}"],
                )

                print("//log:v1") if False else None
                ''',
            ".bazelrc": "build --define=log=//log:v1\n",
            "ios/BUILD.apple": 'objc_library(name = "i", deps = ["//log:v1"])\n',
        }
    )
    assert sorted(mentions(outcome)) == [
        ".bazelrc:1:20: in a file that is no part of the graph",
        "app/BUILD:11:8: in a string that is no label",
        "app/BUILD:1:9: in a docstring",
        "app/BUILD:3:7: in a comment",
        "app/BUILD:6:21: in 'defines'",
        "app/BUILD:7:14: in 'tags'",
        "ios/BUILD.apple:1:35: in a file that is no part of the graph",
    ]


def test_literal_that_a_macro_puts_in_a_tag_stays(swap):
    outcome = swap(
        {
            "app/defs.bzl": "def noted(name, note): native.filegroup(name = name, tags = [note])",
            "app/BUILD": f"""
                load(":defs.bzl", "noted")

                noted(name = "a", note = "//log:v1")

                cc_library(name = "b", deps = ["{SWAP}"])
                """,
        }
    )
    assert mentions(outcome) == ["app/BUILD:3:27: in 'tags'"]


def test_literal_that_only_steers_evaluation_stays(swap):
    outcome = swap(f"""
        SIZE = len("//log:v1")

        cc_library(name = "a", copts = ["-DN=%d" % SIZE], deps = ["{SWAP}"])
        """)
    assert "a change would alter the graph" in mentions(outcome)[0]


def test_package_that_fails_halfway(swap):
    outcome = swap(f"""
        cc_library(name = "a", deps = ["{SWAP}"])

        fail("not on this machine")

        cc_library(name = "b", deps = ["{SWAP}"])
        """)
    assert "nothing is proved: //app" in outcome.steps[0].proposal.notes[0]


def test_source_file_for_a_rule(swap):
    swap(
        {"app/BUILD": 'filegroup(name = "a", srcs = ["<<a.txt|//trace:api>>"])', "app/a.txt": ""},
        old="//app:a.txt",
    )


@pytest.mark.parametrize("names", [["v1"], ["v1", "v1_lite"]])
def test_old_target_keeps_its_own_test(swap, names):
    outcome = swap(
        {
            "log/defs.bzl": """
                def tested(name):
                    native.cc_library(name = name)
                    native.cc_test(name = name + "_test", deps = [":" + name])
                """,
            "log/BUILD": f'load(":defs.bzl", "tested")\n[tested(name) for name in {names}]',
            "app/BUILD": f'cc_library(name = "app", deps = ["{SWAP}"])',
        }
    )
    assert mentions(outcome) == [
        "log/defs.bzl:3:51: the old target's own macro gives it to //log:v1_test,"
        " which will go on depending on it"
    ]


def test_suite_that_lists_no_tests_is_no_user(swap):
    swap(
        """
        cc_test(name = "a")

        cc_test(name = "b")

        test_suite(name = "every")

        test_suite(name = "some", tests = ["<<:a|:b>>"])
        """,
        old="//app:a",
        new="//app:b",
    )


def test_a_scl_file_is_edited_like_a_bzl_file(swap):
    build = 'load(":deps.scl", "DEPS")\ncc_library(name = "user", deps = DEPS)\n'
    swap({"app/BUILD": build, "app/deps.scl": 'DEPS = ["<<//log:v1|//trace:api>>"]\n'})


def test_every_label_of_the_package_call(swap):
    swap('package(transitive_visibility = "<<//log:v1|//trace:api>>")\n')


def test_one_piece_into_several(swap):
    deps = '["//trace:" + n for n in [<<"trace"|"api", "sink">>]]'
    swap(
        f'cc_library(name = "a", deps = {deps})', old="//trace", new=["//trace:api", "//trace:sink"]
    )


@pytest.mark.parametrize(
    ("value", "body", "entry"),
    [
        ("<<v1|v1_lite>>", "pass", '"//log:" + V'),
        ("v1", "print(V)", '<<"//log:" + V|"//log:v1_lite">>'),
    ],
)
def test_piece_stays_if_an_implementation_reads_it(swap, value, body, entry):
    defs = f'V = "{value}"\ndef _run(ctx):\n    {body}\nDEPS = [{entry}]\n'
    build = 'load(":defs.bzl", "DEPS")\ncc_library(name = "a", deps = DEPS)'
    swap({"app/defs.bzl": defs, "app/BUILD": build}, new="//log:v1_lite")
