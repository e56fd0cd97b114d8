import pytest

from buildgraph.loading.flags.host import this_host


@pytest.mark.parametrize(
    ("text", "flags", "is_opt"),
    [
        ("build -c opt", "", True),
        ("common -c opt", "", True),
        ("test -c opt", "", True),
        ("run -c opt\nquery -c opt\nstartup --batch", "", False),
        ("build -c opt\ncommon -c dbg", "", True),
        ("cquery -c opt\ntest -c dbg\nbuild -c dbg", "", True),
        ("build -c opt", "-c dbg", False),
        ("test -t- -s-", "-t- -c opt", True),
        ("build:a -c opt", "-c dbg --config=a", True),
        ("build:a -c opt", "--config a -c dbg", False),
        ("build:a --config=b\nbuild:b -c opt\nbuild --config=a", "", True),
        ("build:a -c opt\ncommon:a -c dbg", "--config=a", True),
        ("build:unused --config b\nbuild -c opt", "", True),
        ("build -c \\\n  opt", "", True),
        ("build -c dbg # -c opt", "", False),
        ("\ufeffbuild -c opt\r\nbuild --keep_going\r\n", "", True),
        ("build --remote_cache=x --a_flag_of_the_future -c opt", "", True),
        ("import %workspace%/tools/opt.rc", "", True),
        ("import %workspace%/tools/opt.rc\nbuild -c dbg", "", False),
        ("try-import %workspace%/none.rc\ntry-import tools/opt.rc", "", True),
        ("", "--bazelrc=tools/opt.rc", True),
        ("build -c opt", "--ignore_all_rc_files", False),
        (f"build:{this_host().config} -c opt", "", False),
        (f"build:{this_host().config} -c opt", "--enable_platform_specific_config", True),
    ],
)
def test_lines_apply_in_bazels_order(holds, text, flags, is_opt):
    files = {".bazelrc": text, "tools/opt.rc": "build -c opt"}
    assert holds("//c:opt", flags, files) is is_opt


@pytest.mark.parametrize("word", ["'--copt=-DY=a b'", '--copt="-DY=a b"', "--copt=-DY=a\\ b"])
def test_quotes_hold_a_word_together(holds, word):
    assert holds("//c:spaced", "", {".bazelrc": f"build {word}"})


@pytest.mark.parametrize(
    ("text", "flags", "message"),
    [
        ("build:release -c opt", "--config=relase", "did you mean 'release'"),
        ("\nbuild --config=none", "", ".bazelrc:2:7: --config=none: no .bazelrc file defines"),
        ("build:a --config=b\nbuild:b --config=a", "--config=a", "cycle of configs: a -> b -> a"),
        ("build:a --//c:level=x", "--config=a", ".bazelrc:1:9: --//c:level=x: 'x' is not an"),
        ("build --//c:none=1", "", ".bazelrc:1:7: --//c:none=1: unknown flag"),
        ("build:a --config b\nbuild:b -c opt", "--config=a", "only as --config=NAME"),
        ("build -c opt\rbuild -c dbg", "", "end in CR alone"),
        ("import none.rc", "", ".bazelrc:1:8: cannot import 'none.rc'"),
        ("import .bazelrc", "", "cycle of imports"),
        ("build --copt=\u201c-DX\u201d", "", "curly quotes"),
        ("<<<<<<< HEAD\nbuild -c opt", "", "merge marker"),
        ("build -c opt".encode("utf-16"), "", "not UTF-8"),
    ],
)
def test_a_wrong_line_exits_2_and_is_named(ask, text, flags, message):
    result = ask(f"cquery //l:a {flags}", "", {".bazelrc": text})
    assert result.exit == 2
    assert message in result.err


def test_the_flags_of_the_query_are_read_too(ask):
    result = ask("cquery //l:a", "", {".bazelrc": "cquery --output=label_kind"})
    assert result.out == "filegroup rule //l:a\n"
