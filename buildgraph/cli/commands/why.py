from __future__ import annotations

import shlex
from collections.abc import Iterator
from itertools import groupby
from typing import TYPE_CHECKING, Annotated

import typer

from buildgraph.cli.completion import complete_label
from buildgraph.cli.session import Session
from buildgraph.diagnostics import BuildgraphError, Diagnostic, Exit, UsageError, counted
from buildgraph.graph.config.invocation import read_invocation
from buildgraph.graph.config.why import InConfiguration, InGeneral, Link, Why
from buildgraph.loading.labels import package_of
from buildgraph.query.lookup import Lookup, QueryError
from buildgraph.query.patterns import Expander, expand, parse_pattern

if TYPE_CHECKING:
    from buildgraph.graph.config.examples import Example

PASSES_FLAGS = True
_MOST_IMPORTS = 10


def command(
    session: Session,
    arguments: Annotated[
        list[str],
        typer.Argument(
            metavar="FROM TO [FLAG...]",
            help="Two targets or patterns, and any of Bazel's configuration flags.",
            autocompletion=complete_label,
        ),
    ],
    cut: Annotated[
        bool, typer.Option("--cut", help="List the fewest edges whose removal parts the two.")
    ] = False,
) -> Exit:
    """Show why one target depends on another, and under which conditions.

    With configuration flags the answer is for that configuration. Without, it covers all of
    them, and gives flags that make the dependency and flags that break it.

    Example: buildgraph why //delegates/gpu/cl:api //delegates/gpu/cl:gl_interop --config=no_gl
    Example: buildgraph why --cut //delegates/... //third_party/...
    """
    invocation = read_invocation(session.workspace, arguments, "cquery")
    for note in invocation.notes:
        session.note(note)
    if len(invocation.residue) != 2:
        given = shlex.join(invocation.residue) or "none"
        raise UsageError(f"why takes two targets or patterns, FROM and TO, but was given {given}")
    lookup = Lookup(session.workspace, keep_going=True)
    (start, starts), (goal, goals) = (_end(session, lookup, text) for text in invocation.residue)
    if starts == goals and (cut or len(starts) > 1):
        raise UsageError(f"{start} and {goal} are the same targets")
    if starts != goals:  # What both name belongs to the narrower.
        shared = starts & goals
        (starts if len(starts) > len(goals) else goals).difference_update(shared)
    why = Why(invocation, *map(session.workspace.in_order, (starts, goals)))
    is_configured = len(arguments) > 2 + ("--" in arguments)
    if cut:
        links, notes = why.cut(is_configured)
        session.lines(_cut(session, links, start, goal, is_configured))
    else:
        notes = _explain(session, why, start, goal, is_configured)
    for message in notes:
        session.note(f"note: {message}")
    if errors := lookup.errors:
        session.note(BuildgraphError(*errors))
        session.note("The answer may be incomplete: a package of the patterns does not load.")
    return Exit.PARTIAL if errors else Exit.OK


def _end(session: Session, lookup: Lookup, text: str) -> tuple[str, set[str]]:
    """How to call one end of the question, and its targets."""
    workspace = session.workspace
    if not text.removesuffix("/").endswith(("...", ":*", ":all", ":all-targets")):
        label = session.label(text)
        return label, set(expand(workspace, [label]))
    labels = set(Expander(lookup).labels(parse_pattern(text, workspace, session.package)))
    if not labels:
        raise QueryError(*lookup.errors or [Diagnostic(f"'{text}' matches no target")])
    return text, labels


def _explain(session: Session, why: Why, start: str, goal: str, is_configured: bool) -> list[str]:
    answer: InConfiguration | InGeneral
    if is_configured:
        answer = why.in_configuration()
        verb = "does not depend" if answer.chain is None else "depends"
        verdict = [f"{start} {verb} on {goal} in this configuration."]
        verdict += [choice.render(session.read_text, excerpt=False) for choice in answer.choices]
    else:
        answer = why.in_general()
        verdict = list(_conditions(answer, start, goal))
    if (chain := answer.chain) is not None:
        first = chain[0].user if chain else start
        session.lines([first, *(f"  {_hop(session, link)}" for link in chain), ""])
    session.lines(verdict)
    if chain and not (isinstance(answer, InGeneral) and answer.ways):
        # What cannot be seen takes nothing from a chain that holds.
        session.note_guesses(package_of(link.user) for link in chain)
    return answer.notes


def _hop(session: Session, link: Link) -> str:
    place = f" at {link.span.describe(session.read_text)}" if link.span else ""
    return f"-> {link.label} ({link.how}){place}"


def _cut(
    session: Session, links: list[Link], start: str, goal: str, is_configured: bool
) -> Iterator[str]:
    from buildgraph.languages.libraries import Libraries

    if not links:
        where = "this" if is_configured else "any"
        yield f"{start} does not depend on {goal} in {where} configuration: nothing to cut."
        return
    libraries, edges = Libraries(session.workspace), {link[:2] for link in links}
    most = session.most(_MOST_IMPORTS)
    for (user, label), places in groupby(links, key=lambda link: link[:2]):
        yield from (f"{user} {_hop(session, link)}" for link in places)
        uses = {use.wanted.span: use for use in libraries.imports_through(user, label)}
        for span, use in list(uses.items())[:most]:
            place = span.describe(session.read_text)
            yield f"  {place} {use.view.language.verb} {use.wanted.name}"
        if (more := len(uses) - most) > 0:
            yield f"  and {more:,} more"
        elif not uses:
            yield "  no import was found that needs it"
    yield from ["", f"To part {start} from {goal}, remove {counted(len(edges), 'edge')}."]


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
