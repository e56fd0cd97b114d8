"""A workspace as a program sees it: queries, a networkx graph, and migrations."""

from __future__ import annotations

import os
import warnings
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from buildgraph.api.plan import Plan
from buildgraph.diagnostics import BuildgraphError, UsageError
from buildgraph.loading import workspace as loading
from buildgraph.loading.labels import LabelError
from buildgraph.loading.options import Options
from buildgraph.loading.releases.version import parse_version
from buildgraph.loading.repositories.root import find_root
from buildgraph.migrate.engine import plan_migration
from buildgraph.migrate.file import Migration, read_migration
from buildgraph.migrate.lookup import migration_of_swap, named_migration
from buildgraph.query.answer import Answer, Flags, evaluate
from buildgraph.query.graph import Graph
from buildgraph.query.parser import parse
from buildgraph.transaction.recovery import recover

if TYPE_CHECKING:
    import networkx as nx

PathName = str | os.PathLike[str]


class GuessWarning(UserWarning):
    """An answer rests on guesses, or lacks a part, as where a repository is not on disk."""


def open_workspace(
    path: PathName = ".",
    *,
    repositories: Mapping[str, PathName] | None = None,
    bazel: int | str = "",
    cache: bool = True,
    allow_outside_files: bool = False,
) -> Workspace:
    """The workspace at or above a folder. `repositories` gives the folders of external ones.

    `bazel` is the version whose rules apply, in place of the one that the workspace states.
    """
    root = find_root(_folder(path))
    if root is None:
        raise UsageError(f"{path} is not in a Bazel workspace")
    folders = {name.lstrip("@"): str(_folder(each)) for name, each in (repositories or {}).items()}
    if outcome := recover(root):
        warnings.warn(outcome, stacklevel=2)
    if bazel and parse_version(str(bazel)) is None:
        raise UsageError(f"bazel takes a version, such as 8 or '7.4.1', not {bazel!r}")
    options = Options(folders, cache=cache, allow_outside_files=allow_outside_files)
    return Workspace(root, options._replace(bazel=str(bazel)))


def _folder(path: PathName) -> Path:
    if not os.path.isdir(path):
        raise UsageError(f"{path}: there is no such folder")
    return Path(path).resolve()


class Workspace:
    """Comes from `open_workspace`. It reads each file once, until `reload` or `Plan.apply`."""

    def __init__(self, root: Path, options: Options) -> None:
        self.root = root
        self._loaded = loading.Workspace(root, options)

    def reload(self) -> None:
        """Take in the edits that something else has made."""
        self._loaded = loading.Workspace(self.root, self._loaded.options)

    def query(self, expression: str, *, implicit_deps: bool = False) -> list[str]:
        """The labels that a query in Bazel's language gives, in order."""
        with self._explained():
            answer = self._answer(expression, implicit_deps)
            return answer.in_order(answer.nodes)

    def graph(
        self, expression: str = "deps(//...)", *, implicit_deps: bool = False
    ) -> nx.DiGraph[str]:
        """The targets of a query, with an edge from each to those of them that it depends on.

        A node has a `kind`. An edge has `uses`: pairs of an attribute and a `select()` key or None.
        """
        import networkx as nx

        result: nx.DiGraph[str] = nx.DiGraph()
        with self._explained():
            answer = self._answer(expression, implicit_deps)
            graph, edges = answer.graph, answer.edges()
            result.add_nodes_from((label, {"kind": graph.kind(label)}) for label in edges)
            for label, successors in edges.items():
                uses: dict[str, list[tuple[str, str | None]]] = {each: [] for each in successors}
                for link in graph.links(label):
                    uses.get(link.node, []).append((link.attribute, link.condition))
                result.add_edges_from((label, each, {"uses": uses[each]}) for each in successors)
        return result

    def _answer(self, expression: str, implicit_deps: bool) -> Answer:
        graph = Graph(self._loaded, Flags(implicit_deps=implicit_deps))
        answer = evaluate(graph, parse(expression))
        gaps = [f"{cause}: {', '.join(names)}" for cause, names in answer.gaps().items()]
        for message in [*gaps, *sorted(graph.notes)]:
            warnings.warn(message, GuessWarning, stacklevel=3)
        return answer

    def plan_swap(
        self,
        old: str,
        new: str,
        *,
        scope: str | None = None,
        partial: bool = False,
        labels_only: bool = False,
    ) -> Plan:
        """What `buildgraph migrate --from OLD --to NEW` would do."""
        with self._explained():
            loaded = self._loaded
            migration = migration_of_swap(loaded, old, [new], loaded.parse_label, labels_only)
            return self._plan(migration, f"migrate --from {old} --to {new}", scope, partial)

    def plan_migration(
        self, migration: PathName, *, scope: str | None = None, partial: bool = False
    ) -> Plan:
        """What a migration would do: the path of its .toml file, or its name."""
        name = os.fspath(migration)
        path = Path(name).absolute().as_posix()
        with self._explained(path):
            if name.endswith(".toml") and os.path.isfile(name):
                steps = read_migration(self._loaded.files, path)
            else:
                steps = named_migration(self._loaded, name)
            return self._plan(steps, f"migrate {name}", scope, partial)

    def _plan(self, steps: Migration, description: str, scope: str | None, partial: bool) -> Plan:
        return Plan(plan_migration(self._loaded, steps, scope, partial), description, self.reload)

    @contextmanager
    def _explained(self, named: str = "") -> Iterator[None]:
        """Put files and lines into the text of an error, and let no guess pass in silence.

        The file that the caller has `named` may be quoted wherever it is.
        """

        def read(path: str) -> str | None:
            text = self._loaded.read_text(path)
            return str(text) if text and path == named else text

        try:
            yield
        except LabelError as error:
            raise UsageError(str(error)) from None
        except BuildgraphError as error:
            kind = UsageError if isinstance(error, UsageError) else BuildgraphError
            raise kind(*(each.render(read) for each in error.diagnostics)) from None
        if guessed := self._loaded.guessed_repositories:
            names = ", ".join(f"@{name}" for name in sorted(guessed))
            warnings.warn(f"not on disk, so guessed at: {names}", GuessWarning, stacklevel=4)
