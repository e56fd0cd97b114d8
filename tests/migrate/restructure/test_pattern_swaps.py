import pytest

PUBLIC = 'package(default_visibility = ["//visibility:public"])\n'
OLD = PUBLIC + 'cc_library(name = "a", srcs = ["a.cc"], deps = [":b"])\ncc_library(name = "b")\n'
FILES = {
    "old/x/BUILD": OLD,
    "old/x/a.cc": "",
    "new/x/BUILD": PUBLIC + 'cc_library(name = "a")\n',
    "u/BUILD": 'cc_library(name = "u", deps = ["//old/x:a"], visibility = ["//old/x:__pkg__"])\n',
}


@pytest.mark.parametrize(
    "keys",
    [
        "from=//old/... to=//new/...",
        "from=//old/x:all to=//new/x:all",
        r"'pattern=//old/(.*)' 'to=//new/\1'",
    ],
)
def test_only_the_users_change(reshape, keys):
    reshape(f"replace_dep {keys}", FILES)
    assert reshape.text("u/BUILD") == FILES["u/BUILD"].replace("old/x:a", "new/x:a")
    assert reshape.text("old/x/BUILD") == OLD


def test_repositories_that_are_not_on_disk(cli, root):
    build = 'D = ["@{0}//a", "@{0}//b:c", "@older//a"]\ncc_library(name = "u", deps = D)\n'
    result = cli("migrate --from @old//... --to @new//...", {"u/BUILD": build.format("old")})
    assert (root / "u/BUILD").read_text() == build.format("new"), result.err


def test_a_label_without_a_counterpart_stops_all(reshape):
    files = {**FILES, "v/BUILD": 'cc_library(name = "v", deps = ["//old/x:b"])'}
    assert "//new/x:b does not exist" in reshape.refusal(
        "replace_dep from=//old/... to=//new/...", files
    )


@pytest.mark.parametrize(
    "keys",
    [
        "from=//old/... to=//new/x:a",
        "from=//old/x:a to=//new/...",
        "from=//old/... to=//new/... to=//b/...",
        "from=//old/... to=//old/...",
        "from=//a pattern=b to=//c",
        "'pattern=(' to=//c",
        r"'pattern=//old/(.*)' 'to=\1'",
        "to=//c",
    ],
)
def test_wrong_keys(reshape, keys):
    assert reshape.refusal(f"replace_dep {keys}", FILES, exit=2)
