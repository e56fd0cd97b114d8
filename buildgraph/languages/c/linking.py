"""What a C or C++ library gives to the compiler and the linker, apart from its headers.

Definitions are read from tokens, without a preprocessor, and err on the side of too many: a name
that is not really defined can only keep a dependency. What cannot be named, such as a macro that
registers something, is an effect of its own.
"""

from __future__ import annotations

import posixpath
import re
import string
from collections.abc import Collection, Iterator, Sequence
from itertools import pairwise, takewhile

from buildgraph.graph.known import forwarding_attribute
from buildgraph.languages.c.includes import is_c_source, is_header
from buildgraph.languages.language import Linkage
from buildgraph.languages.rule_files import DEPS, SOURCES, RuleFiles, has_unknown, strings_of
from buildgraph.loading.model.attributes import Branches, Select
from buildgraph.loading.model.targets import Rule

_NO_CODE = re.compile(r'//[^\n]*|/\*.*?\*/|"(?:\\.|[^"\\\n])*"|#[ \t]*include[^\n]*', re.DOTALL)
_PUNCTUATION = str.maketrans(dict.fromkeys(string.punctuation.replace("_", ""), " "))
_TOKEN = re.compile(
    r"""//[^\n]*|/\*.*?\*/|^[ \t]*\#(?:\\\r?\n|[^\n])*|R"(\w*)\(.*?\)\1"
    |("(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'|\d[\w']*|\w+|::|\S)""",
    re.DOTALL | re.MULTILINE | re.VERBOSE,
)
"""Several times as fast as `tokenize`, since it keeps no places and no directives."""
_EXTERN = re.compile(r"\bextern\b[^;(){}]*?(\w+)\s*[(\[;]")
_SIGNATURE = re.compile(
    r"^(?!static|typedef|using|template|return|inline)([A-Za-z_][^;(){}=\n#]*[ *&]|)"
    r"(\w+)\([^;{}\n]*(?:\n[ \t][^;{}\n]*)*\n?([;{])",
    re.MULTILINE,
)
_READABLE = (".c", ".cc", ".cpp", ".cxx", ".c++", ".C", ".cu")
_PASSED_ON = (
    *("defines", "linkopts", "linkstamp", "additional_linker_inputs", "data"),
    *("sdk_dylibs", "sdk_frameworks", "weak_sdk_frameworks", "target_compatible_with"),
)
_CALLED_BY_THE_SYSTEM = {"main", "wmain", "WinMain", "DllMain", "LLVMFuzzerTestOneInput"}
_REPLACEABLE = {"malloc", "calloc", "realloc", "free", "new", "delete"}
_NO_DEFINITIONS = {"using", "typedef", "static_assert", "namespace"}
_TYPE_WORDS = {"class", "struct", "enum", "union"}
_PLAIN_TYPES = {"*", "&", "void", "bool", "char", "int", "unsigned", "long", "float", "double"}
_NO_NAMES = {*_PLAIN_TYPES, "const", "noexcept", "decltype", "alignas", "__attribute__", "template"}
_is_macro = re.compile(r"[A-Z][A-Z0-9_]{2,}").fullmatch
_has_members = re.compile(r"(?<![<,(] )(?<![<,(])\b(?:class|struct|union|enum|namespace)\b").search
_is_name = re.compile(r"[A-Za-z_]\w*").fullmatch
is_shared_library = re.compile(r"\.(?:dll|pyd|wasm|(?:so|dylib)(?:\.\d\w*)*)$").search


def words(text: str) -> frozenset[str]:
    return frozenset(_NO_CODE.sub(" ", text).translate(_PUNCTUATION).split())


def declared(text: str, types: bool) -> frozenset[str]:
    names = set(_EXTERN.findall(_NO_CODE.sub(" ", text)))
    for written, _ in _declarations(text):
        tokens = written if "operator" in written else _without_template_arguments(written)
        head = list(takewhile(lambda token: token not in ("=", "{", ";", ":"), tokens))
        if not (head and _NO_DEFINITIONS.isdisjoint(head)):
            continue
        if _is_type(tokens, head):
            names.update(filter(_is_name, head) if types and tokens[-1] == "{" else ())
        elif tokens[-1] == ";" and "static" not in head and ("(" in head or "extern" in head):
            names.update(*_names(tokens) if "=" not in tokens[-3:] else ())
    return frozenset(names)


def defines_main(text: str) -> bool:
    return "main" in text and frozenset(["main"]) in _definitions(text)


def undefined(sources: Sequence[str], headers: Sequence[str]) -> set[str]:
    """The functions that the sources use, and that these texts declare and seem not to define.

    It reads only what starts a line, which is far quicker than reading tokens.
    """
    stated, defined = set[str](), set[str]()
    for text in (*sources, *headers):
        for head, name, end in _SIGNATURE.findall(text):
            if end == "{":
                defined.add(name)
            elif head and "weak" not in head.lower() and not _is_macro(name):
                stated.add(name)
    names = stated - defined - _NO_NAMES
    using = (
        x for x in sources if names and not names.isdisjoint(x.translate(_PUNCTUATION).split())
    )
    return names.intersection(x for text in using for x in words(_SIGNATURE.sub(" ", text)))


def defined_among(names: Collection[str], text: str) -> set[str]:
    found = {name for name in names if name in text}
    return found and found.intersection(name for each in _definitions(text) for name in each)


