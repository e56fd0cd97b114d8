"""The proof of one proposal that a test has made by hand."""

from buildgraph.diagnostics import BuildgraphError
from buildgraph.proof.comparison import attempt
from buildgraph.proof.new_faults import new_faults
from buildgraph.validate.delta import Delta


def prove(draft, proposal):
    """The draft after a proposal. Raises unless that does what it intends, with no new fault."""
    edited, mismatches = attempt(draft, proposal)
    if problems := mismatches or new_faults(Delta(edited)):
        raise BuildgraphError(*problems)
    return edited
