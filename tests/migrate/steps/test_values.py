import pytest

from buildgraph.diagnostics import UsageError
from tests.migrate.steps.cases import macro, run
from tests.support.migration import mentions

OPT = '"//config:opt"'
DEFAULT = '"//conditions:default"'
LIBRARY = "native.cc_library(name = name, {})"


def step(op, keys):
    return f'op = "{op}"; where = "//t:*"; {keys}'


@pytest.mark.parametrize(
    ("op", "keys", "arguments"),
    [
        ("add_value", 'attr = "copts"; value = "-A"', 'copts = ["-B"«→, "-A"»]'),
        ("add_value", 'attr = "copts"; value = "-A"', 'copts = ["-B"] + X«→ + ["-A"]»'),
        ("add_value", 'attr = "copts"; value = ["-f", "B"]', 'copts = ["-f", "A"«→, "-f", "B"»]'),
        ("add_value", 'attr = "copts"; value = ["-f", "-f"]', 'copts = [«→"-f", "-f"»]'),
        ("add_value", "attr = 'tags'; value = '-D\"é\\'", r'tags = [«→"-D\"é\\"»]'),
        ("add_value", 'attr = "tags"; value = ["b", "a"]', 'tags = [«→"a", »"b"]'),
        ("add_value", 'attr = "tags"; expression = "[Y]"', 'tags = ["b"«→, Y»]'),
        ("add_value", 'attr = "tags"; expression = "[] + []"', 'tags = ["b"]«→ + [] + []»'),
        ("add_value", 'attr = "tags"; expression = "X or []"', "tags = []«→ + (X or [])»"),
        (
            "add_value",
            f'attr = "copts"; value = "-A"; branch = {OPT}',
            f'copts = select({{{OPT}: X«→ + ["-A"]», {DEFAULT}: []}})',
        ),
        (
            "add_value",
            f'attr = "copts"; value = "-A"; branch = {OPT}',
            f'copts = X«→ + select({{{OPT}: ["-A"], {DEFAULT}: []}})»',
        ),
        ("add_value", f'attr = "copts"; value = "-x"; branch = {OPT}', "copts = X"),
        (
            "add_value",
            'attr = "exec_properties"; key = "a"; value = "1"',
            'exec_properties = {«→"a": "1", »"b": "2"}',
        ),
        (
            "add_value",
            'attr = "exec_properties"; key = "a"; value = "1"',
            'exec_properties = dict()«→ | {"a": "1"}»',
        ),
        (
            "add_value",
            'attr = "visibility"; value = "//u:__pkg__"',
            'visibility = ["«//visibility:private→//u:__pkg__»"]',
        ),
        (
            "add_value",
            'attr = "visibility"; value = "//u:__pkg__"',
            'visibility = ["//visibility:public"]',
        ),
        ("remove_value", 'attr = "copts"; value = ["a", "b"]', 'copts = «["a", "b"] + →»X'),
        ("remove_value", 'attr = "tags"; expression = "[Y]"', 'tags = ["b"«, Y→»]'),
        ("remove_value", 'attr = "tags"; expression = "X"', "copts = X«, tags = X→»"),
        (
            "remove_value",
            f'attr = "copts"; value = "a"; branch = {OPT}',
            f'copts = select({{{OPT}: [«"a"→»], {DEFAULT}: ["a"]}})',
        ),
        (
            "remove_value",
            'attr = "exec_properties"; key = "a"',
            'exec_properties = {«"a": "1", →»"b": "a"}',
        ),
        (
            "remove_value",
            'attr = "exec_properties"; key = "a"; value = "2"',
            'exec_properties = {"a": "1"}',
        ),
        ("replace_value", 'attr = "tags"; from = "a"; to = "c"', 'tags = [«"a", "b"→"b", "c"»]'),
        ("replace_value", 'attr = "tags"; from = "a"; to = "b"', 'tags = [«"a", →»"b"]'),
        ("replace_value", 'attr = "copts"; from = "a"; to = "c"', 'copts = ["«a→c»", "b"]'),
        ("replace_value", 'attr = "copts"; from = "y"; to = "z"', 'copts = [«Y→"z"»], tags = [Y]'),
        (
            "replace_value",
            'attr = "include_prefix"; from = "a"; to = "b"',
            'include_prefix = "«a→b»"',
        ),
        ("set_attr", 'attr = "copts"; value = ["b", "a"]', 'copts = «X→["b", "a"]»'),
        ("set_attr", 'attr = "alwayslink"; value = false', "tags = X«→, alwayslink = False»"),
        ("set_attr", 'attr = "copts"; expression = "X"', 'copts = «["-x"]→X»'),
        ("remove_attr", 'attr = "alwayslink"', "tags = X«, alwayslink = 0→»"),
    ],
)
def test_one_call(root, op, keys, arguments):
    run(root, step(op, keys), build=f'X = ["-x"]\nY = "y"\ncc_library(name = "a", {arguments})\n')


