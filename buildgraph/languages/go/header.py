"""The head of a Go file: its build constraint, its package clause and its imports.

Go allows imports only before all other declarations, so the rest of a file is not looked at.
That is ten times faster than parsing it, and a check needs no more of most files.
"""

from __future__ import annotations

import posixpath
import re
from typing import NamedTuple

NAME = r"[^\W\d]\w*"
RESERVED = re.compile(
    "break|case|chan|const|continue|default|defer|else|fallthrough|for|func|go|goto|if|import"
    "|interface|map|package|range|return|select|struct|switch|type|var|init|main|_"
)
_GAP = r"(?>\s++|//[^\n]*+|/\*(?s:.*?)\*/)*+"
_CLAUSE = re.compile(rf"{_GAP}package\b{_GAP}({NAME})")
_IMPORT = re.compile(rf"{_GAP};?{_GAP}(import)\b{_GAP}(\()?")
_SPEC = re.compile(rf'{_GAP};?{_GAP}((?:({NAME}|\.){_GAP})?(?:"([^"\n]+)"|`([^`\n]+)`))')
_CLOSE = re.compile(rf"{_GAP};?{_GAP}\)")
_CONSTRAINT = re.compile(r"^//(?:go:build| *\+build) +(.*\S)", re.MULTILINE)
_SYSTEMS = (
    "aix|android|darwin|dragonfly|freebsd|hurd|illumos|ios|js|linux|nacl|netbsd|openbsd|plan9"
    "|solaris|wasip1|windows|zos"
)
_PROCESSORS = "386|amd64|arm|arm64|loong64|mips(?:64)?(?:le)?|ppc64(?:le)?|riscv64|s390x|wasm"
_PLATFORM = re.compile(rf"(?:_({_SYSTEMS}))?(?:_({_PROCESSORS}))?(?:_test)?\.go$")
_SDK = re.compile(
    "C|archive|bufio|bytes|cmp|compress|container|context|crypto|database|debug|embed|encoding|"
    "errors|expvar|flag|fmt|go|hash|html|image|index|io|iter|log|maps|math|mime|net|os|path|plugin|"
    "reflect|regexp|runtime|slices|sort|strconv|strings|structs|sync|syscall|testing|text|time|"
    "unicode|unique|unsafe|weak"
)


class Spec(NamedTuple):
    """One import."""

    path: str
    alias: str
    """Empty if it has none; or `_`, or `.`."""
    start: int
    end: int


class Declaration(NamedTuple):
    """The word `import`, with one import or a list of them."""

    start: int
    end: int
    specs: list[Spec]
    has_parentheses: bool


class Header(NamedTuple):
    package: str
    """Empty if the file does not start with a package clause."""
    package_end: int
    constraint: str
    declarations: list[Declaration]
    is_whole: bool
    """False if the reading stopped at a syntax error."""

    @property
    def end(self) -> int:
        return self.declarations[-1].end if self.declarations else self.package_end

    @property
    def specs(self) -> list[Spec]:
        return [spec for declaration in self.declarations for spec in declaration.specs]


def read_header(text: str) -> Header:
    clause = _CLAUSE.match(text)
    if not clause:
        return Header("", 0, "", [], False)
    constraint = _CONSTRAINT.search(text, 0, clause.start(1))
    header = Header(clause[1], clause.end(), constraint[1] if constraint else "", [], True)
    at = clause.end()
    while opening := _IMPORT.match(text, at):
        at, specs = opening.end(), list[Spec]()
        while (opening[2] or not specs) and (spec := _SPEC.match(text, at)):
            specs.append(Spec(spec[3] or spec[4], spec[2] or "", *spec.span(1)))
            at = spec.end()
        closing = _CLOSE.match(text, at) if opening[2] else None
        at = closing.end() if closing else at
        header.declarations.append(Declaration(opening.start(1), at, specs, bool(opening[2])))
        if not (closing if opening[2] else specs):
            return header._replace(is_whole=False)
    return header


def platform_of(path: str) -> str:
    """The system and processor to which a file's name restricts it, as in `linux_arm64`."""
    found = _PLATFORM.search(posixpath.basename(path), 1)
    return "_".join(filter(None, found.groups())) if found else ""


def names_only_platforms(constraint: str) -> bool:
    """Then some build meets it. Any other tag may be one that no build sets."""
    known = f"{_SYSTEMS}|{_PROCESSORS}|unix|cgo|go1\\.\\d+"
    return all(re.fullmatch(known, tag) for tag in re.findall(r"(?<![!\w.])[\w.]+", constraint))


def is_test(path: str) -> bool:
    return path.endswith("_test.go")


def is_skipped(path: str) -> bool:
    """Whether `go` passes over a file for its name."""
    return posixpath.basename(path).startswith((".", "_"))


def is_in_sdk(path: str) -> bool:
    """A path without a host may also be that of a library."""
    return bool(_SDK.fullmatch(path.partition("/")[0]))


def has_host(path: str) -> bool:
    """An import path without one is taken to be of the standard library."""
    return "." in path.partition("/")[0]


def is_exported(name: str) -> bool:
    return name[:1].isupper()


def default_name(path: str) -> str:
    """The name that a package has by convention: `yaml` for `gopkg.in/go-yaml.v3`, or `yaml/v3`."""
    last = posixpath.basename(re.sub(r"/v(?:[2-9]|[1-9]\d+)$", "", path))
    return re.split(r"\W", last.removeprefix("go-"))[0]
