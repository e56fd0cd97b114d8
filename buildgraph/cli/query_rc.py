"""The flags that `bazel query` would take from the workspace's .bazelrc."""

from __future__ import annotations

from pathlib import Path

from buildgraph.cli.shared_options import next_value
from buildgraph.diagnostics import UsageError, suggestion
from buildgraph.loading.files import DiskFiles
from buildgraph.loading.flags.bazelrc import WORKSPACE_RC, Bazelrc

_SECTIONS = ("always", "common", "query")


class QueryRc:
    def __init__(self, root: Path) -> None:
        self._bazelrc = Bazelrc(DiskFiles(root), [WORKSPACE_RC], missing_ok=True)

    def words(self, config: str = "", outer: tuple[str, ...] = ()) -> list[str]:
        """Those of the lines that always count, or of the lines of one `--config`."""
        names = [f"{section}:{config}" if config else section for section in _SECTIONS]
        if config and config in outer:
            raise UsageError(f"{WORKSPACE_RC}: the config '{config}' includes itself")
        if config and self._bazelrc.sections.keys().isdisjoint(names):
            hint = suggestion(config, self._bazelrc.configs(_SECTIONS))
            raise UsageError(f"{WORKSPACE_RC} defines no config '{config}' for query{hint}")
        found: list[str] = []
        rest = (word.text for name in names for word in self._bazelrc.sections.get(name, ()))
        for word in rest:
            name, equals, value = word.partition("=")
            if name == "--config":
                found += self.words(value if equals else next_value(name, rest), (*outer, config))
            else:
                found.append(word)
        return found
