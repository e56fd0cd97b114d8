from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Annotated, ClassVar

import msgspec

from buildgraph.loading.labels import parse_label
from buildgraph.migrate.step import BadKey, Example, Step, about, check_label

if TYPE_CHECKING:
    from buildgraph.edit.proposal import Proposal
    from buildgraph.loading.workspace import Workspace
    from buildgraph.migrate.context import Context

_LIBRARIES = {
    "log/BUILD": """
        package(default_visibility = ["//visibility:public"])

        [cc_library(name = name) for name in ["check", "flags", "legacy", "log"]]

        config_setting(name = "verbose", values = {"define": "log=verbose"})
        """
}


class ReplaceDep(Step, kw_only=True):
    """Replaces a label by another, or by several, wherever it is written.

    This is the step that `migrate --from --to` runs. It reaches every attribute that holds labels,
    `select()` keys, `$(location)` and `visibility`, by the
    [editing rules](migrations.md#the-editing-rules). To add labels beside the old one, name it in
    `to` as well.
    """

    old: Annotated[str, about("The label to replace.")] = msgspec.field(name="from")
    new: Annotated[str | list[str], about("What takes its place.")] = msgspec.field(name="to")

    unit: ClassVar[str] = "use"
    examples: ClassVar[Sequence[Example]] = (
        Example(
            "Through a variable, a `select()` and a macro",
            """
            from = "//log:legacy"
            to = "//log"
            """,
            given=_LIBRARIES,
            before={
                "app/BUILD": """
                    load(":defs.bzl", "tool")

                    COMMON = [
                        "//log:flags",
                        "//log:legacy",  # for LOG()
                    ]

                    cc_library(
                        name = "server",
                        deps = COMMON,
                    )

                    cc_library(
                        name = "client",
                        deps = select({
                            "//log:verbose": ["//log:legacy"],
                            "//conditions:default": [],
                        }),
                    )

                    tool(name = "probe")
                    """,
                "app/defs.bzl": """
                    def tool(name, log = "//log:legacy"):
                        native.cc_binary(name = name, deps = [log])
                    """,
            },
            after={
                "app/BUILD": """
                    load(":defs.bzl", "tool")

                    COMMON = [
                        "//log",  # for LOG()
                        "//log:flags",
                    ]

                    cc_library(
                        name = "server",
                        deps = COMMON,
                    )

                    cc_library(
                        name = "client",
                        deps = select({
                            "//log:verbose": ["//log"],
                            "//conditions:default": [],
                        }),
                    )

                    tool(name = "probe")
                    """,
                "app/defs.bzl": """
                    def tool(name, log = "//log"):
                        native.cc_binary(name = name, deps = [log])
                    """,
            },
        ),
        Example(
            "One label into several, with no duplicate",
            """
            from = "//log:legacy"
            to = ["//log", "//log:check", "//log:flags"]
            """,
            given=_LIBRARIES,
            before={
                "app/BUILD": """
                    cc_library(
                        name = "server",
                        deps = [
                            "//log:flags",
                            "//log:legacy",
                        ],
                    )
                    """
            },
            after={
                "app/BUILD": """
                    cc_library(
                        name = "server",
                        deps = [
                            "//log",
                            "//log:check",
                            "//log:flags",
                        ],
                    )
                    """
            },
        ),
        Example(
            "A shared variable never leaks out of `where`",
            """
            from = "//log:legacy"
            to = "//log"
            where = "//app:server"
            """,
            given=_LIBRARIES,
            before={
                "app/BUILD": """
                    COMMON = ["//log:legacy"]

                    cc_library(name = "server", deps = COMMON)

                    cc_library(name = "client", deps = COMMON)
                    """
            },
            refused="an edit here would also change 'deps' of //app:client, outside the scope",
        ),
    )

    @property
    def _new_labels(self) -> list[str]:
        return [self.new] if isinstance(self.new, str) else self.new

    def labels(self, workspace: Workspace) -> tuple[str, list[str]]:
        """The old label and the new ones, in canonical form."""
        new = dict.fromkeys(map(workspace.parse_label, self._new_labels))
        return workspace.parse_label(self.old), list(new)

    def describe(self) -> str:
        return f"{self.old} -> {', '.join(self._new_labels)}"

    def validate(self) -> None:
        check_label("from", self.old)
        if not self._new_labels:
            raise BadKey("to", "there is no label here; remove_dep takes a dependency away")
        for label in self._new_labels:
            check_label("to", label)
        if set(map(parse_label, self._new_labels)) == {parse_label(self.old)}:
            raise BadKey("to", f"{self.old} cannot be replaced by itself")

    def plan(self, context: Context) -> Proposal:
        from buildgraph.migrate.swap import Swap

        return Swap(context, *self.labels(context.workspace)).plan()
