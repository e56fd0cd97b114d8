"""The functions of the language. Each takes the evaluator, and then its evaluated arguments."""

from __future__ import annotations

import importlib
from collections.abc import Callable

_FUNCTIONS = {
    "allpaths": "reachability.allpaths",
    "allrdeps": "reachability.allrdeps",
    "attr": "filters.attr",
    "buildfiles": "neighbours.buildfiles",
    "deps": "reachability.deps",
    "executables": "filters.executables",
    "filter": "names.by_label",
    "kind": "names.kind",
    "labels": "neighbours.labels",
    "loadfiles": "neighbours.loadfiles",
    "rbuildfiles": "neighbours.rbuildfiles",
    "rdeps": "reachability.rdeps",
    "same_pkg_direct_rdeps": "neighbours.same_pkg_direct_rdeps",
    "siblings": "neighbours.siblings",
    "some": "names.some",
    "somepath": "reachability.somepath",
    "tests": "neighbours.tests",
    "visible": "filters.visible",
}


def function_named(name: str) -> Callable[..., set[str]]:
    """Its module is imported only now."""
    module, _, function = _FUNCTIONS[name].partition(".")
    found: Callable[..., set[str]] = getattr(
        importlib.import_module(f"{__name__}.{module}"), function
    )
    return found
