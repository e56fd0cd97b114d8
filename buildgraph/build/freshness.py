"""Notices the edits that Ninja misses.

Ninja rebuilds an output that is older than an input. But a source can change and be older still:
restored from a backup, renamed over another, or unpacked from an archive. So each output is
recorded with the state of the sources that it was made from, and is removed when that differs.
"""

from __future__ import annotations

import json
import os
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from buildgraph.build.actions import Action, is_generated
from buildgraph.build.links import remove

_RECORD = ".sources.json"


class SourceRecord:
    def __init__(self, root: Path, actions: Sequence[Action]) -> None:
        self._root = root
        self._actions = actions
        # Taken before the build, so that an edit made while it runs shows next time.
        declared = {path for action in actions for path in _declared(action)}
        self._states = {path: _state(root / path) for path in declared if not is_generated(path)}
        try:
            self._made_from: dict[str, dict[str, str]] = json.loads((root / _RECORD).read_bytes())
        except (OSError, ValueError):
            self._made_from = {}

    def remove_stale_outputs(self) -> None:
        for action in self._actions:
            output = action.outputs[0]
            sources = self._made_from.get(output, {})
            was_package = output not in self._made_from and (self._root / output).is_dir()
            if was_package or any(self._states.get(path) != sources[path] for path in sources):
                remove(self._root / output)

    def save(self, included: Mapping[str, Sequence[str]]) -> None:
        for action in self._actions:
            read = [*action.inputs, *included.get(action.outputs[0], ())]
            self._made_from[action.outputs[0]] = {
                path: self._states[path] for path in read if path in self._states
            }
        (self._root / _RECORD).write_text(json.dumps(self._made_from))


def _declared(action: Action) -> Iterable[str]:
    return [*action.inputs, *(action.compilation.headers if action.compilation else ())]


def _state(path: Path) -> str:
    try:
        status = os.stat(path)
    except OSError:
        return "missing"
    return f"{status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}"
