"""The one list of validators, which `check` and the proof both run.

A validator is a module with `find(region)`, which yields the faults of some rules, and what it
could not check. It says only what Bazel, or the workspace's own policy, would refuse. Where it
cannot be sure, the fault is marked likely.

Some compare two states, for what a change can lose while every label stays good. They find nothing
unless the region has a `delta`.
"""

from __future__ import annotations

import importlib
from collections.abc import Collection
from typing import TYPE_CHECKING

from buildgraph.validate.fault import MISSING, Fault, FaultKind

if TYPE_CHECKING:
    from buildgraph.validate.region import Region

VALIDATORS = {
    "loading": (FaultKind.LOADING,),
    "missing": MISSING,
    "duplicates": (FaultKind.DUPLICATE,),
    "cycles": (FaultKind.CYCLE,),
    "visibility": (FaultKind.VISIBILITY, FaultKind.NOT_A_GROUP),
    "testonly": (FaultKind.TESTONLY,),
    "kinds": (FaultKind.WRONG_KIND,),
    "counts": (FaultKind.WRONG_COUNT,),
    "select_keys": (FaultKind.SELECT_KEY,),
    "values": (FaultKind.VALUE,),
    "attributes": (FaultKind.VALUE,),
    "expansions": (FaultKind.EXPANSION,),
    "inferences": (FaultKind.INFERENCE,),
    "name_clashes": (FaultKind.NAME_CLASH,),
    "hidden_runfiles": (FaultKind.NAME_CLASH,),
    "macro_names": (FaultKind.MISNAMED,),
    "compatibility": (FaultKind.INCOMPATIBLE,),
    "setting_files": (*MISSING, FaultKind.WRONG_KIND, FaultKind.VISIBILITY),
    "policies": (FaultKind.FORBIDDEN, FaultKind.LAYERS),
    "imports": (FaultKind.IMPORT,),
    "inputs": (FaultKind.LOSS,),
    "toolchains": (FaultKind.LOSS,),
    "shared_libraries": (FaultKind.LOSS,),
    "undeclared_outputs": (FaultKind.LOSS,),
    "linking": (FaultKind.LOSS,),
    "undefined_symbols": (FaultKind.LOSS,),
    "scopes": (FaultKind.LOSS,),
    "inherited": (FaultKind.LOSS,),
    "branches": (FaultKind.LOSS,),
}


def find_faults(region: Region, kinds: Collection[FaultKind] = tuple(FaultKind)) -> list[Fault]:
    """Those of these kinds that are as certain as the region asks."""
    found: dict[object, Fault] = {}
    for name, its_kinds in VALIDATORS.items():
        if any(kind in kinds for kind in its_kinds):
            if name not in region.results:
                module = importlib.import_module(f"{__name__}.{name}")
                results = list(module.find(region))
                region.results[name] = [x for x in results if isinstance(x, Fault)]
                region.unchecked += (x for x in results if not isinstance(x, Fault))
            for fault in region.results[name]:
                if fault.kind in kinds and fault.certainty >= region.faults.known.at_least:
                    found.setdefault((*fault[:5], fault.span), fault)
    return list(found.values())
