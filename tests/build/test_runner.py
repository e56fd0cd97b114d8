"""`buildgraph test`, on shell scripts."""

import re
import signal
import subprocess
import sys
import time
from pathlib import Path
from xml.etree import ElementTree

import psutil
import pytest

from tests.support.tree import write_tree

SKIP = '<testcase><skipped message="no device"/></testcase>'


def reporting(cases):
    return f"echo '<testsuite>{cases}</testsuite>' > \"$XML_OUTPUT_FILE\""


@pytest.fixture
def scripts(root):
    """Writes //p:NAME for each keyword: a script, or a script and further attributes."""

    def write(more="", **tests):
        files = {"WORKSPACE": 'workspace(name = "ws")', "p/BUILD": more + "\n"}
        for name, test in tests.items():
            script, attributes = (test, "") if isinstance(test, str) else test
            files["p/BUILD"] += f'sh_test(name = "{name}", srcs = ["{name}.sh"], {attributes})\n'
            files[f"p/{name}.sh"] = f"#!/bin/sh\nset -e\n{script}\n"
        write_tree(root, files)
        for path in root.glob("p/*.sh"):
            path.chmod(0o755)

    return write


def statuses(result):
    return dict(re.findall(r"^//p:(\S+) +((?:\(cached\) )?[A-Z][A-Z ]*[A-Z])", result.out, re.M))


def test_what_a_test_is_given(cli, scripts, monkeypatch):
    monkeypatch.setenv("PRIVATE", "1")
    monkeypatch.setenv("INHERITED", "yes")
    script = """set -x
[ "$#/$1/$2/$3" = "3/p/data.txt/two words/extra" ]
[ "$(cat "$1" "$TEST_SRCDIR/ws/$MADE" p/deep.txt)" = dmx ]
[ "$TEST_WORKSPACE $TEST_TARGET $INHERITED $GIVEN ${PRIVATE-}" = "ws //p:t yes a=b " ]
[ ! -e p/BUILD ] && [ -z "$(ls "$TEST_TMPDIR")" ]
touch "$TEST_TMPDIR/left" p/BUILD"""
    attributes = """data = ["data.txt", ":made", ":group"], env = {"MADE": "$(location :made)"},
        args = ["$(location data.txt) 'two words'"], env_inherit = ["INHERITED"]"""
    more = """genrule(name = "made", outs = ["made.txt"], cmd = "printf m > $@")
filegroup(name = "group", data = ["deep.txt"])"""
    scripts(more, t=(script, attributes))
    for _ in range(2):
        result = cli(
            "test //p:t --test_arg=extra --test_env=GIVEN=a=b --nocache_test_results",
            files={"p/data.txt": "d", "p/deep.txt": "x"},
        )
        assert statuses(result) == {"t": "PASSED"}, result.err


def test_every_ending_is_told_apart_in_the_summary_and_in_junit(cli, scripts, root):
    scripts(
        good="true",
        bad=r"printf 'a <b> & \001 \377 c'; exit 3",
        crash="kill -SEGV $$",
        early='touch "$TEST_PREMATURE_EXIT_FILE"',
        hang="sleep 600",
        skip=reporting(SKIP),
        partly=reporting(SKIP + "<testcase/>"),
        elsewhere=("true", 'target_compatible_with = ["@platforms//:incompatible"]'),
        flaky=("[ -e again ] || { touch again; false; }", "flaky = True"),
    )
    build = root / "p/BUILD"
    build.write_text(build.read_text().replace('["hang.sh"],', '["hang.sh"], timeout = "short"'))
    result = cli("test //... --test_timeout=1,-1,-1,-1 --junit_xml=report.xml")
    assert result.exit == 1
    assert statuses(result) == {
        **dict.fromkeys(["good", "partly"], "PASSED"),
        **dict.fromkeys(["bad", "crash", "early"], "FAILED"),
        **dict.fromkeys(["skip", "elsewhere"], "SKIPPED"),
        "hang": "TIMEOUT",
        "flaky": "FLAKY",
    }
    for reason in ["exit status 3", "signal 11", "SKIPPED: no device", "1 of 2 cases skipped"]:
        assert reason in result.out
    assert "Executed 8 out of 9 tests: 2 tests pass, 1 is flaky, 2 were skipped" in result.out
    report = ElementTree.parse(root / "report.xml").getroot()
    assert [report.get(key) for key in ("tests", "failures", "skipped")] == ["9", "4", "2"]
    assert report.findtext("*[@name='//p:bad']/system-out").startswith("a <b> & ")


