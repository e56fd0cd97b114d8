import pytest

from buildgraph.loading.labels import folder_of, in_label_order, name_of, repository_of
from buildgraph.query.answer import QueryError, select
from buildgraph.query.patterns import expand, parse_pattern
from tests.query.cases import A_RULES, CASES, arguments_of
from tests.query.workspace import FILES


@pytest.mark.parametrize("case", CASES)
def test_answer(cli, case):
    done = cli(arguments_of(case), FILES)
    assert (done.exit, done.out.split()) == (0, CASES[case].split()), done.err


@pytest.mark.parametrize(
    ("folder", "pattern", "answer"),
    [
        ("a", ":z", "//a:z"),
        ("a", "z", "//a:z"),
        ("a", ":all", A_RULES),
        ("", "a-b/ + //java/x/ + a/sub/.../", "//a-b:a-b //a/sub:all //a/sub:other //java/x:x"),
        ("a", "sub/...", "//a/sub:all //a/sub:other"),
        ("a", "./sub/:other + ./z + ./:z", "//a:z //a/sub:other"),
        ("a/sub", "./...", "//a/sub:all //a/sub:other"),
        ("a", "sub:other", "//a/sub:other"),
        ("a/sub", "...", "//a/sub:all //a/sub:other"),
        ("a/sub", ":all", "//a/sub:all //a/sub:other"),
        ("a/dir", "x.sh", "//a:dir/x.sh"),
    ],
)
def test_relative_patterns_start_at_the_current_folder(query, folder, pattern, answer):
    assert query(pattern, cwd=folder).out.split() == answer.split()


@pytest.mark.parametrize(
    ("arguments", "answer"),
    [
        (["allrdeps(//a:z, 1)"], "//a:a //a:z //a/sub:all"),
        (["allrdeps(//a:z, 1)", "--universe_scope=//a/...,-//a/sub:all"], "//a:a //a:z"),
        (["allrdeps(//a:z) + //a:nickname", "--infer_universe_scope"], "//a:a //a:nickname //a:z"),
        (["rbuildfiles(defs/inner.bzl, a/BUILD, c/leaf.txt)"], "//a:BUILD //b:BUILD"),
        (["rbuildfiles(defs/inner.bzl, c/BUILD)", "--universe_scope=//a:z"], "//c:BUILD"),
    ],
)
def test_functions_of_a_universe(query, arguments, answer):
    assert query(*arguments).out.split() == answer.split()


def test_executables_are_no_tests(cli):
    build = "sh_binary(name = 'b')\nsh_test(name = 't')\nsh_library(name = 'l')"
    assert cli("query executables(:all)", {"BUILD": build}).out == "//:b\n"


@pytest.mark.parametrize(
    ("arguments", "answer"),
    [
        ("deps //a:z", "//a:z //c:leaf //c:leaf.txt //g:inner //g:outer"),
        ("deps //a:z //a-b --depth 1", "//a:z //a-b:a-b //c:leaf //defs:tool"),
        ("deps a-b/ --depth=0", "//a-b:a-b"),
        ("deps //java/...", "//java/x:x"),
        ("rdeps //defs:tool --depth 1", "//a-b:a-b //c:gen //defs:tool"),
        ("deps (//java/x)", "//java/x:x"),
    ],
)
def test_short_forms(query, arguments, answer):
    assert query(*arguments.split()).out.split() == answer.split()


def test_deps_of_nothing_is_the_whole_workspace(query):
    assert query("deps").out == query("deps(//...)", "--noimplicit_deps").out != ""


def test_targets_of_an_absent_repository_are_leaves_and_said_to_be(cli):
    files = {"BUILD": "filegroup(name = 'x', srcs = ['@far//lib'])"}
    done = cli("query deps :x --output=label_kind", files)
    assert done.out == "filegroup rule //:x\nunknown target @far//lib:lib\n"
    assert "dependencies of their targets are missing: @far" in done.err
    assert cli("query deps :x --strict")[:2] == (1, "")
    assert cli("query rdeps @far//lib").out == "//:x\n@far//lib:lib\n"
    assert "taken to exist, though they cannot be seen: @fra//:y" in cli("query @fra//:y").err


