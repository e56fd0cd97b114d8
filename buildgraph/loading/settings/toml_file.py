"""A TOML file that a user wrote, read into typed structures, with errors at their lines."""

from __future__ import annotations

import re
import tomllib
from collections.abc import Sequence
from typing import Any, TypeVar

import msgspec

from buildgraph.diagnostics import Diagnostic, Span, UsageError, file_text, suggestion

T = TypeVar("T")
Keys = Sequence[str | int]

_HEADER_OR_KEY = re.compile(
    r"""^[ \t]*(?:(?P<brackets>\[\[?)(?P<table>[\w. "'-]+)\]|(?P<key>[\w."'-]+)[ \t]*=)""", re.M
)
_CAUSES = [
    (r"^(<{7}|={7}|>{7})", "this is an unresolved merge conflict"),
    ("[\u2018\u2019\u201c\u201d]", "curly quotes are not quotes in TOML; use \" or '"),
    ("\u00a0", "this line has a no-break space; use a plain space"),
    (r"\r.", "a line ends in a lone carriage return; save the file with LF or CRLF"),
    ("^```", "this is a Markdown fence; keep only the lines between the fences"),
]


class TomlFile:
    def __init__(self, path: str, content: bytes) -> None:
        self.path = path
        self.text = file_text(content)
        try:
            self.data = tomllib.loads(self.text)
        except tomllib.TOMLDecodeError as error:
            raise UsageError(self._syntax_error(str(error))) from None
        except RecursionError:
            raise self.error("not valid TOML: it is nested too deeply") from None

    def _syntax_error(self, message: str) -> Diagnostic:
        if b"\0" in self.text[:4].encode("utf-8", "replace"):
            return Diagnostic("this file is in UTF-16; save it as UTF-8", Span(self.path, 0, 0))
        offset, line = len(self.text), ""
        if place := re.search(r" \(at line (\d+), column (\d+)\)", message):
            lines = self.text.split("\n")[: int(place[1])]
            line = lines.pop()
            offset = sum(len(earlier) + 1 for earlier in lines) + int(place[2]) - 1
            message = message[: place.start()]
            if message == "Unclosed array":
                message += "; is a comma missing?"
        message = next((cause for sign, cause in _CAUSES if re.search(sign, line)), message)
        return Diagnostic(f"not valid TOML: {message}", Span(self.path, offset, offset))

    def convert(self, value: Any, kind: type[T], keys: Keys = (), *, subject: str = "") -> T:
        """The value that stands at `keys`, as a `msgspec.Struct` or another typed structure."""
        try:
            return msgspec.convert(value, kind)
        except msgspec.ValidationError as error:
            message, _, place = str(error).partition(" - at `$")
        keys = [*keys, *(int(i) if i else k for k, i in re.findall(r"\.(\w+)|\[(\d+)\]", place))]
        if unknown := re.fullmatch(r"Object contains unknown field `(.*)`", message, re.S):
            keys.append(unknown[1])
            message = f"unknown key '{unknown[1]}'{suggestion(unknown[1], _keys_of(kind))}"
        elif missing := re.fullmatch(r"Object missing required field `(.*)`", message):
            message = f"the key '{missing[1]}' is missing"
        elif names := [key for key in keys if isinstance(key, str)]:
            message = message.replace(" | null", "").replace("`object`", "`table`")
            message = f"'{names[-1]}': {message[0].lower()}{message[1:]}"
        raise self.error(f"{subject}: {message}" if subject else message, keys)

    def require_version(self, version: int) -> None:
        """The key `version` is optional, and names the format of the file."""
        found = self.convert(self.data.get("version", version), int, ["version"])
        if found != version:
            message = f"'version': this release of buildgraph reads version {version} only"
            raise self.error(message, ["version"])

    def error(self, message: str, keys: Keys = ()) -> UsageError:
        return UsageError(Diagnostic(message, self.span(keys)))

    def span(self, keys: Keys) -> Span:
        """Where a key, such as `("step", 2, "from")`, or the nearest table around it, stands."""
        best, depth = Span(self.path, 0, 0), 0
        table: list[str | int] = []
        counts: dict[str, int] = {}
        for found in _HEADER_OR_KEY.finditer(self.text):
            part = "key" if found["key"] else "table"
            names = [name.strip(" \"'") for name in found[part].split(".")]
            if part == "table":
                table = [*names]
                if found["brackets"] == "[[":
                    counts[found[part]] = counts.get(found[part], -1) + 1
                    table.append(counts[found[part]])
            path = table if part == "table" else [*table, *names]
            shared = min(len(path), len(keys))
            if shared > depth and path[:shared] == list(keys[:shared]):
                best, depth = Span(self.path, *found.span(part)), shared
        return best


def _keys_of(kind: type) -> list[str]:
    _, definitions = msgspec.json.schema_components([kind])
    return [key for schema in definitions.values() for key in schema.get("properties", ())]
