"""The one scan of text, for what evaluation does not reach: comments, scripts, uncalled macros.

It finds words and patterns, and says nothing of what they are used for.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Iterator
from itertools import accumulate, compress
from typing import TYPE_CHECKING, NamedTuple

from buildgraph.diagnostics import Span
from buildgraph.graph.references.patterns import read_target
from buildgraph.loading.files import scan_text
from buildgraph.text.lines import line_start

if TYPE_CHECKING:
    from buildgraph.loading.workspace import Workspace

Clue = Callable[[str], object]
"""A quick test that lets through every file, line and word that may be wanted."""

PIECE = "[A-Za-z0-9]"
"""What joins a word, where a macro may put `_` after a piece of a name."""
_FEW_NAMES = 20
_WORD = re.compile(r"[\w@/:.+~-]+(?:(?<=:)\*)?")
_LABEL = re.compile(
    r"(?:(?<![\w/:@.%}])|(?<=--no))(?:(?:@@?[\w.~+-]*)?//[\w./+~@-]*(?::\*|:[\w./+~@-]*)?"
    r"|[:@][\w./+~@-]+)"
)
_pieces = re.compile(r"\w+").findall
_include = re.compile(r'[ \t]*#[ \t]*(?:include|import)[ \t]*["<]').match
_up_to_comment = re.compile(r"""(?>[^#"']++|"[^"]*"|'[^']*')*+#""").match
_WORD_BYTES = re.sub(rb"\W", b" ", bytes(range(256)))


class Word(NamedTuple):
    span: Span
    text: str
    label: str
    """The label or pattern that it spells in its file; empty if it spells none."""

    @property
    def is_label_like(self) -> bool:
        return self.text.startswith(("//", "@", ":"))


def clue_for(names: Iterable[str], *, whole: bool = False) -> Clue:
    """For the words that hold one of these names. Its cost does not grow with their number.

    With `whole`, a name that is part of a longer one is not wanted, as "port" in "import".
    """
    names = set(filter(None, names))
    if len(names) < _FEW_NAMES:
        return re.compile("|".join(map(_whole if whole else re.escape, names)) or "(?!)").search
    keys = {max(pieces, key=len) for name in names if (pieces := _ascii_pieces(name))}
    others = [name for name in names if not _ascii_pieces(name)]
    has_other = re.compile("|".join(map(re.escape, others))).search
    return lambda text: not keys.isdisjoint(_ascii_pieces(text)) or (others and has_other(text))


def _ascii_pieces(text: str) -> list[bytes]:
    """Several times quicker than a regular expression."""
    return text.replace("-I", " ").encode("ascii", "replace").translate(_WORD_BYTES).split()


def search(workspace: Workspace, paths: Iterable[str], pattern: str) -> Iterator[tuple[Span, str]]:
    """Each match in some files that Bazel reads: its place, and its first group or all its text.

    One without that group is passed over, so a pattern that starts with `#.*|` skips comments.
    """
    compiled = re.compile(pattern, re.MULTILINE)
    for path in paths:
        for found in compiled.finditer(workspace.read_text(path) or ""):
            if (text := found[min(compiled.groups, 1)]) is not None:
                yield Span(path, *found.span()), text


def holding(
    workspace: Workspace, paths: Iterable[str], words: Iterable[str], joining: str = r"\w"
) -> list[str]:
    """Those of the files that have one of the words, with no `joining` character next to it."""
    words = list(words)
    is_word = re.compile(rf"(?<!{joining})(?:{'|'.join(map(re.escape, words))})(?!{joining})")
    texts = ((path, workspace.read_text(path) or "") for path in paths)
    return [x for x, text in texts if any(word in text for word in words) and is_word.search(text)]


def _whole(name: str) -> str:
    """The pattern starts with the name, since the search is then far quicker."""
    pattern = re.escape(name)
    starts = rf"(?:(?<!\w{pattern})|(?<=-I{pattern}))" if _pieces(name[0]) else ""
    return pattern + (r"(?!\w)" if _pieces(name[-1]) else "") + starts


def scan(workspace: Workspace, paths: Iterable[str], clue: Clue) -> Iterator[Word]:
    for path in paths:
        text = scan_text(workspace.files, path)
        if not clue(text):
            continue
        package = workspace.package_at(path)
        for start, end in words_in(text, clue):
            word = Word(Span(path, start, end), text[start:end], "")
            if word.is_label_like:
                label = read_target(workspace, word.text, package)
                word = word._replace(label=label or "")
            yield word


def words_in(text: str, clue: Clue = bool) -> Iterator[tuple[int, int]]:
    """Each run of the characters of labels and paths, or else the label within it."""
    lines = text.split("\n")
    ends = compress(enumerate(accumulate(map(len, lines))), map(clue, lines))
    spans = ((end + number - len(lines[number]), end + number) for number, end in ends)
    for run in (run for span in spans for run in _WORD.finditer(text, *span) if clue(run[0])):
        found = _LABEL.search(text, *run.span()) or run
        word, start = found[0], found.start()
        is_quoted = (
            text[start - 1 : start] in ("'", '"') and text[found.end() : found.end() + 1] in "'\"%{"
        )
        if not is_quoted and not word.endswith("/..."):
            word = word.rstrip(".:")  # The end of a sentence.
        if word:
            yield start, start + len(word)


def is_in_comment(workspace: Workspace, span: Span) -> bool:
    """Whether a `#` outside quotes comes before it on its line, and is not that of an include."""
    text = workspace.read_text(span.path) or ""
    start = line_start(text, span.start)
    return bool(_up_to_comment(text, start, span.start)) and not _include(text, start)
