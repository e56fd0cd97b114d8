import subprocess
import sys

import pytest

BROKEN = {"bad/BUILD": "filegroup(name = 'before')\nfail('no')\nfilegroup(name = 'after')\n"}
DANGLING = {"d/BUILD": "\nfilegroup(name = 'd', srcs = ['//c:laef', '//nowhere:x', '//c:on'])"}


@pytest.mark.parametrize(
    ("text", "column", "cause"),
    [
        ("", 1, "empty"),
        ("deps(//a", 9, "')' is missing"),
        ("deps(//a))", 10, "unexpected ')'"),
        ("//a +", 6, "ends too soon"),
        ("//a //b", 5, "an operator"),
        ("dpes(//a)", 1, "did you mean 'deps'"),
        ("rdeps(//a)", 1, "rdeps(targets, targets[, number]) is given 1 argument"),
        ("deps(//a, 1, 2)", 1, "3 arguments"),
        ("deps(//a, two)", 11, "whole number"),
        ("deps(//a, -1)", 11, "unexpected '-'"),
        ("kind(a + b, //a)", 6, "quotes"),
        ("kind(^cc, //a)", 6, "needs quotes"),
        ("kind(a|b, //a)", 7, "needs quotes"),
        ("kind('*', //a)", 7, "invalid regular expression"),
        ("filter('[a-z&&[^b]]', //a)", 9, "not supported"),
        ("filter('a, //a)", 8, "never closed"),
        ("set(//a, //b)", 8, "not commas"),
        ("let x = //a", 12, "lacks its 'in'"),
        ("let 1 = //a in //a", 5, "name of a variable"),
        ("(let xs = //a in $xs) + $xs", 25, "no 'let' defines $xs"),
        ("//a + //a::b", 7, "may not contain ':'"),
        ("//a/...:b", 1, "only :all or :*"),
        ("deps(../b)", 6, "'..'"),
        ("*", 1, "':*'"),
        ("deps(" * 300 + "//a" + ")" * 300, 1006, "nests"),
    ],
)
def test_a_wrong_query_points_at_its_column(query, text, column, cause):
    done = query(text)
    assert done[:2] == (2, "")
    first, shown, carets = done.err.splitlines()
    assert first.startswith(f"query, column {column}: ")
    assert cause in first
    assert shown[carets.index("^") :][:3] == text[column - 1 :][:3]


def test_a_query_of_several_lines_is_placed_by_line(query):
    done = query("--query_file=q.txt", files={"q.txt": "//a\n  + dep(//a)\n"})
    assert done.err.startswith("query, line 2, column 5: unknown function")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("//c:laef", "no such target '//c:laef' (did you mean '//c:leaf'?)"),
        ("//c", "'//c:all' names the rules"),
        ("c/all", "no such target '//c:all'"),
        ("//c:unheard_of", "c/BUILD declares none"),
        ("//defz:all", "no such package '//defz' (did you mean '//defs'?)"),
        ("//defz/...", "no targets found beneath '//defz' (did you mean '//defs'?)"),
        ("@ext//e:nothing", "no such target"),
        ("some(set())", "no target to choose"),
    ],
)
def test_what_is_not_there_exits_7(query, text, message):
    done = query(text)
    assert done[:2] == (7, "")
    assert message in done.err


@pytest.mark.parametrize("text", ["//...", "//bad:all", "//bad:before", "//bad/...:*"])
def test_a_broken_package(query, text):
    done = query(text, files=BROKEN)
    assert done[:2] == (7, "")
    assert done.err.startswith("bad/BUILD:2:")
    done = query(text, "--keep_going")
    assert done.exit == 3
    assert "//bad:before\n" in done.out
    assert done.err.count("bad/BUILD:2:") == 1


def test_a_broken_package_stops_no_query_that_stays_clear_of_it(query):
    assert query("deps(//a)", files=BROKEN).exit == 0


@pytest.mark.parametrize("text", ["deps(//d)", "rdeps(//..., //c:on)", "labels(srcs, //d)"])
def test_a_missing_dependency_is_reported_at_its_user(query, text):
    done = query(text, files=DANGLING)
    assert done[:2] == (7, "")
    assert "d/BUILD:2:31: //d:d depends on //c:laef: no such target" in done.err
    assert "d/BUILD:2:43: //d:d depends on //nowhere:x: no such package" in done.err
    done = query(text, "-k")
    assert done.exit == 3
    assert "//c:on\n" in done.out
    assert "laef" not in done.out


def test_a_missing_dependency_beyond_the_depth_is_no_error(query):
    assert query("deps(//d, 0)", files=DANGLING)[:2] == (0, "//d:d\n")


def test_strict_test_suite(query):
    files = {"s/BUILD": "test_suite(name = 's', tests = ['//a:a', '//a:long', ':s'])"}
    assert query("tests(//s)", files=files)[:2] == (0, "//a:long\n")
    assert query("tests(//s)", "--strict_test_suite").exit == 7


def test_a_reader_that_stops_early_ends_it_quietly(cli, root):
    cli("query :all", {"BUILD": "[filegroup(name = 'x' * 80 + str(n)) for n in range(5000)]"})
    command = [sys.executable, "-m", "buildgraph", "-C", root, "query", ":all"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        assert process.stdout.readline().startswith(b"//:x")
        process.stdout.close()
        assert process.stderr.read() == b""


def test_a_label_twice_in_a_list_breaks_its_package_as_in_bazel(query):
    files = {"twice/BUILD": "filegroup(name = 'x', srcs = ['a', ':a'])"}
    assert query("//twice:x", files=files)[:2] == (7, "")
    assert query("filter(twice, //...)", "-k")[:2] == (3, "//twice:x\n")


def test_a_missing_dependency_is_reported_once_for_all_its_users(query):
    files = {"d/BUILD": "[filegroup(name = name, srcs = ['//c:gone']) for name in 'xyz'.elems()]"}
    done = query("deps(//d:all)", "-k", files=files)
    assert "//d:x depends on //c:gone" in done.err
    assert "passed over 1 error." in done.err
