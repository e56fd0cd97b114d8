"""Spoils one edit of a right proposal, behind its step's back and before the proof."""

import difflib
import re
from contextlib import ExitStack, contextmanager
from unittest.mock import patch

from buildgraph.diagnostics import Span
from buildgraph.edit.draft import Draft
from buildgraph.migrate.step import step_class, step_ops
from buildgraph.text.edits import Edit

WORD = re.compile(r"\w+")


def spoilers(before, proposal):
    """For each run of lines that changes, an edit that takes it back and one that garbles it."""
    draft = Draft.of(before).applied(proposal)
    for path in sorted(draft.contents):
        if (text := draft.workspace.read_text(path)) is None:
            continue
        old = (before.read_text(draft.sources.get(path, path)) or "").splitlines(True)
        new = text.splitlines(True)
        for tag, a, b, c, d in difflib.SequenceMatcher(None, old, new, False).get_opcodes():
            if tag != "equal":
                start, was, now = len("".join(new[:c])), "".join(old[a:b]), "".join(new[c:d])
                yield Edit(Span(path, start, start + len(now)), was)
                for word in WORD.finditer(now):
                    if word[0] not in WORD.findall(was):
                        yield Edit.insert(path, start + word.end(), "x")


@contextmanager
def spoiling(dice):
    """While it lasts, the last step of a migration is spoilt. Gives a list that gets the edit."""
    made = []

    def spoilt(plan):
        def plan_and_spoil(step, context):
            proposal = plan(step, context)
            if not context.later and (edits := list(spoilers(context.workspace, proposal))):
                dropped = [edit for edit in edits if edit.text != "x"]
                made.append(dice.choice(dice.choice([dropped, edits])))
                proposal.afterwards.append(lambda _: made[-1:])
            return proposal

        return plan_and_spoil

    plans = {step: step.plan for step in map(step_class, step_ops())}
    with ExitStack() as stack:
        for step, plan in plans.items():
            stack.enter_context(patch.object(step, "plan", spoilt(plan)))
        yield made
