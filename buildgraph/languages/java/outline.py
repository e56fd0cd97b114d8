"""A quick look at a source, without parsing it: its package, and the classes that it may declare.

Protos and the other languages of the JVM have outlines too, since Java imports their classes.
"""

from __future__ import annotations

import posixpath
import re
from functools import lru_cache
from typing import NamedTuple

OTHER_SOURCES = (".kt", ".scala", ".groovy")
SUFFIXES = (".java", ".proto", *OTHER_SOURCES)

_SKIPPED = re.compile(
    r'''//[^\r\n]*|/\*.*?(?:\*/|\Z)|"""(?:\\.|.)*?(?:"""|\Z)|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'|`''',
    re.DOTALL,
)
_PACKAGE = re.compile(r"\bpackage\s+([\w$]+(?:\s*\.\s*[\w$]+)*)")
_CLASS = re.compile(r"\b(?:class|interface|enum|record)\s+([\w$]+)")
_OTHER_CLASS = re.compile(r"^(?:[\w@]+ +)*(?:class|interface|object|trait) +(\w+)", re.MULTILINE)
_PROTO_TYPE = re.compile(r"\b(?:message|enum|service)\s+(\w+)\s*\{|[{}]")
_OPTION = re.compile(r"""^\s*option\s+java_(\w+)\s*=\s*["']?([\w.]*)""", re.MULTILINE)
_is_quoted_class = re.compile(r'"(?:\w+\.)+[A-Z][\w$]*"').fullmatch
_PROCESSED = {
    r"\$*Auto(?:Value|Builder|OneOf|Annotation)_([^_]+).*": "AutoValue AutoBuilder AutoOneOf "
    "AutoAnnotation",
    r"(?:Dagger|Hilt_)([^_]+).*": "Component AndroidEntryPoint HiltAndroidApp",
    r"(?:Immutable|Modifiable)(.+)": "Immutable Modifiable",
    r"([^_]+)_.*": "Inject Module Entity FreeBuilder",
    r"(.+)(?:Factory|Impl)": "AutoFactory Mapper",
}
"""How well-known annotation processors name a class after another, and their annotations."""
_PATTERNS = [(re.compile(x).fullmatch, frozenset(y.split())) for x, y in _PROCESSED.items()]


class Outline(NamedTuple):
    package: str
    names: tuple[str, ...]
    """For Java, those of nested classes too."""
    quoted: tuple[str, ...] = ()
    """The strings that read as names of classes."""


@lru_cache(1 << 14)
def origins(name: str) -> list[tuple[str, frozenset[str]]]:
    """The classes that a generated one of this name could be made from, and by what annotations."""
    return [(found[1], marks) for match, marks in _PATTERNS if (found := match(name))]


def outline_of(path: str, text: str) -> Outline:
    quoted: dict[str, None] = {}

    def skip(found: re.Match[str]) -> str:
        if _is_quoted_class(found[0]):
            quoted[found[0][1:-1]] = None
        return "" if found[0] == "`" else " "

    code = _SKIPPED.sub(skip, text)
    package = "".join(found[1].split()) if (found := _PACKAGE.search(code)) else ""
    stem = posixpath.splitext(posixpath.basename(path))[0]
    if path.endswith(".proto"):
        options = dict(_OPTION.findall(text))
        return Outline(options.get("package", package), _of_proto(stem, code, options))
    names = _CLASS.findall(code) if path.endswith(".java") else _OTHER_CLASS.findall(code)
    names += [f"{stem}Kt"] if path.endswith(".kt") else []
    return Outline(package, tuple(dict.fromkeys(names)), tuple(quoted))


def _of_proto(stem: str, code: str, options: dict[str, str]) -> tuple[str, ...]:
    depth, top, every = 0, [], []
    for found in _PROTO_TYPE.finditer(code):
        every.append(found[1])
        top += [found[1]] if found[1] and not depth else []
        depth += -1 if found[0] == "}" else 1
    outer = "".join(word[0].upper() + word[1:] for word in re.findall(r"[A-Za-z]+|\d+", stem))
    outer = options.get("outer_classname") or outer + "OuterClass" * (outer in every)
    if options.get("multiple_files") != "true":
        return (outer,)
    return (outer, *top, *(f"{name}OrBuilder" for name in top))
