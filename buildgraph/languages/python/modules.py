"""Which file a qualified name means under Bazel, and which names a file has.

A name is tried in the `imports` folders of a rule and of its dependencies, then from the root of
each repository in use, then from the runfiles' root, and last beside a program's main file. In each
of these it is followed as far as there are modules, and the rest are attributes.

Bazel gives every folder of the runfiles an `__init__.py`. So a folder that has none is a package
too, and resolves to a file of that name which is not on disk.
"""

from __future__ import annotations

import posixpath
import sys
from collections.abc import Iterable, Iterator
from functools import cache, lru_cache
from typing import TYPE_CHECKING, NamedTuple

from buildgraph.languages.language import Resolution, Root, Status
from buildgraph.languages.proto.language import is_hidden
from buildgraph.languages.python.names import Name, Parts, is_identifier, is_relative
from buildgraph.languages.rule_files import execution_path, repository_folder
from buildgraph.loading.files import folders_above, join
from buildgraph.loading.labels import package_of

if TYPE_CHECKING:
    from buildgraph.languages.python.language import Python
    from buildgraph.languages.views import View

INIT, CONFTEST_FILE = "__init__.py", "conftest.py"
IMPORTS, RUNFILES, SCRIPT = 1, 2, 3
"""The ranks of roots."""

# What Python has had and dropped, or has gained, since 3.11.
_OTHER_RELEASES = """
    __main__ aifc annotationlib asynchat asyncore audioop cgi cgitb chunk compression crypt
    distutils imghdr imp lib2to3 mailcap msilib nis nntplib ossaudiodev pipes smtpd sndhdr spwd
    sunau telnetlib uu xdrlib
"""
STANDARD = sys.stdlib_module_names | frozenset(_OTHER_RELEASES.split())


class Module(NamedTuple):
    file: str
    depth: int
    """How many parts of the name lead to it."""
    is_sure: bool = True
    """False for a bare folder, and for a package that lacks the attribute."""
    rival: str = ""
    """A module of the same name as one of its packages, which Bazel's `__init__.py` would hide."""


