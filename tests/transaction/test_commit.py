import os
import threading

import pytest

from buildgraph.text.changes import FileChange
from buildgraph.transaction.commit import check_writable, commit, exclusive
from buildgraph.transaction.disk import TransactionError, Tree
from buildgraph.transaction.recovery import recover
from buildgraph.transaction.undo import undo


def refused(folder, changes, message):
    before = folder.snapshot()
    with pytest.raises(TransactionError, match=message):
        check_writable(folder.root, changes)
    with pytest.raises(TransactionError, match=message):
        commit(folder.root, changes, "m")
    assert folder.snapshot() == before


def test_edits_creates_moves_and_deletes_then_undoes(folder):
    folder.write({"BUILD": b"caf\xe9", "old/deep/run.sh": b"#!", "keep/a": b"", "keep/b": b""})
    (folder / "BUILD").chmod(0o664)
    (folder / "old/deep/run.sh").chmod(0o750)
    (folder / "old").chmod(0o700)
    before = folder.snapshot()
    changes = [folder.change("BUILD", b"\xff"), folder.change("keep/a", None)]
    changes += [folder.change("x/y/empty", b""), *folder.move("old/deep/run.sh", "new/run.sh")]
    commit(folder.root, changes, "m")

    paths = {path.relative_to(folder.root).as_posix() for path in folder.root.rglob("*")}
    assert paths == {"BUILD", "keep", "keep/b", "x", "x/y", "x/y/empty", "new", "new/run.sh"}
    assert (folder / "BUILD").read_bytes() == b"\xff"
    assert (folder / "BUILD").stat().st_mode & 0o777 == 0o664
    assert (folder / "new/run.sh").stat().st_mode & 0o777 == 0o750

    assert undo(folder.root).description == "m"
    assert folder.snapshot() == before
    assert undo(folder.root) is None


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can give a file away")
def test_the_owner_survives(folder):
    folder.write({"a": b"1"})
    os.chown(folder / "a", 1234, 5678)
    commit(folder.root, [folder.change("a", b"2")], "m")
    assert ((folder / "a").stat().st_uid, (folder / "a").stat().st_gid) == (1234, 5678)


def test_an_edit_goes_through_links_and_keeps_them(folder):
    folder.write({"real/BUILD": b"1"})
    (folder / "BUILD").symlink_to("real/BUILD")
    (folder / "alias").symlink_to("real")
    commit(folder.root, [folder.change(path, b"2") for path in ("BUILD", "alias/BUILD")], "m")
    assert (folder / "BUILD").is_symlink()
    assert (folder / "real/BUILD").read_bytes() == b"2"
    refused(folder, [folder.change("BUILD", b"3"), folder.change("alias/BUILD", b"4")], "two names")


def test_moved_links_still_lead_to_their_files(folder):
    folder.write({"p/moves.h": b"moves", "stays.h": b"stays"})
    (folder / "p/near.h").symlink_to("moves.h")
    (folder / "p/far.h").symlink_to("../stays.h")
    before = folder.snapshot()
    changes = folder.move("p/moves.h", "q/r/moves.h") + folder.move("p/near.h", "q/r/near.h")
    commit(folder.root, changes + folder.move("p/far.h", "q/r/far.h", b"edited"), "m")
    assert os.readlink(folder / "q/r/near.h") == "moves.h"
    assert os.readlink(folder / "q/r/far.h") == "../../stays.h"
    assert (folder / "stays.h").read_bytes() == b"edited"
    undo(folder.root)
    assert folder.snapshot() == before


def test_deleting_a_link_keeps_its_file(folder):
    folder.write({"real": b"1"})
    (folder / "link").symlink_to("real")
    commit(folder.root, [folder.change("link", None)], "m")
    assert os.listdir(folder.root) == ["real"]


@pytest.mark.parametrize("path", ["../out/f", "a/../../out/f", "file", "folder/f", "folder/new"])
def test_nothing_lands_outside_the_workspace(folder, path):
    folder.write({"../out/f": b"1", "a/b": b"1"})
    (folder / "file").symlink_to("../out/f")
    (folder / "folder").symlink_to("../out")
    refused(folder, [folder.change("a/b", b"2"), folder.change(path, b"2")], "the workspace")
    assert [file.read_bytes() for file in (folder / "../out").iterdir()] == [b"1"]


def test_absolute_paths_and_git_are_refused(folder, tmp_path):
    refused(folder, [FileChange(str(tmp_path / "f"), None, b"")], "inside the workspace")
    refused(folder, [FileChange(".git/config", None, b"")], "belongs to git")


