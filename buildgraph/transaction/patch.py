"""File changes as a unified diff that `git apply` and `patch -p1` accept, byte for byte."""

from __future__ import annotations

import base64
import hashlib
import io
import os
import stat
import string
import zlib
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import NamedTuple

from buildgraph.diagnostics import BuildgraphError, encode
from buildgraph.loading.files import OutsideContent
from buildgraph.loading.git.checkout import work_tree_of
from buildgraph.text.changes import FileChange, Held, bytes_of, head_of
from buildgraph.text.matching import LineMatcher
from buildgraph.transaction.disk import Content
from buildgraph.transaction.writes import new_target

_PLAIN, _PROGRAM, _LINK = b"100644", b"100755", b"120000"
_LENGTHS = encode(string.ascii_uppercase + string.ascii_lowercase)
"""Each line of a binary patch starts with the letter for its number of bytes."""


class _FileDiff(NamedTuple):
    old_path: str
    new_path: str
    before: Held
    after: Held
    mode: bytes = _PLAIN

    @property
    def needs_git_header(self) -> bool:
        """Plain headers can say no rename, no mode, nor that an empty file comes or goes."""
        return (
            self.mode != _PLAIN
            or self.old_path != self.new_path
            or not (head_of(self.before, 1) or head_of(self.after, 1))
        )


def unified_diff(
    changes: Iterable[FileChange],
    root: Path | None = None,
    context: int = 3,
    restored: Mapping[str, Content] = {},
    *,
    for_mail: bool = False,
) -> bytes:
    """The patch, in order of path. With `root`, an edit through a symlink names the real file.

    `restored` has the files that an undo brings back, which may be links or programs. `git am`
    drops the CR of a line end, so `for_mail` gives a file that has one as a binary patch.
    """
    diffs = sorted(set(_pair_moves(list(changes), root, restored)), key=lambda diff: diff.new_path)
    as_git = for_mail or any(diff.needs_git_header for diff in diffs)
    # `git apply` reads plain headers from the current folder, but its own from the top of the
    # repository, and passes over those that then lie outside the current folder.
    if as_git and root and (top := work_tree_of(root)):
        prefix = "".join(f"{part}/" for part in root.resolve().relative_to(top).parts)
        diffs = [
            _FileDiff(prefix + each.old_path, prefix + each.new_path, *each[2:]) for each in diffs
        ]
    lines: list[bytes] = []
    for diff in diffs:
        if as_git:
            lines += _git_header(diff)
        hunks = list(_hunks(diff, context)) if diff.before != diff.after else []
        is_binary = for_mail and any(line.endswith(b"\r\n") or b"\0" in line for line in hunks)
        lines += _binary(diff) if is_binary else hunks
    return b"".join(lines)


def _pair_moves(
    changes: list[FileChange], root: Path | None, restored: Mapping[str, Content]
) -> Iterator[_FileDiff]:
    deleted = {c.path: c.before for c in changes if c.after is None and c.before is not None}
    moved_to = {c.moved_from: c.path for c in changes if c.moved_from is not None}
    for path, before, after, moved_from, _ in changes:
        content = restored.get(path) if before is None else None
        if content and content.is_link:
            yield _FileDiff(path, path, None, content.data, _LINK)
        elif after is None or after == before:
            continue
        elif before is not None or moved_from is None or moved_from not in deleted:
            real = _behind_links(root, path) if root else path
            is_program = content and (content.access.mode or 0) & stat.S_IXUSR
            if root and moved_from and before is None:  # A forwarder has taken its old place.
                is_program = os.access(root / moved_from, os.X_OK)
            yield _FileDiff(real, real, before, after, _PROGRAM if is_program else _PLAIN)
        elif root and (root / moved_from).is_symlink():
            target = new_target(str(root), moved_from, path, moved_to)
            yield _FileDiff(path, path, None, target, _LINK)
            real = _behind_links(root, moved_from)
            if deleted[moved_from] != after and real not in moved_to:
                yield _FileDiff(real, real, deleted[moved_from], after)
        else:
            yield _FileDiff(moved_from, path, deleted.pop(moved_from), after)
    for path, before in deleted.items():
        if root and (root / path).is_symlink():
            yield _FileDiff(path, path, os.fsencode(os.readlink(root / path)), None, _LINK)
        else:
            yield _FileDiff(path, path, before, None)


