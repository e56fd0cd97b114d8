"""Lark parsers from tables that were built beforehand, since building one takes up to 0.3 s.

The table of `grammar.lark` is `grammar.json` beside it. `python -m buildgraph.parse_tables` writes
them anew; one that is stale, or that the installed Lark cannot read, is ignored.
"""

from __future__ import annotations

import json
import zlib
from pathlib import Path
from typing import Any

GRAMMARS = {"starlark": "file", "query": "query"}
"""The start rule of each package's grammar."""


def parser_of(package: str, builder: Any) -> Any:
    """A parser that calls the builder's methods as it reduces."""
    from lark import Lark

    try:
        table = json.loads(table_path(package).read_bytes(), object_hook=_with_number_keys)
        if table["checksum"] == checksum(package):
            return Lark._load_from_dict(table["data"], table["memo"], transformer=builder)  # type: ignore[no-untyped-call]
    except (OSError, ValueError, LookupError, TypeError, AttributeError):
        pass
    return _built(package, builder)


def table_path(package: str) -> Path:
    return Path(__file__).with_name(package) / "grammar.json"


def checksum(package: str) -> int:
    return zlib.crc32(_grammar(package).encode())


def _grammar(package: str) -> str:
    return table_path(package).with_suffix(".lark").read_text(encoding="utf-8")


def _built(package: str, builder: Any = None) -> Any:
    from lark import Lark

    start = GRAMMARS[package]
    return Lark(_grammar(package), parser="lalr", lexer="basic", start=start, transformer=builder)


def _with_number_keys(table: dict[str, Any]) -> dict[Any, Any]:
    return {int(k): v for k, v in table.items()} if next(iter(table), "").isdigit() else table


def _write_tables() -> None:
    from lark.grammar import Rule
    from lark.lexer import TerminalDef

    for package in GRAMMARS:
        data, memo = _built(package).memo_serialize([TerminalDef, Rule])
        table = {"checksum": checksum(package), "data": data, "memo": memo}
        table_path(package).write_text(json.dumps(table, separators=(",", ":")) + "\n")


if __name__ == "__main__":
    _write_tables()
