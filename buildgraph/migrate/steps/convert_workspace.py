from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Annotated, ClassVar

from buildgraph.migrate.step import BadKey, Example, Step, about

if TYPE_CHECKING:
    from buildgraph.edit.proposal import Proposal
    from buildgraph.migrate.context import Context


class ConvertWorkspace(Step, kw_only=True):
    """Writes or completes MODULE.bazel from the evaluated WORKSPACE, which stays as it is.

    `buildgraph migrate bzlmod` runs it, and [its guide](bazel9.md#from-workspace-to-modules) says
    what each declaration becomes. Nothing is downloaded.
    """

    registry: Annotated[
        str | None, about("The folder of a registry, from the root. `--registry` sets it too.")
    ] = None

    unit: ClassVar[str] = "repository"
    reads_workspace_file: ClassVar[bool] = True
    examples: ClassVar[Sequence[Example]] = (
        Example(
            "A download and a registration",
            "",
            before={
                "WORKSPACE": """
                    workspace(name = "shop")

                    load("@bazel_tools//tools/build_defs/repo:http.bzl", "http_archive")

                    VERSION = "2.1"

                    # The compiler.
                    http_archive(
                        name = "kit",
                        url = "https://example.org/kit-%s.zip" % VERSION,
                    )

                    register_toolchains("@kit//:all")
                    """
            },
            after={
                "MODULE.bazel": """
                    module(name = "shop")

                    http_archive = use_repo_rule("@bazel_tools//tools/build_defs/repo:http.bzl", "http_archive")

                    # The compiler.
                    http_archive(
                        name = "kit",
                        url = "https://example.org/kit-2.1.zip",
                    )

                    register_toolchains("@kit//:all")
                    """  # noqa: E501
            },
        ),
        Example(
            "A repository that only an unseen macro can declare",
            "",
            before={
                "WORKSPACE": """
                    load("@kit//:deps.bzl", "kit_deps")

                    kit_deps()
                    """,
                "app/BUILD": 'filegroup(name = "app", srcs = ["@codec//:tables"])\n',
            },
            refused="only code that is not on disk can declare it: kit_deps()",
        ),
        Example("There is no WORKSPACE", "", before={"MODULE.bazel": 'module(name = "shop")\n'}),
    )

    def describe(self) -> str:
        return "to MODULE.bazel"

    def validate(self) -> None:
        if self.where is not None:
            raise BadKey("where", "this step converts the whole workspace")

    def plan(self, context: Context) -> Proposal:
        from buildgraph.diagnostics import UsageError
        from buildgraph.loading.repositories.registry import Registry
        from buildgraph.migrate.modules.conversion import convert

        if context.selection is not None:
            raise UsageError("--scope: WORKSPACE can only be converted as a whole")
        root = context.workspace.root
        registry = None if self.registry is None else Registry(root / self.registry)
        return convert(context.workspace, registry)