class Modules:
    def __init__(self, language: Python) -> None:
        self._language, self._files = language, language.files
        self.find = cache(self._find)
        self.global_names = cache(self._global_names)
        self.provided = lru_cache(64)(self._provided)
        self._has_program = cache(self._has_program_in)

    def roots(self, view: View, path: str) -> list[Root]:
        own = self.repository_root(path)
        roots = [x for x in view.roots if x.rank] + [own, *(x for x in view.roots if not x.rank)]
        name = self._files.workspace.repositories.runfiles_name
        for root in [x for x in roots if not x.rank]:
            roots.append(Root(RUNFILES, root.folder, root.folder.removeprefix("external/") or name))
        if view.rule and path and self._has_program(package_of(view.rule.label)):
            roots.append(Root(SCRIPT, posixpath.dirname(path)))
        return list(dict.fromkeys(roots))

    def repository_root(self, path: str) -> Root:
        is_outside = path.startswith("external/")
        return Root(0, repository_folder(self._files.label_at(path) or "//") if is_outside else "")

    def _has_program_in(self, package_id: str) -> bool:
        rules = self._files.workspace.package(package_id).rules.values()
        return any(self._language.builds(x) and "library" not in x.rule_class.kind for x in rules)

    def resolve(self, view: View, path: str, name: Name, roots: Iterable[Root]) -> Resolution:
        if is_relative(name.parts):
            return self._resolve_relative(view, path, name)
        found: dict[str, tuple[Root, Module]] = {}
        for root in roots:
            module = self.find(root, name)
            is_plain = root.rank != SCRIPT
            if module and (is_plain or (not found and self._is_meant(view, path, name, module))):
                found.setdefault(module.file, (root, module))
        if not found:
            return Resolution(Status.OUTSIDE)
        sure = [pair for pair in found.values() if pair[1].is_sure]
        depth = max(module.depth for _, module in sure or found.values())
        best = [pair for pair in sure or found.values() if pair[1].depth == depth]
        is_foreign = self._language.is_foreign(path, name)
        if len(best) > 1 or is_foreign or not sure:
            given = [pair for pair in best if self._is_given(view, name, *pair)]
            if not given and (is_foreign or not sure):
                return Resolution(Status.OUTSIDE)
            if not given:
                return Resolution(Status.AMBIGUOUS, tuple(x.file for _, x in best), best[0][0])
            best = given
        return self.resolution(view, *best[0])

    def _is_meant(self, view: View, path: str, name: Name, module: Module) -> bool:
        """For a file beside the importer, which newer launchers leave off the search path."""
        if not view.rule or module.file == path or self._language.is_foreign(path, name):
            return False
        return view.rule.rule_class.executable or module.file in self.provided(view.rule.label)

    def _is_given(self, view: View, name: Name, root: Root, module: Module) -> bool:
        """Whether the view surely has the file or, for a folder, anything of its top package."""
        if not view.rule:
            return len(name.parts) > 1 and not self._language.is_foreign("", name)
        top = "/".join(name.parts[: 2 if root.rank == RUNFILES else 1])
        wanted = module.file if module.is_sure else root.path_of(top) or root.folder
        return wanted in self.provided(view.rule.label)

    def _provided(self, label: str) -> set[str]:
        """The files of a rule and of its dependencies, and the folders that hold them."""
        views = self._language.views
        files = {file for each in views.libraries(label) for file in views.provision(each).files}
        return files | folders_above(files)

    def _resolve_relative(self, view: View, path: str, name: Name) -> Resolution:
        folder, own = path, self.repository_root(path)
        for _ in name.module[0]:
            folder = posixpath.dirname(folder)
        module = self._walk(folder, name, 1, path) if own.name_of(folder) else None
        if not module:
            return Resolution(Status.OUTSIDE)
        # Under a root that the dots climb out of, the importer would have no such package.
        roots = (root for root in view.roots if root.name_of(path))
        is_cut = any(not root.name_of(folder) for root in roots)
        return self.resolution(view, None, module._replace(rival=module.file) if is_cut else module)

    def resolution(self, view: View, root: Root | None, module: Module) -> Resolution:
        is_declared = module.is_sure and view.sees(module.file)
        always = is_declared and view.sees(module.file, always=True) and (not root or root.always)
        status = Status.FOUND if is_declared else Status.UNOWNED
        return Resolution(status, (module.file,), root, is_declared, always, module.rival)

    def _find(self, root: Root, name: Name) -> Module | None:
        prefix = tuple(filter(None, root.prefix.split("/")))
        if name.parts[: len(prefix)] != prefix or len(name.parts) == len(prefix):
            return None
        module = self._walk(root.folder, name, len(prefix))
        if not module or module.depth == len(prefix):
            return None
        origin = self._files.origin(module.file)
        schema, path = origin and execution_path(origin), root.name_of(module.file) or ""
        if root.only is not None and schema not in root.only:
            return None
        protobuf = self._language.protobuf
        return None if schema and is_hidden(protobuf, root, path, module.file, schema) else module

    def _walk(self, folder: str, name: Name, depth: int, importer: str = "") -> Module | None:
        """From a folder to which that many parts have led."""
        is_top = not is_relative(name.parts)
        for part in name.parts[depth:]:
            path, init = join(folder, part), join(folder, INIT)
            may_be_hidden = not is_top and depth >= len(name.module) and init != importer
            if may_be_hidden and not self.global_names(init).get(part, True):
                break
            is_top = False
            if self._exists(f"{path}.py") and not self._exists(join(path, INIT)):
                inner = self._walk(path, name, depth + 1) if self._is_folder(path) else None
                if inner and inner.depth > depth + 1:
                    return inner._replace(rival=f"{path}.py")
                return Module(f"{path}.py", depth + 1) if depth + 1 >= len(name.module) else None
            if not self._is_folder(path):
                break
            folder, depth = path, depth + 1
        init, rest = join(folder, INIT), name.parts[depth : depth + 1]
        if depth < len(name.module):
            return None
        names = {*self.global_names(init)} if rest else ()
        is_defined = not rest or rest[0] in names or "*" in names or rest[0][:2] == "__"
        return Module(init, depth, self._exists(init) and is_defined)

    def _exists(self, path: str) -> bool:
        return self._files.origin(path) is not None

    def _is_folder(self, path: str) -> bool:
        return bool(self._files.workspace.files.listing(self._files.disk_path(path)))

    def _global_names(self, path: str) -> dict[str, bool]:
        if not self._files.is_on_disk(path):
            return {"*": True} if self._exists(path) else {}
        return self._language.index.facts("python names", [path], _global_names)[path]

    def depth_of(self, path: str, name: Name, found: Resolution) -> int:
        """How many parts of a name lead to the file that it resolves to."""
        module = module_path(found.file)
        if found.root:
            return len((found.root.name_of(module) or "").split("/"))
        return 1 + module.count("/") - path.count("/") + len(name.module[0])

    def names(self, file: str, roots: Iterable[Root]) -> Iterator[Parts]:
        for root in roots:
            parts = tuple((root.name_of(module_path(file)) or "").split("/"))
            if all(map(is_identifier, parts)):
                yield parts


def module_path(file: str) -> str:
    """Without the suffix; for a package, its folder."""
    return file.removesuffix("/" + INIT).removesuffix(".pyi").removesuffix(".py")


def last_name(file: str) -> str:
    return posixpath.basename(module_path(file))


def _global_names(path: str, text: str) -> dict[str, bool]:
    if not text.strip():
        return {}
    from buildgraph.languages.python.scan import global_names

    return global_names(path, text)
