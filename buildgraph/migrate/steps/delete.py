from __future__ import annotations

import posixpath
from collections.abc import Sequence
from typing import TYPE_CHECKING, Annotated

import msgspec

from buildgraph.loading.labels import path_fault
from buildgraph.migrate.source_step import as_list
from buildgraph.migrate.step import BadKey, Example, Step, about, check_label

if TYPE_CHECKING:
    from buildgraph.edit.proposal import Proposal
    from buildgraph.migrate.context import Context

_TIMER = """
    cc_library(
        name = "lib",
        srcs = ["run.cc"],
        hdrs = [
            "queue.h",
            "run.h",
            "timer.h",
        ],
    )
"""
_FILES = {"lib/queue.h": "", "lib/run.h": "", "lib/run.cc": ""}
_STRUCTURAL = ("BUILD", "BUILD.bazel", "WORKSPACE", "WORKSPACE.bazel", "MODULE.bazel", "REPO.bazel")


class Delete(Step):
    """Deletes files and targets that nothing needs any more.

    A file also leaves the `srcs` and `hdrs` of its rules, and `exports_files`. A target's call goes
    with the comment on it, the loads and variables that only it used, and the targets that are
    named after it; its files stay unless `file` names them. A target that a loop over a `glob`
    makes goes with its file. The verdict names each compiled file that leaves a library, since
    linking is not proved.

    The step is refused, with each user's line, while anything else depends on what it deletes,
    includes it, imports it or loads it, or while another [reference](references.md) names it. CI
    files, docs and comments that name it are listed. All that one step names goes together, or
    none of it.
    """

    file: Annotated[str | list[str], about("Paths from the root of the workspace, or labels.")] = (
        msgspec.field(default_factory=list)
    )
    target: Annotated[str | list[str], about("The labels of rules or package groups.")] = (
        msgspec.field(default_factory=list)
    )

    unit = "deletion"
    examples = (
        Example(
            "A header",
            'file = "lib/timer.h"',
            {"lib/BUILD": _TIMER, "lib/timer.h": "class Timer;\n"},
            {"lib/BUILD": _TIMER.replace('            "timer.h",\n', ""), "lib/timer.h": None},
            _FILES,
        ),
        Example(
            "A header that is still included",
            'file = "lib/timer.h"',
            {"lib/run.cc": '#include "timer.h"\n'},
            given={**_FILES, "lib/BUILD": _TIMER, "lib/timer.h": ""},
            refused="lib/run.cc:1:10: cannot delete: this includes lib/timer.h",
        ),
        Example(
            "A target with its file",
            """
            target = "//tools:old"
            file = "tools/old.sh"
            """,
            {
                "tools/BUILD": """
                    load("@rules_shell//shell:sh_binary.bzl", "sh_binary")

                    filegroup(name = "new")

                    # Replaced by :new.
                    sh_binary(
                        name = "old",
                        srcs = ["old.sh"],
                    )
                """,
                "tools/old.sh": "exit 1\n",
            },
            {"tools/BUILD": 'filegroup(name = "new")\n', "tools/old.sh": None},
        ),
    )

    def describe(self) -> str:
        return " ".join(self.retired())

    def retired(self) -> Sequence[str]:
        return [*as_list(self.target), *as_list(self.file)]

    def validate(self) -> None:
        if not self.retired():
            raise BadKey("file", "give a 'file' or a 'target' to delete")
        for label in as_list(self.target):
            check_label("target", label)
        for path in as_list(self.file):
            if path.startswith(("//", "@")):
                check_label("file", path)
            elif path_fault(path.removeprefix("./").removesuffix("/").replace(":", "_")):
                raise BadKey("file", f"'{path}' is no path from the root of the workspace")
        for key in ("file", "target"):
            for name in as_list(getattr(self, key)):
                if name.replace(":", "/").rpartition("/")[2] in _STRUCTURAL:
                    raise BadKey(key, f"{name} declares a package or a repository, and must stay")

    def plan(self, context: Context) -> Proposal:
        from buildgraph.migrate.restructure.deleting import Deletion
        from buildgraph.migrate.restructure.local_repositories import owned_name

        def own(key: str, text: str) -> str:
            label = owned_name(context.workspace, context.workspace.parse_label(text))
            if not context.workspace.may_edit(label):
                raise BadKey(key, f"{text} is not in this workspace")
            return label

        deletion = Deletion(context)
        for label in as_list(self.target):
            deletion.add_target(own("target", label))
        for path in as_list(self.file):
            is_label = path.startswith(("//", "@"))
            path = (
                context.workspace.own_path(own("file", path))
                if is_label
                else posixpath.normpath(path)
            )
            deletion.add_file(path)
        return deletion.plan()
