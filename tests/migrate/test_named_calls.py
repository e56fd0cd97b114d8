"""`where` takes the name of a macro's call that declares no target of that name."""

import pytest

MACRO = """\
def proto(name, visibility = None, deps = []):
    native.filegroup(name = name + "_gen", visibility = ["//visibility:public"])
    native.py_library(name = name + "_py", visibility = visibility, deps = deps)
"""
PUBLIC = ', visibility = ["//visibility:public"]'
CALLS = f'proto(name = "a"{PUBLIC})\nproto(name = "b"{PUBLIC})\n'
FILES = {"p/m.bzl": MACRO, "p/BUILD": 'load(":m.bzl", "proto")\n\n' + CALLS}


@pytest.mark.parametrize("words", ["where=//p:a", "where=//p:a --scope=//p/..."])
def test_only_what_the_call_gives_is_edited(cli, root, words):
    for files in FILES, None:
        done = cli(f"edit remove_attr attr=visibility {words}", files)
        assert done.exit == 0, done.err
        assert (root / "p/BUILD").read_text() == FILES["p/BUILD"].replace(PUBLIC, "", 1)
        assert (root / "p/m.bzl").read_text() == MACRO
        assert "the macro gives //p:a_gen its 'visibility' itself" in done.out + done.err


def test_a_call_gains_an_argument(cli, root):
    assert cli("edit add_dep label=//p:b_py where=//p:a", FILES).exit == 0
    assert 'deps = [":b_py"]' in (root / "p/BUILD").read_text().partition('name = "b"')[0]


def test_a_rule_that_is_named_as_well_is_not_passed_over(cli):
    done = cli("edit remove_attr attr=visibility where=(//p:a)+(//p:a_gen)", FILES)
    assert done.exit == 1
    assert "//p:b_gen" in done.err


def test_a_query_does_not_know_the_name(cli):
    assert "no such target" in cli("query //p:a", FILES).err
