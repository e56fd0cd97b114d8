"""`--split-by` and its companions: a change as patches or branches, with an index of them."""

from __future__ import annotations

import json
import re
import textwrap
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from buildgraph.cli import abridging
from buildgraph.cli.session import Session
from buildgraph.cli.split_options import Split, SplitBy
from buildgraph.diagnostics import BuildgraphError, UsageError, counted, encode, some_of
from buildgraph.migrate.landing.owners import PLACES, owners_to_show, read_owners
from buildgraph.migrate.landing.series import Part, Request, Series, split
from buildgraph.migrate.landing.uncommitted import uncommitted_inputs
from buildgraph.text.terminal import one_line
from buildgraph.transaction.git_refusals import git_refusals, ignored_by_git, inner_repositories
from buildgraph.transaction.mail import Commit, Mailer, branch_prefix, check_folder, write_folder

if TYPE_CHECKING:
    from buildgraph.edit.draft import Draft
    from buildgraph.migrate.engine import StepReport

INDEX_VERSION = 1
_ORDER = {
    "first": "It lands before the parts that follow it.",
    "independent": "It lands in any order with the other independent parts.",
    "last": "It lands after all the parts before it.",
}


class Landing:
    def __init__(self, session: Session, options: Split, *, dry_run: bool) -> None:
        """Judges the options at once, before any time is spent on the change."""
        self._session, self._options, self._dry_run = session, options, dry_run
        if options.out is not None and options.branches is not None:
            raise UsageError("give either --out or --branches")
        if options.max_files is not None and options.max_files < 1:
            raise UsageError("--max-files must be at least 1")
        self._folder = None if options.out is None else session.directory / options.out
        if self._folder:
            check_folder(self._folder)
        given = options.branches
        self._prefix = None if given is None else branch_prefix(session.root, given)
        by_owners = options.split_by is SplitBy.OWNERS
        workspace = session.workspace
        owners = read_owners(workspace) if by_owners else owners_to_show(workspace, session.note)
        self._request = Request(owners, by_owners, options.max_files)
        if by_owners and owners is None:
            raise UsageError(
                f"--split-by owners: there is no owners file: no {', '.join(PLACES)} or OWNERS;"
                " add one, or use --split-by folder"
            )
        self._series, self._commits, self._written = Series(), list[Commit](), False

    def run(
        self,
        draft: Draft,
        steps: Sequence[StepReport],
        description: str,
        *,
        labels_only: bool = False,
        force: bool = False,
    ) -> None:
        session, description = self._session, " ".join(description.split())
        ignored, notes = self._ask_git(draft, force=force)
        with session.progress(), session.phase("split"):
            request = self._request._replace(left_out=ignored)
            self._series = split(draft, steps, request, labels_only=labels_only)
        self._series.notes += notes
        self._commits = [self._commit(part, description) for part in self._series.parts]
        if self._dry_run or not (self._folder or self._prefix):
            return
        mailer = Mailer(session.root, self._commits)
        if self._folder:
            text = "".join(f"{one_line(x)}\n" for x in (description, *self._index_lines()))
            data = json.dumps({"version": INDEX_VERSION, **self.index()}, indent=2) + "\n"
            index = {"index.txt": encode(text), "index.json": encode(data)}
            write_folder(self._folder, mailer.patches() | index)
        elif self._prefix:
            mailer.make_branches(self._prefix)
        self._written = True

    def _ask_git(self, draft: Draft, *, force: bool) -> tuple[set[str], list[str]]:
        """The paths to leave out of the parts, and notes. Raises what an edit would be refused."""
        root, changes, notes = self._session.root, draft.changes(), []
        if problems := git_refusals(root, changes, force=force):
            raise BuildgraphError(*problems)
        ignored = ignored_by_git(root, changes)
        if inner := inner_repositories(root, {x.path for x in changes} - ignored):
            cause = "is a git submodule or repository, so no part can hold"
            raise BuildgraphError(
                *(f"{folder} {cause} {some_of(paths)}" for folder, paths in inner.items()),
                "leave it out with --scope (a move also needs --leave-alias), or do not split",
            )
        if staying := [x.path for x in changes if x.path in ignored and x.before is not None]:
            notes.append(f"left out, as git ignores them: {some_of(staying)}")
        if dirty := uncommitted_inputs(draft.original, draft.contents):
            if self._prefix:
                cause = f"{some_of(dirty)} must be committed first"
                raise BuildgraphError(f"--branches starts from HEAD, and {cause}")
            notes.append(f"the parts rest on uncommitted files: {some_of(dirty)}")
        return ignored, notes

    def _commit(self, part: Part, description: str) -> Commit:
        name, total = _shortened(part.name), len(self._series.parts)
        lines = [f"Part {part.number} of {total} of: buildgraph {description}", ""]
        lines += [_ORDER[part.role], f"Prerequisites: {_numbers(part)}"]
        lines += [f"Owners: {', '.join(part.owners)}"] if part.owners else []
        slug = re.sub(r"[^a-z0-9]+", "-", name.lower().removeprefix("the "))[:40].strip("-")
        start = _shortened(description)
        return Commit(
            f"{part.number:04}-{slug or 'part'}",
            f"{start[0].upper()}{start[1:]}: {name}",
            "\n".join(map(one_line, lines)),
            part.changes,
            [number - 1 for number in part.prerequisites],
        )

    def index(self) -> dict[str, object]:
        parts = [
            {
                "number": part.number,
                "role": part.role,
                "subject": commit.subject,
                "branch" if self._prefix else "patch": self._place(commit),
                "owners": part.owners,
                "files": part.files,
                "prerequisites": part.prerequisites,
                "tests": part.tests,
            }
            for part, commit in zip(self._series.parts, self._commits, strict=True)
        ]
        return {"parts": parts, "split_notes": self._series.notes}

    def _place(self, commit: Commit) -> str:
        return f"{self._prefix}{commit.name}" if self._prefix else f"{commit.name}.patch"

    def _index_lines(self) -> Iterator[str]:
        for part, commit in zip(self._series.parts, self._commits, strict=True):
            yield from ("", f"{self._place(commit)}: {part.name}")
            yield f"  owners: {', '.join(part.owners) or 'none'}"
            yield f"  prerequisites: {_numbers(part)}"
            for title, names in ("files", part.files), ("affected tests", part.tests):
                yield f"  {title}:{'' if names else ' none'}"
                yield from (f"    {name}" for name in names)

    def lines(self) -> Iterator[str]:
        places = list(map(self._place, self._commits))
        most = self._session.most(abridging.MOST)
        shown = places if len(places) <= most else places[: most - 1]
        for part, place in zip(self._series.parts, shown, strict=False):
            size = f"{counted(len(part.files), 'file')}, {counted(len(part.tests), 'test')}"
            after = f"; after {_numbers(part)}" if part.prerequisites else ""
            owners = f"; {', '.join(part.owners)}" if part.owners else ""
            yield f"  {place:{max(map(len, shown))}}  {size}{after}{owners}"
        if rest := len(places) - len(shown):
            yield f"  ... and {counted(rest, 'other part')}, which --verbose shows."
        yield from (f"  {note}" for note in abridging.sentences(self._series.notes, most))
        parts = counted(len(places), "part")
        if not self._written:
            yield f"Would make {parts}; --out DIR or --branches PREFIX writes them."
        elif self._prefix:
            yield f"Made a branch for each of {parts}. The work tree is unchanged."
        else:
            yield f"Wrote {parts} and an index to {self._options.out}. The work tree is unchanged."


def _shortened(text: str) -> str:
    return textwrap.shorten(one_line(text), 100, placeholder=" ...")


def _numbers(part: Part) -> str:
    """They always start at 1, and leave none out."""
    last = len(part.prerequisites)
    return {0: "none", 1: "part 1"}.get(last, f"parts 1 to {last}")