def test_an_inherited_visibility_is_restated(root):
    build = (
        'package(default_visibility = ["//a:__pkg__"])\n'
        'filegroup(name = "a", tags = []«→, visibility = ["//a:__pkg__", "//u:__pkg__"]»)\n'
    )
    run(root, step("add_value", 'attr = "visibility"; value = "//u:__pkg__"'), build=build)


@pytest.mark.parametrize(
    "build",
    [
        'filegroup(name = "a"«, visibility = ["//u:__pkg__"]→»)',
        'exports_files(["f"], visibility = [«"//u:__pkg__"→»])',
        'load("@absent//:x.bzl", "x")\nx(name = "a", visibility = [«"//u:__pkg__"→»])',
        '«package(default_visibility = ["//u:__pkg__"])\n→»filegroup(name = "a")',
        'V = [«"//u:__pkg__"→»]\npackage(default_visibility = V)\n'
        'filegroup(name = "a", visibility = V)',
    ],
)
def test_an_emptied_visibility_never_widens(root, build):
    keys = 'attr = ["visibility", "default_visibility"]; value = "//u:__pkg__"'
    run(root, step("remove_value", keys), {"t/f": ""}, build=build + "\n")


def test_an_entry_that_is_only_inherited_is_listed(root):
    build = 'package(default_visibility = ["//u:__pkg__"])\nfilegroup(name = "a")\n'
    keys = 'attr = "visibility"; value = "//u:__pkg__"'
    (mention,) = mentions(run(root, step("remove_value", keys), build=build))
    assert "default_visibility" in mention


@pytest.mark.parametrize(
    ("op", "keys", "packages"),
    [
        ("add_value", 'value = "//b/..."', '"//a", «→"//b/...", »"//c"'),
        ("remove_value", 'value = "//a"', '«"//a", →»"-//a/b"'),
        ("replace_value", 'from = "//a"; to = "//a/..."', '"//a«→/...»"'),
    ],
)
def test_a_package_group(root, op, keys, packages):
    build = f'package_group(name = "g", packages = [{packages}])\n'
    run(root, step(op, f'attr = "packages"; {keys}'), build=build)


def test_a_key_that_is_a_label(root):
    build = (
        'load("@bazel_skylib//rules:common_settings.bzl", "bool_flag")\n'
        'bool_flag(name = "f", build_setting_default = False)\n'
        'config_setting(name = "c", «→flag_values = {":f": "true"}, »values = {"cpu": "k8"})\n'
    )
    run(root, step("add_value", 'attr = "flag_values"; key = "//t:f"; value = "true"'), build=build)


def test_a_label_of_an_undeclared_repository_is_pointed_out(root):
    build = 'filegroup(name = "a", srcs = [«→"@absent//:x"»])\n'
    outcome = run(root, step("add_value", 'attr = "srcs"; value = "@absent//:x"'), build=build)
    assert "not declared" in dict(outcome.unchecked)["@absent"]


def test_a_new_package_call_follows_the_loads(root):
    build = (
        'load(":defs.bzl", "X")«→\n\npackage(default_testonly = True)»\n\nfilegroup(name = "a")\n'
    )
    run(
        root, step("set_attr", 'attr = "default_testonly"; value = true'), build=build, defs="X = 1"
    )


