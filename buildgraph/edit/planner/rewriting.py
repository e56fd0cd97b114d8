"""The ways to put other strings in the place of a traced one, label or not.

They are in the order in which a person would try them, the innermost literal first:

1. a literal that spells the string: whole, as a word to be split off, or in a `$(location)`;
2. a literal that is a piece of it, such as the `"v1"` that a macro puts after `"//log:"`;
3. a constant expression that computes it or forwards it, which a literal replaces;
4. a piece that others build on too: in a macro's body, or a constant that names a package.

Whether a way has the wanted effect, and no other, is for the chooser to find out.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import permutations

from buildgraph.diagnostics import Span
from buildgraph.edit.derived import changed_piece, forms
from buildgraph.edit.labels.occurrences import expansions
from buildgraph.edit.planner.goals import Change, Rank, Way
from buildgraph.edit.planner.places import Place, is_read_in_analysis, is_variable, places_of
from buildgraph.edit.starlark.editor import Editor
from buildgraph.edit.starlark.editors import Editors
from buildgraph.edit.starlark.modules import label_or_none
from buildgraph.edit.starlark.tree import is_call_of
from buildgraph.loading.labels import folder_of, name_of, package_of
from buildgraph.starlark import syntax
from buildgraph.starlark.origins import ancestry
from buildgraph.starlark.values import to_unicode

Spelling = Callable[[str, str, str, bool], str | None]
"""Given a new string, a file, the text that stood there, and whether it may be short."""

_LISTING_FILES = ("glob", "subpackages")
_SPLITTING = ("split", "rsplit", "splitlines", "partition", "rpartition")
_FORWARDING = (syntax.Name, syntax.Dot, syntax.Index, syntax.Call)


@dataclass
class Rewriting:
    editors: Editors
    string: str
    old: str
    """What the string means: a label in canonical form, or else the string itself."""
    new: Sequence[str]
    spell: Spelling = lambda new, path, old, short: new
    package: str | None = None
    """For a label, the package in which it is read."""
    home: str | None = None
    """The package in which it will be read, if that may be another."""
    respelt: Callable[[str], str] = str
    """The new text of a piece that names a package which moves."""
    sort: bool = True
    word: str = ""
    """The spelling of the label, if that is only a word of the string, as in a `$(location)`."""
    is_attribute: bool = True
    """Otherwise it is a reference that analysis may spell again, so both must follow one piece."""

    def ways(self) -> list[Way]:
        pieces = list(self._pieces()) if self.new and len(list(ancestry(self.string))) > 1 else []
        near = [way for is_shared, way in pieces if not is_shared]
        far = [way for is_shared, way in pieces if is_shared]
        places = self._constants() if self.is_attribute else ()
        constants = [way for place in places for way in self.of_whole(place, "")]
        return [*self.spelling_ways(), *near, *self._pairs(), *constants, *far]

    def spelling_ways(self) -> list[Way]:
        return [way for place, text in self._literals for way in self._spelling(place, text)]

    @cached_property
    def _literals(self) -> list[tuple[Place, str]]:
        places = list(places_of(self.editors, self.string))
        if any(is_call_of(place.node, *_LISTING_FILES) for place in places):
            return []
        return [(p, to_unicode(p.node.value)) for p in places if isinstance(p.node, syntax.String)]

    def _means(self, text: str, package: str | None) -> str | None:
        return label_or_none(self.editors.workspace, text, package) if package else text

    def _spelling(self, place: Place, text: str) -> Iterator[Way]:
        anchor = self.package and self.editors.workspace.package_at(place.path)  # For `Label()`.
        is_whole = self.old in (self._means(text, self.package), self._means(text, anchor))
        if is_whole and self.word in ("", text):
            yield from self.of_whole(place, text)
        elif self.word:
            yield from self.of_word(place, self.word) if self.word in text else ()
        elif any(is_call_of(p.node, *_SPLITTING) for p in places_of(self.editors, self.string)):
            for word in dict.fromkeys(text.replace(",", " ").split()):
                if word != text and self._means(word, self.package) == self.old:
                    yield from self.of_word(place, word)

    def _texts(self, path: str, old: str, short: bool) -> list[str] | None:
        """What still means the right thing stays as it is written."""
        now = self._means(old, self.home or self.package) if old else None
        texts = [old if new == now else self.spell(new, path, old, short) for new in self.new]
        return None if None in texts else [text or "" for text in texts]

    def of_whole(self, place: Place, old: str) -> Iterator[Way]:
        """First short and sorted. That fails where a macro reads the text, or indexes the list."""
        for is_tidy in (True, False):
            texts = self._texts(place.path, old, is_tidy)
            if texts and old and texts == [old]:
                yield [Change(place.span, None, lambda _: None, place.span, Rank.KEEP)]
            elif texts and (len(texts) == 1 or isinstance(place.parent, syntax.List)):
                yield [string_change(place, texts, sort=self.sort and is_tidy)]
        if texts == [old] and (text := self.spell(self.new[0], place.path, "", False)):
            yield [string_change(place, [text], sort=False)]

    def of_word(self, place: Place, word: str) -> Iterator[Way]:
        texts = self._texts(place.path, word, True)
        if texts is not None and (len(texts) == 1 or not self.word):
            changes = word_changes(self.editors[place.path], place.span, word, texts)
            yield from [changes] if changes or texts == [word] else ()

    def _pieces(self) -> Iterator[tuple[bool, Way]]:
        """Each with whether others build on it too."""
        for word in split_words(self.editors, self.string):
            ways = Rewriting(self.editors, word, word, self._as_piece(word)).spelling_ways()
            yield from ((False, way) for way in ways if self._as_piece(word))
        # The caller's piece comes before the macro's, and the name before the package.
        backwards = self._literals[::-1]
        for place, text in sorted(backwards, key=lambda literal: self._is_shared(*literal)):
            if (moved := self.respelt(text)) != text:
                yield False, [string_change(place, [moved], sort=False)]
            elif "//" not in text or self._means(text, self.package) != self.old:
                texts = self._as_piece(text)
                fits = len(texts) == 1 or (texts and isinstance(place.parent, syntax.List))
                if fits and not (self.is_attribute and is_read_in_analysis(self.editors, place)):
                    yield self._is_shared(place, text), [string_change(place, texts, sort=False)]

    def _pairs(self) -> Iterator[Way]:
        """A label's package and its name, where both change and each is a piece."""
        if self.package and len(self.new) == 1:
            old, new = self.old, self.new[0]
            packages = {part(old): part(new) for part in (folder_of, package_of)}
            own = [(p, text) for p, text in self._literals if not self._is_shared(p, text)]
            for (first, package), (second, name) in permutations(own, 2):
                if package in packages and name == name_of(old) != name_of(new):
                    texts = (first, packages[package]), (second, name_of(new))
                    yield [string_change(place, [text], sort=False) for place, text in texts]

    def _as_piece(self, text: str) -> list[str]:
        """What a piece would be for each new string; nothing unless it can give them all."""
        found = []
        for new in self.new:
            pairs: Iterable[tuple[str, str]] = [(self.old, new)]
            if self.package:
                home = self.home or self.package
                pairs = zip(forms(self.old, self.package), forms(new, home), strict=True)
            piece = next(filter(None, (changed_piece(text, *pair) for pair in pairs)), "")
            if self.package and not piece:
                piece = self.editors.workspace.locks.argument_for(text, self.old, new)
            found.append(piece)
        return found if all(found) and found != [text] else []

    def _is_shared(self, place: Place, text: str) -> bool:
        around = [type(n) for n in self.editors[place.path].tree.ancestors(place.node)]
        is_in_body = syntax.Def in around and syntax.Parameter not in around
        return is_in_body or ("//" in text and isinstance(place.parent, syntax.Assignment))

    def _constants(self) -> list[Place]:
        strings = [self.string]
        if self.word:
            strings = [each for each in ancestry(self.string) if each == self.word]
        found = [
            place
            for string in strings
            for number, place in enumerate(places_of(self.editors, string, parts=False))
            if (isinstance(place.node, _FORWARDING) or number == 0)
            and not isinstance(place.node, syntax.String)
            and not is_call_of(place.node, *_LISTING_FILES, *_SPLITTING)
            and not is_variable(self.editors, place.span)
        ]
        # `dep("name")` is the place to change, and not the body of `dep`.
        pieces = [place.span for place, _ in self._literals]
        return sorted(found, key=lambda place: not any(map(place.span.contains, pieces)))


