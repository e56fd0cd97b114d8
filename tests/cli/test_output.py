"""What the commands that edit and check say: little, and the verdict last."""

import io
import json
import sys

import pytest

from buildgraph.cli.progress import TerminalObserver
from tests.support.git import change, commit

PUBLIC = 'visibility = ["//visibility:public"]'
OLD = {"old/BUILD": f'cc_library(name = "old", {PUBLIC})'}


def users(count):
    text = 'cc_library(name = "u", deps = ["//old"])'
    return {f"top/{'ab'[n % 2]}/p{n}/BUILD": text for n in range(count)}


def test_many_mentions_are_counted_by_cause_and_folder(cli):
    files = OLD | {f"docs/{'ab'[n % 2]}/{n}.md": "Build //old:old first." for n in range(40)}
    *lines, verdict = cli("move //old //new --dry-run", files).err.splitlines()
    assert verdict.startswith("Proved")
    (left,) = (line for line in lines if "left:" in line)
    assert left.endswith("; and 39 more like it, in docs/b (20), docs/a (19)")
    assert cli("move //old //new --dry-run --verbose").err.count("left:") == 40
    assert len(json.loads(cli("move //old //new --output=json").out)["steps"][0]["mentions"]) == 40


@pytest.mark.parametrize(("count", "named"), [(3, 3), (10, 10), (60, 9)])
def test_refusals_with_one_cause_are_one_message(cli, count, named):
    first, *details, verdict = cli("edit delete target=//old", OLD | users(count)).err.splitlines()
    assert first.startswith("top/a/p0/BUILD:1:")
    assert all(line.startswith(" ") for line in details)
    assert 1 + sum("/BUILD:1:" in line for line in details) == named
    assert ("and 51 more like it, in top/b (30), top/a (21)" in details[-1]) == (count == 60)
    assert verdict.startswith("Refused")


@pytest.mark.parametrize(
    ("command", "last"),
    [("undo", "nothing was undone"), ("hotspots", "The counts may"), ("unused", "note: //top")],
)
def test_many_broken_or_changed_files_take_few_lines(cli, command, last):
    assert cli("move //old //new", OLD | users(30)).exit == 0
    lines = cli(command, dict.fromkeys(users(30), "x = y")).err.splitlines()
    assert len(lines) <= 14
    assert "more like it" in "".join(lines)
    assert lines[-1].startswith(last)
    assert cli(f"{command} --verbose").err.count("top/") >= 30


def test_many_parts_are_counted(cli, root):
    commit(root, OLD | users(12) | {"MODULE.bazel": ""})
    command = "edit remove_dep label=//old where=//top/... --split-by folder --max-files 1"
    shown = cli(command).out
    assert shown.count(".patch") == 9
    assert "... and 3 other parts" in shown
    assert cli(f"{command} --verbose").out.count(".patch") == 12


def test_guesses_are_noted_only_where_they_bear_on_the_answer(cli):
    loads = "".join(f'load("@far{n}//:x.bzl", "m{n}")\nm{n}(name = "m{n}")\n' for n in range(5))
    files = OLD | users(1) | {"web/BUILD": loads}
    note = "note: not on disk, so guessed at: @far0, @far1 and 3 more (see --override_repository)\n"
    assert cli("query //web:all", files).err == note
    for command in "query //old", "check old/BUILD", "move //old //new":
        assert "guessed" not in cli(command).err


def test_a_guess_far_from_a_change_or_a_chain_is_not_noted(cli, root):
    web = 'load("@far//:x.bzl", "m")\nm(name = "web", deps = ["//top/a/p0:u", "@other//:x"])'
    commit(root, OLD | users(1) | {"web/BUILD": web, "docs/a.md": "", "MODULE.bazel": ""})
    change(root, {"new/BUILD": 'filegroup(name = "new")'})
    for command in "affected docs/a.md", "affected new/BUILD", "diff", "why //top/... //old":
        assert cli(command).err == ""
    for command in "affected old/BUILD", "why //web //old", "why //web //new":
        assert "guessed at: @far" in cli(command).err
    assert "not searched" in cli("why //web //new").err
    assert "not searched" not in cli("why //web //old").err


@pytest.mark.parametrize(
    ("body", "named"),
    [
        ("pass", ""),
        ("one(name = name)", "@one"),
        ("native.filegroup(name = name, srcs = two)", "@two"),
        ("[native.filegroup(name = x) for x in two]", "@one, @two"),
    ],
)
def test_a_symbol_that_is_only_loaded_is_not_noted(cli, body, named):
    files = {
        "m.bzl": f'load("@one//:x.bzl", "one")\nload("@two//:x.bzl", "two")\ndef m(name):\n {body}',
        "BUILD": 'load(":m.bzl", "m")\nm("m")\nfilegroup(name = "f")',
    }
    note = f"note: not on disk, so guessed at: {named} (see --override_repository)\n"
    assert cli("query //:all", files).err == (note if named else "")
    assert cli("--strict query //:all").exit == 1


def test_fixes_end_with_a_verdict(cli):
    loads = {f"p{n}/BUILD": 'load("//:m.bzl", "m")\n' for n in range(12)}
    command = "check --select unused-load --fix"
    done = cli(f"{command} --dry-run", loads | {"m.bzl": "m = 1", "BUILD": ""})
    assert done.err.splitlines()[1:] == ["Would make 12 fixes, with no finding left."]
    assert cli(command).err.splitlines()[1:] == ["Made 12 fixes, with no finding left."]


