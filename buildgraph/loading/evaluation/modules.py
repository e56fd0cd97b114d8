"""Evaluated .bzl files, and a fast path that shares them among the edited states of a workspace.

A step may try hundreds of edits in memory, each in a state of its own, and would otherwise run the
same .bzl files for each. Their values are frozen, so sharing them is safe where nothing that they
read was edited.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from typing import TYPE_CHECKING, Any, NamedTuple

from buildgraph.diagnostics import Diagnostic

if TYPE_CHECKING:
    from buildgraph.loading.bazel.context import Evaluation


class Module(NamedTuple):
    """A .bzl file after its run."""

    run: Evaluation
    path: str
    symbols: Mapping[str, Any]
    error: Diagnostic | None = None


class ModulePool:
    """The modules that hold in the unedited state."""

    def __init__(self) -> None:
        self.modules: dict[str, Module] = {}
        self.setup_inputs: set[str] = set()
        self.frozen: dict[int, Any] = {}


class Sharing(NamedTuple):
    """One state's use of the pool."""

    pool: ModulePool
    edited: Callable[[Iterable[str]], object] = lambda inputs: False
    """Whether any of these inputs is not as in the unedited state."""

    def take(self, setup_inputs: set[str]) -> dict[str, Module]:
        """Those that hold in this state, whose setup then counts as having read the same."""
        modules = self.pool.modules
        if self.edited(self.pool.setup_inputs):
            return {}
        setup_inputs |= self.pool.setup_inputs
        stale = {label for label, module in modules.items() if self.edited(module.run.inputs)}
        return {
            label: module
            for label, module in modules.items()
            if label not in stale and stale.isdisjoint(module.run.loads)
        }

    def only(self, is_wanted: Callable[[str], bool]) -> Sharing:
        """A pool of its own, which starts with some of the modules that hold in this state."""
        pool, modules = ModulePool(), self.take(set())
        pool.modules = {label: each for label, each in modules.items() if is_wanted(label)}
        pool.frozen = dict(self.pool.frozen)
        return Sharing(pool)

    def offer(self, label: str, own: Mapping[str, Module], setup_inputs: set[str]) -> None:
        """Two runs of one file make different providers, so its loads must be the pool's own."""
        module, pool = own[label], self.pool
        same_loads = all(own.get(each) is pool.modules.get(each) for each in module.run.loads)
        if same_loads and not self.edited(module.run.inputs) and not self.edited(setup_inputs):
            pool.modules.setdefault(label, module)
            pool.setup_inputs |= setup_inputs
