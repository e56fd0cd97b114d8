"""Where a file is after a change that renames labels and moves files."""

from __future__ import annotations

import posixpath
from collections.abc import Callable, Mapping

from buildgraph.languages.language import stem
from buildgraph.languages.rule_files import RuleFiles, execution_path, is_unseen, package_folder
from buildgraph.loading.files import join
from buildgraph.loading.labels import repository_of


def renamed_file(
    before: RuleFiles,
    after: RuleFiles,
    labels: Callable[[str], str],
    paths: Mapping[str, str],
    file: str,
) -> str:
    """A source follows `paths`, an output its label, and any other file what it is made from."""
    if is_unseen(file):
        return labels(file)
    if (disk := before.disk_path(file)) in paths:
        return after.path_at(paths[disk])
    label = before.label_at(file)
    if not label or (before.is_on_disk(file) and not repository_of(label)):
        return file
    origin = before.origin(file)
    if not origin or (labels(label) != label and before.rule(origin)):
        return execution_path(labels(label))
    if before.rule(origin):
        return join(package_folder(labels(origin)), label.partition(":")[2])
    old = execution_path(origin)
    new = renamed_file(before, after, labels, paths, old)
    name = posixpath.basename(file)
    return join(posixpath.dirname(new), stem(new) + name.removeprefix(stem(old)))
