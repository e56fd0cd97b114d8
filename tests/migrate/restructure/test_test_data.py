"""Moves of the files that tests open by their paths."""

LOAD = 'load("@io_bazel_rules_go//go:def.bzl", "go_test")\n'
TEST = 'func TestIn(t *testing.T) { t.Log("../data/in") }\n'
GO_TEST = LOAD + 'go_test(name = "t", srcs = ["t_test.go"], data = ["//data"])\n'
PUBLIC = 'package(default_visibility = ["//visibility:public"])\n'
FILES = {
    "data/BUILD": PUBLIC + 'filegroup(name = "data", srcs = glob(["in/**"]))\n',
    "data/in/a.txt": "",
    "data/in/b.txt": "",
    "t/BUILD": GO_TEST,
    "t/t_test.go": 'package t\n\nimport "testing"\n\n' + TEST,
}


def test_a_go_test_that_moves_keeps_the_way_to_its_data(reshape):
    reshape("move from=//t/... to=//deep/t/...", FILES)
    assert '"../../data/in"' in reshape.text("deep/t/t_test.go")


def test_a_go_test_follows_its_data(reshape):
    reshape("move from=//data/... to=//samples/...", FILES)
    assert '"../samples/in"' in reshape.text("t/t_test.go")


def test_a_bare_name_is_no_path_of_a_file_that_the_test_lacks(reshape):
    files = FILES | {
        "t/t_test.go": 'package t\n\nvar name = "c.txt"\n',
        "other/BUILD": 'filegroup(name = "other", srcs = ["c.txt"])\n',
        "other/c.txt": "",
    }
    reshape("move names.//data/...=//samples/... names.//other:c.txt=//other:d.txt", files)
    assert reshape.text("t/t_test.go") == files["t/t_test.go"]


def test_a_refusal_is_not_hidden_by_what_follows_from_it(reshape):
    files = FILES | {"t/t_test.go": 'package t\n\nvar name = "b.txt"\n', "data/in/a.md": ""}
    files["data/BUILD"] = PUBLIC + 'filegroup(name = "data", srcs = glob(["**/b.txt"]))\n'
    words = "move names.//data:in/a.md=//data:in/a.txt names.//data:in/b.txt=//data:out/b.txt"
    said = reshape.refusal(words, files)
    assert "cannot be made to follow" in said
    assert "data:in/a.txt" in said


def test_data_moves_into_the_folder_of_a_go_test_and_with_it(reshape):
    reshape("move from=//data/... to=//t/data/...", FILES)
    assert '"data/in"' in reshape.text("t/t_test.go")
    reshape("move from=//t/... to=//u/...")
    assert '"data/in"' in reshape.text("u/t_test.go")
