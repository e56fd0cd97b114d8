import pytest

SETTINGS = """
load("@bazel_skylib//lib:selects.bzl", "selects")
load("@bazel_skylib//rules:common_settings.bzl", "bool_flag", "int_flag", "string_flag")

package(default_visibility = ["//visibility:public"])

string_flag(name = "backend", build_setting_default = "cpu", values = ["cpu", "gpu", "dsp"])
bool_flag(name = "trace", build_setting_default = True)
int_flag(name = "level", build_setting_default = 1)
label_flag(name = "allocator", build_setting_default = "//l:a")

config_setting(name = "cpu", flag_values = {":backend": "cpu"})
config_setting(name = "gpu", flag_values = {":backend": "gpu"})
config_setting(name = "traced", flag_values = {":trace": "true"})
config_setting(name = "level_16", flag_values = {":level": "16"})
config_setting(name = "opt", values = {"compilation_mode": "opt"})
config_setting(name = "dbg", values = {"compilation_mode": "dbg"})
config_setting(name = "fastbuild", values = {"compilation_mode": "fastbuild"})
config_setting(name = "x", values = {"copt": "-DX"})
config_setting(name = "spaced", values = {"copt": "-DY=a b"})
config_setting(name = "lto", values = {"features": "lto"})
config_setting(name = "stamped", values = {"stamp": "1"})
config_setting(name = "ppc", values = {"cpu": "ppc"})
config_setting(name = "on", define_values = {"mode": "on"})
config_setting(name = "off", define_values = {"mode": "off"})
config_setting(name = "opt_on", values = {"compilation_mode": "opt"}, define_values = {"mode": "on"})
alias(name = "release", actual = ":opt")
selects.config_setting_group(name = "opt_or_x", match_any = [":opt", ":x"])
selects.config_setting_group(name = "opt_and_x", match_all = [":opt", ":x"])

constraint_setting(name = "libc", default_constraint_value = ":glibc")
constraint_value(name = "glibc", constraint_setting = ":libc")
constraint_value(name = "musl", constraint_setting = ":libc")
config_setting(name = "on_musl", constraint_values = [":musl"])
platform(name = "alpine", constraint_values = [":musl"])
platform(name = "alpine_edge", parents = [":alpine"])
platform(name = "hybrid", parents = [":alpine"], constraint_values = [":glibc"])
"""  # noqa: E501
LEAVES = '[filegroup(name = n, visibility = ["//visibility:public"]) for n in "abcd".elems()]'


@pytest.fixture
def ask(cli):
    """Runs a command in a workspace with the settings above, and `build` as t/BUILD."""

    def run(command, build="", files=None):
        everything = {"c/BUILD": SETTINGS, "l/BUILD": LEAVES, "t/BUILD": build, **(files or {})}
        return cli(command, everything)

    return run


@pytest.fixture
def holds(ask):
    """Whether `cquery` takes the branch of a key."""

    def run(key, flags="", files=None):
        branches = {key: ["//l:a"], "//conditions:default": ["//l:b"]}
        build = f"filegroup(name = 't', srcs = select({branches}))"
        result = ask(f"cquery 'labels(srcs, //t)' {flags}", build, files)
        assert result.exit == 0, result.err
        return {"//l:a\n": True, "//l:b\n": False}[result.out]

    return run


@pytest.fixture
def conditions(make_workspace):
    from buildgraph.graph.config.conditions import Conditions

    return Conditions(make_workspace({"c/BUILD": SETTINGS, "l/BUILD": LEAVES}))


@pytest.fixture(autouse=True)
def _no_home_bazelrc(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
