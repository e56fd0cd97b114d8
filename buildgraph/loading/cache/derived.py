"""A fast path for what is worked out from one package alone: it is kept beside the package.

A row starts with the digest of the packed package that it came from, and holds for no other. Its
key names only the question and the package, so a new answer takes the place of the old one.
"""

from __future__ import annotations

import marshal
from collections.abc import Callable, Container, Iterable, Iterator
from typing import Any

from buildgraph.diagnostics import encode
from buildgraph.loading import model
from buildgraph.loading.cache.entries import Entries
from buildgraph.loading.evaluation.inputs import digest
from buildgraph.loading.files import Files, signature_of
from buildgraph.loading.packages.record import Record


def derived(
    entries: Entries, question: str, records: list[Record], work_out: Callable[[model.Package], Any]
) -> list[Any]:
    """The answer for each package, in any order. It must be plain data."""
    by_key = {encode(f"{question} {record.summary.id}"): record for record in records}
    answers = []
    for key, row in entries.shared_rows(list(by_key)):
        if (mark := by_key[key].digest) and row.startswith(mark):
            answers.append(marshal.loads(row[len(mark) :]))
            del by_key[key]
    return [*answers, *_worked_out(entries, by_key, work_out)]


def _worked_out(
    entries: Entries, records: dict[bytes, Record], work_out: Callable[[model.Package], Any]
) -> Iterator[Any]:
    entries.prefetch(records.values())
    for key, record in records.items():
        # `record.package` would stay in memory, and may be evaluated anew from a changed file.
        stored = entries.stored_package(record.summary.id, record.digest) if record.digest else None
        answer = work_out(stored or record.package)
        if stored:
            entries.share(key, record.digest + marshal.dumps(answer))
        yield answer
    entries.flush()


def by_content(
    entries: Entries,
    question: str,
    files: Files,
    paths: list[str],
    work_out: Callable[[list[str]], Iterable[Any]],
    unsaved: Container[str],
) -> dict[str, Any]:
    """The same for files, by path. A row has the file's signature, its digest and the answer.

    A file whose signature is unchanged is not even read. `work_out` is given all the paths that
    lack a row. Files with `unsaved` edits get none.
    """
    keys = {path: encode(f"{question} {path}") for path in paths if path not in unsaved}
    rows = dict(entries.shared_rows(list(keys.values())))
    answers, marks = dict.fromkeys(paths), {}
    missing = [path for path in answers if path not in keys]
    for path, key in keys.items():
        signed, known, answers[path] = marshal.loads(rows[key]) if key in rows else (None,) * 3
        signature = signature_of(files, path)
        if signature is None or signature != signed:
            content = digest(files.read(path) or b"")
            missing += [path] * (content != known)
            if signature or content != known:
                marks[path] = signature, content
    answers.update(zip(missing, work_out(missing), strict=True))
    for path, mark in marks.items() if entries.writes else ():
        entries.share(keys[path], marshal.dumps((*mark, answers[path])))
    entries.flush()
    return answers
