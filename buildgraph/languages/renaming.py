"""The optional interfaces of a language in which `rename_symbol` works."""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Sequence

from buildgraph.languages.language import Language
from buildgraph.text.text_proposal import TextProposal


class RenamesSymbols(Language):
    @staticmethod
    @abstractmethod
    def symbol(name: str) -> object:
        """What a qualified name stands for. Raises `ValueError` if it is none."""

    @abstractmethod
    def rename_symbol(self, paths: Sequence[str], old: str, new: str) -> TextProposal:
        """In the sources at these paths on disk. `symbol` has taken both names."""

    def symbol_file(self, old: str, new: str) -> tuple[str, str] | None:
        """The old and the new path of a file that must be named after a symbol which is renamed."""
        return None


class RenamesMembers(RenamesSymbols):
    @abstractmethod
    def rename_member(self, paths: Sequence[str], old: str, new: str) -> TextProposal:
        """As `rename_symbol`, and wherever a member of any object has the name."""
