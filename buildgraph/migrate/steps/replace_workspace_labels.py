from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, ClassVar

from buildgraph.migrate.step import Example, Step

if TYPE_CHECKING:
    from buildgraph.edit.proposal import Proposal
    from buildgraph.migrate.context import Context


class ReplaceWorkspaceLabels(Step, kw_only=True):
    """Replaces the labels that only WORKSPACE gives, by ones that work under modules too.

    `//external:name` becomes what its `bind` ends at, and a pip package's own repository, as in
    `@pypi_six//:pkg`, becomes `@pypi//six`. The `bind`s stay, as other repositories may use them.
    """

    unit: ClassVar[str] = "use"
    reads_workspace_file: ClassVar[bool] = True
    examples: ClassVar[Sequence[Example]] = (
        Example(
            "A chain of binds",
            "",
            before={
                "WORKSPACE": """
                    bind(name = "ssl", actual = "//external:tls")

                    bind(name = "tls", actual = "@boringssl//:ssl")
                    """,
                "net/BUILD": 'cc_library(name = "net", deps = ["//external:ssl"])\n',
            },
            after={"net/BUILD": 'cc_library(name = "net", deps = ["@boringssl//:ssl"])\n'},
        ),
        Example(
            "Nothing is bound",
            "",
            before={"net/BUILD": 'cc_library(name = "net", deps = ["@boringssl//:ssl"])\n'},
        ),
    )

    def describe(self) -> str:
        return "in BUILD files and macros"

    def plan(self, context: Context) -> Proposal:
        from buildgraph.edit.proposal import Proposal
        from buildgraph.migrate.modules.old_labels import replacements
        from buildgraph.migrate.swap import Replacement

        table = replacements(context.workspace)
        return Replacement(context, table).edits() if table else Proposal()
