import pytest

from tests.support.migration import check_step

TOOL = 'filegroup(name = "tool")\n'
GRANTED = ('name = "tool"', '\n    name = "tool",\n    visibility = ["//r:__pkg__"],\n')
DEFAULT = '{"_tool": attr.label(default = "//t:tool")}'


@pytest.mark.parametrize(
    "definition",
    [
        f"r = rule(lambda ctx: [], attrs = {DEFAULT})\n",
        f"a = aspect(lambda target, ctx: [], attrs = {DEFAULT})\n"
        'r = rule(lambda ctx: [], attrs = {"deps": attr.label_list(aspects = [a])})\n',
        "def _impl(name, visibility):\n"
        '    native.filegroup(name = name, srcs = ["//t:tool"])\n'
        "r = macro(implementation = _impl)\n",
    ],
)
def test_a_tool_becomes_visible_to_the_new_place_of_its_definition(swap_text, definition):
    before = {
        ".bazelversion": "8.0.0",
        "t/BUILD": TOOL,
        "t/r.bzl": definition,
        "r/BUILD": "",
        "u/BUILD": 'load("//t:r.bzl", "r")\nr(name = "u")\n',
    }
    edits = {"t/BUILD": GRANTED, "u/BUILD": ("//t:", "//r:")}
    swap_text("//t:r.bzl //r:r.bzl", before, edits, {"t/r.bzl": "r/r.bzl"})


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ('"private"', '["//n"]'),
        ('"//u"', '["//n", "//u"]'),
        ('["//u"]', '["//n", "//u"]'),
        ("list()", 'list() + ["//n"]'),
    ],
)
def test_a_call_may_still_load_what_it_loaded(move, old, new):
    bzl, rule = "visibility({})\nTAGS = []\n", '\nfilegroup(name = "a", tags = TAGS)\n'
    before = {"t/d.bzl": bzl.format(old), "t/BUILD": f'load(":d.bzl", "TAGS")\n{rule}'}
    after = {
        "t/d.bzl": bzl.format(new),
        "t/BUILD": "",
        "n/BUILD": f'load("//t:d.bzl", "TAGS")\n{rule}',
    }
    move("//t:a //n:a", before, after)


def test_a_private_bzl_file_stays_visible_to_its_old_package(swap_text):
    before = {
        "t/BUILD": 'load(":d.bzl", "X")\n',
        "t/d.bzl": 'visibility("private")\nX = 1\n',
        "n/BUILD": "",
    }
    edits = {"t/BUILD": (":d", "//n:d"), "t/d.bzl": ('"private"', '["//t"]')}
    swap_text("//t:d.bzl //n:d.bzl", before, edits, {"t/d.bzl": "n/d.bzl"})


def test_a_macro_that_takes_no_visibility_widens_its_package(move):
    load = 'load("//t:m.bzl", "lib")\n\n'
    before = {
        "t/m.bzl": "def lib(name):\n    native.filegroup(name = name)\n",
        "t/BUILD": load + 'lib("own")\n\nfilegroup(name = "a", srcs = [":own"])\n',
        "u/BUILD": load + 'lib("u")\n',
    }
    after = {
        "t/BUILD": load + 'package(default_visibility = ["//n:__pkg__"])\n\nlib("own")\n',
        "n/BUILD": 'filegroup(name = "a", srcs = ["//t:own"])\n',
    }
    move("//t:a //n:a", before, after)


def test_what_was_forbidden_is_not_granted(move):
    rule = 'filegroup(name = "a", srcs = ["//t:tool"])\n'
    move("//u:a //n:a", {"t/BUILD": TOOL, "u/BUILD": rule}, {"u/BUILD": "", "n/BUILD": rule})


EXPORT = 'exports_files(\n    ["data"],\n    visibility = ["//n:__pkg__"],\n)\n'


def test_a_folder_that_is_a_source_stays_and_is_exported(move):
    rule = 'filegroup(name = "a", srcs = ["{}data"])\n'
    after = {"t/BUILD": EXPORT, "n/BUILD": rule.format("//t:")}
    move("//t:a //n:a", {"t/BUILD": rule.format(""), "t/data/f": ""}, after)


def test_a_file_stays_a_target_when_its_only_rule_is_deleted(root):
    public = 'package(default_visibility = ["//visibility:public"])\n\n'
    before = {
        "t/BUILD": public + 'filegroup(name = "a", srcs = ["data"])\n',
        "t/data": "",
        "n/BUILD": 'filegroup(name = "n", srcs = ["//t:data"])\n',
    }
    check_step(root, 'op = "delete"\ntarget = "//t:a"', before, {"t/BUILD": public + EXPORT})
