import random
import subprocess

import pytest

from buildgraph.text.changes import FileChange
from buildgraph.transaction.patch import unified_diff

LONG = b"".join(b"line %d\n" % n for n in range(30))
CHANGES = {
    "two hunks": [FileChange("a/BUILD", LONG, LONG.replace(b"e 2", b"e two"))],
    "CRLF and a lone CR": [FileChange("f", b"a\r\nb\rc\r\nd\n", b"a\r\nB\rc\r\nd\n")],
    "no last newline": [FileChange("f", b"a\nb", b"a\nc"), FileChange("g", b"a\nb", b"A\nb")],
    "a last newline appears": [FileChange("f", b"a", b"a\n")],
    "Latin-1 and a form feed": [FileChange("f", b"# caf\xe9\x0c\na\n", b"# caf\xe9\x0c\nb\n")],
    "odd names": [FileChange(p, b"a\n", b"b\n") for p in ("my dir/a b", 'q"\\\t x', "é")],
    "created and deleted": [FileChange("new/f", None, b"a\n"), FileChange("g h", b"a\n", None)],
    "emptied": [FileChange("f", b"a\n", b"")],
    "empty files": [FileChange("a b", None, b""), FileChange("g", b"", None)],
    "renamed": [
        FileChange("old dir/same", b"\0binary", None),
        FileChange("new dir/same", None, b"\0binary", "old dir/same"),
        FileChange("old/edited", LONG, None),
        FileChange('new/"edited"', None, LONG + b"more\n", "old/edited"),
        FileChange("user", b"old\n", b"new\n"),
    ],
}


def git_apply(folder, patch):
    subprocess.run(["git", "apply", "--whitespace=nowarn"], cwd=folder, input=patch, check=True)


@pytest.mark.parametrize("changes", CHANGES.values(), ids=CHANGES)
def test_git_applies_the_patch(tmp_path, changes):
    for change in changes:
        if change.before is not None:
            (tmp_path / change.path).parent.mkdir(exist_ok=True)
            (tmp_path / change.path).write_bytes(change.before)
    git_apply(tmp_path, unified_diff(changes))
    files = [path for path in tmp_path.rglob("*") if path.is_file()]
    assert {path.relative_to(tmp_path).as_posix(): path.read_bytes() for path in files} == {
        change.path: change.after for change in changes if change.after is not None
    }


def test_a_workspace_inside_a_repository_and_an_edit_through_a_link(tmp_path):
    subprocess.run(["git", "init", "-q", tmp_path], check=True)
    root = tmp_path / "workspace"
    root.mkdir()
    (root / "real").write_bytes(b"a\n")
    (root / "BUILD").symlink_to("real")
    git_apply(root, unified_diff([FileChange("BUILD", b"a\n", b"b\n")], root))
    assert (root / "BUILD").is_symlink()
    assert (root / "real").read_bytes() == b"b\n"


@pytest.mark.parametrize("kinds", [2, 50, 10**6])
def test_long_files_with_lines_that_come_go_and_move(tmp_path, kinds):
    rng = random.Random(kinds)
    old = [b"%d\n" % rng.randrange(kinds) for _ in range(3000)]
    new = list(old)
    for _ in range(100):
        line = new.pop(rng.randrange(len(new)))
        new.insert(rng.randrange(len(new)), rng.choice([line, b"new\n", b"two\nlines\n"]))
    (tmp_path / "f").write_bytes(b"".join(old))
    git_apply(tmp_path, unified_diff([FileChange("f", b"".join(old), b"".join(new))]))
    assert (tmp_path / "f").read_bytes() == b"".join(new)


def test_a_change_in_each_of_many_rules_shows_no_other_line():
    before = b"".join(b"r(\n    name = 'r%d',\n    old,\n)\n\n" % n for n in range(5000))
    patch = unified_diff([FileChange("BUILD", before, before.replace(b"old", b"new"))])
    changed = [line for line in patch.splitlines()[3:] if not line.startswith(b" ")]
    assert changed == [b"-    old,", b"+    new,"] * 5000


def test_an_unchanged_file_is_left_out():
    assert unified_diff([FileChange("f", b"a", b"a"), FileChange("g", None, None)]) == b""


@pytest.mark.parametrize("real", ["old/real", "stays/real"])
@pytest.mark.parametrize("after", [b"a\n", b"b\n"])
def test_a_moved_link_leads_to_its_file(tmp_path, real, after):
    for name in ("old", "stays"):
        (tmp_path / name).mkdir()
    (tmp_path / real).write_bytes(b"a\n")
    (tmp_path / "old/link").symlink_to(f"../{real}")
    changes = []
    for path in {"old/link", real} - {"stays/real"}:
        new = path.replace("old", "new/in")
        changes += [FileChange(path, b"a\n", None), FileChange(new, None, after, path)]
    git_apply(tmp_path, unified_diff(changes, tmp_path))
    link = tmp_path / "new/in/link"
    assert str(link.readlink()) == ("real" if real == "old/real" else "../../stays/real")
    assert (link.read_bytes(), (tmp_path / "old").exists()) == (after, False)


def test_the_patch_of_an_undo_brings_back_links_and_programs(cli, root):
    step = '[[step]]\nop = "delete"\nfile = "a/{}"\n'
    steps = step.format("link") + step.format("run")
    cli("check", {"WORKSPACE": "", "a/BUILD": "", "a/run": "#!", "drop.toml": steps})
    (root / "a/run").chmod(0o755)
    (root / "a/link").symlink_to("../WORKSPACE")
    assert cli("migrate drop.toml").exit == 0
    git_apply(root, cli("undo --dry-run").out.encode())
    assert str((root / "a/link").readlink()) == "../WORKSPACE"
    assert (root / "a/run").stat().st_mode & 0o100
