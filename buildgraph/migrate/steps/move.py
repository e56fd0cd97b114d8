from __future__ import annotations

import re
from collections.abc import Sequence
from typing import TYPE_CHECKING, Annotated

import msgspec

from buildgraph.migrate.label_patterns import check_pattern
from buildgraph.migrate.step import BadKey, Example, Step, about, check_label

if TYPE_CHECKING:
    from buildgraph.edit.proposal import Proposal
    from buildgraph.migrate.context import Context

_is_repository = re.compile(r"@[A-Za-z][\w.-]*//\.\.\.").fullmatch

AdjustGlobs = Annotated[
    bool, about("Edit a `glob` that would gain or lose a file, rather than stop.")
]
Guards = Annotated[bool, about("Rename the include guards that spell a moved file's path.")]


class Move(Step, kw_only=True):
    """Moves or renames targets, files, trees of packages or repositories.

    Give `from` and `to`, or `pattern` and `to`, or `names`. All the moves of one step are made
    at once, so two names can trade places. Labels, loads, includes and visibility follow: see
    [Moving and renaming](moving.md).
    """

    old: Annotated[
        str | None, about("A label, a tree `//package/...`, or a repository `@name//...`.")
    ] = msgspec.field(name="from", default=None)
    new: Annotated[
        str | None, about(r"The new name. After `pattern`, `\1` stands for its first group.")
    ] = msgspec.field(name="to", default=None)
    pattern: Annotated[
        str | None,
        about("A regular expression for whole labels, as in `//a:b`, among those of `where`."),
    ] = None
    names: Annotated[dict[str, str], about("A table of old and new names.")] = msgspec.field(
        default_factory=dict
    )
    leave_alias: Annotated[
        bool, about("Keep deprecated [forwarders](landing.md#forwarders) under the old names.")
    ] = False
    adjust_globs: AdjustGlobs = False
    merge: Annotated[bool, about("Let a package of a tree join one that exists.")] = False
    guards: Guards = False

    unit = "name"
    examples = (
        Example(
            "Two targets trade names",
            """
            [step.names]
            "//codec:fast" = "//codec:small"
            "//codec:small" = "//codec:fast"
            """,
            {
                "codec/BUILD": """
                cc_library(
                    name = "fast",
                    deps = [":small"],
                )

                cc_library(name = "small")
                """
            },
            {
                "codec/BUILD": """
                cc_library(
                    name = "small",
                    deps = [":fast"],
                )

                cc_library(name = "fast")
                """
            },
        ),
        Example(
            "Headers are renamed by one rule",
            r"""
            pattern = '//codec:(.*)\.hh'
            to = '//codec:\1.h'
            """,
            {
                "codec/BUILD": 'cc_library(name = "io", srcs = ["io.cc"], hdrs = ["io.hh"])\n',
                "codec/io.cc": '#include "codec/io.hh"\n',
                "codec/io.hh": "void Read();\n",
            },
            {
                "codec/BUILD": 'cc_library(name = "io", srcs = ["io.cc"], hdrs = ["io.h"])\n',
                "codec/io.cc": '#include "codec/io.h"\n',
                "codec/io.hh": None,
                "codec/io.h": "void Read();\n",
            },
        ),
    )

    def pairs(self) -> dict[str, str]:
        """The names that are given outright."""
        return {self.old: self.new} if self.old and self.new else self.names

    def describe(self) -> str:
        if self.names:
            old, new = next(iter(self.names.items()))
            return f"{old} -> {new}" + f" and {len(self.names) - 1} more" * (len(self.names) > 1)
        return f"{self.old or self.pattern} -> {self.new}"

    def retired(self) -> Sequence[str]:
        if self.pattern:
            package = re.match(r"\^?(//\w[\w/-]*\w):", self.pattern)
            return [f"{package[1]}/..." if package else "//..."]
        return list(self.pairs())

    def validate(self) -> None:
        forms = {"from": self.old, "pattern": self.pattern, "names": self.names}
        given = [key for key, value in forms.items() if value]
        if len(given) != 1:
            raise BadKey(given[-1] if given else "op", "give one of 'from', 'pattern' and 'names'")
        if bool(self.new) == bool(self.names):
            cause = "'names' holds the new names already" if self.names else "'to' is missing"
            raise BadKey("to" if self.names else given[0], cause)
        if self.pattern and self.new:
            check_pattern(self.pattern, self.new)
        for old, new in self.pairs().items():
            self._check_pair(old, new, *(["names"] * 2 if self.names else ["from", "to"]))

    def _check_pair(self, old: str, new: str, old_key: str, new_key: str) -> None:
        is_tree = old.endswith("/...")
        check_label(old_key, old.removesuffix("...") + "x" if is_tree else old)
        if is_tree != new.endswith("/..."):
            raise BadKey(
                new_key,
                f"cannot move {old} to {new}: give two labels, or two patterns that end in /...",
            )
        if not new.startswith(("//", "@")):
            raise BadKey(new_key, f"the name '{new}' must start with '//' or '@'")
        if old.endswith((":all", ":*")) or new.endswith((":all", ":*")):
            raise BadKey(old_key, "a package moves as //package/..., with those under it")
        if (
            _is_repository(old)
            and new.endswith("//...")
            and new[0] == "@"
            and not _is_repository(new)
        ):
            raise BadKey(new_key, f"'{new.removesuffix('//...')}' is no repository name")
        if self.merge and not is_tree:
            raise BadKey("merge", "only trees merge as they move; the step 'merge' joins targets")
        if self.leave_alias and _is_repository(old):
            raise BadKey("leave_alias", f"nothing can forward from a whole repository, as {old} is")

    def plan(self, context: Context) -> Proposal:
        from buildgraph.migrate.restructure.moving import plan_move

        later = [step.pairs() for step in context.later if isinstance(step, Move)]
        return plan_move(self, context, later)
