import pytest

from buildgraph.diagnostics import UsageError
from buildgraph.migrate.landing.owners import read_owners

GITLAB = "* @all\n[Docs][2] @writers\n*.md\nlib/api/ @api\n!/old.md\n^[docs]\n/a.md @ann\n"


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        (
            {".github/CODEOWNERS": "* @a\n*.h @b c@d.org # @not\n/free/\n", "CODEOWNERS": "* @z"},
            {"x.cc": "@a", "p/x.h": "@b c@d.org", "free/x.h": ""},
        ),
        (
            {"docs/CODEOWNERS": "lib/* @a\n/my\\ files/ @b\n"},
            {"lib/x": "@a", "lib/y/x": "", "p/lib/x": "", "my files/x": "@b", "lib/a b": "@a"},
        ),
        ({"CODEOWNERS": "# Owners\r*\t@a\rfiles  @b \r"}, {"my files/x": "@a", "files/x": "@b"}),
        (
            {".gitlab/CODEOWNERS": GITLAB},
            {
                "b.md": "@all @writers",
                "a.md": "@all @ann",
                "old.md": "@all",
                "p/lib/api/x": "@all @api",
            },
        ),
        (
            {
                "OWNERS": "top@x.org\n",
                "a/OWNERS": "set noparent\nann@x.org # lead\nper-file BUILD,*.bzl=file://b/OWNERS\n",
                "b/OWNERS": "bob@x.org\ninclude /b/OWNERS\n",
                "c/OWNERS": "reviewers:\n  - rex\napprovers:\n  - cy\n",
            },
            {"a/p/x": "ann@x.org", "a/BUILD": "bob@x.org", "c/x": "cy", "d/x": "top@x.org"},
        ),
    ],
)
def test_owners(make_workspace, files, expected):
    owners = read_owners(make_workspace(files))
    assert {path: " ".join(owners(path)) for path in expected} == expected


@pytest.mark.parametrize(
    ("path", "line"),
    [
        *(("CODEOWNERS", x) for x in ("/a/ team", "/a[ @b", "[Docs @b", "@a /b/", "!/a/", "@a")),
        *(("CODEOWNERS", x) for x in ("* @a, @b", "* @a,@b", "* a@b.org;c@d.org", "* @a/")),
        ("OWNERS", "not an owner"),
        ("OWNERS", "approvers: [a"),
    ],
)
def test_a_line_that_does_not_parse_is_named(make_workspace, path, line):
    with pytest.raises(UsageError, match=f"{path}:2: "):
        read_owners(make_workspace({path: f"# Owners\n{line}"}))("a/x")
