from __future__ import annotations

import shlex
from collections.abc import Iterator
from typing import TYPE_CHECKING, Annotated

import typer

from buildgraph.cli.completion import complete_label
from buildgraph.cli.session import Session
from buildgraph.diagnostics import UsageError
from buildgraph.graph.config.invocation import read_invocation
from buildgraph.graph.config.why import InConfiguration, InGeneral, Link, Why
from buildgraph.query.patterns import expand

if TYPE_CHECKING:
    from buildgraph.graph.config.examples import Example

PASSES_FLAGS = True


def command(
    session: Session,
    arguments: Annotated[
        list[str],
        typer.Argument(
            metavar="FROM TO [FLAG...]",
            help="Two targets, and any of Bazel's configuration flags.",
            autocompletion=complete_label,
        ),
    ],
) -> None:
    """Show why one target depends on another, and under which conditions.

    With configuration flags the answer is for that configuration. Without, it covers all of
    them, and gives flags that make the dependency and flags that break it.

    Example: buildgraph why //delegates/gpu/cl:api //delegates/gpu/cl:gl_interop --config=no_gl
    """
    invocation = read_invocation(session.workspace, arguments, "cquery")
    for note in invocation.notes:
        session.note(note)
    if len(invocation.residue) != 2:
        given = shlex.join(invocation.residue) or "none"
        raise UsageError(f"why takes two targets, FROM and TO, but was given {given}")
    start, goal = (_one_target(session, text) for text in invocation.residue)
    why = Why(invocation, start, goal)
    answer: InConfiguration | InGeneral
    if len(arguments) > 2 + ("--" in arguments):
        answer = why.in_configuration()
        verb = "does not depend" if answer.chain is None else "depends"
        verdict = [f"{start} {verb} on {goal} in this configuration."]
        verdict += [choice.render(session.read_text, excerpt=False) for choice in answer.choices]
    else:
        answer = why.in_general()
        verdict = list(_conditions(answer, start, goal))
    if answer.chain is not None:
        session.lines([start, *(_hop(session, link) for link in answer.chain), ""])
    session.lines(verdict)
    for message in answer.notes:
        session.note(f"note: {message}")


def _one_target(session: Session, text: str) -> str:
    if not text.endswith(("...", ":*", ":all-targets")):
        label = session.label(text)
        if expand(session.workspace, [label]) == [label]:
            return label
    raise UsageError(f"why takes single targets, not '{text}': try cquery 'somepath(A, B)'")


def _hop(session: Session, link: Link) -> str:
    place = f" at {link.span.describe(session.read_text)}" if link.span else ""
    return f"  -> {link.label} ({link.how}){place}"


def _conditions(answer: InGeneral, start: str, goal: str) -> Iterator[str]:
    if answer.chain is None:
        yield f"{start} does not depend on {goal} in any configuration."
    elif not answer.ways:
        yield f"{start} depends on {goal} in every configuration."
    else:
        yield f"{start} depends on {goal}"
        yield from (f"  {'or ' if n else ''}{way}" for n, way in enumerate(answer.ways))
        for verb, example in [("holds", answer.making), ("does not hold", answer.breaking)]:
            if example:
                yield f"It {verb} {_describe_example(example)}"


def _describe_example(example: Example) -> str:
    parts = [shlex.join(example.flags)] * bool(example.flags) + example.needs
    return f"under {' and '.join(parts)}" if parts else "by default"
