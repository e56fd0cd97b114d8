from __future__ import annotations

import posixpath
from collections.abc import Sequence
from typing import TYPE_CHECKING, Annotated

import msgspec

from buildgraph.diagnostics import some_of
from buildgraph.loading.labels import name_of, package_of, path_fault, top_of
from buildgraph.loading.model.targets import Rule
from buildgraph.migrate.step import BadKey, Example, Step, about, check_label, listed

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
    named after it; a BUILD file that is left without targets goes too. A target that a loop over a
    `glob` makes goes with its file. The verdict names each compiled file that leaves a library,
    since linking is not proved.

    Without `file` and `target`, it deletes the rules that `where` gives. A folder goes with all its
    files and packages. See [Cleaning up](cleaning.md#deleting).

    The step is refused, with each user's line, while anything else depends on what it deletes,
    includes it, imports it or loads it, or while another [reference](references.md) names it. CI
    files, docs and comments that name it are listed. All that one step names goes together, or
    none of it.
    """

    file: Annotated[
        str | list[str], about("Files or folders, by their paths from the root or their labels.")
    ] = msgspec.field(default_factory=list)
    target: Annotated[
        str | list[str], about("Rules or package groups, or patterns such as `//old/...`.")
    ] = msgspec.field(default_factory=list)
    with_files: Annotated[bool, about("Also delete the targets' files that nothing else uses.")] = (
        False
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
        Example(
            "What a query gives, and the package that this empties",
            """
            where = "attr(tags, obsolete, //...)"
            with_files = true
            """,
            {
                "zip/BUILD": 'cc_library(name = "zip", hdrs = ["zip.h"], tags = ["obsolete"])\n',
                "zip/zip.h": "void Zip();\n",
            },
            {"zip/BUILD": None, "zip/zip.h": None},
            {"BUILD": ""},
        ),
    )

    def describe(self) -> str:
        return some_of(self._names).replace(", ", " ") or self.where or ""

    @property
    def _names(self) -> list[str]:
        return [*listed(self.target), *listed(self.file)]

    def retired(self) -> Sequence[str]:
        return self._names or self.patterns_in_where()

    def validate(self) -> None:
        if not (self._names or self.where):
            raise BadKey("file", "give a 'file', a 'target' or a 'where' to delete")
        for label in listed(self.target):
            check_label("target", _as_label(label))
        for path in listed(self.file):
            if path.startswith(("//", "@")):
                check_label("file", _as_label(path))
            elif path_fault(path.removeprefix("./").removesuffix("/").replace(":", "_")):
                raise BadKey("file", f"'{path}' is no path from the root of the workspace")
        for key in ("file", "target"):
            for name in listed(getattr(self, key)):
                if (top_of(name) or "").endswith("//"):
                    raise BadKey(key, f"{name} is a whole repository")
                if name.replace(":", "/").rpartition("/")[2] in _STRUCTURAL:
                    raise BadKey(key, f"{name} declares a package or a repository, and must stay")

    def plan(self, context: Context) -> Proposal:
        from buildgraph.migrate.mistakes import check_absent_rules
        from buildgraph.migrate.restructure.deleting import Deletion
        from buildgraph.migrate.restructure.local_repositories import owned_name

        def own(key: str, text: str) -> str:
            label = owned_name(context.workspace, context.workspace.parse_label(_as_label(text)))
            if not context.workspace.may_edit(label):
                raise BadKey(key, f"{text} is not in this workspace")
            return label

        check_absent_rules(context, "target", [x for x in listed(self.target) if not top_of(x)])
        deletion = Deletion(context, self.with_files)
        if not self._names:
            deletion.add_selection()
        for text in listed(self.target):
            label = own("target", text)
            if top_of(text) or (
                name_of(label) in ("all", "*")
                and not isinstance(context.workspace.target(label), Rule)
            ):
                deletion.add_packages(package_of(label), is_tree=bool(top_of(text)))
            else:
                deletion.add_target(label)
        for text in listed(self.file):
            if text.startswith(("//", "@")):
                label = own("file", text)
                deletion.add_file(
                    context.workspace.own_path(package_of(label) if top_of(text) else label)
                )
            else:
                deletion.add_file(posixpath.normpath(text.removesuffix("/...")))
        return deletion.plan()


def _as_label(text: str) -> str:
    return f"{top}:all" if (top := top_of(text)) else text
