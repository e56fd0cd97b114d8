"""What all commands share."""

import os
import pty
import re
import subprocess
import sys

import pytest

from buildgraph.cli import dispatch, shared_options
from buildgraph.cli.session import Session
from tests.support.manual import PROJECT

FILES = {"a/BUILD": 'filegroup(name = "a")', "a/b/BUILD": 'filegroup(name = "b")', "a/d/f.h": ""}
OPAQUE = {"BUILD": 'load("@far//:defs.bzl", "thing")\nthing(name = "t")'}


def start(root, *arguments, env=None, python=(), **streams):
    return subprocess.Popen(
        [sys.executable, *python, "-m", "buildgraph", *arguments],
        cwd=root,
        env={**os.environ, "PYTHONPATH": str(PROJECT), **(env or {})},
        **{"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, **streams},
    )


def test_the_version(cli):
    assert re.fullmatch(r"buildgraph \d+\.\d+\.\d+\n", cli("--version").out)


@pytest.mark.parametrize("name", dispatch.command_names())
def test_every_help_has_an_example_and_a_line_in_the_overview(cli, name):
    result = cli(f"{name} --help")
    assert result.exit == 0
    assert re.search(rf"Examples?:\s+.*buildgraph {name}\b", result.out)
    assert not re.search(r"<str>|<list|None|\[\[", result.out)
    assert cli(f"help {name}") == result
    assert re.search(rf"^  {name} +[A-Z].*\.$", cli("--help").out, re.MULTILINE)


def test_the_overview_names_every_shared_option(cli):
    words = re.split(r"[\s,]+", cli("--help").out)
    assert {*shared_options.SWITCHES, *shared_options.WITH_VALUES, "Example:"} <= set(words)


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("", "Commands:"),
        ("qeury //a", "did you mean 'query'"),
        ("--bogus", "unknown option '--bogus'"),
        ("sample", "Missing argument"),
        ("query //a -C", "-C needs a value"),
        ("query //a -C nowhere", "no such folder"),
        ("query //a --jobs=many", "takes a number"),
        ("query //a --color=blue", "auto, yes or no"),
        ("query //a --override_repository=far", "NAME=PATH"),
        ("query //a --override_repository=far=nowhere", "no such folder"),
        ("query //a -C ..", "not in a Bazel workspace"),
    ],
)
def test_a_wrong_command_line(cli, command, message):
    result = cli(command, files=FILES)
    assert (result.exit, result.out) == (2, "")
    assert message in result.err


@pytest.mark.parametrize("command", ["-C a -C b query :b", "query -C=a/b :b", "query :b -C a/b"])
def test_shared_options_stand_anywhere(cli, command):
    assert cli(command, files=FILES).out == "//a/b:b\n"


def test_deleted_packages(cli):
    assert cli("query //... --deleted_packages=a/b,c", files=FILES).out == "//a:a\n"


def test_a_guess_is_noted_once_and_refused_when_strict(cli):
    result = cli("query //...", files=OPAQUE)
    assert (result.exit, result.err.count("@far")) == (0, 1)
    result = cli("query //... --strict")
    assert result.exit != 0
    assert result.err.count("@far") == 1
    far = {"far/WORKSPACE": "", "far/BUILD": "", "far/defs.bzl": "thing = rule(print)"}
    assert cli("query :t --strict --override_repository far=far", files=far) == (0, "//:t\n", "")


@pytest.mark.parametrize(
    ("typed", "label"),
    [
        ("//a/", "//a:a"),
        (":x", "//a:x"),
        ("x", "//a:x"),
        ("b", "//a/b:b"),
        ("b/", "//a/b:b"),
        ("./b:x", "//a/b:x"),
        ("b/x.h", "//a/b:x.h"),
        ("d/f.h", "//a:d/f.h"),
        ("..:x", "//:x"),
        ("@far//p/", "@far//p:p"),
    ],
)
def test_labels_as_people_type_them(make_workspace, root, typed, label):
    make_workspace(FILES)
    session = Session()
    session.shared.directories = [str(root / "a")]
    assert session.label(typed) == label


@pytest.mark.parametrize(
    ("error", "code", "message"),
    [
        (KeyboardInterrupt(), 130, "Interrupted.\n"),
        (PermissionError(13, "Permission denied", "a/BUILD"), 1, "a/BUILD: Permission denied\n"),
    ],
)
def test_an_accident_gets_a_message(cli, monkeypatch, error, code, message):
    def fail(words):
        raise error

    monkeypatch.setattr(dispatch, "parse", fail)
    assert cli("query //a") == (code, "", message)


@pytest.mark.parametrize("count", [1, 5000])
def test_a_closed_pipe_is_no_error_to_report(make_workspace, root, count):
    make_workspace({"BUILD": f"[filegroup(name = str(n)) for n in range({count})]"})
    reader, writer = os.pipe()
    os.close(reader)
    process = start(root, "query", "//...", stdout=writer)
    os.close(writer)
    assert process.communicate()[1] == b""
    assert process.returncode == 141


def test_bytes_come_out_as_they_went_in_whatever_the_locale(make_workspace, root):
    make_workspace({"BUILD": b'filegroup(name = "caf\xc3\xa9")\nfilegroup(name = "caf\xe9")'})
    process = start(root, "query", "//...", env={"PYTHONIOENCODING": "ascii"})
    assert sorted(process.communicate()[0].split()) == [b"//:caf\xc3\xa9", b"//:caf\xe9"]


@pytest.mark.parametrize(
    ("flag", "env", "colored"),
    [
        ("--color=auto", {}, True),
        ("--color=auto", {"NO_COLOR": "1"}, False),
        ("--color=auto", {"TERM": "dumb"}, False),
        ("--color=no", {}, False),
        ("--color=yes", {"NO_COLOR": "1"}, True),
    ],
)
def test_colour_on_a_terminal(root, flag, env, colored):
    screen, terminal = pty.openpty()
    start(
        root, "nonsense", flag, env={"TERM": "xterm", "NO_COLOR": ""} | env, stderr=terminal
    ).communicate()
    assert (b"\x1b[" in os.read(screen, 1000)) == colored
    os.close(screen)
    os.close(terminal)
