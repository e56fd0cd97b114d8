"""Workspaces of many shapes: each change is cut, landed backwards, and cut again half way."""

import pytest

from tests.support.git import commit
from tests.support.landing import PUBLIC, Lander, logging_workspace, rule
from tests.support.tree import read_tree

TREE, TARGET = "move //log/... //base/log/...", "move //log:log //base:log"
MACRO = """def library(name, deps = [], **values):
    native.cc_library(name = name, deps = deps{}, **values)
    native.filegroup(name = name + "_all", srcs = [name])
"""
LOAD = 'load("//m:m.bzl", "library")\n\n'
SHAPES = {
    "a file to another package": ("move log/log.h base/log.h", {"base/BUILD": ""}),
    "a tree into itself": ("move //log/... //log/v1/...", {}),
    "a rename in place": ("move //log:log //log:core", {}),
    "a relative include": (TREE, {"a/a.cc": '#include "../log/log.h"\n'}),
    "a globbed header": (
        "move log/log.h log/level.h",
        {"log/BUILD": f'cc_library(name = "log", hdrs = glob(["*.h"]), {PUBLIC})\n'},
    ),
    "an include folder": (
        TREE,
        {
            "log/BUILD": rule("cc_library", "log", hdrs=["log.h"], includes=["."]),
            "a/a.cc": "#include <log.h>\n",
        },
    ),
    "an include prefix": (
        TREE,
        {"log/BUILD": rule("cc_library", "log", hdrs=["log.h"], include_prefix="log")},
    ),
    "a library of a macro": (
        TREE,
        {
            "m/m.bzl": MACRO.format(""),
            "log/BUILD": LOAD + rule("library", "log", hdrs=["log.h"]),
        },
    ),
    "a label in a macro": (
        TARGET,
        {
            "m/m.bzl": MACRO.format(' + ["//log"]'),
            "a/BUILD": LOAD + rule("library", "a", srcs=["a.cc"]),
        },
    ),
    "settings, tools and data": (
        TREE,
        {
            "log/BUILD": rule("cc_library", "log", hdrs=["log.h"])
            + 'config_setting(name = "on", define_values = {"log": "1"})\n'
            + rule("filegroup", "data", srcs=["x.txt"], testonly=1),
            "log/x.txt": "",
            "c/BUILD": 'genrule(name = "c", srcs = ["//log:data"], outs = ["o"], testonly = 1,'
            ' cmd = select({"//log:on": "cp $(location //log:data) $@"}))\n',
        },
    ),
    "a user in the old package": (
        TARGET,
        {
            "log/BUILD": rule("cc_library", "log", hdrs=["log.h"])
            + rule("cc_test", "test", srcs=["test.cc"], deps=[":log"]),
            "log/test.cc": '#include "log/log.h"\n',
        },
    ),
    "two moves": (
        "migrate m.toml",
        {
            "m.toml": '[[step]]\nop = "move"\nfrom = "//log:log"\nto = "//base:log"\n'
            '[[step]]\nop = "move"\nfrom = "//m/..."\nto = "//n/..."\n',
            "m/BUILD": rule("cc_library", "m", hdrs=["m.h"]),
            "m/m.h": "",
            "a/BUILD": rule("cc_library", "a", srcs=["a.cc"], deps=["//log", "//m"]),
            "a/a.cc": '#include "log/log.h"\n#include "m/m.h"\n',
        },
    ),
    "names that trade places": (
        """edit move 'names={"//log:log"="//log:x","//log:x"="//log:log"}'""",
        {"log/BUILD": rule("cc_library", "log", hdrs=["log.h"]) + rule("cc_library", "x")},
    ),
    "an alias taken out": (
        "edit inline target=//m",
        {
            "m/BUILD": rule("alias", "m", actual="//log"),
            **{f"{x}/BUILD": rule("cc_library", x, deps=["//m"]) for x in "cd"},
        },
    ),
    "a move begun by hand": (
        "move //old/... //log/...",
        {"c/BUILD": rule("cc_library", "c", deps=["//old:log"])},
    ),
    "out of a module that has no name for ours": (
        "move @ext//:e //e:e",
        {
            "MODULE.bazel": 'bazel_dep(name = "ext")\n'
            'local_path_override(module_name = "ext", path = "ext")\n',
            "ext/MODULE.bazel": 'module(name = "ext")\n',
            "ext/BUILD": rule("cc_library", "e"),
            "c/BUILD": rule("cc_library", "c", deps=["@ext//:e"]),
        },
    ),
    "a tag": ("edit add_value attr=tags value=slow", {}),
    "loads for Bazel 9": ("migrate bazel9-loads", {}),
}
IN_ONE_PART = (
    "names that trade places",
    "an include prefix",
    "a move begun by hand",
    "out of a module that has no name for ours",
)


@pytest.mark.slow
@pytest.mark.parametrize("again", [False, True])
@pytest.mark.parametrize("shape", SHAPES)
def test_the_parts_hold_and_add_up(cli, root, shape, again):
    command, files = SHAPES[shape]
    lander = Lander(cli, root, logging_workspace() | {"m/BUILD": ""} | files)
    whole = lander.whole(command)
    parts = lander.split(command)
    assert len(parts) == 1 if shape in IN_ONE_PART else len(parts) >= 3, lander.result.out
    roles = {"first": 0, "independent": 1, "last": 2}
    order = sorted(parts, key=lambda part: (roles[part["role"]], -part["number"]))
    if again and len(order) > 2:
        lander.apply(*order[:2])
        commit(root, {})
        order = lander.split(command)
    for part in order:
        lander.apply(part)
        assert (result := cli("check")).exit == 0, result.out
    assert read_tree(root) == whole
