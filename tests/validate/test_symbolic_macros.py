"""Who may use what, in and around symbolic macros, held against Bazel 8 and 9."""

import re

import pytest

from buildgraph.validate.faults import Faults
from buildgraph.validate.region import Region
from buildgraph.validate.validators import find_faults
from tests.support.bazel import files_for, real_bazel
from tests.support.tree import read_tree

MACROS = """
load("//inner:m.bzl", "inner")

def _uses(name, visibility, deps = [], text = "", own = ""):
    if own:
        native.filegroup(name = name + own)
    native.filegroup(name = name, srcs = deps + ([text] if text else []), visibility = visibility)

_TEXTS = {name: attr.string(configurable = False) for name in ["own", "text"]}

uses = macro(implementation = _uses, attrs = _TEXTS | {"deps": attr.label_list()})

final = macro(implementation = _uses, attrs = _TEXTS, finalizer = True)

preset = macro(implementation = _uses, attrs = {"deps": attr.label_list(default = ["//t:defs"])})

def _outer(name, visibility, deps, text):
    inner(name = name, deps = deps + ([text] if text else []), visibility = visibility)

outer = macro(implementation = _outer, attrs = {"deps": attr.label_list(), "text": _TEXTS["text"]})

def _makes(name, visibility):
    native.genrule(name = name, outs = ["lib" + name], cmd = "", visibility = visibility)

makes = macro(implementation = _makes)
"""
INNER = """
def _inner(name, visibility, deps):
    native.filegroup(name = name, srcs = deps, visibility = visibility)

inner = macro(implementation = _inner, attrs = {"deps": attr.label_list()})
"""
LOAD = 'load("//defs:m.bzl", "final", "makes", "outer", "preset", "uses")\n\n'
COMMON = {
    "defs/BUILD": "",
    "defs/m.bzl": MACROS,
    "inner/BUILD": "",
    "inner/m.bzl": INNER,
    "t/BUILD": "".join(
        f'filegroup(name = "{x}", visibility = ["//{x}:__subpackages__"])\n'
        for x in ["c", "defs", "inner"]
    ),
}
OWN, USER = 'filegroup(name = "o")\n', '\nfilegroup(name = "u", srcs = ["{}"])'
SOUND = {
    "handed": 'uses(name = "x", deps = ["//t:c"])',
    "handed_on": 'outer(name = "x", deps = ["//t:c"])',
    "handed_file": 'uses(name = "x", deps = ["f.txt"])',
    "handed_neighbour": OWN + 'uses(name = "x", deps = [":o"])',
    "spelt": 'uses(name = "x", text = "//t:defs")',
    "spelt_between": 'outer(name = "x", text = "//t:defs")',
    "finalizer": OWN + 'final(name = "x", text = ":o")',
    "exported": 'outer(name = "x")' + USER.format("x"),
    "own_inner": 'uses(name = "x", own = "-a", text = ":x-a")',
    "unused_output": 'makes(name = "x")',
}
FAULTY = {
    "handed_private": 'uses(name = "x", deps = ["//t:defs"])',
    "handed_on_private": 'outer(name = "x", deps = ["//t:inner"])',
    "default": 'preset(name = "x")',
    "spelt_private": 'uses(name = "x", text = "//t:c")',
    "spelt_between_private": 'outer(name = "x", text = "//t:inner")',
    "spelt_neighbour": OWN + 'uses(name = "x", text = ":o")',
    "spelt_file": 'uses(name = "x", text = "f.txt")',
    "spelt_named_file": 'uses(name = "x", text = "f.txt")' + USER.format("f.txt"),
    "inner": 'uses(name = "x", own = "_a")' + USER.format("x_a"),
    "misnamed": 'uses(name = "x", own = "y")',
    "bare_separator": 'uses(name = "x", own = "_")',
    "misnamed_output": 'makes(name = "x")' + USER.format("libx"),
}
FILES = COMMON | {
    path: text
    for name, build in (SOUND | FAULTY).items()
    for path, text in [(f"c/{name}/BUILD", LOAD + build), (f"c/{name}/f.txt", "")]
}


def test_the_faults(make_workspace):
    for workspace in (make_workspace(FILES), make_workspace({})):  # The second is from the cache.
        assert workspace.broken() == []
        faults = find_faults(Region.of(Faults(workspace), workspace.packages()))
        assert {re.match(r"//c/(\w+)", fault.source)[1] for fault in faults} == FAULTY.keys()


@pytest.mark.bazel
@pytest.mark.parametrize("release", [8, 9])
def test_bazel_finds_the_same(make_workspace, root, release):
    make_workspace(FILES | files_for(release))
    with real_bazel(root, release=release) as bazel:
        log = bazel.run("build", "--keep_going", "--nobuild", "//c/...").stderr
    assert set(re.findall(r"while analyzing target '//c/(\w+)", log)) == FAULTY.keys()


@pytest.mark.parametrize("default", ["", 'package(default_visibility = ["//z:__pkg__"])\n\n'])
@pytest.mark.parametrize("more", ["", ', visibility = ["//y:__pkg__"]'])
@pytest.mark.parametrize("macro", ["uses", "outer"])
def test_a_call_moves_and_its_users_keep_it(cli, root, macro, more, default):
    call = f'{macro}(name = "x", deps = ["//t:c"]{more})\n'
    files = COMMON | {"c/BUILD": LOAD + default + call + USER.format(":x"), "b/BUILD": ""}
    result = cli("move //c:x //b:x", files)
    assert result.exit == 0, result.err
    assert cli("check").exit == 0
    assert cli("query 'visible(//c:u, //b:x)'").out == "//b:x\n"
    assert "//b:__pkg__" in read_tree(root)["t/BUILD"]


@pytest.mark.parametrize(
    "move", ["//c:x //c:y", "//c/... //d/...", "defs/m.bzl inner/n.bzl", "//t:defs //b:defs"]
)
def test_other_moves_keep_it_sound(cli, move):
    call = 'uses(name = "x", own = "_a", text = "//t:defs", deps = ["f.txt"])\n'
    files = COMMON | {"c/BUILD": LOAD + call + USER.format(":x"), "c/f.txt": "", "b/BUILD": ""}
    result = cli(f"move {move}", files)
    assert result.exit == 0, result.err
    assert cli("check").exit == 0


def test_a_check_of_one_file_finds_the_macro_that_it_hides_a_target_from(cli):
    files = COMMON | {"c/BUILD": LOAD + 'uses(name = "x", text = "//t:c")'}
    files["t/BUILD"] = 'sh_library(name = "c", visibility = ["//c:__pkg__"])'
    result = cli("check t/BUILD", files)
    assert (result.exit, "its definition in //defs" in result.out) == (1, True)
