from __future__ import annotations

import re
from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING, Annotated, ClassVar

import msgspec

from buildgraph.loading.labels import is_within, name_of, package_of, parse_label, top_of
from buildgraph.migrate.label_patterns import check_pattern, fits, has_new_form
from buildgraph.migrate.step import BadKey, Example, Step, about, check_label, listed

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

    With two trees, as in `@old//...` and `@new//...`, each label of the one gives way to its
    namesake in the other. `pattern` does the same by a regular expression. In both cases the old
    targets go on using each other, and loads stay.
    """

    old: Annotated[str, about("The label to replace, or a tree `//package/...`.")] = msgspec.field(
        name="from", default=""
    )
    new: Annotated[str | list[str], about("What takes its place.")] = msgspec.field(name="to")
    pattern: Annotated[
        str | None,
        about(r"In place of `from`: a regular expression for whole labels. `to` may have `\1`."),
    ] = None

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
            "Many labels, by a pattern",
            r"""
            pattern = '@boost//:(.*)'
            to = '@boost.\1//:\1'
            """,
            before={"app/BUILD": 'cc_library(name = "app", deps = ["@boost//:any", "@zlib"])\n'},
            after={"app/BUILD": 'cc_library(name = "app", deps = ["@boost.any//:any", "@zlib"])\n'},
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
        return listed(self.new)

    @property
    def is_single(self) -> bool:
        """Whether it replaces one label, which `labels` gives."""
        return not (self.pattern or _is_many(self.old))

    def labels(self, workspace: Workspace) -> tuple[str, list[str]]:
        """The old label and the new ones, in canonical form."""
        new = dict.fromkeys(map(workspace.parse_label, self._new_labels))
        return workspace.parse_label(self.old), list(new)

    def describe(self) -> str:
        return f"{self.old or self.pattern} -> {', '.join(self._new_labels)}"

    def validate(self) -> None:
        if bool(self.old) == bool(self.pattern):
            raise BadKey("pattern" if self.old else "op", "give either 'from' or 'pattern'")
        if not self.is_single or any(map(_is_many, self._new_labels)):
            self._validate_many()
            return
        check_label("from", self.old)
        if not self._new_labels:
            raise BadKey("to", "there is no label here; remove_dep takes a dependency away")
        for label in self._new_labels:
            check_label("to", label)
        if set(map(parse_label, self._new_labels)) == {parse_label(self.old)}:
            raise BadKey("to", f"{self.old} cannot be replaced by itself")

    def _validate_many(self) -> None:
        if len(self._new_labels) != 1:
            raise BadKey("to", "a pattern gives way to exactly one other")
        (new,) = self._new_labels
        if self.pattern:
            check_pattern(self.pattern, new)
            return
        if not (
            _is_many(self.old) and _is_many(new) and bool(top_of(self.old)) == bool(top_of(new))
        ):
            raise BadKey("to", "give two labels, or two patterns that both end in /... or in :all")
        for key, text in (("from", self.old), ("to", new)):
            check_label(key, _sample(text))
        if self.old == new:
            raise BadKey("to", f"{self.old} cannot be replaced by itself")

    def plan(self, context: Context) -> Proposal:
        from buildgraph.migrate.mistakes import check_idle_pattern
        from buildgraph.migrate.swap import PatternSwap, Swap

        if self.is_single:
            return Swap(context, *self.labels(context.workspace)).plan()
        counterpart = self._by_regex if self.pattern else self._by_tree
        proposal = PatternSwap(context, partial(counterpart, context.workspace)).plan()
        if not (proposal.edits or proposal.refusals):
            key, text = ("pattern", self.pattern) if self.pattern else ("from", self.old)
            check_idle_pattern(context, key, text, partial(self._fits, context.workspace))
        return proposal

    def _fits(self, workspace: Workspace, label: str) -> bool:
        if self.pattern:
            return fits(workspace, self.pattern, self._new_labels[0], label)
        ends = (workspace.parse_label(_sample(x)) for x in (self.old, self._new_labels[0]))
        return any(is_within(package_of(label), package_of(end)) for end in ends)

    def _by_tree(self, workspace: Workspace, label: str) -> str | None:
        from buildgraph.migrate.restructure.moves import Moves

        ends = (self.old, self._new_labels[0])
        old, new = (package_of(workspace.parse_label(_sample(each))) for each in ends)
        if not top_of(self.old):
            return f"{new}:{name_of(label)}" if package_of(label) == old else None
        moves = Moves(trees={old: new})
        return moves(label) if moves.tree_of(package_of(label)) else None

    def _by_regex(self, workspace: Workspace, label: str) -> str | None:
        pattern, template = self.pattern or "", self._new_labels[0]
        if not (found := re.fullmatch(pattern, label)):
            return None
        text = found.expand(template)
        check_label("to", text)
        new = workspace.parse_label(text)
        return None if new == label or has_new_form(pattern, template, label) else new


def _is_many(text: str) -> bool:
    return text.endswith(("/...", ":all", ":*"))


def _sample(pattern: str) -> str:
    """A label in the pattern's top package."""
    return f"{top_of(pattern) or package_of(pattern)}:all"
