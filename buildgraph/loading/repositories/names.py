"""What every repository calls the others.

A module sees only what its MODULE.bazel declares. The repositories of an extension see each other
and what the extension's module sees. The main repository and those of WORKSPACE share one set of
names, which is open, since a macro of an absent repository may declare any of them.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from functools import cache
from typing import TYPE_CHECKING

from buildgraph.loading.releases.table import Release
from buildgraph.loading.repositories import canonical
from buildgraph.loading.repositories.declarations import Declarations
from buildgraph.loading.repositories.keys import Keys

if TYPE_CHECKING:
    from buildgraph.loading.repositories.root import Repository


class Names(Keys):
    def __init__(
        self,
        main: Declarations,
        find: Callable[[str], Repository | None],
        read: Callable[[str], Declarations | None],
        fetched: Callable[[], Iterable[str]],
        release: Callable[[], Release],
    ) -> None:
        """`fetched` gives the names of the folders that Bazel has fetched."""
        super().__init__(main, find, read, release)
        self._fetched = fetched
        self.resolve = cache(self._resolve)
        self.visible = cache(self._visible)

    # From a name to a key

    def _resolve(self, reader: str, spelling: str) -> str:
        """The key of what `@name` or `@@name` means in a repository."""
        name = spelling.lstrip("@")
        if spelling.startswith("@@"):
            return name and self.key(name)
        if (key := self.visible(reader).get(name)) is not None:
            return key
        if "+" in canonical.normalised(name):  # As `repository_name()` writes it.
            return self.key(name)
        if not reader:
            return self._unless_own(name)
        if name in canonical.BUILT_IN or (name == reader and not self.is_closed(reader)):
            return name
        if parts := self.extension_parts(reader):
            if name and self._has_only_known_siblings(parts[0], parts[1]):
                return self._unless_own(name)
            return self.key(canonical.of_extension(parts[0], parts[1], name))
        found = self._find(reader)
        if name and found and found.stand_in:
            key = self.module_named(name)
            is_unnamed = key == name and key not in self._main.repositories
            return (
                self.key(canonical.of_module(name)) if is_unnamed and self.module(reader) else key
            )
        if self.is_closed(reader):
            return f"@[unknown repo '{name}' requested from @@{self.canonical_name(reader)}]"
        return self._unless_own(name)

    def _has_only_known_siblings(self, owner: str, name: str) -> bool:
        """Then any other name there is one that the main module has yet to declare."""
        extension = None if owner else self._extensions.named(owner, name)
        return bool(extension and (extension.is_rule or extension.name not in self._main.partial))

    def _visible(self, reader: str) -> dict[str, str]:
        """The key for each name that is declared for a repository to use."""
        main, declaration = self._main, self._main.repositories.get(reader)
        if not reader:
            return dict.fromkeys(["", *main.own_names], "") | {
                name: self.key(name) for name in main.repositories
            }
        own = self.normalised_name(reader)
        if parts := canonical.extension_parts(own):
            return self.visible(parts[0] and self.key(parts[0])) | self._siblings(*parts[:2])
        if declaration and not (declaration.module or declaration.extension):
            return {old: self._unless_own(new) for old, new in declaration.repo_mapping.items()}
        if not (declared := self._module_file(reader)):
            return {}
        return dict.fromkeys(declared.own_names, reader) | {
            name: self.key(self._declared_as(declared, own, name))
            if self.module(reader)
            else self.module_named(each.module or name)
            for name, each in declared.repositories.items()
        }

    def _siblings(self, owner: str, extension: str) -> dict[str, str]:
        """Those of an extension's repositories that it is seen to make, or that have a name."""
        prefix, module = canonical.of_extension(owner, extension, ""), owner and self.key(owner)
        fetched = (name for name in self._fetched() if extension in name)
        known = [*self._keys, *self._overrides, *map(canonical.normalised, fetched)]
        known += map(self.normalised_name, self.visible(module).values())
        known += (prefix + name for name in self._made(owner, extension))
        return {
            name.removeprefix(prefix): self.key(name) for name in known if name.startswith(prefix)
        }

    def is_closed(self, reader: str) -> bool:
        """Whether `visible` has every name that a repository may use."""
        return bool(reader and self.module(reader) and self._module_file(reader))

    # From a key to a name

    def spellings(self, reader: str, key: str) -> Iterator[str]:
        """The names, each with its `@`, that mean a repository in another, the best first."""
        declared = (name for name, meant in self.visible(reader).items() if meant == key)
        usual = [key] if key else ["", *self._main.own_names]
        usual = usual if self._may_use_undeclared(reader, key) else []
        for name in (*declared, *usual):
            if not name.startswith("@") and self.resolve(reader, f"@{name}") == key:
                yield f"@{name}"

    def _may_use_undeclared(self, reader: str, key: str) -> bool:
        parts = self.extension_parts(reader)
        if reader and not (parts and self._has_only_known_siblings(parts[0], parts[1])):
            return key in canonical.BUILT_IN or "+" not in self.normalised_name(reader)
        # A later step may add a `bazel_dep`, but not a second one for the same module.
        return bool(self._main.workspace_file) or canonical.of_module(key) not in self._keys