def test_a_hard_link_from_outside_keeps_its_bytes(folder, tmp_path):
    folder.write({"a": b"1"})
    os.link(folder / "a", tmp_path / "outside")
    commit(folder.root, [folder.change("a", b"2")], "m")
    assert (tmp_path / "outside").read_bytes() == b"1"


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (FileChange("d/a", b"stale", b"2"), "d/a: has changed since it was read"),
        (FileChange("gone", b"1", b"2"), "gone: has changed since it was read"),
        (FileChange("d/a", None, b"2"), "d/a: already exists"),
        (FileChange("d", None, b"2"), "d: is not a regular file"),
        (FileChange("d/a/b", None, b"2"), "d/a/b: Not a directory"),
    ],
)
def test_a_file_that_is_not_as_it_was_read_stops_all(folder, change, message):
    folder.write({"d/a": b"1", "b": b"1"})
    refused(folder, [folder.change("b", b"2"), change], message)


@pytest.mark.parametrize(("path", "mode"), [("d/a", 0o444), ("d", 0o555)])
def test_read_only_is_refused_even_for_root(folder, path, mode):
    folder.write({"d/a": b"1", "b": b"1"})
    (folder / path).chmod(mode)
    refused(folder, [folder.change("b", b"2"), folder.change("d/a", b"2")], f"{path}: .*read-only")


def test_an_edit_during_the_write_is_kept(folder, monkeypatch):
    folder.write({"a": b"1", "b": b"1"})
    rename = Tree.rename

    def rename_while_the_user_saves(*arguments):
        (folder / "b").write_bytes(b"mine")
        rename(*arguments)

    monkeypatch.setattr(Tree, "rename", rename_while_the_user_saves)
    with pytest.raises(TransactionError, match="b: has changed since it was read"):
        commit(folder.root, [folder.change("a", b"2"), folder.change("b", b"2")], "m")
    assert {f.name: f.read_bytes() for f in folder.root.iterdir()} == {"a": b"1", "b": b"mine"}


def test_a_failed_verification_restores_all_and_keeps_the_earlier_undo(folder):
    folder.write({"a": b"1", "d/b": b"1"})
    commit(folder.root, [folder.change("a", b"2")], "first")
    before = folder.snapshot()

    def verify():
        assert recover(folder.root) is None
        assert sorted(os.listdir(folder.root)) == ["a", "e"]
        raise LookupError((folder / "a").read_text())

    with pytest.raises(LookupError, match="3"):
        commit(folder.root, [folder.change("a", b"3"), *folder.move("d/b", "e/b")], "m", verify)
    assert folder.snapshot() == before
    assert undo(folder.root).description == "first"


def test_undo_refuses_after_an_edit_but_not_after_a_chmod(folder):
    folder.write({"a": b"1", "b": b"1"})
    commit(folder.root, [folder.change("a", b"2"), folder.change("b", b"2")], "m")
    commit(folder.root, [folder.change("a", b"2")], "a second run")
    folder.write({"b": b"mine"})
    with pytest.raises(TransactionError, match="b: has changed since m"):
        undo(folder.root)
    folder.write({"b": b"2"})
    (folder / "b").chmod(0o755)
    assert [change.after for change in undo(folder.root, dry_run=True).changes] == [b"1", b"1"]
    assert (folder / "a").read_bytes() == b"2"
    undo(folder.root)
    assert ((folder / "b").read_bytes(), (folder / "b").stat().st_mode & 0o777) == (b"1", 0o755)


def test_two_migrations_take_turns(folder):
    folder.write({"a": b"0"})
    waiting = threading.Event()

    def append(digit):
        with exclusive(folder.root, tell=lambda message: waiting.set()):
            commit(folder.root, [folder.change("a", (folder / "a").read_bytes() + digit)], "m")

    second = threading.Thread(target=append, args=[b"2"])
    with exclusive(folder.root):
        second.start()
        assert waiting.wait(30)
        append(b"1")
    second.join()
    assert (folder / "a").read_bytes() == b"012"


def test_no_place_for_the_journal_is_a_clear_error(folder, monkeypatch):
    folder.write({"a": b"1"})
    monkeypatch.setenv("XDG_STATE_HOME", str(folder / "a"))
    assert recover(folder.root) is None
    with pytest.raises(TransactionError, match="XDG_STATE_HOME"):
        commit(folder.root, [folder.change("a", b"2")], "m")
    assert (folder / "a").read_bytes() == b"1"


def test_a_moved_file_is_renamed_and_neither_read_nor_copied(folder, tmp_path):
    folder.write({"old/big": b""})
    os.truncate(folder / "old/big", 1 << 40)  # A hole, which nothing could read to its end.
    inode = (folder / "old/big").stat().st_ino
    commit(folder.root, folder.move("old/big", "new/big"), "m")
    assert (folder / "new/big").stat().st_ino == inode
    assert sum(file.stat().st_size for file in (tmp_path / "state").rglob("*")) < 50_000
    undo(folder.root)
    assert (folder / "old/big").stat().st_ino == inode


