"""Edits the paths in commands (`cmd`, `args`, `copts` and their kin) and in scripts.

A string may also hold a `$(location)`, and its rule may move. So commands are edited in a round of
their own, once the labels are right.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from buildgraph.diagnostics import Span
from buildgraph.edit.intent import Intent
from buildgraph.edit.proposal import Proposal
from buildgraph.edit.references.expected import ExpectedReferences
from buildgraph.edit.references.origins import is_plain_word
from buildgraph.graph.references.paths import commands
from buildgraph.loading.labels import package_of
from buildgraph.loading.model.targets import Rule
from buildgraph.starlark.origins import literals_of
from buildgraph.text.edits import Edit, apply_edits

if TYPE_CHECKING:
    from buildgraph.loading.workspace import Workspace


def follow_paths(workspace: Workspace, intent: Intent) -> Proposal:
    """It fills in `intent.texts`."""
    expected, proposal = ExpectedReferences(workspace, intent), Proposal()

    def refuse(span: Span | None, path: str) -> None:
        proposal.refuse(span, f"this names {path} by its path, and cannot be made to follow")

    for edge, new in expected.scripts:
        assert edge.origin
        if new and is_plain_word(new):
            proposal.edit(Edit(edge.origin.span, new))
        else:
            refuse(edge.origin.span, edge.target)
            intent.left.add(edge.origin.span)
    rules = {}
    for rule, attribute, text in expected.commands():
        edits = list(_edits(expected, rule, text, Span("", 0, 0)))
        if unfit := [edit.span for edit in edits if not is_plain_word(edit.text)]:
            refuse(rule.span, text[unfit[0].start : unfit[0].end])
        else:
            intent.texts.setdefault((rule.label, attribute), {})[text] = apply_edits(text, edits)
            rules[rule.label] = rule

    def edit_literals(now: Workspace) -> Iterator[Edit]:
        for old in rules.values():
            label = intent.name(old.label)
            rule = now.target(label) and now.traced(package_of(label)).rules.get(label)
            strings = (text for _, text in commands(rule)) if isinstance(rule, Rule) else ()
            for span in {x.origin.span for string in strings for x in literals_of(string)}:
                code = (now.read_text(span.path) or "")[span.start : span.end]
                body = code.lstrip("r").lstrip("\"'")
                yield from _edits(expected, old, body, span._replace(start=span.end - len(body)))

    proposal.afterwards += [edit_literals] if rules else []
    return proposal


def _edits(expected: ExpectedReferences, rule: Rule, text: str, at: Span) -> Iterator[Edit]:
    for start, end, new in expected.in_command(rule, text):
        yield Edit(Span(at.path, at.start + start, at.start + end), new)