@pytest.mark.parametrize(
    ("flag", "shown"),
    [("", ["bad"]), ("--test_output=summary", []), ("--test_output all", ["bad", "good"])],
)
def test_whose_output_is_shown(cli, scripts, flag, shown):
    scripts(good="echo good says", bad="echo bad says; false")
    assert sorted(re.findall(r"(\w+) says", cli(f"test //... {flag}").err)) == shown


def test_only_a_pass_is_cached_and_only_while_nothing_changes(cli, scripts):
    scripts(
        good=("true", 'data = ["data.txt"]'),
        bad="false",
        skip=reporting(SKIP),
        outside=("true", 'tags = ["external"]'),
    )
    first = statuses(cli("test //...", files={"p/data.txt": "1"}))
    second = cli("test //...")
    assert statuses(second) == {**first, "good": "(cached) PASSED"}
    assert "Executed 3 out of 4" in second.out
    assert statuses(cli("test //p:good", files={"p/data.txt": "2"})) == {"good": "PASSED"}
    assert statuses(cli("test //p:good --test_env=A=1")) == {"good": "PASSED"}


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        ("//...", "gpu plain slow"),
        ("//p:manual", "manual"),
        ("//p:everything", "gpu plain slow"),
        ("//p:no_gpu", "manual plain"),
        ("//p:small", "plain"),
        ("//p:nested", "gpu manual plain"),
        ("-- //... -//p:small", "gpu slow"),
        ("//... --test_tag_filters=-gpu", "plain slow"),
        ("//... --test_tag_filters=gpu,slow", "gpu slow"),
        ("//... --test_size_filters=-small", "gpu slow"),
    ],
)
def test_which_tests_run(cli, scripts, arguments, expected):
    suites = """
test_suite(name = "everything")
test_suite(name = "small", tags = ["small"])
test_suite(name = "no_gpu", tests = [":plain", ":gpu", ":manual"], tags = ["-gpu", "manual"])
test_suite(name = "nested", tests = [":no_gpu", ":gpu"], tags = ["gpu", "manual"])"""
    scripts(
        suites,
        plain=("true", 'size = "small"'),
        gpu=("true", 'tags = ["gpu"]'),
        slow=("true", 'tags = ["slow", "exclusive"]'),
        manual=("true", 'tags = ["manual"]'),
    )
    assert list(statuses(cli(f"test {arguments}"))) == expected.split()


def test_a_sharded_test_runs_whole_with_the_time_of_all_its_shards(cli, scripts):
    script = '[ "$TEST_TIMEOUT/${TEST_TOTAL_SHARDS-}" = "$1/" ]'
    scripts(one=(script, 'args = ["60"]'), three=(script, 'args = ["180"], shard_count = 3'))
    result = cli("test //... --test_timeout=60")
    assert statuses(result) == {"one": "PASSED", "three": "PASSED"}
    assert re.findall(r"splits (\S+)", result.err) == ["//p:three"]


@pytest.mark.parametrize("argument", ["-v", "--help", "--color=never", "-C"])
def test_an_argument_may_look_like_an_option_of_ours(cli, scripts, argument):
    scripts(t=f'[ "$*" = {argument} ]')
    assert statuses(cli(f"test --test_arg {argument} //p:t --jobs=HOST_CPUS*.5")) == {"t": "PASSED"}


