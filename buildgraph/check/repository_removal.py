"""The fix of `unused-repository`."""

from __future__ import annotations

from buildgraph.diagnostics import Span
from buildgraph.edit.proposal import Proposal
from buildgraph.edit.starlark.declarations import declaring_node, remove_statement, unused_rules
from buildgraph.edit.starlark.editors import Editors
from buildgraph.graph.diff import subjects_of
from buildgraph.loading.labels import repository_of
from buildgraph.loading.workspace import Workspace
from buildgraph.migrate.context import Context
from buildgraph.migrate.step import Step


class RemoveRepository(Step):
    name: str

    def place(self, workspace: Workspace) -> Span:
        path, node = declaring_node(Editors(workspace), self.name)
        return (
            Span(path, node.start, node.end) if node else workspace.repositories.declared[self.name]
        )

    def plan(self, context: Context) -> Proposal:
        workspace, proposal = context.workspace, Proposal()
        editors, main = Editors(workspace), workspace.repositories.main
        path, node = declaring_node(editors, self.name)
        if node is None:
            proposal.refuse(self.place(workspace), "no statement declares this repository alone")
            return proposal
        editors[path].remove(node, with_comments=True)
        module = main.repositories[self.name].module
        if module and (override := main.override_of(module)):
            remove_statement(editors, override.stack[-1])
        proposal.edit(*editors.edits())
        ids = [x for x in workspace.seen_package_ids() if repository_of(x) == self.name]
        proposal.intent.removed.update(subjects_of(workspace.packages(ids)))
        proposal.afterwards.append(lambda after: unused_rules(workspace, after, path))
        return proposal
