"""Stops transactions at each system call that writes, and looks at what the next command leaves."""

import itertools
import subprocess
import sys
from pathlib import Path

import pytest

from buildgraph.transaction.commit import commit
from buildgraph.transaction.disk import TransactionError
from buildgraph.transaction.recovery import recover
from buildgraph.transaction.state import JOURNAL, state_folder
from buildgraph.transaction.undo import undo
from tests.support.faults import control_c, full_disk, kill, stop_at


def migration(folder, files):
    """A change of every kind, with so many edits and more: its action, and the old and new tree."""
    edited = [f"p{n % 5}/f{n}" for n in range(files - 6)]
    others = ["old/run", "old/deep/edited", "doomed", "x", "y"]
    folder.write(dict.fromkeys(edited, b"old text\n") | {path: path.encode() for path in others})
    (folder / "old/run").chmod(0o775)
    (folder / "x").chmod(0o600)
    (folder / "old/link").symlink_to("run")

    def migrate():
        changes = [folder.change(path, b"new text\n") for path in [*edited, "made/here"]]
        changes += folder.move("old/run", "new/run") + folder.move("old/link", "new/link")
        changes += folder.move("old/deep/edited", "new/deep/edited", b"more")
        commit(folder.root, [*changes, *folder.swap("x", "y"), folder.delete("doomed")], "m")

    old = folder.snapshot()
    migrate()
    new = folder.snapshot()
    undo(folder.root)
    return migrate, old, new


def check_each_step(folder, files, fault, **options):
    migrate, old, new = migration(folder, files)
    for step in itertools.count():
        if not stop_at(step, fault, migrate, **options):
            break
        recover(folder.root)
        tree = folder.snapshot()
        assert tree in (old, new), f"after step {step}"
        if tree == new:
            undo(folder.root)
    assert step > files
    assert folder.snapshot() == new


@pytest.mark.parametrize("fault", [kill, full_disk])
def test_the_tree_is_wholly_old_or_wholly_new(folder, fault):
    check_each_step(folder, 12, fault)


@pytest.mark.parametrize("fault", [full_disk, control_c])
def test_a_fault_that_also_stops_the_restoring(folder, fault):
    check_each_step(folder, 8, fault, lasting=True)


@pytest.mark.parametrize("fault", [full_disk, control_c])
def test_a_process_that_lives_restores_at_once(folder, fault):
    migrate, old, _ = migration(folder, 8)
    assert stop_at(3, fault, migrate, calls=["replace"])
    assert folder.snapshot() == old
    assert recover(folder.root) is None


def test_recovery_can_be_killed_at_each_step(folder):
    migrate, old, _ = migration(folder, 8)
    for step in itertools.count():
        assert stop_at(0, kill, migrate, calls=["rmdir"])
        killed = stop_at(step, kill, lambda: recover(folder.root))
        recover(folder.root)
        assert folder.snapshot() == old
        if not killed:
            break
    assert step > 8


def test_undo_can_be_killed_at_each_step(folder):
    migrate, old, new = migration(folder, 8)
    migrate()
    for step in itertools.count():
        if not stop_at(step, kill, lambda: undo(folder.root)):
            break
        recover(folder.root)
        assert folder.snapshot() in (old, new)
        if folder.snapshot() == old:
            migrate()
    assert folder.snapshot() == old


@pytest.fixture
def half_written(folder):
    """Killed with a and b migrated, and c and d not yet."""
    folder.write(dict.fromkeys("abcd", b"old"))
    changes = [folder.change(path, b"new") for path in "abcd"]
    assert stop_at(3, kill, lambda: commit(folder.root, changes, "m"), calls=["replace"])
    assert [(folder / path).read_bytes() for path in "abcd"] == [b"new", b"new", b"old", b"old"]
    return folder


@pytest.mark.parametrize(
    ("edits", "expected", "message"),
    [
        ({}, "old old old old", "interrupted while writing m: all files are as they were"),
        ({"c": b"mine"}, "old old mine old", "as they were"),
        ({"a": b"mine"}, "mine new new new", "kept the whole change, because a was edited"),
        ({"a": b"mine", "c": b"mine"}, "mine old mine old", "restored all files but a"),
        ({"a": b"mine", "b": b"old"}, "mine old old old", "restored all files but a"),
    ],
)
def test_recovery_never_overwrites_a_later_edit(half_written, edits, expected, message):
    half_written.write(edits)
    said = recover(half_written.root)
    assert message in said
    assert " ".join(path.read_text() for path in sorted(half_written.root.iterdir())) == expected
    if "originals" in said:
        assert Path(said.partition("originals are in ")[2], "a").read_bytes() == b"old"
    assert recover(half_written.root) is None


def test_a_kill_during_verification_restores(folder):
    folder.write({"a": b"1"})
    assert stop_at(-1, None, lambda: commit(folder.root, [folder.change("a", b"2")], "m", kill))
    assert "as they were" in recover(folder.root)
    assert (folder / "a").read_bytes() == b"1"


def test_another_command_leaves_a_live_verification_alone(folder):
    folder.write({"a": b"1"})
    program = f"import {recover.__module__} as m, sys; sys.exit(m.recover(sys.argv[1]))"
    command = [sys.executable, "-c", program, folder.root]
    commit(folder.root, [folder.change("a", b"2")], "m", lambda: subprocess.check_call(command))
    assert (folder / "a").read_bytes() == b"2"


@pytest.mark.parametrize("kept", [2, -1], ids=["in the list", "in the contents"])
def test_a_journal_that_is_cut_short_is_reported_once(half_written, kept):
    journal = Path(state_folder(half_written.root), JOURNAL)
    journal.write_bytes(journal.read_bytes()[:kept])
    with pytest.raises(TransactionError, match="journal cannot be read"):
        recover(half_written.root)
    assert recover(half_written.root) is None
