"""The plain data that is kept of each source, so that an unchanged one is never parsed again."""

from __future__ import annotations

import posixpath
import re

from buildgraph.diagnostics import BuildgraphError, Span
from buildgraph.languages.language import Import, When, unparsed
from buildgraph.languages.python.names import EXPORT, IMPORT, STRING, USE, Name, as_import
from buildgraph.languages.python.reading import read_outline


def scan_imports(path: str, text: str) -> list[Import]:
    """With one use of each qualified name, which may be that of a submodule."""
    try:
        outline = read_outline(path, text)
    except BuildgraphError as error:
        span = error.diagnostics[0].span
        return [unparsed(path, span.start if span else 0)]
    found = [as_import(x.imported.name, IMPORT, x.statement.when, x.span) for x in outline.clauses]
    found += (as_import(x.name, STRING, x.when, x.span) for x in outline.strings)
    found += (Import("", STRING, When.SOMETIMES, span) for span in outline.computed)
    for name, span in outline.exports if path.endswith("__init__.py") else ():
        if name.isidentifier() and name not in outline.module.bindings:
            found.append(as_import(Name((".",), (name,)), EXPORT, When.PROBED, span))
    seen = {clause.imported.name for clause in outline.clauses}
    for used, use in outline.qualified_uses():
        if used not in seen:
            seen.add(used)
            found.append(as_import(used, USE, When.PROBED, Span(path, use.start, use.ends[-1])))
    return found


def global_names(path: str, text: str) -> dict[str, bool]:
    """Each with whether it may be a package's submodule. `*` stands for any others."""
    try:
        outline = read_outline(path, text)
    except BuildgraphError:
        return {"*": True}
    package = posixpath.basename(posixpath.dirname(path))
    values = [(x.imported.binds, x.imported.value) for x in outline.clauses]
    values += ((x.name.parts[-1], x.name.parts) for x in outline.strings)
    submodules = {name for name, parts in values if parts[-2:] in ((".", name), (package, name))}
    names = {name: name in submodules for name in outline.module.bindings}
    has_star = any(clause.imported.member == "*" for clause in outline.clauses)
    if has_star or "__getattr__" in names or re.search(r"globals\(|setattr\(|sys\.modules", text):
        names["*"] = True
    return names
