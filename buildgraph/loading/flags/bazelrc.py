"""Reads .bazelrc files into words, as Bazel's client does."""

from __future__ import annotations

import os
import posixpath
import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator
from itertools import accumulate
from typing import NamedTuple

from buildgraph.diagnostics import Diagnostic, Note, Span, UsageError, file_text, suggestion
from buildgraph.loading.files import Files
from buildgraph.loading.releases.version import Version

WORKSPACE_RC = ".bazelrc"
MAX_IMPORTS = 10_000
_CONDITIONAL = "try-import-if-bazel-version"

_COMMANDS = """always analyze-profile aquery build canonicalize-flags clean common config coverage
    cquery dump fetch help info license mobile-install mod print_action query run shutdown startup
    sync test vendor version""".split()  # noqa: SIM905

_continuation = re.compile(r"\\\r?\n")
_token = re.compile(
    r"""(?P<end> \n )
      | \# [^\n]*
      | (?P<word> (?> [^ \t\r\n'"\\\#] | \\[^\n]?
                    | ' (?> [^'\\\n] | \\[^\n]? )*+ '?
                    | " (?> [^"\\\n] | \\[^\n]? )*+ "? )++ )
    """,
    re.VERBOSE,
)
_quoting = re.compile(r"""\\(.?)|(['"])((?>\\.?|(?!\2).)*+)\2?""", re.DOTALL)
_escape = re.compile(r"\\(.?)", re.DOTALL)
_piece = re.compile(r"\\\r?\n|\\(?>\\\r?\n)*+.|.", re.DOTALL)
_merge_marker = re.compile(r"^(?:<{7}|>{7}|\|{7})(?: .*)?\r?$|^={7}\r?$", re.MULTILINE)


class Word(NamedTuple):
    text: str
    span: Span | None = None
    """None for a word of the command line."""


class Bazelrc:
    """The lines of some .bazelrc files and of those that they import."""

    def __init__(
        self,
        files: Files,
        paths: Iterable[str],
        version: Version | None = None,
        *,
        missing_ok: bool = False,
    ) -> None:
        """Without a version, the imports for every version are read."""
        self._version = version
        self.sections: dict[str, list[Word]] = {}
        """The words of all the lines that start alike, such as `build` or `build:release`."""
        self.notes: list[Diagnostic] = []
        self.imports: list[Word] = []
        """The paths on `import` and `try-import` lines."""
        self.importers: dict[str, str] = {}
        """Each file that is read, or would be if it existed, with the one that first names it."""
        self._files = files
        self._missing_ok = missing_ok
        self._texts: dict[str, str] = {}
        for path in paths:
            self.importers.setdefault(path, path)
            if (data := files.read(path)) is not None:
                self._read(path, data)

    def configs(self, commands: Iterable[str]) -> list[str]:
        """The names that `--config` takes, for a command that reads the lines of these."""
        split = (section.partition(":") for section in self.sections)
        return list(dict.fromkeys(name for first, _, name in split if name and first in commands))

    def locate(self, word: Word, start: int, end: int) -> tuple[Span, str]:
        """Where a part of a word is written, and the quotes that open or close within it."""
        assert word.span
        kept: list[tuple[int, int]] = []
        quote, quotes = "", ""
        for piece in _piece.finditer(self._texts[word.span.path], *word.span[1:]):
            if piece[0] == quote or (not quote and piece[0] in ("'", '"')):
                quote = "" if quote else piece[0]
                quotes += piece[0] if start < len(kept) < end else ""
            elif not _continuation.fullmatch(piece[0]):
                kept.append(piece.span())
        return Span(word.span.path, kept[start][0], kept[end - 1][1]), quotes

    def _open(self, path: str, data: bytes) -> Iterator[list[Word]]:
        self._texts[path] = file_text(data)
        return _lines(path, self._texts[path])

    def _read(self, path: str, data: bytes) -> None:
        reading = {path: self._open(path, data)}
        while reading:
            line = next(reading[next(reversed(reading))], None)
            if line is None:
                reading.popitem()
            elif line[0].text == _CONDITIONAL and not self._holds(line):
                continue
            elif line[0].text not in ("import", "try-import", _CONDITIONAL):
                self._add(line)
            elif imported := self._imported(line, list(reading)):
                reading[imported[0]] = self._open(*imported)

    def _holds(self, line: list[Word]) -> bool:
        """Whether a conditional import applies. The condition is taken out of the line."""
        version = self._version or Version()
        if not version.release.conditional_imports:
            message = f"line passed over: Bazel {version.release.major} has no '{_CONDITIONAL}'"
            self.notes.append(Diagnostic(message, line[0].span))
            return False
        holds = version.satisfies(line.pop(1).text) if len(line) == 3 else None
        if holds is None:
            message = f"'{_CONDITIONAL}' takes a condition, such as >=8.1.0 or ~8, and one path"
            raise UsageError(Diagnostic(message, line[0].span))
        return holds or self._version is None

    def _add(self, line: list[Word]) -> None:
        first, *words = line
        command = first.text.partition(":")[0]
        if command not in _COMMANDS:
            message = f"line passed over: '{command}' is no command{suggestion(command, _COMMANDS)}"
            self.notes.append(Diagnostic(message, first.span))
        elif words:
            self.sections.setdefault(first.text, []).extend(words)

    def _imported(self, line: list[Word], importers: list[str]) -> tuple[str, bytes] | None:
        """The path and content of the file that a line imports."""
        if len(line) != 2:
            hint = Note("put a path that holds spaces in quotes")
            raise UsageError(Diagnostic(f"'{line[0].text}' takes one path", line[0].span, (hint,)))
        reject_curly_quotes(line[1])
        written, span = line[1]
        path = posixpath.normpath(re.sub("^%workspace%/*", "./", written))
        if path in importers:
            cycle = " -> ".join([*importers[importers.index(path) :], path])
            raise UsageError(Diagnostic(f"cycle of imports: {cycle}", span))
        self.imports.append(line[1])
        self.importers.setdefault(path, importers[-1])
        if len(self.imports) > MAX_IMPORTS:
            raise UsageError(Diagnostic(f"more than {MAX_IMPORTS:,} imports", span))
        if (data := self._files.read(path)) is not None:
            return path, data
        if line[0].text == "import" and not self._missing_ok:
            hint = Note("'try-import' passes over a file that is missing")
            raise UsageError(Diagnostic(f"cannot import '{written}': no such file", span, (hint,)))
        return None


