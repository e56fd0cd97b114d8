"""What a C or C++ library gives to the compiler and the linker, apart from its headers.

Definitions are read from tokens, without a preprocessor, and err on the side of too many: a name
that is not really defined can only keep a dependency. What cannot be named, such as a macro that
registers something, is an effect of its own.
"""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterator
from itertools import takewhile

from buildgraph.graph.known import forwarding_attribute
from buildgraph.languages.c.includes import is_header
from buildgraph.languages.language import Linkage
from buildgraph.languages.rule_files import DEPS, SOURCES, RuleFiles, has_unknown, strings_of
from buildgraph.loading.model.attributes import Branches, Select
from buildgraph.loading.model.targets import Rule

_WORD = re.compile(r'//[^\n]*|/\*.*?\*/|"(?:\\.|[^"\\\n])*"|#[ \t]*include[^\n]*|(\w+)', re.DOTALL)
_TOKEN = re.compile(
    r"""//[^\n]*|/\*.*?\*/|^[ \t]*\#(?:\\\r?\n|[^\n])*|R"(\w*)\(.*?\)\1"
    |("(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'|\d[\w']*|\w+|::|\S)""",
    re.DOTALL | re.MULTILINE | re.VERBOSE,
)
"""Several times as fast as `tokenize`, since it keeps no places and no directives."""
_READABLE = (".c", ".cc", ".cpp", ".cxx", ".c++", ".C", ".cu")
_PREBUILT = (".a", ".lo", ".o", ".so", ".lib", ".dll", ".dylib", ".obj", ".s", ".asm")
_PASSED_ON = ("defines", "linkopts", "data", "additional_linker_inputs", "linkstamp")
_CALLED_BY_THE_SYSTEM = {"main", "wmain", "WinMain", "DllMain", "LLVMFuzzerTestOneInput"}
_REPLACEABLE = {
    "malloc",
    "calloc",
    "realloc",
    "free",
    "new",
    "delete",
    "constructor",
    "__attribute__",
}
_NO_DEFINITIONS = {"using", "typedef", "static_assert", "namespace"}
_PLAIN_TYPES = {"const", "constexpr", "char", "int", "unsigned", "long", "bool", "float", "double"}
_NO_NAMES = {*_PLAIN_TYPES, "void", "noexcept", "decltype", "alignas", "override", "final", "auto"}
_is_macro = re.compile(r"[A-Z][A-Z0-9_]{2,}").fullmatch
_is_name = re.compile(r"[A-Za-z_]\w*").fullmatch


def words(text: str) -> frozenset[str]:
    return frozenset(_WORD.findall(text))


def linkage(files: RuleFiles, rule: Rule, *, is_described: bool) -> Linkage:
    if forwarding_attribute(rule):
        return Linkage()
    effects: set[object] = {(name, x) for name in _PASSED_ON for x in _entries(rule, name)}
    is_library = is_described and rule.rule_class.kind in ("cc_library", "objc_library")
    if not is_library or has_unknown(rule, (*SOURCES, *DEPS, *_PASSED_ON)):
        effects.add(rule.label)
    defined: set[frozenset[str]] = set()
    offered: set[str] = set()
    implemented: set[str] = set()
    for path in files.of(rule):
        text = files.workspace.read_text(files.disk_path(path))
        is_compiled = path in files.of(rule, ("srcs", "non_arc_srcs")) and not is_header(path)
        if (
            text is None
            or path.endswith(_PREBUILT)
            or (is_compiled and not path.endswith(_READABLE))
        ):
            effects.add(rule.label)
        elif is_compiled or (path.endswith(".inc") and path not in files.of(rule, ("hdrs",))):
            defined.update(_definitions(text))
            implemented.add("/" + posixpath.splitext(path)[0])
        else:
            offered |= words(text)
    if any(not names or not names.isdisjoint(_REPLACEABLE) for names in defined):
        effects.add(rule.label)
    has_main = any(len(names) == 1 and names <= _CALLED_BY_THE_SYSTEM for names in defined)
    macros = (re.findall(r"\w+", text)[:1] for text in strings_of(rule, "defines"))
    return Linkage(
        has_main or bool(rule.value("alwayslink")),
        frozenset(effects),
        frozenset(filter(None, [*defined, *map(frozenset, macros)])),
        any(not names <= offered for names in defined),
        frozenset(implemented),
    )


