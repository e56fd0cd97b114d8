"""One module for each check, named after it.

A module has a docstring, which is its part of the manual; `EXAMPLES`, which run as tests, and of
which the manual shows the first; and `find(scope)`, which yields its findings.
"""

from __future__ import annotations

import importlib
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Protocol

if TYPE_CHECKING:
    from buildgraph.check.finding import Example, Finding
    from buildgraph.check.scope import Scope

DEFAULT = (
    "load-error",
    "removed-feature",
    "undeclared-repository",
    "missing-package",
    "missing-target",
    "missing-file",
    "duplicate-dep",
    "cycle",
    "visibility",
    "testonly",
    "attribute",
    "expansion",
    "inference",
    "replaced-label",
    "forwarder",
    "forbidden-dep",
    "layers",
)
OPTIONAL = (
    "byte-order-mark",
    "missing-dep",
    "unused-dep",
    "deprecated",
    "unused-load",
    "unused-repository",
    "dead-branch",
    "unowned-source",
)
ALL = (*DEFAULT, *OPTIONAL)


class Check(Protocol):
    EXAMPLES: Sequence[Example]

    def find(self, scope: Scope) -> Iterator[Finding]: ...


def check_named(name: str) -> Check:
    return importlib.import_module(f"{__name__}.{name.replace('-', '_')}")