def standard_paths() -> dict[str, str]:
    """The files that Bazel reads unasked, in order, each by the flag that turns it off."""
    system = os.path.expandvars("%ProgramData%") if os.name == "nt" else "/etc"
    return {
        "system_rc": os.path.join(system, "bazel.bazelrc"),
        "workspace_rc": WORKSPACE_RC,
        "home_rc": os.path.expanduser(os.path.join("~", ".bazelrc")),
    }


def reject_curly_quotes(word: Word) -> None:
    """They quote nothing, so the flag would get a value that no one meant."""
    if re.search(r"(?:^|=)[\u2018\u201c\u201d\u201e]", word.text):
        message = f"curly quotes in {word.text}: write straight ones, \" or '"
        raise UsageError(Diagnostic(message, word.span))


def _lines(path: str, text: str) -> Iterator[list[Word]]:
    if "\0" in text:
        message = "this is not UTF-8 text: it holds NUL bytes, as UTF-16 does"
        raise UsageError(Diagnostic(message, Span(path, 0, 0)))
    if "\r" in text.strip() and "\n" not in text:
        message = "its lines end in CR alone, so Bazel reads them as one: save it with LF or CR LF"
        raise UsageError(Diagnostic(message, Span(path, 0, 0)))
    if marker := _merge_marker.search(text):
        message = "merge marker: resolve the conflict in this file first"
        raise UsageError(Diagnostic(message, Span(path, *marker.span())))
    # Bazel joins continued lines before all else, so even a comment can be continued.
    joins = list(accumulate(map(len, _continuation.split(text))))
    dropped = [0, *accumulate(map(len, _continuation.findall(text)))]
    joined = _continuation.sub("", text) + "\n"
    line: list[Word] = []
    for token in _token.finditer(joined):
        if token["word"] and (word := _quoting.sub(_unquote, token["word"].rstrip("\r"))):
            start, last = (
                offset + dropped[bisect_right(joins, offset, hi=len(joins) - 1)]
                for offset in (token.start(), token.end() - 1)
            )
            line.append(Word(word, Span(path, start, last + 1)))
        elif token["end"] and line:
            yield line
            line = []


def _unquote(found: re.Match[str]) -> str:
    return _escape.sub(r"\1", found[3]) if found[2] else found[1]
