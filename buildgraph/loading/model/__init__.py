"""Loaded packages, as plain data.

Rules are listed from summaries, without the classes that take a tenth of that time to import. So
the modules on that path write `model.Rule`, which imports them at its first use.
"""

from typing import TYPE_CHECKING

__all__ = ["Package", "PackageGroup", "Rule", "SourceFile", "Target", "UnseenTarget"]

if TYPE_CHECKING:
    from buildgraph.loading.model.targets import (
        Package,
        PackageGroup,
        Rule,
        SourceFile,
        Target,
        UnseenTarget,
    )
else:

    def __getattr__(name):
        if name not in __all__:
            raise AttributeError(f"module '{__name__}' has no attribute '{name}'")
        from buildgraph.loading.model import targets

        return globals().setdefault(name, getattr(targets, name))
