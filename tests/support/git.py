"""A git repository for a test, whatever the user's own settings are."""

import os
import subprocess

from tests.support.tree import write_tree

GIT_ENVIRONMENT = {"GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1"} | {
    f"GIT_{role}_{key}": value
    for role in ("AUTHOR", "COMMITTER")
    for key, value in {"NAME": "Test", "EMAIL": "test@example.invalid"}.items()
}


def git(folder, *arguments, check=True):
    command = ["git", *map(str, arguments)]
    environment = os.environ | GIT_ENVIRONMENT
    done = subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True)
    assert not (check and done.returncode), done.stdout + done.stderr
    return done


def change(folder, files):
    """Write files, and delete those whose content is None."""
    write_tree(folder, {path: text for path, text in files.items() if text is not None})
    for path in (path for path, text in files.items() if text is None):
        (folder / path).unlink()


def commit(folder, files):
    if not (folder / ".git").exists():
        git(folder, "init", "-q", "-b", "main")
    change(folder, files)
    git(folder, "add", "-A")
    git(folder, "commit", "-q", "--allow-empty", "-m", "Change")