def test_a_launcher_runs_the_test(cli, scripts):
    scripts(t='[ "$GIVEN" = "a b" ]')
    assert cli(["test", "//p:t", "--run_under=env 'GIVEN=a b'"]).exit == 0
    assert cli("test //p:t").exit == 1
    assert cli("test //p:t --run_under=//p:t").exit == 2


def test_finding_no_test_is_a_failure(cli):
    result = cli("test //...", files={"BUILD": 'filegroup(name = "f")'})
    assert (result.exit, "no test" in result.err) == (1, True)


def test_keep_going_runs_the_tests_that_build(cli, scripts):
    broken = 'genrule(name = "g", outs = ["o"], cmd = "false")'
    scripts(broken, good="true", unbuilt=("true", 'data = ["o"]'))
    result = cli("test -k //...")
    assert result.exit == 1
    assert statuses(result) == {"good": "PASSED", "unbuilt": "FAILED TO BUILD"}


def test_tests_run_side_by_side(cli, scripts, tmp_path):
    def meet(mine, other):
        return f"touch '{tmp_path}/{mine}'; until [ -e '{tmp_path}/{other}' ]; do sleep 0.05; done"

    scripts(a=meet("a", "b"), b=meet("b", "a"))
    assert cli("test //... --local_test_jobs=2 --test_timeout=60").exit == 0


def wait_until(condition):
    for _ in range(1200):
        if condition():
            return
        time.sleep(0.05)
    pytest.fail("it never happened")


def has_ended(pid):
    try:
        return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
@pytest.mark.parametrize("command", ["build //p:g", "test //p:t"])
def test_an_interrupt_leaves_no_child_running(scripts, root, tmp_path, command, number):
    mark = tmp_path / "pid"
    stubborn = f"(trap '' INT TERM; exec sleep 600) & echo $! > '{mark}'; wait"
    cmd = stubborn.replace("$", "$$")
    scripts(f'genrule(name = "g", outs = ["o"], cmd = "{cmd}")', t=stubborn)
    process = subprocess.Popen(
        [sys.executable, "-m", "buildgraph", *command.split(), "-C", str(root)],
        cwd=Path(__file__).parents[2],
        stderr=subprocess.PIPE,
        text=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    wait_until(lambda: mark.exists() and mark.read_text())
    process.send_signal(number)
    assert "Traceback" not in process.communicate()[1]
    assert process.returncode != 0
    wait_until(lambda: has_ended(int(mark.read_text())))


def test_a_test_gets_the_action_env_under_its_own(cli, scripts):
    scripts(t='[ "$A $B ${C-none}" = "action test none" ]')
    flags = [f"--action_env={each}" for each in ["A=action", "B=action", "C=action", "=C"]]
    assert statuses(cli(["test", "//...", "--test_env=B=test", *flags])) == {"t": "PASSED"}


def test_the_last_pattern_that_fits_gives_the_attempts(cli, scripts):
    script = '[ -e "$TEST_SRCDIR/again" ] || { touch "$TEST_SRCDIR/again"; false; }'
    scripts(a=script, ab=script, b=script, c=(script, "flaky = True"))
    flags = [f"--flaky_test_attempts={each}" for each in ["1", "//p:a,-b$@2", ":c@default"]]
    result = cli(["test", "//...", *flags])
    assert statuses(result) == {"a": "FLAKY", "ab": "FAILED", "b": "FAILED", "c": "FLAKY"}


@pytest.mark.parametrize("value", ["0", "11", "//p@", "(@2"])
def test_a_bad_number_of_attempts(cli, scripts, value):
    scripts(t="true")
    result = cli(["test", "//...", f"--flaky_test_attempts={value}"])
    assert (result.exit, f"--flaky_test_attempts={value}: " in result.err) == (2, True)