def _entries(rule: Rule, attribute: str) -> Iterator[object]:
    """What an attribute holds, branch by branch."""
    value = rule.attrs.get(attribute)
    for part in value.parts if type(value) is Select else [value]:
        branches = part.choices if type(part) is Branches else {None: part}
        yield from ((key, repr(each)) for key, each in branches.items() if each)


def _definitions(text: str) -> Iterator[frozenset[str]]:
    """The words of each name with external linkage; none for what runs when the program starts."""
    for tokens, is_hidden in _declarations(text):
        while len(tokens) > 1 and _is_macro(tokens[0]) and _is_name(tokens[1]):
            tokens = tokens[1:]  # Such as EXPORT.
        head = list(takewhile(lambda token: token not in ("=", "{"), tokens))
        is_function = "(" in head and tokens[-1] == "{"
        if not tokens or tokens[0] in _NO_DEFINITIONS:
            continue
        if _runs_at_start(tokens, head, is_function):
            yield frozenset()
        if (
            is_hidden
            or "static" in head
            or (tokens[0] in ("class", "struct", "enum") and "(" not in head and tokens[-1] == "{")
        ):
            continue
        if tokens[-1] == ";" and "=" not in tokens and ("extern" in head or "(" in head):
            continue  # It only declares.
        yield from _names(tokens[: len(head) + 1])


def _runs_at_start(tokens: list[str], head: list[str], is_function: bool) -> bool:
    if tokens[1:2] == ["("] and _is_macro(tokens[0]):
        return True
    if is_function or "constexpr" in head or tokens[0] in ("class", "struct", "enum", "template"):
        return "constructor" in head
    if "=" in tokens:
        return "(" in tokens[tokens.index("=") :]
    return _PLAIN_TYPES.isdisjoint(head) and not {"void", "extern", "*"} & {*head} and len(head) > 2


def _names(tokens: list[str]) -> Iterator[frozenset[str]]:
    if "operator" in tokens:
        at = tokens.index("operator")
        types = [each for each in tokens if each[0].isupper() or each in ("new", "delete")]
        yield frozenset(
            ["operator", *(tokens[at - 2 : at - 1] if tokens[at - 1] == "::" else types)]
        )
        return
    depth = 0
    for index, token in enumerate(tokens[:-1]):
        depth += (token == "(") - (token == ")")
        is_named = _is_name(token) and token not in _NO_NAMES and not _is_macro(token)
        follows = tokens[index + 1]
        if depth == 1 and is_named and tokens[index - 2 : index] == ["(", "*"]:
            yield frozenset([token])
        elif not depth and _is_name(token) and token not in _NO_NAMES and follows in "(=[;,{":
            scope = tokens[index - 2 : index - 1] if tokens[index - 1] in ("::", "~") else []
            if is_named or follows != "(" or tokens[index - 1] != ")":
                yield frozenset([token, *filter(_is_name, scope)])
            if follows == "(" and is_named:
                return


def _declarations(text: str) -> Iterator[tuple[list[str], bool]]:
    """The tokens of each declaration at namespace scope up to its `;` or `{`, and whether its
    namespace is unnamed."""
    tokens: list[str] = []
    namespaces: list[bool] = []
    depth = 0
    for word in filter(None, (token[1] for token in _TOKEN.findall(text))):
        if depth:
            depth += (word == "{") - (word == "}")
        elif word == "}":
            yield tokens, any(namespaces)
            tokens, namespaces = [], namespaces[:-1]
        elif word == "{" and ("namespace" in tokens or tokens[-1:] in (['"C"'], ['"C++"'])):
            namespaces.append(tokens[-1] == "namespace")
            tokens = []
        elif word in ("{", ";"):
            yield [*tokens, word], any(namespaces)
            tokens, depth = [], int(word == "{")
        else:
            tokens.append(word)
    # Braces that differ between `#if` branches hide the rest of the file.
    yield ["UNREAD", "("] if depth else tokens, False
