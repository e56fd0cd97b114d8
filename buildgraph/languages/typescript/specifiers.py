"""The strings by which sources name files and packages, as Node.js and tsc read them."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterator

MODULE = "module"
PATH = "path"
"""The style of a file's exact path from the importer, as in `/// <reference path>`."""
FOLDER = "folder"
"""That of the path with which a computed name starts."""
TYPES = "types"
"""That of `/// <reference types>`."""

TYPED = (".ts", ".tsx", ".mts", ".cts")
SUFFIXES = (*TYPED, ".js", ".jsx", ".mjs", ".cjs")
ASSETS = ("assets", "angular_assets")
"""The attributes for style sheets, templates and images."""
DECLARATIONS = (".d.ts", ".d.mts", ".d.cts")

_IMPLIED = (".ts", ".tsx", ".d.ts", ".js", ".jsx")
_MEANT_BY = {
    ".js": _IMPLIED,
    ".jsx": (".tsx", ".ts", ".d.ts", ".jsx", ".js"),
    ".mjs": (".mts", ".d.mts", ".mjs"),
    ".cjs": (".cts", ".d.cts", ".cjs"),
    ".ts": _IMPLIED,
    ".tsx": (".tsx", ".ts", ".d.ts", ".jsx", ".js"),
    ".mts": (".mts", ".d.mts", ".mjs"),
    ".cts": (".cts", ".d.cts", ".cjs"),
}
_suffix = re.compile(r"(?:\.d(?=\.[cm]?ts$))?\.[cm]?[jt]sx?$").search
is_spec = re.compile(r"[._-](?:spec|test)\.\w+$").search
_BUILT_IN = frozenset(
    """assert async_hooks buffer child_process cluster console constants crypto dgram
    diagnostics_channel dns domain events fs http http2 https inspector module net os path
    perf_hooks process punycode querystring readline repl stream string_decoder sys timers tls
    trace_events tty url util v8 vm wasi worker_threads zlib""".split()  # noqa: SIM905
)


def is_relative(name: str) -> bool:
    return name.partition("/")[0] in (".", "..")


def is_installed(path: str) -> bool:
    return "/node_modules/" in f"/{path}"


def is_tool_config(path: str) -> bool:
    return bool(re.search(r"[./](?:config|conf|\w*rc)\.\w+$", path))


def is_built_in(name: str) -> bool:
    """`buffer/`, with its slash, is the way to ask for the package of that name."""
    return name.startswith("node:") or (name.partition("/")[0] in _BUILT_IN and name[-1] != "/")


def package_name(name: str) -> str:
    return "/".join(name.split("/")[: 2 if name.startswith("@") else 1])


def types_package(package: str) -> str:
    return "@types/" + package.removeprefix("@").replace("/", "__")


def split_query(name: str) -> tuple[str, str]:
    """Bundlers take options after a path, as in `./logo.svg?url`."""
    path, mark, query = name.partition("?")
    return path, mark + query


def split_suffix(path: str) -> tuple[str, str]:
    """The suffix is empty unless it is that of a source; `.d.ts` is one suffix."""
    found = _suffix(path)
    return (path[: found.start()], found[0]) if found else (path, "")


def files_for(path: str) -> Iterator[str]:
    """The files that a module's path may mean, in tsc's order, but for those inside a folder."""
    bare, suffix = split_suffix(path)
    if suffix:
        yield from (bare + each for each in _MEANT_BY.get(suffix, (suffix,)))
    else:
        yield from (path + each for each in _IMPLIED)
        yield from (path, path + ".json")


def paths_for(file: str, old: str, was: str) -> Iterator[str]:
    """The module paths that may mean `file`. The first is to it as `old` is to the file `was`."""
    (bare, suffix), written = split_suffix(file), split_suffix(old)[1]
    if not suffix:
        is_implied = was.endswith(".json") and not old.endswith(".json")
        yield from (file.removesuffix(".json") if is_implied else file, file)
        return
    compiled = suffix.removeprefix(".d").replace("t", "j")
    if not (written == ".jsx" and compiled == ".jsx"):
        compiled = compiled.removesuffix("x")
    folder, name = posixpath.split(bare)
    if written:
        yield file if "t" in written and "t" in suffix else bare + compiled
    else:
        yield from [folder] if name == "index" and posixpath.basename(old) != "index" else ()
        yield bare
    yield bare + compiled


def relative(path: str, folder: str) -> str:
    name = posixpath.relpath("/" + path, "/" + folder)
    return name if is_relative(name) else "./" + name
