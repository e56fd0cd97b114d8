import pytest

FILES = {
    "a/BUILD": """
filegroup(name = "a", srcs = ["@far//x", "@far//x/y:z"], visibility = ["@far//v:__pkg__"])
filegroup(name = "b", srcs = ["@far//:top", "@farther//x"])
""",
}


@pytest.mark.parametrize(
    ("query", "labels"),
    [
        ("@far//...", ["@far//:top", "@far//x:x", "@far//x/y:z"]),
        ("@far//x:*", ["@far//x:x"]),
        ("//... ^ rdeps(//..., @far//x/...)", ["//a:a"]),
        ("@unused//...", []),
    ],
)
def test_a_wildcard_gives_the_labels_in_use(cli, query, labels):
    code, out, err = cli(["query", query], FILES)
    assert (code, out.split()) == (0, labels)
    assert "a wildcard gave only the labels in use" in err


def test_strict_queries_and_builds_want_the_whole_repository(cli):
    assert cli("--strict query @far//...", FILES)[0] == 1
    assert "cannot be listed" in cli("build @far//...")[2]