def interface(text: str) -> list[str]:
    """A source's macros, and its code outside the bodies of functions."""
    found = re.findall(r"^[ \t]*#[ \t]*define[ \t]+(\w+)", text, re.MULTILINE)
    depth, head = 0, ""
    for piece in re.split(r"([{};])", _NO_CODE.sub(" ", text)):
        if depth:
            depth += (piece == "{") - (piece == "}")
        elif piece == "{" and ")" in head and not _has_members(head):
            depth = 1
        else:
            found += piece.split()
        head = piece
    return found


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
        is_compiled = not is_header(path)
        is_readable = path.endswith(_READABLE) if is_compiled else is_c_source(path)
        text = files.workspace.read_text(files.disk_path(path)) if is_readable else None
        if text is None:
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
    """The words of each name with external linkage; no words for what cannot be named."""
    for written, is_hidden in _declarations(text):
        tokens = written if "operator" in written else _without_template_arguments(written)
        while tokens and _is_macro(tokens[0]) and (len(tokens) == 1 or _is_name(tokens[1])):
            tokens = tokens[1:]  # Such as EXPORT.
        head = list(takewhile(lambda token: token not in ("=", "{", ";"), tokens))
        if not head or not _NO_DEFINITIONS.isdisjoint(head) or _is_type(tokens, head):
            continue
        if _may_run_at_start(tokens, head):
            yield frozenset()
        elif not (is_hidden or "static" in head or _only_declares(tokens, head)):
            yield from list(_names(tokens)) or [frozenset()]


def _without_template_arguments(tokens: list[str]) -> list[str]:
    kept, depth = [], 0
    for token in tokens:
        if token == "<" or (depth and token == ">"):
            depth += 1 if token == "<" else -1
        elif not depth:
            kept.append(token)
    return tokens if depth else kept


def _is_type(tokens: list[str], head: list[str]) -> bool:
    is_body = tokens[-1] == "{" and "(" not in head and "=" not in tokens
    return not _TYPE_WORDS.isdisjoint(head) and (is_body or len(head) == 2)


def _may_run_at_start(tokens: list[str], head: list[str]) -> bool:
    """A macro's call, or a variable that a constructor or a function initializes."""
    is_call = (
        head[1:2] == ["("]
        and head[0] not in _PLAIN_TYPES
        and (_is_macro(head[0]) or tokens[-1] == ";")
    )
    if is_call or head[0] == "(" or "constructor" in head:
        return True
    if ("(" in head and tokens[-1] == "{") or "constexpr" in head or head[0] == "template":
        return False
    if "=" in tokens:
        return "(" in tokens[tokens.index("=") :]
    kind = list(takewhile(lambda token: token != "(", head))
    return len(kind) > 1 and _PLAIN_TYPES.isdisjoint(kind) and "extern" not in kind


def _only_declares(tokens: list[str], head: list[str]) -> bool:
    if tokens[-1] != ";" or "=" in tokens or head[0] == "template":
        return False
    has_value = any(token[0] in '"0123456789' for token in head)
    return "extern" in head or (head[-1] in (")", "noexcept") and not has_value)


def _names(tokens: list[str]) -> Iterator[frozenset[str]]:
    if "operator" in tokens:
        at = tokens.index("operator")
        pairs = pairwise(tokens[at + 1 :])
        types = [
            x for x, y in pairs if _is_name(x) and (y in "&*(" or _is_name(y)) and x != "const"
        ]
        scope = tokens[at - 2 : at - 1] if tokens[at - 1] == "::" else types
        yield frozenset(["operator", *scope])
        return
    depth, is_value = 0, False
    for index, (token, following) in enumerate(pairwise(tokens)):
        depth += (token in "([") - (token in ")]")
        is_value = token == "=" or (is_value and token != ",") if depth <= 0 else is_value
        if is_value or not _is_name(token) or token in _NO_NAMES:
            continue
        if depth == 1 and tokens[index + 1 : index + 3] == [")", "("]:
            yield frozenset([token])  # A pointer to a function, or a name that a macro wraps.
        elif depth <= 0 and following in "(=[;,{":
            scope = tokens[index - 2 : index - 1] if tokens[index - 1] == "::" else []
            if not (_is_macro(token) and tokens[index + 3 : index + 5] == [")", "("]):
                yield frozenset([token, *filter(_is_name, scope)])
            if following == "(" and not _is_macro(token) and tokens[-1] == "{":
                return  # What follows a function's name are attributes and initializers.


def _defines_no_more(tokens: list[str]) -> bool:
    """Whether what follows a declaration's braces, up to its `;`, can be passed over."""
    is_constant = "constexpr" in tokens and "=" in _without_template_arguments(tokens)
    return (is_constant and "operator" not in tokens) or bool(
        {"typedef", "static_assert"} & {*tokens}
    )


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
            yield (
                list(takewhile(lambda x: x not in ("inline", "namespace", "extern"), tokens)),
                False,
            )
            namespaces.append(tokens[-1] == "namespace")
            tokens = []
        elif word in ("{", ";"):
            yield [*tokens, word], any(namespaces)
            depth = int(word == "{")
            tokens = ["typedef"] if depth and _defines_no_more(tokens) else []
        else:
            tokens.append(word)
    # Braces that differ between `#if` branches hide the rest of the file.
    yield ["UNREAD", "("] if depth else tokens, False
