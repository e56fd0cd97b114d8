import pytest

from tests.query.workspace import FILES


@pytest.fixture
def query(cli):
    """Runs `query` on the workspace of `workspace.py`, with any more files."""

    def run(*arguments, files=None, cwd=None):
        return cli(["query", *arguments], FILES | (files or {}), cwd)

    return run
