"""Which files the recent commits have touched."""

from __future__ import annotations

import os
import re
from collections import defaultdict
from contextlib import suppress
from datetime import date, timedelta
from pathlib import Path
from typing import NamedTuple

from buildgraph.diagnostics import UsageError
from buildgraph.loading.git.command import Git, NoRepository, fields

USUAL_PERIOD = "90d"
_DAYS = {"d": 1, "w": 7, "m": 30, "y": 365}
_LOG = ("log", "--no-show-signature", "--no-color", "--no-relative", "--no-ext-diff")
_CHANGES = ("-z", "--topo-order", "--no-merges", "--root", "--name-status")


class History(NamedTuple):
    commits: dict[str, set[int]]
    """Numbered, by the present path of each file from the workspace's root."""
    total: int
    is_cut_short: bool
    """Whether a shallow clone lacks a part of the period."""
    last_day: str


def first_day(since: str) -> date:
    with suppress(ValueError, OverflowError):
        if period := re.fullmatch(r"(\d+)([dwmy])", since):
            day = date.today() - timedelta(int(period[1]) * _DAYS[period[2]])
        else:
            day = date.fromisoformat(since)
        return max(day, date(1970, 1, 3))  # git misreads a day before its epoch.
    raise UsageError(
        "--since takes a period such as 90d, 12w, 6m or 1y, or a day such as 2025-01-31;"
        f" not '{since}'"
    )


def read_history(root: Path, start: date) -> History:
    """Raises `UsageError` where there is none."""
    git = Git(root)
    last = git.run(*_LOG, "-1", "--format=%cs", "HEAD", "--")
    if last.returncode:
        raise UsageError("this repository has no commit yet")
    is_shallow = _is_shallow(git)
    period = f"--since={min(start, date(2099, 1, 1))} 00:00:00"
    words = iter(fields(_log(git, period)))
    commits: dict[str, set[int]] = defaultdict(set)
    present: dict[str, str] = {}
    count, is_cut_short, is_boundary = 0, False, False
    for word in map(str.strip, words):
        if word.startswith("/"):
            # The oldest commit of a shallow clone seems to add every file.
            is_boundary = is_shallow and word == "/"
            is_cut_short |= is_boundary
            count += not is_boundary
        elif word.startswith("R"):
            old, new = next(words), next(words)
            present[old] = present.get(new, new)
            if word != "R100":
                commits[present[old]].add(count)
        elif word and (path := next(words)) and not is_boundary:
            commits[present.get(path, path)].add(count)
    prefix = "".join(f"{part}/" for part in root.resolve().relative_to(git.top).parts)
    inside = {x[len(prefix) :]: found for x, found in commits.items() if x.startswith(prefix)}
    return History(inside, count, is_cut_short, os.fsdecode(last.stdout).strip())


def may_have_held(root: Path, paths: list[str], regex: str) -> bool:
    """Whether a commit's version of these files has a match, or the clone lacks too much to say."""
    try:
        git = Git(root)
    except UsageError as error:
        return not isinstance(error, NoRepository)
    if git.run("rev-parse", "--verify", "-q", "HEAD").returncode:
        return False
    if _is_shallow(git) or _is_partial(git):
        return True
    search = ("-1", "--format=%H", "--no-textconv", "--pickaxe-regex", f"-S{regex}", "HEAD", "--")
    done = git.run(*_LOG, *search, *(str(root.resolve() / path) for path in paths))
    return bool(done.returncode or done.stdout)


def _is_shallow(git: Git) -> bool:
    return git.output("rev-parse", "--is-shallow-repository").strip() == b"true"


def _is_partial(git: Git) -> bool:
    return git.run("config", "--get-regexp", r"\.(promisor|partialclone)$").returncode == 0


def _log(git: Git, period: str) -> bytes:
    """Git reads a file to see that it was renamed and edited. Where it lacks old files, as in a
    partial clone, which would fetch each, only exact renames are followed."""
    words = (*_CHANGES, period, "--format=/%P", "HEAD", "--")
    if not _is_partial(git) and (done := git.run(*_LOG, "-M", *words)).returncode == 0:
        return done.stdout
    return git.output(*_LOG, "-M100%", *words)
