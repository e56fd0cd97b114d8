"""Reads tests/loading/cases/*.txt, in which each case is one package.

    ==== name             starts a case, the package //TOPIC/name
    --- a.cc d/b.cc       files, with the text that follows
    --- link -> target    a symbolic link
    --- rules             the rules that it must declare, as `kind name: inputs => outputs`

Starlark code may call `expect(actual, wanted)`. A line that ends in `### text` must give an error
that holds the text; a case without such a line must load. Bazel is held to the same cases.
"""

import re
from pathlib import Path
from typing import NamedTuple

from buildgraph.loading.labels import name_of, shorten, sort_key

_FOLDER = Path(__file__).parents[1] / "loading" / "cases"
_EXPECT = """
def expect(actual, wanted):
    if actual != wanted:
        fail("got %r, wanted %r" % (actual, wanted))
"""


class Fault(NamedTuple):
    path: str
    line: int
    text: str


class Case(NamedTuple):
    folder: str
    files: dict[str, str]
    links: dict[str, str]
    rules: list[str] | None

    @property
    def fault(self):
        for path, text in self.files.items():
            for number, line in enumerate(text.splitlines(), 1):
                if "###" in line:
                    return Fault(path, number, line.partition("###")[2].strip())
        return None

    def write(self, root):
        for path, text in {
            "WORKSPACE": "",
            "BUILD": "",
            "expect.bzl": _EXPECT,
            **self.files,
        }.items():
            (root / path).parent.mkdir(parents=True, exist_ok=True)
            (root / path).write_text(text, encoding="utf-8")
        for path, target in self.links.items():
            (root / path).symlink_to(target)


def read_cases(topic="*"):
    return [
        _case(f"{file.stem}/{name}", body)
        for file in sorted(_FOLDER.glob(f"{topic}.txt"))
        for name, body in _sections("====", file.read_text(encoding="utf-8"))
    ]


def _sections(mark, text):
    return re.findall(rf"(?ms)^{mark} ([^\n]*)\n(.*?)(?=^{mark} |\Z)", text)


def _case(folder, body):
    files, links, rules = {}, {}, None
    for header, text in _sections("---", body):
        if header == "rules":
            rules = text.strip().splitlines()
        elif " -> " in header:
            link, target = header.split(" -> ")
            links[f"{folder}/{link}"] = target
        else:
            load = 'load("//:expect.bzl", "expect")\n' if "expect(" in text else ""
            files |= {f"{folder}/{name}": load + text for name in header.split()}
    return Case(folder, files, links, rules)


def describe_rule(kind, label, inputs, outputs):
    """A line of a `rules` section."""
    package = label.partition(":")[0]
    ordered = sorted(set(inputs), key=lambda x: (not x.startswith(package + ":"), sort_key(x)))
    words = [shorten(label, package) for label in ordered]
    words += ["=>", *sorted(map(name_of, outputs))] if outputs else []
    return " ".join([f"{kind} {name_of(label)}:", *words])
