"""Tells which of the targets that a change removes come back under another label.

Two targets pair if they are of one kind, and alone share a key. The keys go from the surest to the
weakest: name and contents; name, where the rest of a removed package went; name, with half of
the contents; and contents alone. Among namesakes the longest common tail of their folders decides.
A rule that has become an alias of a new one needs no key. What differs within a pair is still
reported, so a wrong guess hides no change.
"""

from __future__ import annotations

import posixpath
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterator, Mapping
from functools import cache, cached_property, partial

from buildgraph.graph.diff import KIND, GraphDiff, Subject, stated_values, value_of
from buildgraph.loading.labels import folder_of, name_of, package_of
from buildgraph.loading.model.attributes import plain_strings
from buildgraph.loading.model.targets import GeneratedFile, Package, Rule

_Key = Callable[[str], Hashable]


class DetectedMoves:
    def __init__(
        self, diff: GraphDiff, before: Mapping[str, Subject], after: Mapping[str, Subject]
    ) -> None:
        self.aliased = dict(_aliased(diff, before, after))
        """The moved rules whose old labels are aliases of the new."""
        self.renamed = dict(self.aliased)
        """The new name of each target and package that has moved."""
        changed = [change for change in diff.changed if change.subject not in self.aliased]
        removed = diff.removed | {name: before[name] for name in self.aliased}
        self.diff = diff = GraphDiff(diff.added, removed, changed)
        """In which those rules count as removed."""
        self._subjects = diff.removed | diff.added
        self._old, self._new = (
            {name for name, x in side.items() if not isinstance(x, Package | GeneratedFile)}
            - {*self.aliased, *self.aliased.values()}
            for side in (diff.removed, diff.added)
        )
        self._contents = cache(self._contents_of)
        self._pair(lambda x: (_last(x), self._contents(x)))
        homes = self._homes()
        places = {x: homes.get(package_of(x)) for x in self._old if package_of(x) in diff.removed}
        self._pair(lambda x: (name_of(x), places.get(x, package_of(x))))
        self._pair(_last, self._are_alike)
        self._pair(self._contents, lambda old, _: any(x != "*" for _, x in self._contents(old)))
        free = set(diff.added)
        for old, new in self._homes().items():
            if old in diff.removed and new in free:
                self.renamed[old] = new
                free.remove(new)
        self.renamed.update(list(self._outputs()))

    def _contents_of(self, name: str) -> frozenset[tuple[str, str]]:
        """Its strings, without what any move would change in them."""
        folder = folder_of(package_of(name))

        def neutral(text: str) -> str:
            if isinstance(self._subjects.get(text), Rule):
                return "*"
            if text.startswith(("//", "@")) and ":" in text:
                return _last(text) if package_of(text) == package_of(name) else name_of(text)
            return with_folder(text, folder, "*")

        values = stated_values(self._subjects[name]).items()
        strings = ((key, x) for key, value in values for x in plain_strings(value))
        return frozenset((key, neutral(x)) for key, x in strings if key != "visibility")

    def _are_alike(self, old: str, new: str) -> bool:
        first, second = self._contents(old), self._contents(new)
        return 2 * len(first & second) >= max(len(first), len(second))

    def _pair(self, key: _Key, accepts: Callable[[str, str], bool] = lambda *_: True) -> None:
        def with_tail(length: int, name: str) -> Hashable:
            tail = folder_of(package_of(name)).split("/")[::-1][:length]
            return value_of(self._subjects[name], KIND), key(name), *tail

        depth = max((package_of(name).count("/") for name in self._old), default=0)
        for length in range(depth, -1, -1) if self._new else ():
            olds, news = (_unique(x, partial(with_tail, length)) for x in (self._old, self._new))
            for old, new in sorted((olds[x], news[x]) for x in olds.keys() & news.keys()):
                if accepts(old, new):
                    self.renamed[old] = new
                    self._old.remove(old)
                    self._new.remove(new)

    def _homes(self) -> dict[str, str]:
        """Where most of each package's moved targets are; an empty one goes with those below."""
        votes = Counter((package_of(old), package_of(new)) for old, new in self.renamed.items())
        homes = {old: new for (old, new), _ in reversed(votes.most_common())}
        for old, new in list(homes.items()):
            for above in shared_tails(old, new):
                if above[0] in self.diff.removed:
                    homes.setdefault(*above)
        return homes

    def _outputs(self) -> Iterator[tuple[str, str]]:
        for old, new in self.renamed.items():
            before, after = self._subjects[old], self._subjects[new]
            if isinstance(before, Rule) and isinstance(after, Rule):
                for was, now in zip(before.outputs, after.outputs, strict=False):
                    if _last(now) in (_last(was), _last(was).replace(_last(old), _last(new))):
                        yield was, now

    @cached_property
    def _trees(self) -> dict[str, str]:
        """The folders of the packages that have moved, and those above that may have."""
        packages = ((old, new) for old, new in self.renamed.items() if ":" not in old)
        return {folder_of(a): folder_of(b) for x in packages for a, b in shared_tails(*x)}

    def spellings(self, owner: str, text: str) -> Iterator[str]:
        """What a string among the values of a target may have become, merely by the moves."""
        old, new = package_of(owner), package_of(self.renamed.get(owner, owner))
        if text in self.renamed:
            yield self.renamed[text]
        elif re.fullmatch(r"//[^\s:]*:\S+", text) and name_of(text) != "__subpackages__":
            if text not in self.diff.removed and package_of(text) in self.renamed:
                yield f"{self.renamed[package_of(text)]}:{name_of(text)}"
            if text not in self.diff.removed and package_of(text) == old != new:
                yield from (f"{new}:{name}" for name in (name_of(text), _last(text)))
        else:
            yield with_folder(text, folder_of(old), folder_of(new))
            yield re.sub(r"//[\w./+-]*(?::[\w./+-]+)?", self._new_label, text)
            yield re.sub(r"(?:^-I|(?<![\w.+-]))[\w.+][\w./+-]*", self._new_path, text)

    def _new_label(self, found: re.Match[str]) -> str:
        label = found[0] if ":" in found[0] else f"{found[0]}:{posixpath.basename(found[0])}"
        return self.renamed.get(label, found[0])

    def _new_path(self, found: re.Match[str]) -> str:
        option = "-I" * found[0].startswith("-I")
        parts = found[0].removeprefix(option).split("/")
        for start in range(len(parts)):
            for end in range(len(parts), start, -1):
                if (folder := "/".join(parts[start:end])) and folder in self._trees:
                    return option + "/".join([*parts[:start], self._trees[folder], *parts[end:]])
        return found[0]