def test_a_deleted_file_is_kept_for_one_undo_only(folder, tmp_path):
    def copies():
        return [file.read_bytes() for file in (tmp_path / "state").rglob("kept/*")]

    folder.write({"a": b"first", "b": b"second"})
    commit(folder.root, [folder.delete("a")], "m")
    commit(folder.root, [folder.delete("b")], "m")
    assert copies() == [b"second"]
    undo(folder.root)
    assert ((folder / "b").read_bytes(), copies()) == (b"second", [])


def test_an_unread_file_that_changes_before_the_write_stops_all(folder):
    folder.write({"a": b"1"})
    changes = [folder.delete("a")]
    folder.write({"a": b"more"})
    refused(folder, changes, "a: has changed since it was read")


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can give a file away")
def test_moved_folders_and_files_keep_their_modes_and_owners(folder):
    def access(path):
        status = (folder / path).stat()
        return status.st_mode, status.st_uid, status.st_gid

    folder.write({"a/in/same": b"1", "a/in/edited": b"1"})
    modes = {"a": 0o2750, "a/in": 0o700, "a/in/same": 0o640, "a/in/edited": 0o600}
    for path, mode in modes.items():
        os.chown(folder / path, 1234, 5678)
        (folder / path).chmod(mode)
    before = list(map(access, modes))
    changes = folder.move("a/in/same", "x/b/in/same")
    commit(folder.root, changes + folder.move("a/in/edited", "x/b/in/edited", b"2"), "m")
    assert [access("x/b" + path[1:]) for path in modes] == before
    assert access("x") == access("")
    undo(folder.root)
    assert list(map(access, modes)) == before


def test_extended_attributes_survive(folder):
    folder.write({"edited": b"1", "a/moved": b"1"})
    try:
        for path in ("edited", "a", "a/moved"):
            os.setxattr(folder / path, "user.mark", path.encode())
    except (OSError, AttributeError):
        pytest.skip("this file system has none")
    commit(
        folder.root, [folder.change("edited", b"2"), *folder.move("a/moved", "b/moved", b"2")], "m"
    )
    marks = [os.getxattr(folder / path, "user.mark") for path in ("edited", "b", "b/moved")]
    assert marks == [b"edited", b"a", b"a/moved"]
    commit(folder.root, [folder.change("b/moved", None)], "m")
    undo(folder.root)
    assert [os.getxattr(folder / path, "user.mark") for path in ("b", "b/moved")] == marks[1:]


def test_new_content_and_its_folders_are_fsynced_before_an_original_goes(folder, monkeypatch):
    folder.write({"edited": b"1", "old/moved": b"1"})
    synced, when_gone = set(), {}
    fsync, replace, unlink = os.fsync, os.replace, os.unlink

    def watching(call):
        def watched(*paths):
            when_gone.setdefault(str(paths[-1]), set(synced))
            call(*paths)

        return watched

    monkeypatch.setattr(os, "fsync", lambda file: (fsync(file), synced.add(os.fstat(file).st_ino)))
    monkeypatch.setattr(os, "replace", watching(replace))
    monkeypatch.setattr(os, "unlink", watching(unlink))
    changes = [folder.change("edited", b"2"), *folder.move("old/moved", "new/in/moved", b"2")]
    commit(folder.root, changes, "m")
    new = {
        (folder / path).stat().st_ino for path in ("", "edited", "new", "new/in", "new/in/moved")
    }
    assert new <= when_gone[str(folder / "edited")] <= when_gone[str(folder / "old/moved")]


@pytest.mark.skipif(not os.path.isdir("/proc/self/fd"), reason="open files are counted there")
def test_many_files_are_replaced_with_few_open_at_once_and_none_afterwards(root, monkeypatch):
    changes = [FileChange(f"{number}.txt", b"old", b"new") for number in range(450)]
    for change in changes:
        (root / change.path).write_bytes(b"old")
    counts, rename = [], Tree.rename

    def counting(*arguments):
        counts.append(len(os.listdir("/proc/self/fd")))
        rename(*arguments)

    monkeypatch.setattr(Tree, "rename", counting)
    before = len(os.listdir("/proc/self/fd"))
    commit(root, changes, "the edit")
    assert {path.read_bytes() for path in root.iterdir()} == {b"new"}
    assert max(counts) < before + 220
    assert len(os.listdir("/proc/self/fd")) <= before


@pytest.mark.skipif(not os.path.isdir("/proc/self/fd"), reason="open files are counted there")
def test_a_low_limit_on_open_files_stops_no_write(root):
    import resource

    changes = [FileChange(f"{number}.txt", b"old", b"new") for number in range(100)]
    for change in changes:
        (root / change.path).write_bytes(b"old")
    limits = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (len(os.listdir("/proc/self/fd")) + 40, limits[1]))
    try:
        commit(root, changes, "the edit")
    finally:
        resource.setrlimit(resource.RLIMIT_NOFILE, limits)
    assert {path.read_bytes() for path in root.iterdir()} == {b"new"}
