"""Order and duplicates, and one label into several."""

import pytest

NEW, OLD = '"//trace:api"', '"//log:v1"'


def branch(condition, entry, default=""):
    return f'select({{"//conf:{condition}": [{entry}], "//conditions:default": [{default}]}})'


def test_sorted_run_stays_sorted(swap):
    swap("""
        cc_library(
            name = "app",
            deps = [
                "@zlib",
                # Ours.
                "//conf:base",
        <<        "//log:v1",  # keep
        |>>        "//log:v1_lite",
        <<|        "//trace:api",  # keep
        >>
                "//trace",
            ],
        )
        """)


@pytest.mark.parametrize(
    "entries",
    [
        '"<<//log:v1|//trace:api>>", "//log:v1_lite", "//conf:base"',
        '\n    # do not sort\n    "<<//log:v1|//trace:api>>",\n    "//log:v1_lite",\n',
    ],
)
def test_order_is_kept(swap, entries):
    swap(f'cc_library(name = "app", deps = [{entries}])')


def test_list_whose_order_has_a_meaning_is_not_sorted(swap):
    swap("""
        PAIR = ["<<//log:v1|//trace:api>>", "//log:v1_lite"]

        cc_library(name = "full", deps = [PAIR[0]])

        cc_library(name = "lite", deps = [PAIR[1]])
        """)


@pytest.mark.parametrize(
    "deps",
    [
        f"[<<{OLD}, |>>{NEW}]",
        f'[<<{OLD}, "@shop//log:v1"|{NEW}>>]',
        f"[<<{OLD}|>>] + [{NEW}]",
        f'[<<"//log:" + "v1", |>>{NEW}]',
        f"[{NEW}] + {branch('arm', f'<<{OLD}|>>')}",
        f"[<<{OLD}|{NEW}>>] + {branch('arm', f'<<{NEW}|>>')}",
        branch("arm", f"<<{OLD}|{NEW}>>", NEW),
        f"{branch('arm', f'<<{OLD}|{NEW}>>')} + {branch('x86', NEW)}",
        f"{branch('arm_fast', f'<<{OLD}|>>')} + {branch('arm', NEW)}",
        f"{branch('arm', f'<<{OLD}|{NEW}>>')} + {branch('arm_fast', f'<<{NEW}|>>')}",
        f"[{NEW}] + if_gpu([<<{OLD}|>>])",
        f"if_gpu([<<{OLD}, |>>{NEW}])",
        f"if_gpu([<<{OLD}|{NEW}>>], [{NEW}])",
        f"[<<{OLD}, |>>{NEW}] if False else []",
    ],
)
def test_the_narrower_goes(swap, deps):
    swap(f'load("@gpu//:defs.bzl", "if_gpu")\ncc_library(name = "app", deps = {deps})')


def test_one_label_in_two_attributes_is_no_duplicate(swap):
    swap(f'cc_library(name = "app", data = [{NEW}], deps = [<<{OLD}|{NEW}>>])')


def test_neither_is_narrower(swap):
    swap(
        f'cc_library(name = "app", deps = {branch("arm", OLD)} + {branch("fast", NEW)})',
        refused=["app/BUILD:1", "//app:app would have //trace:api twice in 'deps'"],
    )


def test_shared_entry_stays_for_those_that_need_it(swap):
    swap(f"""
        COMMON = [<<{OLD}|{NEW}>>]

        cc_library(name = "a", deps = COMMON + [<<{NEW}|>>])

        cc_library(name = "b", deps = COMMON)
        """)


def test_entry_of_a_macro_stays_for_callers_in_other_packages(swap):
    call = 'load("//conf:defs.bzl", "library")\nlibrary(name = "a", deps = [%s])'
    swap(
        {
            "conf/defs.bzl": f"""
                def library(name, deps):
                    native.cc_library(name = name, deps = deps + [{NEW}])
                """,
            "app/BUILD": call % f"<<{OLD}|>>",
            "lib/BUILD": call % "",
        }
    )


def test_both_are_shared(swap):
    swap(
        f"""
        FIRST = [{OLD}]
        SECOND = [{NEW}]
        cc_library(name = "a", deps = FIRST)
        cc_library(name = "b", deps = SECOND)
        cc_library(name = "c", deps = FIRST + SECOND)
        """,
        refused=["app/BUILD:1", "app/BUILD:2", "//app:c"],
    )


def test_constant_in_a_list(swap):
    swap(f"""
        LOG = <<{OLD}|{NEW}>>

        cc_library(name = "a", deps = [<<LOG, |>>{NEW}])

        cc_library(name = "b", deps = [LOG])
        """)


def test_equal_select_branches_merge(swap):
    swap(
        'cc_library(name = "a", copts = select({<<"//conf:arm": ["-g"], |>>"//conf:x86": ["-g"]}))',
        old="//conf:arm",
        new="//conf:x86",
    )


def test_different_select_branches_do_not(swap):
    swap(
        'cc_library(name = "a", copts = select({"//conf:arm": ["-g"], "//conf:x86": []}))',
        old="//conf:arm",
        new="//conf:x86",
        refused="as a key with two different values",
    )


def test_several(swap):
    swap(
        f"""
        LOG = {OLD}

        cc_library(name = "a", deps = ["//conf:base", <<LOG|{NEW}, "//trace:sink">>])

        cc_library(name = "b", deps = ["//trace:sink"] + {branch("arm", f"<<{OLD}|{NEW}>>")})
        """,
        new=["//trace:api", "//trace:sink"],
    )


def test_several_with_the_old_one_among_them(swap):
    swap(
        f'cc_library(name = "a", deps = ["//conf:base", {OLD}<<|, {NEW}>>])',
        new=["//log:v1", "//trace:api"],
    )


def test_several_where_one_must_stand(swap):
    swap(
        f'alias(name = "a", actual = {OLD})',
        new=["//trace:api", "//trace:sink"],
        refused="several labels cannot stand here",
    )


def test_inputs_of_a_command_keep_their_order(swap):
    srcs = f'[<<{OLD}|{NEW}>>, "//log:v1_lite"]'
    swap(f'genrule(name = "a", srcs = {srcs}, outs = ["o"], cmd = "cat $(SRCS) > $@")')


def test_macro_keeps_its_own_entry(swap):
    swap(
        {
            "app/defs.bzl": f"""
                def library(name, deps):
                    native.cc_library(name = name, deps = deps + [<<{OLD}|{NEW}>>])
                """,
            "app/BUILD": f'load(":defs.bzl", "library")\nlibrary("a", [<<{NEW}|>>])',
        }
    )
