from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Annotated, ClassVar

from buildgraph.migrate.step import Example, Step, about

if TYPE_CHECKING:
    from buildgraph.edit.proposal import Proposal
    from buildgraph.migrate.context import Context


class ReplaceRemovedFeatures(Step, kw_only=True):
    """Replaces what Bazel 9 has removed by what means the same, in the whole workspace.

    That is `cfg = "host"`, the labels of `@bazel_tools//platforms` and `@local_config_platform`,
    `exec_tools`, arguments that had no effect, and a `glob()` that matches nothing without
    `allow_empty`. What has no such replacement, such as a removed flag, is refused, and so is a
    package that Bazel 9 would still not load.
    """

    refuses: Annotated[bool, about("Whether to refuse, or only list, what it cannot mend.")] = True

    examples: ClassVar[Sequence[Example]] = (
        Example(
            "An old constraint and an empty glob",
            "",
            before={
                "a/BUILD": """
                    platform(name = "board", constraint_values = ["@bazel_tools//platforms:arm"])

                    filegroup(name = "docs", srcs = glob(["*.md"]))
                    """
            },
            after={
                "a/BUILD": """
                    platform(name = "board", constraint_values = ["@platforms//cpu:arm"])

                    filegroup(name = "docs", srcs = glob(["*.md"], allow_empty = True))
                    """
            },
        ),
        Example(
            "A glob that matches stays strict",
            "",
            before={"a/BUILD": 'filegroup(name = "docs", srcs = glob(["*.md"]))\n', "a/a.md": ""},
        ),
        Example(
            "An argument that had an effect",
            "",
            before={"a/BUILD": "", "a/defs.bzl": "GROUP = exec_group(copy_from_rule = True)\n"},
            refused="Bazel 9 has no 'copy_from_rule'",
        ),
    )

    def describe(self) -> str:
        return "for Bazel 9"

    def plan(self, context: Context) -> Proposal:
        from buildgraph.migrate.removed_features import replace_removed

        return replace_removed(context.workspace, refuses=self.refuses)
