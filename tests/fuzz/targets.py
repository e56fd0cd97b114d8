"""What must hold for any input to each parser: a result or a diagnostic, and never a crash.

`run.py` drives these with atheris, and `test_properties.py` from a fixed seed on every test run.
"""

import contextlib
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import NamedTuple

from buildgraph.diagnostics import BuildgraphError, decode, encode
from buildgraph.languages.c.include_edits import Header, add_include, remove_includes
from buildgraph.languages.c.includes import scan_includes
from buildgraph.languages.c.names import QualifiedName
from buildgraph.languages.c.source import Source
from buildgraph.languages.c.symbols import rename_symbol
from buildgraph.languages.c.tokens import CONTINUATION, tokenize
from buildgraph.loading.files import DiskFiles, EditedFiles
from buildgraph.loading.flags.bazelrc import Bazelrc
from buildgraph.loading.labels import LabelError, package_of, parse_label, shorten
from buildgraph.loading.options import Options
from buildgraph.loading.workspace import Workspace
from buildgraph.migrate.steps.insert_statement import InsertStatement
from buildgraph.migrate.steps.rename_parameter import RenameParameter
from buildgraph.migrate.steps.rewrite import Rewrite
from buildgraph.query.answer import select
from buildgraph.query.parser import parse as parse_query
from buildgraph.starlark import syntax
from buildgraph.starlark.errors import StarlarkError
from buildgraph.starlark.parser import parse
from buildgraph.text.edits import apply_edits
from tests.fuzz.programs import function_from
from tests.support import starlark
from tests.support.marked_c import Files

_NOWHERE = Path(__file__).parent / "no such folder"


class Target(NamedTuple):
    check: Callable[[str], None]
    samples: list[str]
    words: str = ""
    """The pieces that its language is made of, besides spaces and line ends."""
    rounds: int = 300
    """How many inputs the quick test can afford."""

    @property
    def dictionary(self):
        return [*self.words.split(), " ", "\t", "\n", "\r\n", "\\\n", "\ufeff", "\u201c"]

    def run(self, data):
        text = decode(data)
        try:
            self.check(text)
        except BuildgraphError as error:
            for diagnostic in error.diagnostics:
                diagnostic.render(lambda path: text)


def _in_memory(files):
    return EditedFiles(DiskFiles(_NOWHERE), {path: encode(text) for path, text in files.items()})


def _workspace(files):
    files = _in_memory({"MODULE.bazel": "", **files})
    return Workspace(_NOWHERE, Options(cache=False, jobs=1), files)


def check_label(text):
    for package in ("//", "//a/b", "@r//a"):
        try:
            label = parse_label(text, package)
        except LabelError:
            continue
        assert parse_label(label) == label
        assert parse_label(shorten(label)) == label
        assert parse_label(shorten(label, package_of(label)), package_of(label)) == label


def check_bazelrc(text):
    files = _in_memory({".bazelrc": text, "other": text})
    for section in Bazelrc(files, [".bazelrc"]).sections.values():
        for word in section:
            assert 0 <= word.span.start < word.span.end <= len(text)


def check_c_tokens(text):
    end = 0
    for token in tokenize(text):
        assert end <= token.start <= token.end <= len(text)
        assert not CONTINUATION.sub("", text[end : token.start]).strip(" \t\f\v\r\n")
        end = token.end
    for include in scan_includes("a.cc", text):
        assert include.line.contains(include.span)
    _apply(text, remove_includes("a.cc", text, lambda include: include.angled))
    _apply(text, add_include("a.cc", text, Header("m.h")))


_C_STEPS = [
    RenameParameter(function="*", old="a", new="b"),
    InsertStatement(function="*", statement="// Why.\nt($FUNCTION);"),
    Rewrite(old="f($A, $B...)", new="g($B, 2 * $A)"),
    Rewrite(old="$A.b", new=""),
]


def check_c_steps(text):
    source = Source("a.h", text)
    for step in _C_STEPS:
        _apply(text, step.change(Files([source])).edits)
    for names in ("n::a", "m::z"), ("f", "z"):
        _apply(text, rename_symbol([source], *map(QualifiedName.parse, names), members=False).edits)


def _apply(text, edits):
    try:
        apply_edits(text, edits)
    except BuildgraphError as error:
        raise AssertionError("a step's own edits overlap") from error


def check_starlark(text):
    """The quick parse and the exact one accept the same files."""
    trees = []
    for quick in (True, False):
        with contextlib.suppress(StarlarkError):
            trees.append(parse(text, "a.bzl", coarse=quick, plain=quick))
    assert len(trees) != 1
    for node in syntax.walk(trees[1]) if trees else ():
        assert 0 <= node.start <= node.end <= len(text)
    starlark.run(text, steps=2000, value_size=2000)


