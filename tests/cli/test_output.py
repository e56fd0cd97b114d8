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


def test_guesses_are_noted_only_where_they_bear_on_the_answer(cli):
    loads = "".join(f'load("@far{n}//:x.bzl", "m{n}")\nm{n}(name = "m{n}")\n' for n in range(5))
    files = OLD | users(1) | {"web/BUILD": loads}
    note = "note: not on disk, so guessed at: @far0, @far1 and 3 more (see --override_repository)\n"
    assert cli("query //web:all", files).err == note
    for command in "query //old", "check old/BUILD", "move //old //new":
        assert "guessed" not in cli(command).err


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
