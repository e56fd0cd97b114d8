"""Which of pip's locked distributions an imported module is in.

A lock file does not say. Gazelle's manifest does, where a workspace has one. Otherwise a module is
taken to be in the distribution of its name, or of the name that it is well known by.
"""

from __future__ import annotations

import posixpath
import re
from functools import cache, cached_property
from typing import TYPE_CHECKING

from buildgraph.languages.python.names import Parts
from buildgraph.loading.files import is_file, join
from buildgraph.loading.labels import folder_of, package_id, repository_of
from buildgraph.loading.model.edges import Edge, EdgeKind

if TYPE_CHECKING:
    from buildgraph.languages.index import Index
    from buildgraph.loading.managers.manager import Hub, Lock

_WELL_KNOWN = {
    "absl": "absl_py",
    "attr": "attrs",
    "bs4": "beautifulsoup4",
    "bson": "pymongo",
    "Crypto": "pycryptodome",
    "cv2": "opencv_python opencv_python_headless opencv_contrib_python",
    "git": "gitpython",
    "google.protobuf": "protobuf",
    "googleapiclient": "google_api_python_client",
    "grpc": "grpcio",
    "MySQLdb": "mysqlclient",
    "PIL": "pillow",
    "pkg_resources": "setuptools",
    "psycopg2": "psycopg2_binary",
    "rest_framework": "djangorestframework",
    "skimage": "scikit_image",
    "sklearn": "scikit_learn",
}
_ENTRY = re.compile(r"""^[ \t]+["']?([\w.]+)["']?:[ \t]+["']?([\w.-]+)["']?[ \t\r]*$""", re.M)
_MAPPING = re.compile(r"^([ \t]+)modules_mapping:[ \t\r]*\n((?:\1[ \t].*\n?)*)", re.M)
_HUB_NAME = re.compile(r"""pip_repository:\s+name:[ \t]+["']?([\w.-]+)""")


def _normalised(name: str) -> str:
    from buildgraph.loading.managers.pip import normalised

    return normalised(name)


class Distributions:
    def __init__(self, index: Index) -> None:
        self._index, self._workspace = index, index.workspace
        self.providing = cache(self._providing)
        self.manifest = cache(self._manifest)

    @cached_property
    def _locks(self) -> list[tuple[Hub, Lock]]:
        locks = self._workspace.locks
        read = ((hub, locks.read(hub).lock) for hub in locks.hubs if hub.manager == "pip")
        return [(hub, lock) for hub, lock in read if lock]

    def _providing(self, folder: str, parts: Parts) -> list[str]:
        """The labels that may have a module, for a source in a folder."""
        mapping, hub_name = self.manifest(folder) if self._locks else ({}, "")
        locks = [x for x in self._locks if x[0].name == hub_name] or self._locks
        prefixes = [".".join(parts[:n]) for n in range(len(parts), 0, -1)] if locks else []
        choices = [[mapping[x]] for x in prefixes if x in mapping]
        for prefix in prefixes:
            name = _normalised(prefix)
            choices += [name], _WELL_KNOWN.get(prefix, "").split(), [f"py{name}", f"python_{name}"]
        for names in choices:
            if found := [(hub, x) for hub, lock in locks for x in names if x in lock.packages]:
                return [self._workspace.parse_label(f"@{hub.name}//{x}") for hub, x in found]
        return []

    def _manifest(self, folder: str) -> tuple[dict[str, str], str]:
        """The nearest one's distribution for each module, and its hub."""
        names = self._index.directives.at(package_id("", folder), "python_manifest_file_name")
        path = join(folder, names[0].value if names else "gazelle_python.yaml")
        if not is_file(self._workspace.files, path):
            return self.manifest(posixpath.dirname(folder)) if folder else ({}, "")
        text = self._workspace.read_text(path) or ""
        mapping, hub = _MAPPING.search(text), _HUB_NAME.search(text)
        entries = _ENTRY.findall(mapping[2]) if mapping else ()
        return {module: _normalised(name) for module, name in entries}, hub[1] if hub else ""

    def locked(self, label: str) -> str:
        """The usual label of the one distribution that a label is the library of; or empty."""
        for hub, lock in self._locks if repository_of(label) else ():
            names = [*(self._workspace.locks.packages_of(hub, label) or ())]
            is_library = label.rpartition(":")[2] in ("pkg", *names)
            if len(names) == 1 and names[0] in lock.packages and is_library:
                return self._workspace.parse_label(f"@{hub.name}//{names[0]}")
        return ""

    def edges(self, label: str) -> list[Edge]:
        """To the distributions that one needs."""
        usual = self.locked(label)
        locks = (x for hub, x in self._locks if self._workspace.locks.packages_of(hub, label))
        names = next(locks).packages[folder_of(usual)].deps if usual else ()
        targets = (f"@{repository_of(usual)}//{name}:{name}" for name in names)
        return [Edge(label, target, "deps", EdgeKind.VALUE) for target in targets]

    def spellings(self, label: str) -> list[str]:
        """The other labels of a distribution's library: under WORKSPACE it has a repository."""
        hub, name = repository_of(label), folder_of(label)
        return [f"@{hub}//{name}:pkg", f"@{hub}_{name}//:pkg"]
