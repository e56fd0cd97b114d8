"""The labels and paths in .bazelrc files, on the lines of every command and every config."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import Literal, NamedTuple

from buildgraph.diagnostics import Span
from buildgraph.loading.flags.bazelrc import Bazelrc, Word
from buildgraph.loading.flags.native import native_flags
from buildgraph.loading.flags.parser import Flag, FlagParser

Kind = Literal["label", "pattern", "package", "path", "text"]
"""`text` looks like a label, in a value that need not be one: a regular expression, a `--define`,
or the value of a build setting, which is a label if the setting is a `label_flag`."""

_ITEM = r"(?:^|,)([^,]+)"
_LABEL_SHAPED = r"(?<![:/\w.-])-?((?:@[\w.~+@-]*)?//[^\s=,'\"%]*)"
_FROM_WORKSPACE = r"%workspace%/+([^\s,:]+)"
_PATH = r"^(?:%workspace%/+|\./)?([^/~%].*)"
_PATTERNS = r"(?:^|,)-?([^,]+)"
_VALUES: dict[str, tuple[Kind, str]] = {
    "aspects": ("label", r"(?:^|,)([^,%]+)%"),
    "deleted_packages": ("package", _ITEM),
    "exec_aspects": ("label", r"(?:^|,)([^,%]+)%"),
    "extra_execution_platforms": ("pattern", _PATTERNS),
    "extra_toolchains": ("pattern", _PATTERNS),
    "flag_alias": ("label", r"=(.+)"),
    "override_module": ("path", r"^[^=]*=(?:%workspace%/+|\./)?([^/~%].*)"),
    "override_repository": ("path", r"^[^=]*=(?:%workspace%/+|\./)?([^/~%].*)"),
    "platform_mappings": ("path", _PATH),
    "run_under": ("label", r"^((?://|@)\S+)"),
    "universe_scope": ("pattern", _PATTERNS),
    "vendor_dir": ("path", _PATH),
    "workspace_status_command": ("path", r"(?:^|\s)(?:%workspace%/+|\./)?([\w.][^\s;&|]*[./]\w+)"),
}
"""What a flag's value holds, and where."""
_BY_TYPE: dict[str, tuple[Kind, str]] = {"label": ("label", "(.+)"), "labels": ("label", _ITEM)}


class Mention(NamedTuple):
    kind: Kind
    text: str
    """Without quotes. Labels and paths start from the root, so `a:b` is `//a:b`."""
    span: Span
    flag: str
    """The flag's name or label, or `import`; empty for a word that is part of no known flag."""
    section: str
    """Such as `build:release`."""
    quotes: str
    """The quotation marks that open or close within the span."""

    def replacement(self, text: str) -> str:
        """What to write over the span for Bazel to read this text there."""
        return re.sub(r"""[\s'"\\#]""", r"\\\g<0>", text) + self.quotes


def mentions(bazelrc: Bazelrc) -> Iterator[Mention]:
    def find(kind: Kind, where: str, word: Word, start: int, *context: str) -> Iterator[Mention]:
        for found in re.finditer(where, word.text[start:]):
            span, quotes = bazelrc.locate(word, start + found.start(1), start + found.end(1))
            yield Mention(kind, found[1], span, context[0], context[1], quotes)

    for word in bazelrc.imports:
        yield from find("path", _PATH, word, 0, "import", "")
    parser = FlagParser(strict=False)
    for section, words in bazelrc.sections.items():
        flags = {word: flag for flag in parser.parse(words) for word in flag.words}
        for word in words:
            flag = flags.get(word)
            if word.text.startswith(("--//", "--@", "--no//", "--no@")):
                setting = flag.name if flag else ""
                yield from find("label", r"^--(?:no)?([^=]+)", word, 0, setting, section)
            if flag is None and word.text.lstrip("-").startswith(("//", "@")):
                yield from find("pattern", r"^-?([/@].*)", word, 0, "", section)
            elif flag is None or (word == flag.words[-1] and not flag.bare):
                start = len(word.text) - len(flag.value) if flag else 0
                for kind, where in _shapes(flag):
                    yield from find(kind, where, word, start, flag.name if flag else "", section)


def _shapes(flag: Flag | None) -> list[tuple[Kind, str]]:
    if flag and flag.is_native:
        if flag.name == "run_under" and not flag.value.startswith(("//", "@")):
            return [_VALUES["workspace_status_command"]]
        if shape := _VALUES.get(flag.name) or _BY_TYPE.get(native_flags()[flag.name].type):
            return [shape]
    return [("text", _LABEL_SHAPED), ("path", _FROM_WORKSPACE)]
