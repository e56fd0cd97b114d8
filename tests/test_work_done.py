"""How much work some commands do, counted in evaluations and proofs and never in seconds."""

import pytest

from benchmarks import growth
from buildgraph.check.fixing import Fixer
from buildgraph.loading.packages.store import Store

OPEN = {
    "MODULE.bazel": "",
    "log/BUILD": 'cc_library(name="log", visibility=["//visibility:public"])',
}
MACRO = """
def library(name, deps = []):
    native.filegroup(name = name + "_files", srcs = deps)
    native.cc_library(name = name, deps = deps)
"""
CALL = 'load("//log:m.bzl", "library")\n\nlibrary(name = "a")\n\ncc_library(name = "b")\n'


@pytest.fixture
def calls(monkeypatch):
    def count(owner, name):
        made, original = [], getattr(owner, name)
        monkeypatch.setattr(owner, name, lambda *a: made.append(a[1:]) or original(*a))
        return made

    return count


def test_plain_attribute_edits_trace_nothing(cli, calls, root):
    macro = "def library(**kwargs):\n    native.cc_library(**kwargs)\n"
    traced, files = calls(Store, "traced"), {**OPEN, "log/m.bzl": macro, "a/BUILD": CALL}
    assert cli("edit add_dep label=//log where=//a:all", files).exit == 0
    assert (root / "a/BUILD").read_text().count('deps = ["//log"]') == 2
    assert cli("edit remove_dep label=//log").exit == 0
    assert "deps" not in (root / "a/BUILD").read_text()
    assert cli("edit set_attr attr=linkstatic value=true where=//a:all").exit == 0
    assert not traced


def test_a_macro_with_many_callers_is_worked_out_on_one(cli, calls, root):
    callers = {f"p{n}/BUILD": CALL for n in range(15)}
    traced, files = calls(Store, "traced"), {**OPEN, "log/m.bzl": MACRO, **callers}
    assert cli("edit add_dep label=//log 'where=kind(cc_library, //...)'", files).exit == 0
    assert 'name = name, deps = deps + ["//log"])' in (root / "log/m.bzl").read_text()
    assert (root / "p7/BUILD").read_text().count('deps = ["//log"]') == 1
    assert len(traced) == 1


def test_a_rehearsal_does_not_force_a_macro_edit_on_other_callers(cli, root):
    callers = {f"p{n}/BUILD": CALL for n in range(15)}
    files = {**OPEN, "log/m.bzl": MACRO, **callers}
    result = cli("edit add_dep label=//log 'where=kind(cc_library, //...) - //p9:a'", files)
    assert result.exit == 1
    assert (root / "log/m.bzl").read_text() == MACRO


def test_the_calls_of_a_package_that_outlives_an_edit_are_those_of_the_new_text(make_workspace):
    macro = 'def other():\n    return "//log:a"\n' + MACRO
    before = make_workspace({**OPEN, "log/m.bzl": macro, "a/BUILD": CALL})
    before.package("//a")
    text = macro.replace("//log:a", "//log:a_longer_name")
    after = before.edited({"log/m.bzl": text.encode()})
    assert after.package("//a") is before.package("//a")
    _, (_, start, end) = after.calls_of(after.target("//a:a"))
    assert text[start:end] == "native.cc_library(name = name, deps = deps)"


@pytest.mark.parametrize("work", [w for w in growth.WORKS if "--fix" in w.arguments])
def test_unused_dependencies_go_in_one_proof(cli, calls, root, work):
    proofs = calls(Fixer, "_try")
    assert cli(work.arguments, {"MODULE.bazel": "", **work.files(6)}).exit == 0
    assert "deps" not in (root / "app/BUILD").read_text()
    assert len(proofs) == 1


def test_missing_dependencies_and_unused_loads_take_one_proof_each(cli, calls, root):
    files = growth.WORKS[0].files(3) | {
        "MODULE.bazel": "",
        "lib/m.bzl": "A, B = 1, 2\n",
        "app/BUILD": 'load("//lib:m.bzl", "A", "B")\n\ncc_library(name = "a", srcs = ["app.cc"])\n',
        "app/app.cc": '#include "lib/part2.h"\n#include "lib/part0.h"\n',
    }
    proofs = calls(Fixer, "_try")
    assert cli("check --select missing-dep,unused-load --fix", files).exit == 0
    assert cli("query 'labels(deps, //app:a)'").out.split() == ["//lib:part0", "//lib:part2"]
    assert "load" not in (root / "app/BUILD").read_text()
    assert len(proofs) == 2


def test_users_that_see_a_header_alike_are_each_judged_by_what_they_include(cli):
    def user(name, library):
        return (
            f'cc_library(name = "{name}", srcs = ["{name}.cc"], deps = [":loose", "{library}"])\n'
        )

    libraries = (
        'cc_library(name = "old", hdrs = ["old.h"])\n'
        'cc_library(name = "loose", hdrs = ["loose.h"])\n'
        'cc_library(name = "mid", deps = [":old"])\n'
        'cc_library(name = "both", deps = [":mid", ":old"])\n'
    )
    files = {
        "MODULE.bazel": "",
        "p/BUILD": libraries + user("a", ":both") + user("b", ":mid") + user("c", ":mid"),
        "p/loose.h": '#include "p/old.h"\n',
        **dict.fromkeys(["p/old.h", "p/b.cc"], ""),
        **dict.fromkeys(["p/a.cc", "p/c.cc"], '#include "p/loose.h"\n'),
    }
    command = "edit remove_dep label=//p:old where=//p:mid"
    refused = cli(command, files)
    assert refused.exit == 1
    assert "//p:c includes p/old.h" in refused.out + refused.err
    assert cli(command, {"p/c.cc": ""}).exit == 0
