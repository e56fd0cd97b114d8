"""`testing.analysis_test()`, the one way to define a rule while a BUILD file runs."""

from __future__ import annotations

from buildgraph.loading.bazel.analysis import Inert
from buildgraph.loading.bazel.rules import rule
from buildgraph.starlark.builtin import Builtin
from buildgraph.starlark.thread import Thread
from buildgraph.starlark.values import Object


def analysis_test(
    thread: Thread,
    *,
    name: str,
    attrs: Object = None,
    attr_values: dict[str, Object] | None = None,
    **for_analysis: Object,
) -> None:
    defined = rule(thread, attrs=attrs, analysis_test=True)
    defined.bound_to(f"{name}_test")
    defined.call(thread, (), {**(attr_values or {}), "name": name})


class Testing(Inert):
    def field(self, thread: Thread, name: str) -> Object:
        return Builtin(analysis_test) if name == "analysis_test" else super().field(thread, name)
