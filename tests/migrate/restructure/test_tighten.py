import pytest

PUBLIC = 'package(default_visibility = ["//visibility:public"])\n'
STEP = "tighten_visibility where=//a:all"


@pytest.mark.parametrize(
    ("declaration", "user"),
    [
        ('cc_library(name = "a")', 'alias(name = "u", actual = "//a")'),
        ('genrule(name = "a", outs = ["o"], cmd = "")', 'filegroup(name = "u", srcs = ["//a:o"])'),
        ('cc_library(name = "a")', 'cc_library(name = "u", deps = ["//a"] + NOWHERE)'),
        (
            'config_setting(name = "a", values = {"cpu": "k8"})\nalias(name = "b", actual = ":a")',
            'filegroup(name = "u", srcs = select({"//a:b": []}))',
        ),
        (
            'load(":m.bzl", "pair")\npair(name = "a", visibility = ["//visibility:public"])',
            'filegroup(name = "u", srcs = ["//a:a_files"])',
        ),
        ('load("@far//:d.bzl", "p")\np(name = "a")', 'cc_library(name = "u", deps = ["//a:a_cc"])'),
    ],
)
def test_a_user_keeps_its_view(reshape, declaration, user):
    macro = """
        def pair(name, **kwargs):
            native.filegroup(name = name, **kwargs)
            native.filegroup(name = name + "_files", **kwargs)
    """
    reshape(STEP, {"a/BUILD": PUBLIC + declaration, "a/m.bzl": macro, "u/BUILD": user})
    assert reshape.value("//a", "visibility") == ["//u:__pkg__"]


def test_it_never_widens(reshape):
    build = 'cc_library(name = "a", visibility = ["//u:__subpackages__"])'
    user = 'cc_library(name = "x", deps = ["//a"])'
    reshape(STEP, {"a/BUILD": build, "u/v/BUILD": user, "w/BUILD": user})
    assert reshape.value("//a", "visibility") == ["//u/v:__pkg__"]


@pytest.mark.parametrize(
    "files",
    [
        {".bazelrc": "build --custom_malloc=//a"},
        {"buildgraph.toml": '[unused]\nkeep = ["//a"]'},
        {"a/r.bzl": 'r = rule(lambda ctx: [], attrs = {"_t": attr.label(default = "//a")})'},
    ],
)
def test_what_may_have_unknown_users_stays(reshape, files):
    reshape(STEP, {"a/BUILD": PUBLIC + 'cc_library(name = "a")', **files})
    assert reshape.value("//a", "visibility") == ["//visibility:public"]
    assert "left as they are" in reshape.said
