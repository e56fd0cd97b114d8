import pytest

from buildgraph.edit.attributes.facts import SELECT, facts_of
from buildgraph.loading.workspace import Workspace
from buildgraph.migrate.manual import example_text
from tests.support.migration import check_step
from tests.support.tree import read_tree, write_workspace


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


class Reshaper:
    """Runs `buildgraph edit`, twice, and answers questions about the result."""

    def __init__(self, cli, root):
        self._cli, self._root = cli, root

    def __call__(self, words, files=None):
        result = self._cli(f"edit {words}", files and _texts(files))
        assert result.exit == 0, result.err
        again = self._cli(f"edit {words} --check")
        assert again.exit == 0, again.out + again.err
        self.said = result.out + result.err
        return self

    def refusal(self, words, files, exit=1):
        write_workspace(self._root, _texts(files))
        before = read_tree(self._root)
        result = self._cli(f"edit {words}")
        assert (result.exit, read_tree(self._root)) == (exit, before), result.out + result.err
        return result.err

    def value(self, label, attribute="deps"):
        """Its entries, each with the condition that it has."""
        workspace = Workspace(self._root)
        facts = facts_of(workspace.target(workspace.parse_label(label)).value(attribute))
        entries = (x for x in facts if x.entry != SELECT)
        return sorted(f"{x.entry} if {x.condition}" if x.condition else x.entry for x in entries)

    def text(self, path):
        file = self._root / path
        return file.read_bytes().decode() if file.exists() else None


def _texts(files):
    return {path: example_text(text) for path, text in files.items()}


@pytest.fixture
def reshape(cli, root):
    return Reshaper(cli, root)
