"""A mistyped name or pattern is an error, and a second run is none."""

import shutil

import pytest

from tests.support.git import commit, git

BUILD = """\
cc_library(name = "text")
cc_library(name = "reader")
cc_library(name = "readers")
cc_library(name = "sse2")
alias(name = "handle", actual = ":text")
alias(name = "handles", actual = ":text")
cc_library(name = "user", deps = ["@zlib//:z", ":reader"])
"""
FILES = {"base/BUILD": BUILD}
MERGE = 'op = "merge"\nfrom = "{}"\ninto = "//base:text"'


def migration(*steps):
    return {"m.toml": "".join(f"[[step]]\n{step}\n" for step in steps)}


@pytest.mark.parametrize("is_committed", [False, True])
@pytest.mark.parametrize(
    ("step", "message"),
    [
        (MERGE.format("//base:raeder"), "did you mean '//base:reader'"),
        (MERGE.format("//base:reder"), "did you mean '//base:reader'"),
        (MERGE.format("//bsae:reader"), "did you mean '//base:reader'"),
        ('op = "inline"\ntarget = ["//base:hamdle"]', "did you mean '//base:handle'"),
        ('op = "delete"\ntarget = "//base:usre"', "did you mean '//base:user'"),
        ("op = 'move'\npattern = '//base:raed(.*)'\nto = '//io:read\\1'", "matches no label"),
        ("op = 'replace_dep'\npattern = '@zlb//:(.*)'\nto = '@z//:\\1'", "matches no label"),
        ('op = "replace_dep"\nfrom = "@zlb//..."\nto = "@z//..."', "matches no label"),
    ],
)
def test_a_mistake_has_one_message_with_its_line(cli, root, step, message, is_committed):
    if is_committed:
        commit(root, FILES)
    done = cli("migrate m.toml", FILES | migration(step))
    assert (done.exit, done.err.count("m.toml:"), done.err[:9]) == (2, 1, "m.toml:3:")
    assert message in done.err


@pytest.mark.parametrize(
    "steps",
    [
        [MERGE.format("//base:readers")],
        ['op = "inline"\ntarget = "//base:handles"'],
        ['op = "delete"\ntarget = "//base:readers"'],
        ["op = 'move'\npattern = '//base:sse(.*)'\nto = '//base:simd\\1'"],
        ["op = 'replace_dep'\npattern = '@zlib//:(.*)'\nto = '@new//\\1'"],
        ['op = "replace_dep"\nfrom = "@zlib//..."\nto = "@new//..."'],
        [
            'op = "create"\ntarget = "//base:users"\nrule = "cc_library"',
            MERGE.format("//base:users"),
        ],
    ],
)
def test_a_second_run_succeeds_here_and_in_any_clone(cli, root, tmp_path, steps):
    commit(root, FILES | migration(*steps) | {"WORKSPACE": ""})
    for _ in range(2):
        done = cli("migrate m.toml")
        assert done.exit == 0, done.err
    commit(root, {})
    for options in ([], ["--depth=1"]):
        git(tmp_path, "clone", "-q", *options, root.as_uri(), "clone")
        done = cli("migrate m.toml --check", cwd=tmp_path / "clone")
        assert done.exit == 0, done.err
        shutil.rmtree(tmp_path / "clone")


def test_outside_git_the_undo_record_tells(cli):
    files = FILES | migration(MERGE.format("//base:readers"))
    assert [cli("migrate m.toml", files).exit, cli("migrate m.toml").exit] == [0, 0]


@pytest.mark.parametrize("label", ["//base:sse3", "//base:texts", "//base:other"])
def test_a_name_that_is_no_slip_may_have_been_merged(cli, label):
    done = cli("migrate m.toml", FILES | migration(MERGE.format(label)))
    assert (done.exit, f"{label} does not exist" in done.out + done.err) == (0, True)
