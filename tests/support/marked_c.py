"""C texts that show what should happen to them.

`«old|new»` must change, `⟦text⟧` must be listed and left, and all else must stay, unlisted. The
first text is a header and the others are sources.
"""

import re
from typing import NamedTuple

from buildgraph.languages.c.source import Source
from buildgraph.text.edits import apply_edits

_CHANGE = re.compile(r"«([^|]*)\|([^»]*)»")


def check_marked(change, *texts):
    for newline in ("\n", "\r\n"):
        _check(change, [text.replace("\n", newline) for text in texts])


def _check(change, texts):
    paths = ["a.h", *(f"{number}.cc" for number in range(1, len(texts)))]
    before = [_CHANGE.sub(r"\1", text) for text in texts]
    sources = [Source(path, _unmarked(text)) for path, text in zip(paths, before, strict=True)]
    proposal = change(sources)
    assert not proposal.refusals
    results = []
    for source, text, marked in zip(sources, texts, before, strict=True):
        edits = [edit for edit in proposal.edits if edit.span.path == source.path]
        results.append(Source(source.path, apply_edits(source.text, edits)))
        assert results[-1].text == _unmarked(_CHANGE.sub(r"\2", text)), results[-1].text
        listed = source.text
        spans = {mention.span for mention in proposal.mentions if mention.span.path == source.path}
        for _, start, end in sorted(spans, reverse=True):
            listed = f"{listed[:start]}⟦{listed[start:end]}⟧{listed[end:]}"
        assert listed == marked, listed
    assert not change(results).edits


def _unmarked(text):
    return re.sub("[⟦⟧]", "", text)


class Files(NamedTuple):
    """All that a step which resolves no include needs of its `Sources`."""

    files: list[Source]
