"""The rules that only pass files on."""

from __future__ import annotations

from buildgraph.build.actions import Product
from buildgraph.build.context import RuleContext


def alias(context: RuleContext) -> Product:
    return context.products("actual")[0]


def filegroup(context: RuleContext) -> Product:
    if context.value("output_group"):
        raise context.unsupported("output_group")
    return Product(context.label, context.files("srcs"), context.runfiles("srcs"))


def sh_test(context: RuleContext) -> Product:
    scripts = context.files("srcs")
    if len(scripts) != 1:
        raise context.error(f"'srcs' must hold exactly one script, not {len(scripts)}")
    executable = context.output(context.label)
    context.link(executable.path, scripts[0].path)
    return context.program(
        executable, [*scripts, *context.files("deps"), *context.runfiles("srcs", "deps")]
    )
