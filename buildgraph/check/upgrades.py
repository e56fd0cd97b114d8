"""The fixes for a newer release of Bazel. Each is a step of `migrate bazel9`."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING

from buildgraph.check.finding import Fix

if TYPE_CHECKING:
    from buildgraph.migrate.step import Step


def _steps(*ops: str) -> Sequence[Step]:
    from buildgraph.migrate.step import step_class

    return [step_class(op)() for op in ops]


def _loads() -> Sequence[Step]:
    from buildgraph.migrate.file import bundled_steps

    return bundled_steps("bazel9-loads")


def _replacing() -> Sequence[Step]:
    from buildgraph.migrate.steps.replace_removed_features import ReplaceRemovedFeatures

    return [ReplaceRemovedFeatures(refuses=False)]


LOADS = Fix("load the rules and providers that are not built in", _loads, is_whole=True)
BINDS = Fix("replace the uses of binds", partial(_steps, "replace_workspace_labels"), is_whole=True)
DECLARE = Fix("declare the rule sets in use", partial(_steps, "declare_modules"), is_whole=True)
REPLACE = Fix("replace what the release has removed", _replacing, is_whole=True)
