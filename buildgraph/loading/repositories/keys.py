"""The key and the canonical name of each repository, and the call that makes it.

Each repository has exactly one key, which no other has. It is the name that Bazel prints, less the
first `@`: the main repository's name for it if there is one, or else `@` and its canonical name.
The main repository's own key is empty.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import cache, cached_property
from typing import TYPE_CHECKING

from buildgraph.loading.releases.table import Release
from buildgraph.loading.repositories import canonical, stand_ins
from buildgraph.loading.repositories.calls import Declaration
from buildgraph.loading.repositories.declarations import Declarations
from buildgraph.loading.repositories.extensions import Extension, ExtensionNames

if TYPE_CHECKING:
    from buildgraph.loading.repositories.root import Repository


class Keys:
    def __init__(
        self,
        main: Declarations,
        find: Callable[[str], Repository | None],
        read: Callable[[str], Declarations | None],
        release: Callable[[], Release],
    ) -> None:
        """`read` gives what the MODULE.bazel in a folder declares, and `release` Bazel's."""
        self._main, self._find, self._read, self._release = main, find, read, release
        self._extensions = ExtensionNames(self._usages(), release)
        self.canonical_name = cache(self._canonical_name)

    def key(self, canonical_name: str) -> str:
        """It takes the main repository's names too."""
        if canonical_name in self._main.repositories:
            return self._keys[self.normalised_name(canonical_name)]
        name = canonical.normalised(canonical_name)
        name = self._overrides.get(name, name)
        if name in self._keys:
            return self._keys[name]
        return f"@{self._as_written(name)}" if "+" in name else self._unless_own(name)

    def normalised_name(self, key: str) -> str:
        """The canonical name, in the form of canonical.py."""
        if key in self._main.repositories:
            name = self._declared_as(self._main, "", key)
            return self._overrides.get(name, name)
        return canonical.normalised(key[1:]) if key.startswith("@") else key

    def _canonical_name(self, key: str) -> str:
        """As the workspace's version of Bazel writes it."""
        return self._as_written(self.normalised_name(key))

    def extension_parts(self, key: str) -> list[str]:
        return canonical.extension_parts(self.normalised_name(key))

    def module(self, key: str) -> str:
        """Empty unless the repository is a module."""
        return canonical.module_of(self.normalised_name(key)) if key else self._main.module

    def module_and_version(self, key: str) -> tuple[str, str]:
        """What `module_name()` and `module_version()` give in a repository."""
        if parts := self.extension_parts(key):
            module, version = self.module_and_version(self.key(parts[0])) if parts[0] else ("", "")
            return module, "" if module in self._main.unversioned else version
        module = self.module(key)
        asked = self._main.repositories.get(key)
        source = self._module_file(key) or asked
        return module, source.version if source and (module or not key) else ""

    def module_named(self, module: str) -> str:
        """The key of a module, which a WORKSPACE may fetch under a customary name."""
        main = self._main
        if module == main.module or module in main.own_names:
            return ""
        for name, declaration in main.repositories.items():
            if (declaration.module or stand_ins.aliases().get(name, name)) == module:
                return self.key(name)
        return self.key(canonical.of_module(module)) if module in main.repositories else module

    @cached_property
    def _keys(self) -> dict[str, str]:
        """By canonical name, where the main repository has a name of its own for one."""
        main = self._main
        keys = {"": ""} | ({canonical.of_module(main.module): ""} if main.module else {})
        # Of several names for one repository, Bazel prints the first, and imports precede the rest.
        ranks: dict[Extension | None, int] = {x: rank for rank, x in enumerate(main.usages)}
        order = {key: ranks.get(x.extension, len(ranks)) for key, x in main.repositories.items()}
        for key in sorted(order, key=order.__getitem__):
            keys.setdefault(self.normalised_name(key), key)
        return keys

    @cached_property
    def _overrides(self) -> dict[str, str]:
        """What `override_repo` and `inject_repo` put in the place of each canonical name."""
        main = self._main
        return {
            self._generated_as(main, "", declaration): self._declared_as(main, "", name)
            for declaration, name in main.overrides
        }

    def _as_written(self, name: str) -> str:
        return (
            canonical.with_tildes(name)
            if "+" in name and self._release().separator == "~"
            else name
        )

    def _unless_own(self, name: str) -> str:
        return "" if name in (self._main.own_names or ["__main__"]) else name

    def _declared_as(self, module: Declarations, own: str, name: str) -> str:
        """The canonical name for one of a module's names, given that of the module."""
        declaration = module.repositories.get(name)
        if declaration is None:
            return own if name in module.own_names else canonical.normalised(name)
        if declaration.module:
            is_main = declaration.module == self._main.module
            return "" if is_main else canonical.of_module(declaration.module)
        return self._generated_as(module, own, declaration) if declaration.extension else name

    # Extensions

    def _generated_as(self, module: Declarations, own: str, declaration: Declaration) -> str:
        assert declaration.extension
        extension = self._owned(module, own, declaration.extension)
        name = self._extensions.name_of(extension)
        return canonical.of_extension(extension.owner, name, declaration.exported_as)

    def _owned(self, module: Declarations, own: str, extension: Extension) -> Extension:
        """With the canonical name of its owner."""
        owner = extension.owner
        if (holder := module.repositories.get(owner)) and holder.module:
            own = self._declared_as(module, own, owner)
        elif owner:
            name = canonical.normalised(owner)
            own = name if "+" in name else canonical.of_module(name)
        return extension._replace(owner=own)

    def _usages(self) -> Iterator[Extension]:
        """Those of the modules on disk, breadth first."""
        pending = [""]
        for own in pending:
            if module := self._module_file(own and self.key(own)):
                yield from (self._owned(module, own, each) for each in module.usages)
                deps = (name for name, each in module.repositories.items() if each.module)
                found = [self._declared_as(module, own, name) for name in deps]
                pending += (name for name in dict.fromkeys(found) if name not in pending)

    def source(self, key: str) -> Declaration | None:
        """The call that makes a repository, which may be in an extension or another module."""
        parts = self.extension_parts(key)
        made = self._made(*parts[:2]).get(parts[2]) if parts else None
        return made or self._main.repositories.get(key)

    def made_in(self, key: str) -> list[str]:
        """The keys of what a module makes with `use_repo_rule`, or with extensions that it uses."""
        own, module = self.normalised_name(key), self._module_file(key)
        used = [self._owned(module, own, each) for each in module.usages] if module else []
        names = dict.fromkeys((each.owner, self._extensions.name_of(each)) for each in used)
        return [
            self.key(canonical.of_extension(*x, name)) for x in names for name in self._made(*x)
        ]

    def _made(self, owner: str, name: str) -> dict[str, Declaration]:
        """What an extension makes, unless Bazel has fetched its module."""
        key = owner and self.key(owner)
        found = self._find(key)
        module = self._module_file(key) if found and not found.fetched else None
        if not module or not (extension := self._extensions.named(owner, name)):
            return {}
        if not extension.is_rule:
            return module.made_by(extension)
        prefix = canonical.of_extension(owner, name, "")
        return {
            each: declaration
            for each, declaration in module.repositories.items()
            if self._declared_as(module, owner, each) == prefix + each
        }

    def _module_file(self, key: str) -> Declarations | None:
        found = self._find(key)
        declared = self._read(found.folder) if found and not found.stand_in else None
        return declared if declared and declared.has_module_file else None
