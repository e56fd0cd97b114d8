import pytest

from buildgraph.edit.selects.verdicts import Judge, Verdict
from buildgraph.loading.model.attributes import Branches
from tests.migrate.steps.cases import macro, run
from tests.support.migration import mentions

ALWAYS = 'op = "resolve_select"; setting = "//config:no_gl"; value = true'
NEVER = 'op = "resolve_select"; setting = "//config:no_gl"; value = false'
KEYS = {
    "NO_GL_OPT": '"//config:no_gl_opt"',
    "NO_GL": '"//config:no_gl"',
    "OPT": '"//config:opt"',
    "ELSE": '"//conditions:default"',
}
WITH_OR = 'load("@bazel_skylib//lib:selects.bzl", "selects")\n'


def spelled(text):
    for name, label in KEYS.items():
        text = text.replace(name, label)
    return text


@pytest.mark.parametrize(
    ("step", "arguments"),
    [
        (ALWAYS, "copts = X« + select({NO_GL: [], ELSE: X})→»"),
        (ALWAYS, "copts = «select({NO_GL: X, ELSE: []})→X»"),
        (ALWAYS, "copts = «select({NO_GL: X})→X»"),
        (ALWAYS, "copts = «[] + select({NO_GL: X})→X»"),
        (ALWAYS, 'copts = «select({NO_GL: ["b"], ELSE: []}) + ["a"]→["b", "a"]»'),
        (ALWAYS, 'copts = «["b"] + select({NO_GL: ["a"], ELSE: []})→["b", "a"]»'),
        (ALWAYS, "copts = X + «select({NO_GL: X or [], ELSE: []})→(X or [])»"),
        (ALWAYS, "tags = X«, copts = select({NO_GL: []}) + select({NO_GL: []})→»"),
        (ALWAYS, "tags = X«, copts = select({NO_GL: None, ELSE: X})→»"),
        (ALWAYS, "linkstatic = «select({NO_GL: True, ELSE: False})→True»"),
        (ALWAYS, 'include_prefix = "a" + «select({NO_GL: "b", ELSE: "c"})→"b"»'),
        (ALWAYS, "copts = «select({NO_GL: X, OPT: [], ELSE: []})→X»"),
        (ALWAYS, "copts = select({NO_GL_OPT: X, «NO_GL→ELSE»: []})"),
        (ALWAYS, "copts = select({NO_GL_OPT: X, ELSE: []})"),
        (ALWAYS, 'copts = «select({":gl": X, ELSE: ["a"]})→["a"]»'),
        (ALWAYS, 'copts = «select({":same": X, ELSE: []})→X»'),
        (NEVER, "copts = «select({NO_GL: [], NO_GL_OPT: [], ELSE: X})→X»"),
        (NEVER, "copts = «select({NO_GL: [], OPT: X, ELSE: X})→X»"),
        (NEVER, 'copts = select({«NO_GL: [], →»OPT: X}, no_match_error = "only opt")'),
        (NEVER, "copts = select({OPT: X, ELSE: X}), tags = [NO_GL]"),
        (NEVER, 'copts = «select({"//config:" + "no_gl": [], ELSE: X})→X»'),
        (NEVER, "copts = select({key: X for key in [«NO_GL, →»OPT]})"),
        (NEVER, "copts = select(dict({«NO_GL: [], →»ELSE: X}))"),
    ],
)
def test_one_call(root, step, arguments):
    build = (
        'X = ["-x"]\nconfig_setting(name = "gl", values = {"define": "gl=yes"})\n'
        f'alias(name = "same", actual = NO_GL)\ncc_library(name = "a", {arguments})\n'
    )
    run(root, step, build=spelled(build))


@pytest.mark.parametrize(
    ("step", "build"),
    [
        (NEVER, WITH_OR + 'X = selects.with_or({(«NO_GL, OPT→OPT,»): ["a"], ELSE: []})'),
        (ALWAYS, f'«{WITH_OR}→»X = «selects.with_or({{(NO_GL, OPT): ["a"], ELSE: []}})→["a"]»'),
        (ALWAYS, "X = «select({NO_GL: [], ELSE: []})→[]»"),
        (
            ALWAYS,
            '«→# why\n»X = «select({\n    # why\n    NO_GL: [\n        "a",\n    ],\n})'
            '→[\n    "a",\n]»',
        ),
    ],
)
@pytest.mark.parametrize("use", ["", 'cc_library(name = "a", copts = X)\n'])
def test_a_variable_whether_used_or_not(root, step, build, use):
    run(root, step, build=spelled(f"{build}\n{use}"))


def test_a_helper_with_the_key_in_it(root):
    defs = "def if_gl(a, b = []):\n    return «select({Label(NO_GL): b, ELSE: a})→a»\n"
    build = 'load(":defs.bzl", "if_gl")\n'
    build += 'cc_library(name = "a", copts = if_gl(["a"]), linkopts = if_gl([]))\n'
    run(root, NEVER, build=build, defs=spelled(defs))


def test_a_helper_that_serves_other_keys_too(root):
    defs = "def only(key, a):\n    return select({key: a, ELSE: []})\n"
    build = 'load(":defs.bzl", "only")\n'
    build += 'cc_library(name = "a", copts = «only(NO_GL, ["a"])→["a"]» + only(OPT, ["b"]))\n'
    run(root, ALWAYS, build=spelled(build), defs=spelled(defs))


def test_a_macro_outside_where_is_refused(root):
    defs = macro(
        "x = 0", 'native.cc_library(name = name, copts = select({NO_GL: ["a"], ELSE: []}))'
    )
    build = 'macro(name = "a")\nmacro(name = "b")\n'
    run(root, NEVER + '; where = "//t:a"', build=build, defs=spelled(defs), refused="//t:b")


def test_a_group_that_is_decided(root):
    build = WITH_OR + 'selects.config_setting_group(name = "any", match_any = [NO_GL, OPT])\n'
    build += 'cc_library(name = "a", copts = «select({":any": ["a"], ELSE: []})→["a"]»)\n'
    (mention,) = mentions(run(root, ALWAYS, build=spelled(build)))
    assert mention.startswith("t/BUILD:2:1")


def test_a_negation_from_a_shared_macro_is_listed(root):
    defs = macro("key", "native.alias(name = name, actual = select({key: OPT, ELSE: NO_GL_OPT}))")
    build = 'macro(name = "a", key = NO_GL)\nmacro(name = "b", key = "@platforms//os:linux")\n'
    (mention,) = mentions(run(root, NEVER, build=spelled(build), defs=spelled(defs)))
    assert "//t:a" in mention


def test_a_key_that_cannot_be_seen_may_be_less_specialised(root):
    build = 'cc_library(name = "a", copts = select({NO_GL: ["a"], "@absent//:c": []}))\n'
    run(root, ALWAYS, build=spelled(build), refused="might resolve otherwise")


def test_the_proof_rejects_a_wrong_verdict(make_workspace):
    settings = {"no_gl": '{"define": "gl=no"}', "both": '{"define": "gl=no", "cpu": "k8"}'}
    build = "".join(f'config_setting(name = "{n}", values = {v})\n' for n, v in settings.items())
    judge = Judge(make_workspace({"BUILD": build}), "//:no_gl", holds=True)
    select = Branches({"//:no_gl": 1, "//:both": 2})
    assert judge.preserves(select, Verdict(frozenset(), "//:no_gl"))
    assert not judge.preserves(select, Verdict(frozenset({"//:both"}), "//:no_gl"))
