"""The data that comes with buildgraph."""

from pathlib import Path
from typing import Literal


def folder(name: Literal["fixtures", "migrations", "rules"]) -> Path:
    """A wheel holds these folders inside the package; a checkout holds them beside it."""
    package = Path(__file__).absolute().parent
    installed = package / "_bundled"
    return (installed if installed.is_dir() else package.parent) / name