@pytest.mark.parametrize(
    ("op", "keys", "call", "arguments"),
    [
        ("set_attr", 'attr = "copts"; value = ["b"]', "", 'copts = «["a"]→["b"]»'),
        ("remove_attr", 'attr = "copts"', '«, copts = ["b"]→»', "copts = copts"),
        (
            "remove_attr",
            'attr = "copts"',
            '«, copts = ["b"]→»',
            'tags = []«, copts = copts + ["a"]→»',
        ),
        (
            "rename_attr",
            'from = "copts"; to = "linkopts"',
            ', copts = ["b"]',
            "«copts→linkopts» = copts",
        ),
        (
            "rename_attr",
            'from = "defines"; to = "local_defines"',
            ', «→local_»defines = ["b"]',
            "**kw",
        ),
    ],
)
def test_through_a_macro(root, op, keys, call, arguments):
    defs = macro("copts = [], **kw", LIBRARY.format(arguments))
    run(root, step(op, keys), build=f'macro(name = "a"{call})\n', defs=defs)


def test_a_changed_tag_may_change_an_implicit_suite(root):
    build = (
        'test_suite(name = "all_tests")\nsh_test(name = "a", srcs = ["f"], tags = [«→"manual"»])\n'
    )
    keys = 'op = "add_value"; attr = "tags"; value = "manual"; where = "//t:a"'
    run(root, keys, {"t/f": ""}, build=build)


@pytest.mark.parametrize(
    ("op", "keys", "message"),
    [
        ("add_value", 'attr = "copt"; value = "a"', "did you mean 'copts'"),
        ("add_value", 'attr = "copts"; expression = "NOPE"', "NOPE"),
        ("add_value", 'attr = "copts"; expression = "1"', "expected a list"),
        ("add_value", 'attr = "copts"; expression = "X"; load = "//t:defs.bzl"', "something else"),
        ("add_value", 'attr = "exec_properties"; key = "a"; value = "2"', "has another value"),
        ("remove_attr", 'attr = "actual"', "would not load"),
    ],
)
def test_refusals(root, op, keys, message):
    build = 'X = []\ncc_library(name = "a", exec_properties = {"a": "1"})\n'
    build += 'alias(name = "b", actual = "a")\n'
    run(root, step(op, keys), build=build, defs='X = ["x"]', refused=message)


@pytest.mark.parametrize(
    ("op", "keys", "message"),
    [
        ("add_value", 'attr = "copts"', "either 'value' or 'expression'"),
        ("add_value", 'attr = "copts"; value = 1', "takes a string"),
        ("add_value", 'attr = "linkstatic"; value = "a"', "use set_attr"),
        ("add_value", 'attr = "exec_properties"; value = "a"', "needs a 'key'"),
        ("add_value", 'attr = "deps"; value = "a:b:c"', "invalid label"),
        ("add_value", 'attr = "copts"; expression = "[] ) + ("', "'expression'"),
        ("add_value", 'attr = "copts"; expression = "[] # x"', "one expression"),
        ("add_value", 'attr = "copts"; expression = "Z"; load = "//t:defs.bzl"', "exports no 'Z'"),
        ("add_value", 'attr = "copts"; expression = "X"; load = "//t:def.bzl"', "//t:defs.bzl"),
        ("set_attr", 'attr = "copts"; value = "a"', "takes a list"),
        ("set_attr", 'attr = "name"; value = "b"', "move"),
        ("set_attr", 'attr = "a = 1, b"; value = "b"', "not a Starlark name"),
        ("add_dep", 'label = "//lib:gl"; attr = "copts"', "not a list of dependencies"),
    ],
)
def test_a_wrong_step(root, op, keys, message):
    with pytest.raises(UsageError, match=message):
        run(root, step(op, keys), build='cc_library(name = "a")\n', defs="X = []")


@pytest.mark.parametrize(
    ("step", "argument"),
    [
        ('op = "set_attr"; attr = "linkstatic"; value = true', "linkstatic = «False→True»"),
        ('op = "remove_attr"; attr = "linkstatic"', "«linkstatic = True→»"),
        ('op = "rename_attr"; from = "defines"; to = "copts"', '«defines→copts» = ["A"]'),
    ],
)
def test_an_argument_that_goes_through_a_dict(root, step, argument):
    run(root, step + '; where = "//t:a"', build=f'cc_library(name = "a", **dict({argument}))\n')


