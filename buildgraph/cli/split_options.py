"""The options that cut a change into parts, on `migrate`, `move`, `edit` and `check --fix`."""

from __future__ import annotations

from enum import StrEnum
from typing import TYPE_CHECKING, Annotated, NamedTuple, TypeAlias

if TYPE_CHECKING:
    import typer


class SplitBy(StrEnum):
    OWNERS = "owners"
    FOLDER = "folder"


# In quotes, since a plain `check` never imports typer. `dispatch` evaluates them.
SplitByOption: TypeAlias = """Annotated[
    SplitBy | None, typer.Option(help="Change no file, and cut the change into parts to merge.")
]"""
MaxFilesOption: TypeAlias = """Annotated[
    int | None, typer.Option(metavar="N", help="The most files in one part.")
]"""
OutOption: TypeAlias = """Annotated[
    str | None, typer.Option(metavar="DIR", help="Write the parts as patches, with an index.")
]"""
BranchesOption: TypeAlias = """Annotated[
    str | None, typer.Option(metavar="PREFIX", help="Make a local branch for each part.")
]"""


class Split(NamedTuple):
    by: SplitBy | None = None
    max_files: int | None = None
    out: str | None = None
    branches: str | None = None

    @property
    def is_asked(self) -> bool:
        return self != Split()