def test_the_verdict_of_fixes_names_what_is_not_proved(cli):
    files = {
        "BUILD": 'load("@far//:x.bzl", "m")\nm(name = "m", deps = ["//old"])',
        "migrations/m.toml": '[[step]]\nop = "replace_dep"\nfrom = "//old"\nto = "@new//:new"',
    }
    verdict = cli("check --fix", OLD | files).err.splitlines()[-1]
    assert verdict.startswith("Made 1 fix, with no finding left. Not proved: ")
    assert "@new" in verdict
    assert cli("undo").err == ""


def test_a_terminal_is_told_each_phase_of_an_edit(monkeypatch):
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.setattr(sys, "stderr", terminal := io.StringIO())
    monkeypatch.setattr(terminal, "isatty", lambda: True)
    observer = TerminalObserver(None)
    with observer.eager(), observer.phase("plan"), observer.phase("prove"):
        pass
    assert terminal.getvalue().split("\r\x1b[K") == ["", "plan", "prove", "plan", ""]


class TestSince:
    FAULTY = f'cc_library(name = "%s", deps = [":gone", "//nowhere"], {PUBLIC})\n'

    @pytest.fixture
    def found(self, cli, root):
        commit(root, {"MODULE.bazel": "", "lib/BUILD": self.FAULTY % "lib"})

        def run(files, *named):
            change(root, files)
            done = cli(["check", "--since", "HEAD", "--output=json", *named])
            findings = json.loads(done.out)["findings"]
            assert done.exit == bool(findings)
            return [(each["path"], each["line"]) for each in findings]

        return run

    def test_an_edit_brings_only_its_own_faults(self, found):
        more = 'cc_library(name = "b", deps = ["//nowhere"])\n'
        assert found({"lib/BUILD": "# Old.\n" + self.FAULTY % "lib"}) == []
        assert found({"lib/BUILD": self.FAULTY % "lib" + more}) == [("lib/BUILD", 2)]

    def test_a_file_that_is_named_is_reported_whole(self, found):
        assert len(found({}, "lib/BUILD")) == 2

    def test_a_move_brings_none(self, found):
        assert found({"lib/BUILD": None, "base/core/BUILD": self.FAULTY % "core"}) == []

    def test_a_copy_brings_its_own(self, found):
        assert found({"core/BUILD": self.FAULTY % "core"}) == [("core/BUILD", 1)] * 2

    def test_another_error_in_a_broken_file_is_new(self, found, root):
        commit(root, {"app/BUILD": "x = one\n"})
        assert found({"app/BUILD": "\nx = one\n"}) == []
        assert found({"app/BUILD": "x = two\n"}) == [("app/BUILD", 1)]

    def test_a_target_with_a_new_name_brings_none(self, found):
        assert found({"lib/BUILD": self.FAULTY % "other"}) == []

    def test_a_moved_file_or_broken_package_brings_none(self, found, root):
        cycle = 'filegroup(name = "x", srcs = ["y"])\nfilegroup(name = "y", srcs = ["x", "no"])'
        files = {"a/BUILD": 'load(":no.bzl", "x")', "b/BUILD": cycle, "b/m.bzl": "def ("}
        commit(root, files)
        moved = {f"far/{path}".replace("/m.", "/n."): text for path, text in files.items()}
        assert found(dict.fromkeys(files) | moved) == []

    def test_an_unrelated_target_does_not_inherit_from_a_deleted_one(self, found):
        new = 'filegroup(name = "z", srcs = ["//nowhere"])'
        assert found({"lib/BUILD": None, "z/BUILD": new}) == [("z/BUILD", 1)]

    def test_mending_one_label_hides_no_other_that_breaks(self, found, root):
        library = f'cc_library(name = "%s", {PUBLIC})'
        user = 'cc_library(name = "app", deps = ["//x",\n"//y"])'
        commit(root, {"app/BUILD": user, "y/BUILD": library % "y"})
        assert found({"x/BUILD": library % "x", "y/BUILD": None}) == [("app/BUILD", 2)]

    def test_of_two_places_with_one_fault_the_new_is_shown(self, found, root):
        text = 'cc_library(name = "a",\n%s deps = ["//nowhere"])'
        commit(root, {"lib/BUILD": text % ""})
        assert found({"lib/BUILD": text % ' data = ["//nowhere"],\n'}) == [("lib/BUILD", 2)]

    def test_a_cycle_that_joins_an_old_one_is_new(self, cli, root):
        text = (
            'E = dict(a = ["b"], b = %s, c = ["a"])\n[filegroup(name = x, srcs = E[x]) for x in E]'
        )
        commit(root, {"MODULE.bazel": "", "BUILD": text % ["a"]})
        done = cli("check --since HEAD", {"BUILD": text % ["a", "c"]})
        assert "new among its cycles: //:b -> //:c, //:c -> //:a" in done.out

    def test_a_new_call_of_a_faulty_macro_is_named_alone(self, cli, root):
        macro = 'def m(name):\n native.filegroup(name = name, srcs = ["//nowhere"])'
        calls = 'load(":m.bzl", "m")\nm("early")\n'
        commit(root, {"MODULE.bazel": "", "m.bzl": macro, "BUILD": calls})
        assert cli("check --since HEAD", {"m.bzl": f"# Touched.\n{macro}"}).exit == 0
        shown = cli("check --since HEAD", {"BUILD": calls + 'm("late")'}).out
        assert "//:late" in shown
        assert "early" not in shown