def test_a_replaced_label_takes_over_from_its_narrower_twin(root):
    deps = '["//lib:«gl→log»"] + select({"//config:opt": [«"//lib:log"→»], "//config:no_gl": []})'
    step = 'op = "replace_value"; attr = "deps"; from = "//lib:gl"; to = "//lib:log"'
    run(root, step, build=f'cc_library(name = "a", deps = {deps})\n')


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ('attr = "copts"; key = "k"; from = "a"; to = "b"', "'key': .* has no keys"),
        ('attr = "deps"; from = "//lib::gl"; to = "//lib:log"', "'from': invalid label"),
        ('attr = "deps"; from = "//lib:gl"; to = "//lib::log"', "'to': invalid label"),
    ],
)
def test_replacing_blames_the_key_that_is_wrong(root, keys, message):
    step = f'op = "replace_value"; {keys}'
    with pytest.raises(UsageError, match=message):
        run(root, step, build='cc_library(name = "a", copts = ["a"], deps = ["//lib:gl"])\n')


@pytest.mark.parametrize(
    ("op", "keys", "arguments", "rows"),
    [
        (
            "set_attr",
            'attr = "shard_count"; value = 4',
            "shard_count = r[1]",
            '("a", «2→4»), ("b", 2)',
        ),
        (
            "set_attr",
            'attr = "size"; value = "large"',
            "size = r[1]",
            '("a", "«small→large»"), ("b", "small")',
        ),
        (
            "add_value",
            'attr = "args"; value = "x"',
            'args = ["-v"] + r[1]',
            '("a", [«→"x"»]), ("b", [])',
        ),
        (
            "add_value",
            'attr = "args"; value = "x"',
            'args = r.get("v", [])',
            '{0: "a", "k": "a"«→, "v": ["x"]»}, {0: "b", "k": "b"}',
        ),
    ],
)
def test_a_cell_of_a_table(root, op, keys, arguments, rows):
    build = f"[cc_test(name = r[0], {arguments}) for r in [{rows}]]\n"
    run(root, f'op = "{op}"; where = "//t:a"; {keys}', build=build)


@pytest.mark.parametrize(
    "keys",
    [
        'op = "set_attr"; attr = "deps"; value = ["//lib:log"]; where = "//t:a"',
        'op = "replace_dep"; from = "//lib:gl"; to = "//config:opt"',
    ],
)
def test_a_parameter_never_gives_way_to_a_constant(root, keys):
    defs = macro("lib", LIBRARY.format('deps = ["//lib:" + lib]'))
    run(root, keys, build='macro("a", "gl")\n', defs=defs, refused="t/defs.bzl:2")


@pytest.mark.parametrize(
    ("step", "argument"),
    [
        ('op = "remove_attr"; attr = "visibility"', '«, visibility = ["//a:__pkg__"]→»'),
        ('op = "set_attr"; attr = "testonly"; value = true', ", testonly = «False→True»"),
        (
            'op = "add_value"; attr = "visibility"; value = "//b:__pkg__"',
            ', visibility = ["//a:__pkg__"«→, "//b:__pkg__"»]',
        ),
    ],
)
def test_the_helper_of_a_macro_that_is_not_ours_follows(root, step, argument):
    build = f'java_binary(name = "t"{argument})\n'
    run(root, f'{step}; where = "//t"', build=build)


def test_the_other_targets_of_its_loop_do_not(root):
    build = '[java_binary(name = x, main_class = "T", testonly = True) for x in ["t", "t2"]]\n'
    step = 'op = "remove_attr"; attr = "testonly"; where = "//t"'
    run(root, step, build=build, refused="would also change 'testonly' of //t:t2")


def test_a_selected_target_that_cannot_be_seen_is_named(root):
    build = (
        'load("@absent//:defs.bzl", "made")\nmade(name = "m")\n'
        'cc_library(name = "t", testonly = «False→True»)\n'
    )
    step = 'op = "set_attr"; attr = "testonly"; value = true; where = "//t + //t:m_lib"'
    unchecked = run(root, step, build=build).unchecked
    assert ("//t:m_lib", "selected, but not seen, so not edited") in unchecked
