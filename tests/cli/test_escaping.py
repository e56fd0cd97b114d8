"""What a workspace holds is shown as text, in every output, and is never obeyed."""

import json
import re
import shutil
import subprocess
from xml.etree import ElementTree

import pytest

from buildgraph.cli.session import Session
from buildgraph.text.terminal import painted, printable
from tests.support.git import commit

TEXT = "\x1b[2J\x9b\u202e\r<b>@all](x)`\n ::notice::x ##[error]y"
LITERAL = '"{}"'.format("".join(f"\\{byte:03o}" for byte in TEXT.encode()))
ODD_RULE = f"""
load("@absent//:rules.bzl", "rules")
getattr(rules, {LITERAL})(name = "odd", deps = [":gone"], **{{{LITERAL}: {LITERAL}}})
filegroup(name = "plain", srcs = [":odd"], tags = [{LITERAL}])
"""
OBEYED = re.compile(r"[\x1b\x9b\u202e\r]|^\s*::notice|##\[", re.MULTILINE)


@pytest.mark.parametrize(
    "command",
    [
        "query //...",
        "query //... --color=yes",
        "check",
        "check --color=yes",
        "check --fix --dry-run",
        *(f"check --output={output}" for output in ("json", "sarif", "github")),
        "move //:a //:b",
    ],
)
def test_the_message_of_fail(cli, command):
    done = cli(command, {"BUILD": f'filegroup(name = "a")\nfail({LITERAL})'})
    shown = re.sub(r"\x1b\[[\d;]+m", "", done.out + done.err)
    assert "notice" in shown
    assert not OBEYED.search(shown)


@pytest.mark.parametrize(
    "command",
    [
        *(f"query //... --output={output}" for output in ("label_kind", "location", "build")),
        *(f"query //... --output={output}" for output in ("tree", "xml")),
        "query //... --output=streamed_jsonproto",
        *(f"diff --output={output}" for output in ("text", "markdown", "json")),
    ],
)
def test_kinds_and_attributes(cli, root, command):
    commit(root, {"WORKSPACE": "", "BUILD": ""})
    done = cli(command, {"BUILD": ODD_RULE})
    assert "notice" in done.out
    assert not OBEYED.search(done.out + done.err)


def test_data_keeps_its_meaning(cli):
    files = {"BUILD": f'filegroup(name = "a\u202e##[b", tags = [{LITERAL}])'}
    assert cli("query //:all", files).out == "//:a\u202e##[b\n"
    rule = json.loads(cli("query //:all --output=streamed_jsonproto").out)["rule"]
    assert [TEXT] in [each.get("stringListValue") for each in rule["attribute"]]
    again = {"copy/BUILD": cli("query //:all --output=build").out}
    assert cli("query attr(tags,'notice',//copy:all)", again).out == "//copy:a\u202e##[b\n"
    xml = cli("query //:all --output=xml").out.replace("&#27;", "")  # The parser knows XML 1.0.
    assert ElementTree.fromstring(xml).find(".//list/string").get("value") == TEXT[1:]


def test_a_kind_is_no_markup(cli, root):
    commit(root, {"WORKSPACE": "", "BUILD": ""})
    markdown = cli("diff --output=markdown", {"BUILD": ODD_RULE}).out
    assert "<b>" not in re.sub(r"(?s)(`+).*?\1", "", markdown)
    if shutil.which("dot"):
        picture = ElementTree.fromstring(cli("query //... --output=svg").out)
        assert any("<b>" in title for each in picture.iter() for title in each.attrib.values())


def test_a_file_name(cli, root):
    commit(root, {"WORKSPACE": "", "BUILD": 'filegroup(name = "a")', ".bazelrc": "import \x1b[2J"})
    done = cli("affected --explain", {"\x1b[2J": "build -c opt"})
    assert "\\x1b[2J" in done.out


def test_a_patch_is_exact_and_github_is_told_to_obey_none_of_it(cli, root, monkeypatch):
    monkeypatch.setenv("GITHUB_ACTIONS", "true")
    build = 'filegroup(name = "a", tags = ["""\n::notice::x"""])\n'
    commit(root, {"WORKSPACE": "", "BUILD": build})
    patch = cli("move //:a //:b --dry-run").out
    first, *_, last = patch.splitlines()
    assert last == first.removeprefix("::stop-commands") + "::"
    subprocess.run(["git", "apply"], input=patch, text=True, cwd=root, check=True)
    assert (root / "BUILD").read_text() == build.replace('"a"', '"b"')


def test_escaping_keeps_columns_and_can_be_repeated():
    assert printable("    ::a::b();\r\n\tc") == "|   ::a::b();\r\n\tc"
    assert printable(printable(TEXT)) == printable(TEXT)
    assert not OBEYED.search(printable(painted(("#", ""), ("#[", ""), color=True)))


@pytest.mark.parametrize("command", ["query", "cquery"])
@pytest.mark.parametrize("line", ["common", "common:ci"])
@pytest.mark.parametrize("flag", ["output_file", "query_file"])
def test_a_bazelrc_names_no_file_to_write_or_to_quote(cli, root, command, line, flag):
    rc = f"{line} --{flag} notes.txt\ncommon:ci -k"
    files = {".bazelrc": rc, "notes.txt": "mine", "BUILD": 'filegroup(name = "a")'}
    done = cli(f"{command} //:a --config=ci", files)
    assert done.out.startswith("//:a")
    assert f"--{flag} counts only on the command line" in done.err
    assert (root / "notes.txt").read_text() == "mine"


@pytest.mark.parametrize(("is_terminal", "shown"), [(True, "+# \\x1b[2J\r\n"), (False, None)])
def test_data_is_exact_except_on_a_terminal(capsys, monkeypatch, is_terminal, shown):
    monkeypatch.setattr("sys.stdout.isatty", lambda: is_terminal)
    Session().patch(patch := "+# \x1b[2J\r\n")
    assert capsys.readouterr().out == (shown or patch)
