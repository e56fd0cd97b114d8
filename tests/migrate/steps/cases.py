"""A short way to write a step's cases: one text for each file, with its changes marked in it."""

import re

from buildgraph.migrate.samples import LIBRARIES
from tests.support.migration import check_step

_CHANGE = re.compile(r"«(.*?)→(.*?)»", re.DOTALL)
_PATHS = {"build": "t/BUILD", "defs": "t/defs.bzl"}


def run(root, step, files=(), refused="", partial=False, **texts):
    """`«old→new»` is a change. `build` and `defs` are the files of //t, and `; ` parts the keys.

    Where there are `defs`, the BUILD file is made to load `macro` from them.
    """
    if "defs" in texts and "macro(" in texts["build"] and "load(" not in texts["build"]:
        texts["build"] = 'load(":defs.bzl", "macro")\n' + texts["build"]
    marked = {**{_PATHS[name]: text for name, text in texts.items()}, **dict(files)}
    before = {path: _CHANGE.sub(r"\1", text) for path, text in marked.items()}
    after = {path: _CHANGE.sub(r"\2", text) for path, text in marked.items()}
    return check_step(root, step.replace("; ", "\n"), LIBRARIES | before, after, refused, partial)


def macro(parameters, *lines):
    return f"def macro(name, {parameters}):\n" + "".join(f"    {line}\n" for line in lines)
