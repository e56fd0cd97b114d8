"""The key of each repository, and what every repository calls the others.

Each repository has exactly one key, which no other has. It is the name that Bazel prints, less the
first `@`: the main repository's name for it if there is one, or else `@` and its canonical name.
The main repository's own key is empty.

A module sees only what its MODULE.bazel declares. The repositories of an extension see each other
and what the extension's module sees. The main repository and those of WORKSPACE share one set of
names, which is open, since a macro of an absent repository may declare any of them.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import cache, cached_property
from typing import TYPE_CHECKING

from buildgraph.loading.releases.table import Release
from buildgraph.loading.repositories import canonical, stand_ins
from buildgraph.loading.repositories.declarations import Declaration, Declarations

if TYPE_CHECKING:
    from buildgraph.loading.repositories.root import Repository


class Names:
    def __init__(
        self,
        main: Declarations,
        find: Callable[[str], Repository | None],
        read: Callable[[str], Declarations | None],
        release: Callable[[], Release],
    ) -> None:
        """`read` gives what the MODULE.bazel in a folder declares, and `release` Bazel's."""
        self._main, self._find, self._read, self._release = main, find, read, release
        self.resolve = cache(self._resolve)
        self.visible = cache(self._visible)
        self.canonical_name = cache(self._canonical_name)

    # Keys and canonical names

    def key(self, canonical_name: str) -> str:
        if canonical_name in self._main.repositories:  # As `str(Label(...))` writes it.
            return canonical_name
        name = canonical.normalised(canonical_name)
        if name in self._keys:
            return self._keys[name]
        return f"@{self._as_written(name)}" if "+" in name else self._unless_own(name)

    def canonical_names(self, key: str) -> list[str]:
        """Normalised. There are two for `use_repo_rule`, whose form changed with Bazel 9."""
        if declaration := self._main.repositories.get(key):
            return self._declared_as(self._main, "", key, declaration)
        return [canonical.normalised(key[1:]) if key.startswith("@") else key]

    def _canonical_name(self, key: str) -> str:
        """As the workspace's version of Bazel writes it."""
        return self._as_written(self.canonical_names(key)[0])

    def module(self, key: str) -> str:
        """Empty unless the repository is a module."""
        return canonical.module_of(self.canonical_names(key)[0]) if key else self._main.module

    def module_named(self, module: str) -> str:
        """The key of a module, which a WORKSPACE may fetch under a customary name."""
        main = self._main
        if module == main.module or module in main.own_names:
            return ""
        for name, declaration in main.repositories.items():
            if (declaration.module or stand_ins.aliases().get(name, name)) == module:
                return name
        return self.key(canonical.of_module(module)) if module in main.repositories else module

    @cached_property
    def _keys(self) -> dict[str, str]:
        """By canonical name, where the main repository has a name of its own for one."""
        main = self._main
        keys = {canonical.of_module(main.module): ""} if main.module else {}
        for key in main.repositories:
            for name in self.canonical_names(key):
                keys.setdefault(name, key)
        for declaration, key in main.overrides:
            keys[self._declared_as(main, "", "", declaration)[0]] = self._unless_own(key)
        return keys

    def _as_written(self, name: str) -> str:
        return (
            canonical.with_tildes(name)
            if "+" in name and self._release().separator == "~"
            else name
        )

    def _unless_own(self, name: str) -> str:
        return "" if name in (self._main.own_names or ["__main__"]) else name

    def _declared_as(
        self, declarations: Declarations, own: str, name: str, declaration: Declaration
    ) -> list[str]:
        """The canonical names of what a module declares, given that of the module."""
        if declaration.module:
            return [canonical.of_module(declaration.module)]
        if declaration.rule:
            extensions = [canonical.REPO_RULES, declaration.rule][
                :: -1 if self._release().names_repo_rules else 1
            ]
            return [canonical.of_extension(own, each, name) for each in extensions]
        if not declaration.extension:
            return [name]
        owner = declaration.extension_owner
        holder = declarations.repositories.get(owner)
        if holder and holder.extension_owner != owner:
            own = self._declared_as(declarations, own, owner, holder._replace(extension_owner=""))[
                0
            ]
        elif owner and owner not in declarations.own_names:
            own = canonical.of_module(owner)
        return [canonical.of_extension(own, declaration.extension, declaration.exported_as)]

    # From a name to a key

    def _resolve(self, reader: str, spelling: str) -> str:
        """The key of what `@name` or `@@name` means in a repository."""
        name = spelling.lstrip("@")
        if spelling.startswith("@@"):
            return name and self.key(name)
        if not reader:
            return self._unless_own(name)
        if (key := self.visible(reader).get(name)) is not None:
            return key
        if name in (reader, *canonical.BUILT_IN):  # The first as `repository_name()` writes it.
            return name
        if parts := canonical.extension_parts(self.canonical_names(reader)[0]):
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

    def _visible(self, reader: str) -> dict[str, str]:
        """The key for each name that is declared for a repository to use."""
        main, declaration = self._main, self._main.repositories.get(reader)
        if not reader:
            return dict.fromkeys(["", *main.own_names], "") | {n: n for n in main.repositories}
        own = self.canonical_names(reader)[0]
        if parts := canonical.extension_parts(own):
            return self.visible(parts[0] and self.key(parts[0])) | self._siblings(*parts[:2])
        if declaration and not declaration.module:
            return {old: self._unless_own(new) for old, new in declaration.repo_mapping.items()}
        if not (declared := self._module_file(reader)):
            return {}
        return dict.fromkeys(declared.own_names, reader) | {
            name: self.key(self._declared_as(declared, own, name, each)[0])
            if self.module(reader)
            else self.module_named(each.module or name)
            for name, each in declared.repositories.items()
        }

    def _siblings(self, owner: str, extension: str) -> dict[str, str]:
        """Those of an extension's repositories that the main one makes or has a name for."""
        made = () if owner else self._main.generated.get(extension, ())
        prefix = canonical.of_extension(owner, extension, "")
        return {name: self.key(prefix + name) for name in made} | {
            n.removeprefix(prefix): key for n, key in self._keys.items() if n.startswith(prefix)
        }

    def _module_file(self, key: str) -> Declarations | None:
        found = self._find(key)
        declared = self._read(found.folder) if found and not found.stand_in else None
        return declared if declared and declared.has_module_file else None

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
        if reader:
            return key in canonical.BUILT_IN or "+" not in self.canonical_names(reader)[0]
        # A later step may add a `bazel_dep`, but not a second one for the same module.
        return bool(self._main.workspace_file) or canonical.of_module(key) not in self._keys
