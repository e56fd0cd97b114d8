"""One step from the command line."""

import pytest

from buildgraph.cli.completion import offers
from buildgraph.migrate.step import step_ops
from buildgraph.migrate.words import parse_words

FILES = {"a/BUILD": 'cc_library(name = "a")\n'}


def test_a_step_runs_with_the_options_of_migrate(cli, root):
    line = "edit add_value attr=tags value=manual where=//a"
    assert cli(f"{line} --check", FILES).exit == 1
    assert 'tags = ["manual"]' in cli(f"{line} --dry-run").out
    assert (root / "a/BUILD").read_text() == FILES["a/BUILD"]
    assert cli(line).exit == 0
    assert cli(f"{line} --check").exit == 0
    assert line in cli("undo").out


@pytest.mark.parametrize(
    ("words", "value"),
    [
        (["value=-DA=1"], "-DA=1"),
        (["value=1"], 1),
        (["value=1.10"], "1.10"),
        (["value=0x10"], "0x10"),
        (["value=1 # one"], "1 # one"),
        (['value="1"'], "1"),
        (["value="], ""),
        (["value=true"], True),
        (["value=False"], False),
        (["value=a", "value=1"], ["a", "1"]),
        (['value=["a"]'], ["a"]),
        (["value=[]"], []),
        (["value.A.b=x", "value.C=y"], {"A.b": "x", "C": "y"}),
        (['value={A = "x"}'], {"A": "x"}),
    ],
)
def test_a_value_is_read_as_its_key_takes_it(words, value):
    (step,) = parse_words("set_attr", ["attr=x", *words]).steps
    assert (step.value, type(step.value)) == (value, type(value))


def test_text_stays_text_and_one_word_makes_a_list():
    assert parse_words("replace_value", ["attr=x", 'from="a"', "to=1"]).steps[0].old == '"a"'
    assert parse_words("remove_load", ["file=//a:b.bzl", "symbols=x"]).steps[0].symbols == ["x"]


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("add_dp", "unknown step 'add_dp' (did you mean 'add_dep'?)"),
        ("add_dp --help", "unknown step 'add_dp'"),
        ("add_dep //a", "expected KEY=VALUE, and got '//a'"),
        ("add_dep lable=//a", "unknown key 'lable' (did you mean 'label'?)"),
        ("add_dep", "the key 'label' is missing"),
        ("add_dep label=//a label=//b", "'label' (string) is given more than once"),
        ("add_dep label=a", "add_dep: 'label': the label 'a' must start with"),
        ("remove_attr attr=x package=yes", "'package' (boolean) cannot be 'yes'"),
        ("""set_attr attr=x 'value=["a"'""", "not valid TOML"),
        ("set_attr attr=x value=a value.b=c", "both whole and by its entries"),
    ],
)
def test_wrong_words_are_named(cli, words, message):
    result = cli(f"edit {words}", FILES)
    assert result.exit == 2
    assert message in result.err


def test_help_comes_from_the_steps(cli):
    overview = cli("edit --help", FILES).out
    assert all(f" {op} " in overview for op in step_ops())
    text = " ".join(cli("edit move --help").out.split())
    assert "from (string) A label, a tree" in text
    assert "--dry-run" in text


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("add_d", ["add_dep"]),
        ("add_dep ", ["label=", "attr=", "branch=", "where="]),
        ("--scope //a add_dep la", ["label="]),
        ("add_dep label=//a:", ["label=//a:a", "label=//a:all"]),
        ("move leave_alias=t", ["leave_alias=true"]),
    ],
)
def test_completion(make_workspace, root, monkeypatch, line, expected):
    make_workspace(FILES)
    monkeypatch.chdir(root)
    assert offers(f"buildgraph edit {line}") == expected