def test_what_bind_declares_is_unknown(cli):
    done = cli("query deps :x", {"BUILD": "filegroup(name = 'x', srcs = ['//external:zlib'])"})
    assert done[:2] == (0, "//:x\n//external:zlib\n")
    assert "missing: //external" in done.err
    assert cli("query //external:all").exit == 7


def test_rdeps_passes_through_a_stand_in(cli):
    files = {"BUILD": "platform(name = 'x', constraint_values = ['@platforms//os:linux'])"}
    assert "//:x" in cli("query rdeps @platforms//os", files).out.split()


def test_attr_says_when_it_cannot_try_every_combination(cli):
    selects = " + ".join(f"select({{':k{n}': ['-D{n}'], ':j{n}': []}})" for n in range(30))
    files = {"BUILD": f"cc_library(name = 'x', copts = {selects})"}
    assert cli(["query", "attr(copts, 'D29', :x)"], files) == (0, "//:x\n", "")
    assert "not each combination" in cli(["query", "attr(copts, 'D30', :x)"]).err


def test_selects_with_the_same_keys_take_the_same_branch(cli):
    build = "cc_library(name = 'x', copts = select({':a': ['1'], ':b': ['2']}) + S)"
    files = {"BUILD": "S = select({':b': ['4'], ':a': ['3']})\n" + build}
    assert cli(["query", "attr(copts, '1, 3', :x)"], files).out == "//:x\n"
    assert cli(["query", "attr(copts, '1, 4', :x)"]).out == ""


def test_a_query_of_thousands_of_operands(query):
    assert query(" + ".join(["//a"] * 5000)).out == "//a:a\n"


@pytest.mark.slow
@pytest.mark.parametrize(
    ("text", "output"),
    [
        ("deps(:n0)", "maxrank"),
        ("deps(:n0)", "graph"),
        ("rdeps(//..., :n50000)", "tree"),
        ("somepath(:n0, :n50000)", "label"),
    ],
)
def test_a_chain_of_50000_dependencies(cli, text, output):
    build = "[alias(name = 'n%d' % n, actual = ':n%d' % (n + 1)) for n in range(50000)]"
    done = cli(["query", text, "--output", output], {"BUILD": build + "\nfilegroup(name='n50000')"})
    assert done.exit == 0
    assert done.out.count("\n") > 50_000


def test_select_leaves_out_implicit_dependencies(make_workspace):
    workspace = make_workspace(FILES)
    assert select(workspace, "deps(:m_in, 1)", "//b") == ["//b:m_in", "//b:t", "@ext//e:e"]
    with pytest.raises(QueryError, match="no such target"):
        select(workspace, "//b:nothing")


def test_patterns_of_a_command_line(make_workspace):
    workspace = make_workspace(FILES)
    assert expand(workspace, ["sub/...", "-sub:other", ":z"], "//a") == ["//a:z", "//a/sub:all"]
    assert "//a:by_hand" not in expand(workspace, ["//a:all"], skip_manual=True)
    assert expand(workspace, ["//a:by_hand"], skip_manual=True) == ["//a:by_hand"]
    pattern = parse_pattern("//a/...", workspace)
    assert [pattern.matches(each) for each in ["//a/b:c", "//a-b:c"]] == [True, False]


def test_labels_are_ordered_by_repository_then_package_then_name():
    names = ["//", "//a", "//a-b", "//a/b", "//a.b", "@r//", "@r//a", "@r-x//a", "@r.x//"]
    labels = [f"{package}:{name}" for package in names for name in ["a", "a/b", "a-b", "B"]]
    expected = sorted(labels, key=lambda x: (repository_of(x), folder_of(x), name_of(x)))
    assert in_label_order(reversed(labels)) == expected
