"""The functions of the language. Each takes the evaluator, and then its evaluated arguments."""

from __future__ import annotations

from collections.abc import Callable

from buildgraph.query.functions import filters, neighbours, reachability

FUNCTIONS: dict[str, Callable[..., set[str]]] = {
    "allpaths": reachability.allpaths,
    "allrdeps": reachability.allrdeps,
    "attr": filters.attr,
    "buildfiles": neighbours.buildfiles,
    "deps": reachability.deps,
    "executables": filters.executables,
    "filter": filters.by_label,
    "kind": filters.kind,
    "labels": neighbours.labels,
    "loadfiles": neighbours.loadfiles,
    "rbuildfiles": neighbours.rbuildfiles,
    "rdeps": reachability.rdeps,
    "same_pkg_direct_rdeps": neighbours.same_pkg_direct_rdeps,
    "siblings": neighbours.siblings,
    "some": filters.some,
    "somepath": reachability.somepath,
    "tests": neighbours.tests,
    "visible": filters.visible,
}
