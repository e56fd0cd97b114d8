import pytest

from tests.migrate.steps.cases import macro, run
from tests.support.migration import mentions

ADD = 'op = "add_dep"; label = "//lib:log"; where = "//t:a"'
ADD_ALL = 'op = "add_dep"; label = "//lib:log"; where = "//t:all"'
REMOVE = 'op = "remove_dep"; label = "//lib:gl"'
LIBRARY = "native.cc_library(name = name, {})"


@pytest.mark.parametrize(
    "arguments",
    [
        'tags = []«→, deps = ["//lib:log"]»',
        'deps = [«→"//lib:log"»]',
        'deps = «None→["//lib:log"]»',
        "deps = ['//lib:gl', «→'//lib:log', »'//lib:vulkan']",
        'deps = ["//lib:vulkan", "//lib:gl"«→, "//lib:log"»]',
        'deps = ["//lib:gl"«→, "//lib:log"»] + select({"//config:opt": ["//lib:json"]})',
        'deps = select({"//config:opt": ["//lib:json"]})«→ + ["//lib:log"]»',
        'deps = «→(»[] if True else []«→) + ["//lib:log"]»',
        'deps = ["//lib:" + name for name in ["gl"]]«→ + ["//lib:log"]»',
        'deps = select({"//config:opt": [«"//lib:log"→»], "//config:no_gl": []})'
        '«→ + ["//lib:log"]»',
        'deps = select({"//config:opt": ["//lib:log"], "//conditions:default": ["//lib:log"]})',
        'deps = ["@//lib:log"]',
    ],
)
def test_add_to_an_argument(root, arguments):
    run(root, ADD, build=f'cc_library(name = "a", {arguments})\n')


@pytest.mark.parametrize(
    ("call", "defs"),
    [
        ('«→, deps = ["//lib:log"]»', macro("**kwargs", LIBRARY.format("**kwargs"))),
        ('«→, deps = ["//lib:log"]»', macro("deps = None", LIBRARY.format("deps = deps"))),
        (', [«→"//lib:log"»]', macro("libs", LIBRARY.format('deps = ["//lib:gl"] + libs'))),
        (
            '«→, deps = ["//lib:log"]»',
            macro("**kw", 'all = kw.pop("deps", []) + ["//lib:gl"]', LIBRARY.format("deps = all")),
        ),
        (
            '«→, deps = ["//lib:gl", "//lib:log"]»',
            macro('deps = ["//lib:gl"]', LIBRARY.format('deps = deps + ["//lib:json"]')),
        ),
        ("", macro("x = 1", LIBRARY.format('deps = ["//lib:gl"«→, "//lib:log"»]'))),
        (
            '«→, deps = ["//lib:log"]»',
            "macro = lambda name, **kwargs: native.cc_library(name = name, **kwargs)",
        ),
        ("", macro("x = 1", LIBRARY.format('tags = []«→, deps = ["//lib:log"]»'))),
        (
            "",
            macro(
                "d = []", LIBRARY.format('deps = select({"//config:opt": d})«→ + ["//lib:log"]»')
            ),
        ),
    ],
)
def test_add_through_a_macro(root, call, defs):
    # The crowded line keeps the call from being spread.
    run(root, ADD, build=f'[macro("a"{call}), None]\n', defs=defs)


def test_add_restates_a_named_default_with_its_load(root):
    build = (
        'load(":defs.bzl", «→"BASE", »"macro")\n'
        'macro(name = "a", x = 1«→, deps = BASE + ["//lib:log"]»)\nmacro(name = "b")\n'
    )
    defs = 'BASE = ["//lib:gl"]\n' + macro("x = 0, deps = BASE", LIBRARY.format("deps = deps"))
    run(root, ADD, build=build, defs=defs)


def test_add_to_a_row_of_a_table(root):
    rows = '{"a": ["//lib:gl"«→, "//lib:log"»], "b": ["//lib:gl"]}'
    run(root, ADD, build=f"[cc_library(name = n, deps = d) for n, d in {rows}.items()]\n")


def test_add_to_a_comprehension_needs_all_its_targets(root):
    build = '[cc_library(name = n, tags = []«→, deps = ["//lib:log"]») for n in ["a", "b"]]\n'
    run(root, ADD, build=build.replace('«→, deps = ["//lib:log"]»', ""), refused="//t:b")
    run(root, ADD_ALL, build=build)


def test_add_spells_the_package_in_a_macro_only(root):
    build = (
        'cc_library(name = "log")\nmacro(name = "a")\ncc_library(name = "b", deps = [«→":log"»])\n'
    )
    defs = macro("x = 1", LIBRARY.format('deps = [«→"//t:log"»]'))
    run(root, 'op = "add_dep"; label = "//t:log"; where = "//t:all"', build=build, defs=defs)


def test_add_passes_over_other_rules_but_needs_one(root):
    build = 'filegroup(name = "a")\n'
    run(root, ADD, build=build, refused="'deps' is not an attribute of any of the selected")
    run(root, ADD_ALL, build=build + 'cc_library(name = "b", deps = [«→"//lib:log"»])\n')


def test_add_to_an_opaque_macro(root):
    build = 'load("@absent//:x.bzl", "x")\nx(name = "a", n = 1«→, deps = ["//lib:log"]»)\n'
    run(root, ADD, build=build)


