"""Lark parsers from tables that were built beforehand, since building one takes up to 0.3 s.

The table of `grammar.lark` is `grammar.json` beside it. `python -m buildgraph.parse_tables` writes
them anew; until then a stale one is ignored.

Lark's public way to load a table is a pickle, so we call the private method behind it. If a release
of Lark changes that, the parser is built from the grammar, with a warning.
"""

from __future__ import annotations

import json
import warnings
import zlib
from pathlib import Path
from typing import Any

GRAMMARS = {"starlark": "file", "query": "query"}
"""The start rule of each package's grammar."""


def parser_of(package: str, builder: Any) -> Any:
    """A parser that calls the builder's methods as it reduces."""
    from lark import Lark, __version__

    try:
        table = json.loads(table_path(package).read_bytes(), object_hook=_with_number_keys)
        if table["checksum"] == checksum(package):
            return Lark._load_from_dict(table["data"], table["memo"], transformer=builder)  # type: ignore[no-untyped-call]
    except (OSError, ValueError, LookupError, TypeError, AttributeError) as error:
        message = f"Lark {__version__} cannot load {table_path(package)}, which slows each start"
        warnings.warn(f"{message}: {error!r}", RuntimeWarning, stacklevel=2)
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
