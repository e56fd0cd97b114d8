import pytest

FILES = {
    "net/io/BUILD": 'py_binary(name = "io", srcs = ["io.py", "pipe.py"])\nfilegroup(name = "f")\n',
    "net/io/io.py": "",
    "net/io/pipe.py": "",
    "WORKSPACE": 'workspace(name = "shop")\n',
}
TREE = "move //net/... //base/net/..."


@pytest.mark.parametrize(
    ("command", "before", "after"),
    [
        (
            TREE,
            "//net/io, //net/io:f and //net/io:all.",
            "//base/net/io, //base/net/io:f and //base/net/io:all.",
        ),
        (TREE, "@shop//net/...:all //network/...", "@shop//base/net/...:all //network/..."),
        (
            TREE,
            "\ufeff$ROOT/net/io/ and\r\n[x](../net/io/io.py)",
            "\ufeff$ROOT/base/net/io/ and\r\n[x](../base/net/io/io.py)",
        ),
        (
            TREE,
            "import net.io.pipe, //net/io/pipe.py",
            "import base.net.io.pipe, //base/net/io/pipe.py",
        ),
        (
            "move //net/io //net/io:main",
            "run //net/io; bazel-bin/net/io/io",
            "run //net/io:main; bazel-bin/net/io/main",
        ),
        ("move @shop//... @store//...", "@shop//net/io", "@store//net/io"),
        ("edit delete target=//net/io:f", "//net/io:f", "//net/io:f"),
    ],
)
def test_the_listed_lines_change(cli, root, command, before, after):
    files = {**FILES, "docs/a.md": before, "docs/b.txt": before}
    result = cli(f"{command} --mentions '*.md'", files)
    assert result.exit == 0, result.err
    assert (root / "docs/a.md").read_bytes().decode() == after
    assert (root / "docs/b.txt").read_bytes().decode() == before
    assert ("docs/a.md:1" in result.out) == (before == after)
    assert "docs/b.txt:1" in result.out


def test_a_file_that_moves_is_edited_in_its_new_place(cli, root):
    cli(f"{TREE} --mentions 'net/**/*.md'", {**FILES, "net/a.md": "//net/io"})
    assert (root / "base/net/a.md").read_text() == "//base/net/io"
    assert cli("undo").exit == 0
    assert (root / "net/a.md").read_text() == "//net/io"


def test_a_swap_takes_docs_along(cli, root):
    build = (
        'cc_library(name = "v1")\ncc_library(name = "v2")\ncc_library(name = "u", deps = [":v1"])'
    )
    files = {"a/BUILD": build, "a.md": "Use //a:v1, not //a:v10."}
    result = cli("migrate --from //a:v1 --to //a:v2 --mentions '*' --mentions x.sh", files)
    assert (root / "a.md").read_text() == "Use //a:v2, not //a:v10."
    assert "no file matches --mentions 'x.sh'" in result.out
