"""The source that stays at a module's old path, for the importers that follow a move later."""

from __future__ import annotations

import re

from buildgraph.languages.language import Root
from buildgraph.languages.python.modules import IMPORTS, Modules
from buildgraph.languages.python.names import dotted

_STUB_FORWARDER = '''"""Deprecated: import {0} instead."""

from {0} import *  # noqa: F403
'''
_MODULE_FORWARDER = '''"""Deprecated: import {0} instead."""

import sys as _sys

from {0} import *  # noqa: F403

_sys.modules[__name__] = _sys.modules["{0}"]
'''
# A package stays itself, or its modules would be run a second time under their old names.
_PACKAGE_FORWARDER = '''"""Deprecated: import {0} instead."""

import sys as _sys

from {0} import *  # noqa: F403


def __getattr__(name):
    return getattr(_sys.modules["{0}"], name)
'''


def forwarder(modules: Modules, path: str, file: str, root: Root | None) -> str | None:
    """A module gives way to the real one, so that private names and patches work too."""
    roots = [root] if root and root.rank == IMPORTS else []
    top = re.match(r"external/[^/]+|", file)
    names = modules.names(file, [*roots, Root(0, top[0] if top else "")])
    if not (name := dotted(next(names, ()))):
        return None
    rest = _PACKAGE_FORWARDER if path.endswith("/__init__.py") else _MODULE_FORWARDER
    return (_STUB_FORWARDER if path.endswith(".pyi") else rest).format(name)