def _behind_links(root: Path, path: str) -> str:
    real_root, real = Path(os.path.realpath(root)), Path(os.path.realpath(root / path))
    return real.relative_to(real_root).as_posix() if real.is_relative_to(real_root) else path


def _git_header(diff: _FileDiff) -> Iterator[bytes]:
    yield b"diff --git %s %s\n" % (_quote("a/" + diff.old_path), _quote("b/" + diff.new_path))
    if diff.before is None:
        yield b"new file mode %s\n" % diff.mode
    elif diff.after is None:
        yield b"deleted file mode %s\n" % diff.mode
    elif diff.old_path != diff.new_path:
        yield b"rename from %s\nrename to %s\n" % (_quote(diff.old_path), _quote(diff.new_path))


def _hunks(diff: _FileDiff, context: int) -> Iterator[bytes]:
    old_name = b"/dev/null" if diff.before is None else _file_name("a/" + diff.old_path)
    new_name = b"/dev/null" if diff.after is None else _file_name("b/" + diff.new_path)
    if any(type(bytes_of(each)) is OutsideContent for each in (diff.before, diff.after)):
        raise BuildgraphError(f"{diff.old_path}: no patch may quote a file outside the workspace")
    old, new = _lines(diff.before), _lines(diff.after)
    if old != new:
        yield b"--- %s\n+++ %s\n" % (old_name, new_name)
    for hunk in LineMatcher(old, new).get_grouped_opcodes(context):
        (_, old_start, _, new_start, _), (_, _, old_end, _, new_end) = hunk[0], hunk[-1]
        yield b"@@ -%s +%s @@\n" % (_range(old_start, old_end), _range(new_start, new_end))
        for tag, a, a_end, b, b_end in hunk:
            yield from _marked(b" " if tag == "equal" else b"-", old[a:a_end])
            yield from _marked(b"+", [] if tag == "equal" else new[b:b_end])


def _binary(diff: _FileDiff) -> Iterator[bytes]:
    old, new = bytes_of(diff.before), bytes_of(diff.after)
    blobs = (x if x is None else b"blob %d\0%s" % (len(x), x) for x in (old, new))
    names = (hashlib.sha1(x, usedforsecurity=False).hexdigest() if x else "0" * 40 for x in blobs)
    yield encode(f"index {'..'.join(names)}\nGIT binary patch\nliteral {len(new or b'')}\n")
    packed = zlib.compress(new or b"")
    for start in range(0, len(packed), len(_LENGTHS)):
        row = packed[start : start + len(_LENGTHS)]
        yield _LENGTHS[len(row) - 1 : len(row)] + base64.b85encode(row, pad=True) + b"\n"
    yield b"\n"


def _range(start: int, end: int) -> bytes:
    """An empty range is named after the line before it, and a length of 1 goes without saying."""
    return b"%d" % end if end - start == 1 else b"%d,%d" % (min(start + 1, end), end - start)


def _marked(mark: bytes, lines: list[bytes]) -> Iterator[bytes]:
    for line in lines:
        yield mark + (line if line.endswith(b"\n") else line + b"\n\\ No newline at end of file\n")


def _lines(held: Held) -> list[bytes]:
    """Only a line feed ends a line of a patch; `splitlines` would also split at a lone CR."""
    return io.BytesIO(bytes_of(held) or b"").readlines()


def _file_name(path: str) -> bytes:
    """A tab marks the end of a name that has spaces."""
    return _quote(path) + (b"\t" if " " in path else b"")


def _quote(path: str) -> bytes:
    """The name as git writes it: bare, or in quotes with octal escapes."""
    name = encode(path)
    escaped = b"".join(
        b"\\%03o" % byte if byte < 0x20 or byte in b'"\\\x7f' else bytes([byte]) for byte in name
    )
    return name if escaped == name else b'"' + escaped + b'"'
