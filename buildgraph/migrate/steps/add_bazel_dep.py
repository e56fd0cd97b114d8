from __future__ import annotations

import re
from collections.abc import Sequence
from typing import TYPE_CHECKING, Annotated, ClassVar

from buildgraph.migrate.step import BadKey, Example, Step, about

if TYPE_CHECKING:
    from buildgraph.edit.proposal import Proposal
    from buildgraph.migrate.context import Context


_ARGUMENTS = ("name", "version", "dev_dependency", "repo_name")


class AddBazelDep(Step, kw_only=True):
    """Declares a module's repository in MODULE.bazel.

    The line joins the other `bazel_dep`s, in its sorted place if they are sorted. A module that is
    declared already keeps its version. Nothing is downloaded, so the version is not checked.
    """

    name: Annotated[str, about("The module.")]
    version: Annotated[str, about("Its version.")]
    repo_name: Annotated[str | None, about("Another name for it in labels.")] = None
    dev_dependency: Annotated[bool, about("Whether only this module's own builds need it.")] = False

    unit: ClassVar[str] = "module"
    examples: ClassVar[Sequence[Example]] = (
        Example(
            "Among the others",
            """
            name = "rules_cc"
            version = "0.2.9"
            """,
            before={
                "MODULE.bazel": """
                    module(name = "app")

                    bazel_dep(name = "platforms", version = "1.0.0")
                    bazel_dep(name = "rules_shell", version = "0.4.0")
                    """
            },
            after={
                "MODULE.bazel": """
                    module(name = "app")

                    bazel_dep(name = "platforms", version = "1.0.0")
                    bazel_dep(name = "rules_cc", version = "0.2.9")
                    bazel_dep(name = "rules_shell", version = "0.4.0")
                    """
            },
        ),
        Example(
            "A module that is there stays as it is",
            """
            name = "protobuf"
            version = "33.0"
            """,
            before={
                "MODULE.bazel": 'bazel_dep(name = "protobuf", version = "29.0", repo_name = "pb")\n'
            },
        ),
    )

    def validate(self) -> None:
        if not re.fullmatch(r"[a-z]([a-z0-9._-]*[a-z0-9])?", self.name):
            raise BadKey("name", f"'{self.name}' is not the name of a module")
        if not re.fullmatch(r"([\w.]+(-[\w.-]+)?(\+[\w.-]+)?)?", self.version, re.ASCII):
            raise BadKey("version", f"'{self.version}' is not a version")
        if self.repo_name is not None and not re.fullmatch(r"(?a)[A-Za-z][\w.-]*", self.repo_name):
            raise BadKey("repo_name", f"'{self.repo_name}' is not the name of a repository")

    def plan(self, context: Context) -> Proposal:
        from buildgraph.edit.intent import Redefinition
        from buildgraph.edit.proposal import Proposal
        from buildgraph.edit.starlark.editors import Editors
        from buildgraph.edit.starlark.module_file import add_dependency
        from buildgraph.loading.repositories.root import MODULE_FILE

        workspace, proposal = context.workspace, Proposal()
        repositories = workspace.repositories
        declared = {
            name: span
            for name, span in repositories.declared.items()
            if span.path.endswith(MODULE_FILE)
        }
        if workspace.read_text(MODULE_FILE) is None:
            proposal.refuse(None, f"this workspace has no {MODULE_FILE} to declare {self.name} in")
        elif self.name in repositories.modules:
            proposal.notes.append(f"{self.name} is declared already")
        elif (name := self.repo_name or self.name) in declared:
            proposal.refuse(declared[name], f"@{name} is the name of another repository")
        else:
            arguments = {key: getattr(self, key) for key in _ARGUMENTS if getattr(self, key)}
            proposal.edit(add_dependency(Editors(workspace)[MODULE_FILE], arguments))
            proposal.intent.redefinition = Redefinition(module=arguments)
        return proposal