def check_evaluation(text):
    """Tracing origins changes no result."""
    program = function_from(encode(text)) + "result = repr(main())\n"
    results = []
    for trace in (False, True):
        try:
            results.append(
                starlark.run(program, trace=trace, steps=5000, value_size=2000)["result"]
            )
        except StarlarkError:
            results.append(None)
    assert results[0] == results[1], program


_MACROS = """load("@absent//:defs.bzl", "opaque")
custom = rule(implementation = lambda ctx: [], attrs = {"deps": attr.label_list()})
"""


@cache
def _loaded():
    limits = "[limits]\nsteps = 100000\nvalue_size = 20000\n"
    build = 'load(":m.bzl", "main")\nmain()\n'
    return _workspace({"buildgraph.toml": limits, "BUILD": build, "a.cc": ""})


def check_package(text):
    """Bazel's functions take any values, and tracing changes no target."""
    program = _MACROS + function_from(encode(text), bazel=True)
    workspace = _loaded().edited({"m.bzl": encode(program)})
    plain, traced = workspace.package("//"), workspace.traced("//")
    assert list(plain.targets) == list(traced.targets), program
    assert bool(plain.errors) == bool(traced.errors), program


@cache
def _queried():
    build = """cc_library(name = "a", srcs = ["a.cc"], deps = [":b"])
cc_test(name = "b", tags = ["x"], deps = select({"//p:c": [":a", "@r//:d"]}))"""
    return _workspace({"BUILD": build, "p/BUILD": 'test_suite(name = "c")'})


def check_query(text):
    select(_queried(), parse_query(text))


TARGETS = {
    "label": Target(
        check_label,
        ["//a/b:c", "@r//a", "@@r~1//:b/c.h", ":x", "@r", "//conditions:default"],
        "@ @@ // / : . .. ... /. a b-c conditions visibility ~ + \\",
    ),
    "bazelrc": Target(
        check_bazelrc,
        ["build:a --copt='-D X' \\\n  -c opt # why\ntry-import %workspace%/user.rc\n"],
        "build build:a import try-import other %workspace%/ --copt= ' \" \\ # =======",
    ),
    "c-tokens": Target(
        check_c_tokens,
        [
            '#ifndef A\n#define A\n#include <a.h>\n#include "b.h"  // b\n#endif\n',
            '#define F(x) \\\n  g(x ## y, "s", \'c\') /* c */\nint n = f(R"x(a)x", 1\'0);\n',
        ],
        """# include define ifndef endif else pragma once <a.h> "b.h" R"x( )x" /* */ // ' " 1'0 e+
        :: ## __has_include ( ) , ; { } < > a""",
    ),
    "c-steps": Target(
        check_c_steps,
        [
            "namespace n { struct a : B<int> { a(int a) : b{a} {} ~a(); }; using n::a; }\n",
            "#define M(x) void f(T* a) { \\\n  f(a.b, x##f); }\nauto f(int a) -> n::a {\n}\n",
        ],
        """# define if else endif namespace using class enum template operator asm MACRO_X void int
        a b f n :: ## ( ) [ ] { } < > , ; : = . -> ~ * & /* */ // " """,
    ),
    "starlark": Target(
        check_starlark,
        [
            'X = ["a", \'b\', r"\\n", """c"""]  # d\n'
            "Y = {1: (2.5e3, 0x1f)}[1][0:1] if X else None\n",
            "def f(a, b = 1, *c, **d):\n  for x in c:\n    if not x: continue\n    a += x\n"
            "  return [lambda: y for y in (a, b) if y]\nf(1, 2, 3, e = 4)\n",
        ],
        """def for in if elif else return pass break lambda not and or x = += == * ** // << . , :
        ; ( ) [ ] { } " ' \"\"\" r" b" \\ \\x \\u # 0 0o7 1e9 <<<<<<<""",
    ),
    "evaluation": Target(check_evaluation, ["\0\1\4\7\1\0\3", "\2\3\5\11\2\0\0\21"]),
    "package": Target(check_package, ["\0\0\1\4\12\0\2\1\1", "\1\1\1\4\3\1\0\0\1\0\1"], rounds=25),
    "query": Target(
        check_query,
        [
            "let x = deps(//:a, 2) in rdeps(//..., $x) - kind('cc_.*', set(//:a //p:all))",
            'attr(tags, "x", //:*) ^ somepath(:a, :b) + labels(srcs, //...) union tests(//p:c)',
        ],
        """deps rdeps allpaths somepath kind attr filter labels tests some siblings visible set let
        in buildfiles loadfiles except union intersect same_pkg_direct_rdeps executables ( ) , = $x
        + - ^ " ' //... //:a :all :* @r// //p 0 -1 99999999999 .* [ ] (?i) \\p{ \\Q { }""",
    ),
}
