from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Annotated, ClassVar

from buildgraph.migrate.step import Example, Step, about

if TYPE_CHECKING:
    from buildgraph.edit.proposal import Proposal
    from buildgraph.migrate.context import Context

_LOAD = {"a/BUILD": 'load("@rules_shell//shell:sh_test.bzl", "sh_test")\n'}


class DeclareModules(Step, kw_only=True):
    """Gives a `bazel_dep` to each well-known rule set that is in use and not declared.

    The version is the one that Bazel 9 requires, or the registry's nearest above that. A workspace
    with no MODULE.bazel is refused, unless Bazel or WORKSPACE supplies the rule set.
    """

    registry: Annotated[
        str | None, about("The folder of a registry, from the root. `--registry` sets it too.")
    ] = None

    unit: ClassVar[str] = "module"
    examples: ClassVar[Sequence[Example]] = (
        Example(
            "A load of the shell rules",
            "",
            before={"MODULE.bazel": 'module(name = "app")\n', **_LOAD},
            after={
                "MODULE.bazel": """
                    module(name = "app")

                    bazel_dep(name = "rules_shell", version = "0.6.1")
                    """
            },
        ),
        Example(
            "One that is declared keeps its version",
            "",
            before={
                "MODULE.bazel": 'bazel_dep(name = "rules_shell", version = "0.4.0")\n',
                **_LOAD,
            },
        ),
        Example(
            "There is nowhere to declare it",
            "",
            before={".bazelversion": "7.4.1\n", **_LOAD},
            refused="run 'buildgraph migrate bazel9'",
        ),
    )

    def describe(self) -> str:
        return "in MODULE.bazel"

    def plan(self, context: Context) -> Proposal:
        from buildgraph.loading.repositories.registry import Registry
        from buildgraph.migrate.modules.rule_set_deps import declare_rule_sets

        root = context.workspace.root
        registry = None if self.registry is None else Registry(root / self.registry)
        return declare_rule_sets(context.workspace, registry)