def _aliased(
    diff: GraphDiff, before: Mapping[str, Subject], after: Mapping[str, Subject]
) -> Iterator[tuple[str, str]]:
    free = set(diff.added)
    for name, attribute, _, kind in diff.changed:
        if (attribute, kind) != (KIND, "alias rule"):
            continue
        actual = value_of(after[name], "actual")
        is_new = isinstance(actual, str) and actual in free
        if is_new and value_of(after[actual], KIND) == value_of(before[name], KIND):
            free.remove(actual)
            yield name, actual


def shared_tails(old: str, new: str) -> Iterator[tuple[str, str]]:
    """Two packages, and then their parents for as long as the last folders have one name."""
    yield old, new
    while min(old.count("/"), new.count("/")) > 2:
        (old, _, first), (new, _, second) = old.rpartition("/"), new.rpartition("/")
        if first != second:
            return
        yield old, new


def with_folder(text: str, old: str, new: str) -> str:
    if not old or old not in text:
        return text
    return re.sub(rf"(?:(?<=-I)|(?<![\w.-])){re.escape(old)}(?![\w.-])", lambda _: new, text)


def _last(label: str) -> str:
    return posixpath.basename(name_of(label))


def _unique(names: set[str], key: _Key) -> dict[Hashable, str]:
    found = defaultdict(list)
    for name in names:
        found[key(name)].append(name)
    return {each: sharing[0] for each, sharing in found.items() if len(sharing) == 1}
