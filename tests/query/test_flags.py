import pytest

IMPLICIT = "deps(//b:t, 1) ^ //defs:tool"


@pytest.mark.parametrize(
    ("flags", "is_shown"),
    [
        ("", True),
        ("--noimplicit_deps", False),
        ("--implicit_deps=false", False),
        ("--noimplicit_deps --implicit_deps", True),
        ("--nohost_deps", False),
        ("--noshow_progress --curses no --ui_event_filters=-info --lockfile_mode=off", True),
        ("--loading_phase_threads 4 --noinclude_aspects --proto:definition_stack=0", True),
    ],
)
def test_spellings(query, flags, is_shown):
    assert query(*flags.split(), IMPLICIT)[:2] == (0, "//defs:tool\n" * is_shown)


def test_the_words_of_a_query_are_joined(query):
    assert query("//b:all", "-", "//b:t").out == "//b:m_in\n"
    assert query("--", "//b:all", "-//b:t").out == "//b:m_in\n"


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("//a --package_path=/x", "--package_path is not supported"),
        ("//a --incompatible_disallow_empty_glob", "disallow_empty_glob is not supported"),
        ("//a --define=a=b", "use cquery"),
        ("//a --keep_gonig", "did you mean '--keep_going'"),
        ("//a --output=labels", "did you mean 'label'"),
        ("//a --output", "needs a value"),
        ("//a --keep_going=maybe", "true or false"),
        ("//a --nokeep_going=1", "takes no value"),
        ("//a --group-by package", "--group-by goes with"),
        ("//a --depth 1", "--depth goes with"),
        ("deps //a --depth -1", "whole number"),
        ("deps //a::b", "invalid label"),
        ("rdeps", "needs a target"),
        ("", "a query is missing"),
        ("//a --query_file=WORKSPACE", "not both"),
        ("deps --query_file=WORKSPACE", "not both"),
        ("--query_file=nothing", "--query_file=nothing: "),
        ("//a --config=nothing", "defines the config 'nothing'"),
    ],
)
def test_a_wrong_command_line(query, arguments, message):
    done = query(*arguments.split())
    assert done[:2] == (2, "")
    assert message in done.err


def test_bazelrc(query):
    lines = [
        "common --copt=-O2 --config=quiet --config=defined_at_home --of_a_later_bazel",
        "query:quiet --noimplicit_deps",
        "build --output=xml",
        "query:all --implicit_deps --deleted_packages=a/sub",
    ]
    assert query(IMPLICIT, files={".bazelrc": "\n".join(lines)}).out == ""
    assert query(IMPLICIT, "--config=all").out == "//defs:tool\n"
    assert query(IMPLICIT, "--config", "all", "--noimplicit_deps").out == ""
    assert query("//a/sub:all", "--config=all").exit == 7


def test_files_and_terminators(query, root):
    query("--query_file", "q", "--output_file=out", "--null", files={"q": "//a +\n//a:z\n"})
    assert (root / "out").read_text() == "//a:a\0//a:z\0"


def test_consistent_labels_are_spelt_as_under_bzlmod_or_without(query):
    arguments = ["//a + @ext//e", "--consistent_labels"]
    assert query(*arguments).out == "@//a:a\n@ext//e:e\n"
    assert query(*arguments, files={"MODULE.bazel": ""}).out == "@@//a:a\n@@ext//e:e\n"
