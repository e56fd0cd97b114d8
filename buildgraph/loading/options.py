"""What a command line says about loading."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, NamedTuple

from buildgraph.loading.observer import Observer

if TYPE_CHECKING:
    from buildgraph.loading.settings.bounds import Bounds

SETTINGS_FILE = "buildgraph.toml"
BASELINE_FILE = "buildgraph-baseline.toml"


class Options(NamedTuple):
    repositories: Mapping[str, str] = {}
    """The folder of each repository that `--override_repository` names, as an absolute path."""
    deleted_packages: frozenset[str] = frozenset()
    cache: bool = True
    jobs: int = 0
    """The most processes to work with; 0 for one on each core."""
    observer: Observer = Observer()
    bounds: Bounds | None = None
    """What a base revision overrules. The cache must be off."""
    bazel: str = ""
    """The version that `--bazel` gives."""
    fetched: bool = True
    """Whether to look among what Bazel has fetched."""
    allow_outside_files: bool = False
    named_paths: frozenset[str] = frozenset()
    """The absolute paths of the files that the user has named, which messages may quote."""