def test_partial_adds_what_it_can(root):
    build = '[cc_library(name = n) for n in ["a", "b"]]\n'
    build += 'cc_library(name = "c", deps = [«→"//lib:log"»])\n'
    step = 'op = "add_dep"; label = "//lib:log"; where = "//t:a + //t:c"'
    run(root, step, build=build, refused="so this is not done for //t:a", partial=True)


def test_a_call_that_would_break_is_found_among_those_that_work(root):
    body = ["if strict and deps:", '    fail("no deps")', LIBRARY.format("deps = deps")]
    calls = [f'macro(name = "m{n}", strict = False«→, deps = ["//lib:log"]»)\n' for n in range(5)]
    calls.insert(3, 'macro(name = "a", strict = True)\n')
    calls.append('macro(name = "outside", strict = False)\n')
    step, defs = ADD_ALL[:-1] + ' - //t:outside"', macro("strict, deps = []", *body)
    run(root, step, build="".join(calls), defs=defs, refused="no deps", partial=True)


@pytest.mark.parametrize(
    ("label", "message"), [("//t:b", "cycle"), ("//lib:lag", "did you mean '//lib:log'")]
)
def test_add_is_proved(root, label, message):
    build = 'cc_library(name = "a")\ncc_library(name = "b", deps = [":a"])\n'
    run(root, ADD.replace("//lib:log", label), build=build, refused=message)


@pytest.mark.parametrize(
    "build",
    [
        'X = ["//lib:log"]\ncc_library(name = "a", deps = «["//lib:gl"] + →»X)',
        'GL = "//lib:gl"\ncc_library(name = "a", deps = [«GL, →»"//lib:log"])',
        'cc_library(name = "a", deps = [«"//lib" + ":gl", →»"//lib:log"])',
        'cc_library(name = "a", deps = ["//lib:" + n for n in [«"gl", →»"log"]])',
        'cc_library(name = "a", tags = ["//lib:gl"]«, deps = ["@//lib:gl"]→»)',
        'cc_library(name = "a", deps = [\n    # why\n«    "//lib:gl",\n→»])',
        'load("@absent//:x.bzl", "x")\nx(name = "a", deps = [«"//lib:gl"→»])',
        'load("@absent//:x.bzl", "f")\ncc_library(name = "a", deps = f([«"//lib:gl"→»]))',
    ],
)
def test_remove_where_it_is_written(root, build):
    run(root, REMOVE, build=build + "\n")


@pytest.mark.parametrize(
    "body",
    [
        ['deps = []«\n    deps.append("//lib:gl")→»', LIBRARY.format("deps = deps")],
        ['deps = []«\n    deps += ["//lib:gl"]→»', LIBRARY.format("deps = deps")],
        [LIBRARY.format('deps = [«Label("//lib:gl"), →»"//lib:log"]')],
        ["if x:", '    deps = [«"//lib:gl", →»"//lib:log"]', LIBRARY.format("tags = []")],
    ],
)
def test_remove_from_a_macro(root, body):
    run(root, REMOVE, build='macro(name = "a")\n', defs=macro("x = 0", *body))


def test_remove_takes_the_unused_load_along(root):
    build = '«load(":defs.bzl", "GL")\n\n→»cc_library(name = "a"«, deps = [GL]→»)\n'
    run(root, REMOVE, build=build, defs='GL = "//lib:gl"\n')


def test_remove_does_not_reach_another_package_through_a_constant(root):
    build = 'load("//t:defs.bzl", "DEPS")\ncc_library(name = "a", deps = DEPS)\n'
    step, defs = REMOVE + '; where = "//t:a"', 'DEPS = ["//lib:gl"]\n'
    run(root, step, {"u/BUILD": build}, ["t/defs.bzl:1:9", "//u:a"], build=build, defs=defs)


def test_remove_from_one_attribute(root):
    build = 'cc_library(name = "a", data = ["//lib:gl"]«, deps = ["//lib:gl"]→»)\n'
    run(root, REMOVE + '; attr = "deps"', build=build)


@pytest.mark.parametrize(
    ("build", "message"),
    [
        ('alias(name = "a", actual = "//lib:gl")', "'actual' is not a list"),
        (
            'genrule(name = "a", srcs = ["//lib:gl"], outs = ["o"], cmd = "$(location //lib:gl)")',
            "'cmd' needs //lib:gl",
        ),
        ('X = ["//lib:gl"]\ncc_library(name = "a", tags = X, deps = X)', "also change 'tags'"),
        ('test_suite(name = "a", tests = ["//lib:gl"])', "every test of its package"),
        ('cc_library(name = "a", deps = ["//lib:gl"]', "does not load"),
    ],
)
def test_remove_is_refused(root, build, message):
    run(root, REMOVE, build=build + "\n", refused=message)


def test_an_unused_looking_entry_that_matters_is_listed(root):
    build = 'DEPS = ["//lib:gl"]\nfilegroup(name = "a", tags = DEPS)\n'
    (mention,) = mentions(run(root, REMOVE, build=build))
    assert mention.startswith("t/BUILD:1:9")


def test_an_entry_in_an_unreached_list_of_another_name_is_listed(root):
    defs = macro("", 'libs = ["//lib:gl"]', LIBRARY.format("deps = libs"))
    (mention,) = mentions(run(root, REMOVE, build="", defs=defs))
    assert mention.startswith("t/defs.bzl:2:13")
