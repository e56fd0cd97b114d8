"""What a command works with: the workspace, the user's place in it, and the two output streams."""

from __future__ import annotations

import os
import sys
from collections.abc import Iterable
from contextlib import AbstractContextManager, suppress
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, TextIO

from buildgraph.cli.progress import TerminalObserver
from buildgraph.cli.shared_options import SharedOptions
from buildgraph.diagnostics import BuildgraphError, Diagnostic, UsageError, some_of
from buildgraph.loading.labels import LabelError, path_fault
from buildgraph.loading.options import Options
from buildgraph.text.terminal import has_log_command, painted, printable, without_controls

if TYPE_CHECKING:
    from buildgraph.loading.workspace import Workspace

_MOST_GUESSES = 2


class Session:
    def __init__(self) -> None:
        self.shared = SharedOptions()
        self._opened: Workspace | None = None
        self._guesses_noted = False
        self.abridges = False
        """Whether a long list of errors is cut short. That of a query or a build is not."""

    @property
    def verbose(self) -> bool:
        return self.shared.verbose

    def most(self, usual: int) -> int:
        """How many entries of a list to show."""
        return sys.maxsize if self.verbose else usual

    @cached_property
    def directory(self) -> Path:
        """The folder that relative labels and paths start from."""
        try:
            directory = Path(*self.shared.directories).resolve()
        except FileNotFoundError:
            raise UsageError("the current folder no longer exists") from None
        if not directory.is_dir():
            raise UsageError(f"-C {Path(*self.shared.directories)}: there is no such folder")
        return directory

    @cached_property
    def root(self) -> Path:
        from buildgraph.loading.repositories.root import find_root

        root = find_root(self.directory)
        if root is None:
            raise UsageError(
                f"{self.directory} is not in a Bazel workspace: neither it nor a folder above it"
                " has a MODULE.bazel, REPO.bazel or WORKSPACE file. Name one with -C DIR,"
                " or make one to try with 'buildgraph sample DIR'."
            )
        return root

    @cached_property
    def options(self) -> Options:
        shared = self.shared
        return self._confinement_options._replace(
            repositories={
                name: self._repository(name, x) for name, x in shared.repositories.items()
            },
            deleted_packages=frozenset(map(_deleted_package, shared.deleted_packages)),
            bazel=shared.bazel,
            cache=shared.cache,
            jobs=shared.jobs,
            observer=self._observer,
        )

    @property
    def _confinement_options(self) -> Options:
        values = (
            word.partition("=")[2] if word[:2] == "--" else word for word in self.shared.words
        )
        named = frozenset(os.path.normpath(os.path.join(self.directory, x)) for x in values)
        return Options(allow_outside_files=self.shared.allow_outside_files, named_paths=named)

    def _repository(self, name: str, path: str) -> str:
        folder = self.directory / os.path.expanduser(path.replace("%workspace%", str(self.root)))
        if not folder.is_dir():
            raise UsageError(f"--override_repository {name}={path}: there is no such folder")
        return str(folder.resolve())

    @property
    def workspace(self) -> Workspace:
        if self._opened is None:
            from buildgraph.loading.workspace import Workspace
            from buildgraph.transaction.recovery import recover

            if outcome := recover(self.root):
                self.note(outcome)
            self._opened = Workspace(self.root, self.options)
            if unknown := self._opened.version.note:
                self.note(unknown)
        return self._opened

    def use(self, workspace: Workspace) -> None:
        """Go on with another view of the files, or with other settings."""
        self._opened = workspace

    @cached_property
    def package(self) -> str:
        """The id that the current folder has as a package, whether or not it is one."""
        return "//" + "/".join(self.directory.relative_to(self.root).parts)

    def label(self, text: str) -> str:
        """The canonical form of a label that the user typed, perhaps as a shell completed it."""
        spelling = text if text.endswith("//") else text.removesuffix("/")
        if spelling and not spelling.startswith(("//", "@", ":")):
            folder, colon, name = spelling.partition(":")
            path = self.path(folder)
            if path is None:
                raise UsageError(f"invalid label '{text}': it is outside the workspace")
            if colon or (not path_fault(path) and self.workspace.has_package("//" + path)):
                spelling = f"//{path}{colon}{name}"
            elif path and not path_fault(path):
                spelling = self.workspace.label_at(path, main_only=True) or spelling
        try:
            return self.workspace.parse_label(spelling, self.package)
        except LabelError as error:
            raise UsageError(str(error)) from None

    def path(self, text: str | os.PathLike[str]) -> str | None:
        """A path that the user typed, from the root of the workspace; None if it is outside."""
        path = Path(os.path.normpath(self.directory / text))
        if not path.is_relative_to(self.root):
            path = path.parent.resolve() / path.name
        if not path.is_relative_to(self.root):
            return None
        return "/".join(path.relative_to(self.root).parts)

    def read_text(self, path: str) -> str | None:
        if self._opened is not None:
            return self._opened.read_text(path)
        from buildgraph.loading.confinement import Confinement
        from buildgraph.loading.files import DiskFiles

        try:
            confinement = Confinement(self.root, self._confinement_options)
            return confinement.read_text(DiskFiles(self.root), path)
        except BuildgraphError:
            return None

    @property
    def color(self) -> bool:
        """Whether results may be coloured."""
        return self.colors(sys.stdout)

    def colors(self, stream: TextIO) -> bool:
        if self.shared.color != "auto":
            return self.shared.color == "yes"
        plain = os.environ.get("NO_COLOR") or os.environ.get("TERM") == "dumb"
        return not plain and stream.isatty()

    def out(self, text: str) -> None:
        """Write data to standard output, with no newline added. A program gets it exactly."""
        sys.stdout.write(without_controls(text) if sys.stdout.isatty() else text)

    def patch(self, patch: str) -> None:
        """It cannot be escaped, so GitHub is told to obey none of it, in lines that git skips."""
        if os.environ.get("GITHUB_ACTIONS") and has_log_command(patch):
            token = os.urandom(16).hex()
            patch = f"::stop-commands::{token}\n{patch}::{token}::\n"
        self.out(patch)

    def lines(self, lines: Iterable[str], *, exact: bool = False) -> None:
        """Write to standard output. Lines that are data are `exact`, though JSON need not be."""
        rest = iter(lines)
        while batch := list(islice(rest, 4096)):
            if exact:
                self.out("\n".join(batch) + "\n")
            else:
                sys.stdout.write("\n".join(map(printable, batch)) + "\n")

    def note(self, message: str | Diagnostic | BuildgraphError) -> None:
        """Write to standard error, and end the line."""
        if isinstance(message, BuildgraphError):
            parts = (text.partition("\n") for text in self._rendered(message.diagnostics))
            color = self.colors(sys.stderr)
            texts = [painted((a, "1;31"), (b + c, ""), color=color) for a, b, c in parts]
        else:
            texts = [message if isinstance(message, str) else message.render(self.read_text)]
        with suppress(OSError):  # Keeps the order where both streams go to one place.
            sys.stdout.flush()
        if "_observer" in vars(self):
            self._observer.erase()
        sys.stderr.write("".join(f"{printable(text)}\n" for text in texts))

    def _rendered(self, errors: list[Diagnostic]) -> list[str]:
        if self.verbose or not self.abridges:
            return [each.render(self.read_text) for each in errors]
        from buildgraph.cli import abridging

        return abridging.errors(errors, self.read_text)

    @cached_property
    def _observer(self) -> TerminalObserver:
        return TerminalObserver(self.note if self.verbose else None)

    def phase(self, name: str) -> AbstractContextManager[object]:
        return self._observer.phase(name)

    def progress(self) -> AbstractContextManager[object]:
        return self._observer.eager()

    def check_strict(self) -> None:
        """Call this before writing anything."""
        if self.shared.strict and self._opened and (guessed := self._opened.guessed_repositories):
            guesses = _describe_guesses(self._opened, guessed, sys.maxsize)
            raise BuildgraphError(f"--strict: {guesses}")

    def note_guesses(self, packages: Iterable[str] | None = None) -> None:
        """Once, for the packages that the answer rests on; by default, all that were read."""
        if self._guesses_noted or self._opened is None or self.shared.strict:
            return
        if guessed := self._opened.guesses_used_in(packages):
            self.note(f"note: {_describe_guesses(self._opened, guessed, self.most(_MOST_GUESSES))}")
        self._guesses_noted = True


def _describe_guesses(workspace: Workspace, repositories: set[str], most: int) -> str:
    guessed, read = sorted(repositories), workspace.read_text
    names = some_of([f"@{name}" for name in guessed], most)
    faults = (fault.render(read, excerpt=False) for fault in workspace.locks.faults(guessed))
    text = f"not on disk, so guessed at: {names} (see --override_repository)"
    return text + "".join(f"\n  {fault}" for fault in faults)


def _deleted_package(text: str) -> str:
    return text if "//" in text else "//" + text.rstrip("/")
