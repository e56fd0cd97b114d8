"""Holds each source to the headers that its target declares, as Bazel's sandbox does.

The compiler can see the whole workspace, so the check comes after it, on the list of files that it
read. A header that it could not find at all is looked up from its error message.
"""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from buildgraph.build.ninja_run import Step
from buildgraph.build.plan import Action, is_generated
from buildgraph.diagnostics import Diagnostic, Note, Span, decode
from buildgraph.loading.workspace import Workspace

_NOT_FOUND = re.compile(
    r"(?P<file>.+?):\d+:\d+: fatal error: (?:(?P<gcc>.+): No such file|'(?P<clang>.+)' file not found)"
)
