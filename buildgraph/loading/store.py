"""The packages of one state of a workspace. Each is taken from an earlier state, or evaluated."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from functools import cached_property
from typing import TYPE_CHECKING

from buildgraph.loading.files import Files
from buildgraph.loading.record import Record, summarise
from buildgraph.loading.setup import Setup

if TYPE_CHECKING:
    from buildgraph.loading.evaluator import Evaluator

BuildFiles = Mapping[str, str]
"""The BUILD file of each of some packages."""


class Store:
    def __init__(
        self, files: Files, setup: Setup, earlier: Callable[[BuildFiles], dict[str, Record]]
    ) -> None:
        self._files = files
        self._setup = setup
        self._earlier = earlier
        self.loaded: dict[str, Record] = {}

    def known(self, wanted: BuildFiles) -> dict[str, Record]:
        """The records that can be had without evaluating anything."""
        if missing := {name: path for name, path in wanted.items() if name not in self.loaded}:
            self.loaded |= self._earlier(missing)
        return {name: self.loaded[name] for name in wanted if name in self.loaded}

    def records(self, wanted: BuildFiles) -> list[Record]:
        known = self.known(wanted)
        for name, path in wanted.items():
            if name not in known:
                package, inputs, shared, named = self._evaluator.package(name, path)
                self.loaded[name] = Record(summarise(package, inputs, named), shared, package)
        return [self.loaded[name] for name in wanted]

    @cached_property
    def _evaluator(self) -> Evaluator:
        from buildgraph.loading.evaluator import Evaluator

        return Evaluator(self._files, self._setup)
