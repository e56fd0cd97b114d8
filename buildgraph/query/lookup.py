"""Finds the packages and targets that a query names, and keeps what goes wrong on the way."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING

from buildgraph.diagnostics import BuildgraphError, Diagnostic, Exit, Span, suggestion
from buildgraph.loading import model
from buildgraph.loading.labels import name_of, package_of, repository_of, shorten

if TYPE_CHECKING:
    from buildgraph.loading.workspace import Workspace

_MOST_SHOWN = 10


class QueryError(BuildgraphError):
    """A query that the workspace cannot answer."""

    exit_code = Exit.UNANSWERED


def abridged(errors: list[Diagnostic]) -> list[Diagnostic]:
    if more := len(errors[_MOST_SHOWN:]):
        return [*errors[:_MOST_SHOWN], Diagnostic(f"and {more} more; --keep_going lists them")]
    return errors


def first_of(users: Iterable[str]) -> str | None:
    """The user that the error about a missing label names, in whatever order they were met."""
    return min(users, key=lambda label: label.split(":"), default=None)


class Lookup:
    def __init__(
        self, workspace: Workspace, keep_going: bool = False, refuse_rejected: bool = False
    ) -> None:
        self.refuse_rejected = refuse_rejected
        self.workspace = workspace
        self._keep_going = keep_going
        self._errors: dict[tuple[Span | None, str], Diagnostic] = {}
        self._missing: dict[str, dict[str, model.Target]] = {}
        """The users of each missing label, by their own."""
        self._packages: dict[str, model.Package | None] = {}
        self._starlark_files: dict[str, model.SourceFile] = {}

    @property
    def errors(self) -> list[Diagnostic]:
        """In the order of their places, since sets are walked in no order."""
        # Spellings are slow to compare, so only a short list of errors has suggestions.
        hints = len(self._missing) <= _MOST_SHOWN
        missing = (
            self._missing_diagnostic(label, users, hints) for label, users in self._missing.items()
        )
        errors = [*self._errors.values(), *missing]
        return sorted(errors, key=lambda error: (error.span or (), error.message))

    def report(self, *errors: Diagnostic) -> None:
        for error in errors:
            self._errors.setdefault((error.span, error.message), error)

    def faults(self, package: model.Package) -> list[Diagnostic]:
        return package.errors + package.rejections if self.refuse_rejected else package.errors

    def check(self) -> None:
        """Raises what was reported, unless the query is to keep going."""
        if (self._errors or self._missing) and not self._keep_going:
            raise QueryError(*abridged(self.errors))

    def load(self, package_ids: Iterable[str]) -> None:
        """Loads packages together, which is quicker than one by one."""
        new = [each for each in set(package_ids) if each not in self._packages]
        if len(new) > 1:
            self.workspace.packages(sorted(filter(self.workspace.has_package, new)))

    def package(self, package_id: str) -> model.Package | None:
        """Reports nothing."""
        if package_id not in self._packages:
            exists = self.workspace.has_package(package_id)
            # The `build_file` of an absent repository is evaluated, but shows none of its files.
            is_absent = self.workspace.path_of(package_id) is None
            load = self.workspace.placeholder if is_absent else self.workspace.package
            self._packages[package_id] = load(package_id) if exists else None
        return self._packages[package_id]

    def peek(self, label: str) -> model.Target | None:
        """Reports nothing."""
        package = self.package(label.partition(":")[0])
        target = package.target(label) if package else None
        if target is None or type(target) is model.UnseenTarget:
            target = self._starlark_files.get(label, target)
        if target is None and not self.is_on_disk(label):
            return model.UnseenTarget(label)  # A stand-in shows only part of its repository.
        return target

    def find(self, label: str, user: model.Target | None = None) -> model.Target | None:
        """Reports a target that is missing, or whose package is broken."""
        target = self.peek(label)
        package = self._packages[label.partition(":")[0]]
        if package:
            self.report(*self.faults(package))
        if target is None and not (package and package.errors):
            self._missing.setdefault(label, {}).update({user.label: user} if user else {})
        return target

    def add_starlark_file(self, label: str) -> None:
        """A loaded file is a target for the query alone, as in Bazel."""
        path = self.workspace.path_of(label) or ""
        self._starlark_files[label] = model.SourceFile(label, Span(path, 0, 0))

    def is_on_disk(self, label_or_package: str) -> bool:
        repository = repository_of(label_or_package)
        return not repository or self.workspace.has_repository(repository)

    def no_such_package(self, package_id: str, hints: bool = True) -> str:
        top = package_id.partition("//")[0] + "//"
        hint = suggestion(package_id, self.workspace.package_ids(top)) if hints else ""
        return f"no such package '{package_id}'{hint}"

    def _missing_diagnostic(
        self, label: str, users: dict[str, model.Target], hints: bool
    ) -> Diagnostic:
        cause = self._absence(label, self.package(package_of(label)), hints)
        if (first := first_of(users)) is None:
            return Diagnostic(cause)
        return Diagnostic(f"{first} depends on {label}: {cause}", self._place(label, users[first]))

    def _place(self, label: str, user: model.Target) -> Span | None:
        """The label, if the call spells it. Tracing would find the others too, but is slow."""
        if user.span is None:
            return None
        path, start, end = user.span
        text = self.workspace.read_text(path) or ""
        spellings = (shorten(label, package_of(user.label)), shorten(label), label)
        for literal in (quote + each + quote for each in spellings for quote in "\"'"):
            if (found := text.find(literal, start, end)) >= 0:
                return Span(path, found, found + len(literal))
        return user.span

    def _absence(self, label: str, package: model.Package | None, hints: bool) -> str:
        if package is None:
            return self.no_such_package(package_of(label), hints)
        message = f"no such target '{label}'"
        if not hints:
            return message
        hint = suggestion(name_of(label), map(name_of, package.targets))
        if hint:
            return message + hint.replace("'", f"'{package.id}:", 1)
        if label == f"{package.id}:{package.id.rpartition('/')[2]}":
            return f"{message} ('{package.id}:all' names the rules of that package)"
        return f"{message}: {package.build_file} declares none, and no rule there names it"
