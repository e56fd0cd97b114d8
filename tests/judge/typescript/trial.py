"""Makes random changes to generated workspaces, and has tsc judge what buildgraph left."""

import posixpath
import shutil
from random import Random
from typing import NamedTuple

from tests.judge.trial import buildgraph
from tests.judge.typescript.workspaces import NAMES, Project
from tests.support.tree import read_tree, write_tree

FAULTS = ("false proof", "refused, yet changed", "crashed")


class Change(NamedTuple):
    command: str
    sound: bool
    """Whether it ought to be accepted. Any other may break the build."""
    spoilt: tuple = ()
    """A BUILD file, and a dependency that is taken out of it first."""


class Verdict(NamedTuple):
    name: str
    change: Change
    result: str
    evidence: str

    def __str__(self):
        return f"{self.name}: {self.result}: {self.change}\n{self.evidence}"


def random_change(project, dice):
    library, other = dice.choice(project.libraries), dice.choice(project.libraries)
    file, folder = dice.choice(library.files), library.folder
    suffix, name = posixpath.splitext(file)[1], dice.choice(NAMES)
    top = folder.split("/")[0]
    split, inner = f"edit split target={library.label} adjust_globs=true", file[len(folder) + 1 :]
    changes = [
        Change(f"move {file} {posixpath.dirname(file)}/fresh{suffix}", True),
        Change(f"move {file} {folder}/inner/index{suffix}", True),
        Change(f"move {file} {posixpath.dirname(file)}/{name}{suffix}", False),
        Change(f"move {file} {other.folder}/{name}{suffix}", False),
        Change(f"move {file} {other.folder}/fresh{suffix}", False),
        Change(f"move //{folder}/... //{top}/deep/er/...", True),
        Change(f"move //{folder}/... //{other.folder}/{name}/...", False),
        Change(f"move //{top}/... //web/{top}/...", True),
        Change(f"move {posixpath.dirname(file)} {folder}/pieces", False),
        Change(f"move {library.label} //{top}/fresh:{library.name}", False),
        Change(f"move {library.label} //{other.folder}:joined --adjust-globs", False),
        Change("move //config/... //tools/ts/config/...", True),
        Change("move config/base.json config/shared/common.json", True),
        Change(f"edit delete file={file}", False),
        Change(f"edit delete target={library.label}", False),
        Change(f'{split} into={{"//{folder}:part"=["{inner}"]}}', False),
        Change(f'{split} into={{"//{top}/fresh:part"=["{inner}"]}}', False),
        Change(f"edit merge from={library.label} into={other.label} adjust_globs=true", False),
        Change("check --select unused-dep --fix", True),
    ]
    if library.deps:
        dep = dice.choice(sorted(library.deps))
        changes += [Change(f"edit remove_dep label={dep} where={library.label}", False)] * 2
        changes += [Change("check --select missing-dep --fix", True, (f"{folder}/BUILD", dep))] * 2
    return dice.choice(changes)


def verdicts(errors, root, seed, count, only=None):
    """`errors` is the compiler."""
    project = Project(seed)
    files = project.tree()
    _lay_out(root, files)
    assert not (found := errors(root)), f"workspace {seed} is broken: {found}"
    for number in range(count) if only is None else [only]:
        change = random_change(project, Random(f"{seed}/{number}"))
        yield Verdict(f"{seed}/{number}", change, *_judge(errors, root, files, change))


def _lay_out(root, files):
    shutil.rmtree(root, ignore_errors=True)
    write_tree(root, files)


def _judge(errors, root, files, change):
    if change.spoilt:
        path, dep = change.spoilt
        texts = f', "{dep}"', f'"{dep}", ', f'"{dep}"'
        files = files | {path: files[path].replace(next(x for x in texts if x in files[path]), "")}
    _lay_out(root, files)
    code, said = buildgraph(root, change.command.split())
    is_check = change.command.startswith("check")
    if code > 1 and "Traceback" in said:
        return "crashed", said
    if read_tree(root) == files and not change.spoilt:
        return "refused" if code and not is_check else "nothing to do", said
    if code and not is_check:
        return "refused, yet changed", said
    found = errors(root)
    return "false proof" if found else "held", said + "\n".join(found)
