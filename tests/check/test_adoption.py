"""Comments that silence a finding, and the baseline."""

import pytest

BASELINE = "buildgraph-baseline.toml"
COMMENT = "# buildgraph: disable=missing-file"
TWO = (
    'filegroup(\n    name = "a",\n    srcs = [\n        "one.txt",\n        "two.txt",\n    ],\n)\n'
)


@pytest.mark.parametrize(
    ("old", "new", "left"),
    [
        ('"one.txt",', f'"one.txt",  {COMMENT} (made by CI)', [5]),
        ('"two.txt"', f'{COMMENT}\n# CI makes it.\n"two.txt"', [4]),
        ("filegroup(", f"{COMMENT}\r\nfilegroup(", []),
        ("filegroup(", f"{COMMENT}\n\nfilegroup(", [6, 7]),
        ('"one.txt",', '"one.txt",  # buildgraph: disable=cycle, missing-file', [5]),
        ('"one.txt",', '"one.txt",  # buildgraph: disable=missing-target', [4, 5]),
    ],
)
def test_a_comment_silences_its_own_finding(found, old, new, left):
    assert found("", {"BUILD": TWO.replace(old, new)}) == [f"missing-file BUILD:{n}" for n in left]


def test_a_comment_on_one_call_of_a_macro(cli):
    files = {
        "defs.bzl": 'def group(name):\n    native.filegroup(name = name, srcs = ["gone.txt"])',
        "BUILD": f'load(":defs.bzl", "group")\ngroup("quiet")  {COMMENT}\ngroup("loud")',
    }
    out = cli("check", files).out
    assert "//:loud" in out
    assert "//:quiet" not in out


def test_a_comment_on_a_used_target_silences_no_user(found):
    files = {
        "a/BUILD": 'filegroup(name = "a", srcs = ["//b"])',
        "b/BUILD": 'filegroup(name = "b")  # buildgraph: disable=visibility',
    }
    assert found("", files) == ["visibility a/BUILD:1"]


def test_a_baseline_survives_moved_lines_and_lets_nothing_new_in(cli, found):
    assert cli("check --write-baseline", {"BUILD": TWO}).exit == 0
    assert found("", {"BUILD": "\n\n" + TWO}) == []
    assert len(found("--no-baseline")) == 2
    assert found("", {"BUILD": TWO + TWO.replace('"a"', '"b"')}) == [
        "missing-file BUILD:11",
        "missing-file BUILD:12",
    ]


@pytest.mark.parametrize("saved", [str, lambda text: "\ufeff" + text.replace("\n", "\r\n")])
def test_a_stale_entry_is_reported_and_fixed(cli, found, root, saved):
    cli("check --write-baseline", {"BUILD": TWO})
    text = (root / BASELINE).read_text()
    assert found("", {BASELINE: saved(text), "two.txt": ""}) == [f"stale-baseline {BASELINE}:7"]
    assert cli("check --fix").exit == 0
    assert (root / BASELINE).read_bytes().decode() == saved(text.replace('    "//:two.txt",\n', ""))


def test_a_fix_spares_a_baseline_with_comments(cli, root):
    text = '[missing-file]\n"//:a" = ["//:x.txt"]  # Ask the owners.\n'
    assert cli("check --fix", {"BUILD": "", BASELINE: text}).exit == 1
    assert (root / BASELINE).read_text() == text


def test_an_entry_that_was_not_examined_is_not_stale(cli, found, root):
    cli("check --write-baseline", {"a/BUILD": TWO, "b/BUILD": ""})
    text = (root / BASELINE).read_text()
    assert found("b/BUILD") == found("--select cycle") == []
    cli("check --write-baseline b/BUILD")
    assert (root / BASELINE).read_text() == text
    assert found("", {"a/BUILD": "fail()"}) == ["load-error a/BUILD:1"]


def test_an_entry_of_a_file_that_was_not_given_is_not_stale(cli, found):
    files = {"a/BUILD": "", "a/bad.bzl": "def f(", "a/idle.bzl": 'load(":x.bzl", "X")'}
    cli("check --select all --write-baseline", files)
    assert found("--select all a/BUILD") == []
    assert found("--select all a/bad.bzl", {"a/bad.bzl": ""}) == [f"stale-baseline {BASELINE}:6"]


def test_an_entry_that_another_broken_package_hides_is_not_stale(cli, found):
    public = 'visibility = ["//visibility:public"]'
    files = {
        "a/BUILD": f'filegroup(name = "a", srcs = ["//b", "//b:gone"], {public})',
        "b/BUILD": f'filegroup(name = "b", srcs = ["//c"], {public})',
        "c/BUILD": f'filegroup(name = "c", srcs = ["//a"], {public})',
    }
    cli("check --write-baseline", files)
    assert found("", {"b/BUILD": "fail()"}) == ["load-error b/BUILD:1"]
    assert found("a/BUILD") == found("c/BUILD") == []


def test_an_entry_of_a_repository_that_is_not_on_disk_here_is_not_stale(cli, found, tmp_path):
    (tmp_path / "far").mkdir()
    (tmp_path / "far/BUILD").touch()
    files = {"BUILD": 'filegroup(name = "a", srcs = ["@far//:gone"])'}
    cli(f"check --write-baseline --override_repository far={tmp_path}/far", files)
    assert found() == []
    assert found("", {"BUILD": 'filegroup(name = "a")'}) == [f"stale-baseline {BASELINE}:6"]


def test_a_stale_entry_is_found_in_any_layout(found):
    text = """# "//:x"
[ 'cycle' ]
'//:a' = ['//:x',  # "//:y"
  "//:y"]
"//:b" = ["//:x"]
[testonly]
"//:a" = ["//:\\u0078"]
"""
    lines = [3, 4, 5, 7]
    assert found("", {BASELINE: text}) == [f"stale-baseline {BASELINE}:{line}" for line in lines]


def test_an_accepted_cycle_is_quiet_from_each_side_until_it_grows(cli, found):
    def node(name, *labels):
        public = ["//visibility:public"]
        return f'filegroup(name = "{name}", srcs = {list(labels)}, visibility = {public})'

    files = {"a/BUILD": node("a", "//b"), "b/BUILD": node("b", "//a", "//c"), "c/BUILD": node("c")}
    cli("check --write-baseline", files)
    assert found("a/BUILD") == found("b/BUILD") == found() == []
    assert found("c/BUILD", {"c/BUILD": node("c", "//a")}) == ["cycle c/BUILD:1"]
    assert len(found()) == 1


def test_any_name_fits_in_a_baseline(cli, found):
    build = r"""filegroup(name = "a", srcs = ["é \"x\".txt"])""" + "\nfail('a\\\\b\\t')"
    cli("check --write-baseline", {"a/BUILD": build, "b/BUILD": build.partition("\n")[0]})
    assert found() == []


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("version = 2", "reads version 1 only"),
        ('[cycle]\n"//:a" = "//:b"', "expected `array`"),
        ("<<<<<<< HEAD", "merge conflict"),
    ],
)
def test_a_faulty_baseline(cli, text, message):
    result = cli("check", {BASELINE: text})
    assert result.exit == 2
    assert result.err.startswith(f"{BASELINE}:")
    assert message in result.err
