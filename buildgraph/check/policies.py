"""A broken policy of buildgraph.toml as a finding."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from buildgraph.check.finding import Finding, Sighting
from buildgraph.check.scope import Scope
from buildgraph.loading.options import SETTINGS_FILE
from buildgraph.validate.fault import Fault, FaultKind
from buildgraph.validate.validators import find_faults


def violations(scope: Scope, kind: FaultKind) -> Iterator[Finding]:
    """The chains that touch the scope; all of them if the policy's own file changed."""
    for fault in find_faults(scope.region, [kind]):
        if scope.is_given(SETTINGS_FILE) or any(scope.holds(edge.source) for edge in fault.chain):
            yield Finding(fault.source, fault.target, partial(_locate, scope, fault))


def _locate(scope: Scope, fault: Fault) -> list[Sighting]:
    chain = list(fault.chain)
    if len(chain) == 1:
        return [scope.locator.of_edge(chain[0], fault.message, *fault.notes)]
    return [scope.locator.of_chain(chain, chain[0], fault.message, *fault.notes)]
