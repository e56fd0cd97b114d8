"""Prints the answer to a query, and what stood in its way."""

from __future__ import annotations

from collections.abc import Iterable

from buildgraph.cli.query_flags import QueryFlags
from buildgraph.cli.session import Session
from buildgraph.diagnostics import (
    BuildgraphError,
    Exit,
    UsageError,
    counted,
    encode,
    file_text,
    some_of,
)
from buildgraph.query.answer import Answer
from buildgraph.query.outputs import BINARY, ESCAPED, render

_MOST_NAMED = 5


def query_text(session: Session, words: list[str], flags: QueryFlags) -> str:
    """From the command line, or from --query_file."""
    path = flags.values.get("query_file")
    if not path:
        if not words:
            raise UsageError("a query is missing, such as 'deps(//a:b)'; --help has more")
        return " ".join(words)
    if words:
        raise UsageError("give a query or --query_file, not both")
    try:
        return file_text((session.directory / path).read_bytes())
    except OSError as error:
        raise UsageError(f"--query_file={path}: {error.strerror}") from None


def print_answer(session: Session, answer: Answer, flags: QueryFlags) -> Exit:
    graph, path = answer.graph, flags.values.get("output_file")
    for cause, names in answer.gaps().items():
        gap = f"{cause}: {some_of(names, session.most(_MOST_NAMED))}"
        if session.shared.strict:
            raise BuildgraphError(f"--strict: {gap}")
        graph.notes.add(gap)
    session.check_strict()
    for ignored in flags.notes:
        session.note(ignored)
    form = flags.format(session.color and not path)
    form = form._replace(canonical_label=graph.workspace.canonical_label)
    if form.consistent_labels and graph.workspace.read_text("MODULE.bazel") is None:
        form = form._replace(enable_bzlmod=False)
    with session.phase("output"):
        _write(session, render(answer, form), flags)
    for note in sorted(graph.notes):
        session.note(f"note: {note}")
    if errors := answer.errors:
        session.note(BuildgraphError(*errors))
        count = counted(len(errors), "error")
        session.note(f"The answer may be incomplete: --keep_going passed over {count}.")
        return Exit.PARTIAL
    if not answer.nodes:
        session.note("No target matches.")
    return Exit.OK


def _write(session: Session, lines: Iterable[str], flags: QueryFlags) -> None:
    end = "\0" if flags.values.get("line_terminator_null") else "\n"
    if flags.values.get("output") in BINARY:
        end = ""
    if path := flags.values.get("output_file"):
        (session.directory / path).write_bytes(encode("".join(line + end for line in lines)))
    elif end == "\n":
        session.lines(lines, exact=flags.values.get("output") not in ESCAPED)
    else:
        session.out("".join(line + end for line in lines))
