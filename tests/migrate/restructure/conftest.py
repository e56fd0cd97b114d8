import pytest

from tests.support.migration import check_step


@pytest.fixture
def move(root):
    """`check_step` for one move, `"OLD NEW"`, for the keys of a move step, or for a file."""

    def run(names, before, after=None, keys="", **options):
        if "=" not in names:
            names = 'from = "{}"\nto = "{}"'.format(*names.split())
        text = names if "[[step]]" in names else f'op = "move"\n{keys}\n{names}\n'
        return check_step(root, text, before, after, **options)

    return run


@pytest.fixture
def swap_text(move):
    """A move that only replaces pieces of text, given as `{path: (old, new, ...)}`."""

    def run(names, before, edits, moved=None, **options):
        after = dict(before)
        for path, pieces in edits.items():
            for old, new in zip(pieces[::2], pieces[1::2], strict=True):
                assert old in after[path]
                after[path] = after[path].replace(old, new)
        arriving = {new: after[old] for old, new in (moved or {}).items()}
        return move(names, before, after | dict.fromkeys(moved or ()) | arriving, **options)

    return run
