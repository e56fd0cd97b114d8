"""The comment that silences a finding: `# buildgraph: disable=CHECK`."""

from __future__ import annotations

import re

from buildgraph.check.finding import Sighting
from buildgraph.diagnostics import TextReader
from buildgraph.text.lines import lines_about

_COMMENT = re.compile(r"(?:#|//|/\*)\s*buildgraph\s*:\s*disable\s*=\s*([\w-]+(?:\s*,\s*[\w-]+)*)")


def is_silenced(check: str, sighting: Sighting, read: TextReader) -> bool:
    span = sighting.diagnostic.span
    return any(
        check in re.split(r"[\s,]+", names)
        for anchor in filter(None, (span, *sighting.anchors))
        for line in lines_about(anchor, read)
        for names in _COMMENT.findall(line)
    )
