"""How a header is written in a step, and which includes that means."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from buildgraph.languages.c.includes import Include
    from buildgraph.languages.c.source import Source
    from buildgraph.migrate.source_step import Sources

_SPELLING = re.compile(r'<(?P<angled>[^<>"]+)>|"(?P<quoted>[^<>"]+)"|(?P<plain>[^<>"#]+)')


class Spelling(NamedTuple):
    name: str
    angled: bool | None
    """None if the step gives neither quotes nor angle brackets."""

    @classmethod
    def parse(cls, text: str) -> Spelling:
        """Raises ValueError, with the cause."""
        found = _SPELLING.fullmatch(text.strip())
        if not found or not text.isprintable() or re.search("[\u201c\u201d]", text):
            raise ValueError(f"'{text}' is no header: write a/b.h, <a/b.h> or \"a/b.h\"")
        kind = found.lastgroup or ""
        return cls(found[kind], None if kind == "plain" else kind == "angled")

    @property
    def is_folder(self) -> bool:
        return self.name.endswith("/")

    def mentioned_in(self, sources: Sources) -> Iterator[Source]:
        last = self.name.rstrip("/").rpartition("/")[2]
        return (s for s in sources.files if self.is_folder or s.may_hold(last))

    def match(self, include: Include, sources: Sources) -> str | None:
        """The include's header as this spells it, if it is one: by its text or by its file."""
        if self.angled not in (None, include.angled):
            return None
        if self._covers(include.header):
            return include.header
        if self.is_folder or include.header.rpartition("/")[2] == self.name.rpartition("/")[2]:
            for found in sources.resolve(include.span.path, include.header, include.angled):
                if found and self._covers(found):
                    return found
        return self.name if include.names(self.name) else None

    def near_misses(self, sources: Sources, *others: str) -> list[str]:
        """For a step that matches nothing: a note on includes of a file of the same name."""
        from buildgraph.languages.c.includes import scan_includes

        includes = (i for s in self.mentioned_in(sources) for i in scan_includes(s.path, s.text))
        ending = "/" + self.name.rpartition("/")[2]
        near = {i.header for i in includes if f"/{i.header}".endswith(ending)}
        shown = ", ".join(sorted(near - {self.name, *others})[:3])
        return [f"no include matches; the sources have {shown}"] if shown else []

    def _covers(self, header: str) -> bool:
        return header.startswith(self.name) if self.is_folder else header == self.name
