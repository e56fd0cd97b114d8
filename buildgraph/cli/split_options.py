"""The options that cut a change into parts, on every command that edits."""

from __future__ import annotations

from enum import StrEnum
from typing import TYPE_CHECKING, Annotated, NamedTuple

if TYPE_CHECKING:
    import typer  # A plain `check` never imports it.


class SplitBy(StrEnum):
    OWNERS = "owners"
    FOLDER = "folder"


class Split(NamedTuple):
    split_by: Annotated[
        SplitBy | None, typer.Option(help="Change no file, and cut the change into parts to merge.")
    ] = None
    max_files: Annotated[
        int | None, typer.Option(metavar="N", help="The most files in one part.")
    ] = None
    out: Annotated[
        str | None, typer.Option(metavar="DIR", help="Write the parts as patches, with an index.")
    ] = None
    branches: Annotated[
        str | None, typer.Option(metavar="PREFIX", help="Make a local branch for each part.")
    ] = None

    @property
    def is_asked(self) -> bool:
        return self != UNSPLIT


UNSPLIT = Split()