def word_removals(editors: Editors, string: str, package: str | None) -> list[Way]:
    """The ways to take an entry out of a literal that is split into words."""
    words = [Rewriting(editors, word, word, []) for word in split_words(editors, string)]
    whole = Rewriting(editors, string, string, [], package=package)
    return [way for each in (whole, *words) for way in each.spelling_ways()]


def split_words(editors: Editors, string: str) -> Iterator[str]:
    """The pieces of a string that were split off another."""
    for part in list(ancestry(string))[1:]:
        places = places_of(editors, part, parts=False) if part.origin.parts else ()
        if any(is_call_of(place.node, *_SPLITTING) for place in places):
            yield part


def string_change(place: Place, texts: Sequence[str], *, sort: bool) -> Change:
    """Several strings can stand only in a list."""
    sort = sort and isinstance(place.parent, syntax.List)

    def make(editor: Editor) -> None:
        editor.replace_string(place.node, *texts, sort=sort)

    return Change(place.span, (*texts, sort), make, place.span)


def word_changes(editor: Editor, literal: Span, word: str, texts: Sequence[str]) -> list[Change]:
    """Replaces a word of a literal: in its `$(location)`s, or else wherever it stands alone."""
    path, start, end = literal
    source, changes = editor.text[start:end], []
    places = [found.span(1) for found in expansions(source) if found[1] == word]
    alone = rf"""(?:(?<=[\s,"'=(])|(?<=\\[nt])){re.escape(word)}(?=[\s,"')\\])"""
    for first, last in places or [found.span() for found in re.finditer(alone, source)]:
        after, before = re.match(r"[\s,]+", source[last:]), re.search(r"[\s,]+$", source[:first])
        gap = (after or before or " ")[0]
        spans = {Span(path, start + first, start + last): gap.join(texts)}
        if not texts and (after or before):  # A word that goes takes a separator along.
            at = start + (last if after else first - len(gap))
            spans[Span(path, at, at + len(gap))] = ""
        for span, text in spans.items() if texts != [word] else ():
            changes.append(Change(literal, (span, text), partial(_put, span, text), span))
    return changes


def _put(span: Span, text: str, editor: Editor) -> None:
    editor.replace(span, text)
