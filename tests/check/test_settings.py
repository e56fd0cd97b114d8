import pytest

from buildgraph.check.checks import OPTIONAL

FILES = {
    "a/BUILD": 'load(":defs.bzl", "X")\nfilegroup(name = "a", srcs = ["gone.txt"])',
    "a/defs.bzl": "X = 1",
}
LOAD, FILE = "unused-load a/BUILD:1", "missing-file a/BUILD:2"


@pytest.mark.parametrize(
    ("settings", "arguments", "expected"),
    [
        ("", "", [FILE]),
        ("", "--select unused-load", [LOAD]),
        ("", "--select default,unused-load", [LOAD, FILE]),
        ("", "--select all --ignore missing-file", [LOAD]),
        ('enable = ["unused-load"]', "", [LOAD, FILE]),
        ('disable = ["missing-file"]', "", []),
        ('disable = ["missing-file"]', "--select missing-file", [FILE]),
        ('exclude = ["//a/..."]', "--select all", []),
        ('exclude = ["//...", "//"]', "a/BUILD", []),
        ('exclude = ["//a/b/...", "//ab"]', "", [FILE]),
    ],
)
def test_the_choice_of_checks(found, settings, arguments, expected):
    assert found(arguments, FILES | {"buildgraph.toml": f"[check]\n{settings}"}) == expected


def test_the_help_names_the_optional_checks(cli):
    shown = "".join(cli("check --help").out.split())
    assert [name for name in OPTIONAL if name not in shown] == []


def test_a_selection_hides_no_load_error(found):
    assert found("--select cycle", {"BUILD": "fail()"}) == ["load-error BUILD:1"]


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ("[check]\nenabel = []", ":2:1: unknown key 'enabel' (did you mean 'enable'?)"),
        ('[check]\nenable = ["unused-lod"]', ":2:1: 'enable': unknown check 'unused-lod' (did"),
        ('[check]\ndisable = "cycle"', ":2:1: 'disable': expected `array`"),
        ('[check]\nexclude = ["a/*"]', ":2:1: 'exclude': 'a/*' is neither"),
        ('[check]\nbaseline = "../x"', ":2:1: 'baseline'"),
        ('[[check.forbid]]\nfrom = "//a"', ":1:3: the key 'to' is missing"),
        ('[[check.forbid]]\nfrom = "deps("\nto = "//a"', ":2:1: 'from'"),
        ('[[check.forbid]]\nfrom = "//a"\nto = "//a:b"', ":3:1: 'to': no such target '//a:b'"),
        ('[[check.layers]]\norder = ["//a"]', ":2:1: 'order'"),
        ('[[check.layers]]\norder = ["//a", "//b/..."]', ":2:1: 'order': no targets found"),
    ],
)
def test_a_wrong_setting_names_its_key(cli, settings, message):
    result = cli("check", FILES | {"buildgraph.toml": settings})
    assert (result.exit, result.out) == (2, "")
    assert f"buildgraph.toml{message}" in result.err


@pytest.mark.parametrize(
    "arguments", ["--select nothing", "--dry-run", "--fix --write-baseline", "--output xml"]
)
def test_a_wrong_command_line(cli, arguments):
    assert cli(f"check {arguments}", FILES).exit == 2


def test_a_workspace_within_this_one_is_checked_on_its_own(found):
    files = {"inner/MODULE.bazel": "", "inner/a/BUILD": 'alias(name = "a", actual = "//b")'}
    assert found("", files) == found("inner/a/BUILD") == []
    assert found("-C inner") == ["missing-package a/BUILD:1"]
