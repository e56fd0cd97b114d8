"""Which files a glob will match after a move, from its patterns in the old workspace."""

from __future__ import annotations

from buildgraph.loading.labels import name_of, package_of
from buildgraph.loading.model.targets import Glob, Rule
from buildgraph.loading.packages.globbing import matcher
from buildgraph.migrate.restructure.stages import Stages


def takes(glob: Glob, name: str) -> bool:
    return matcher(glob.include)(name) and not matcher(glob.exclude)(name)


def will_match(stages: Stages, old: Rule, attribute: str, file: str) -> bool:
    """Whether a glob that feeds an attribute of an old rule takes in a file, by its new label."""
    package = stages.before.traced(package_of(old.label))
    edges = (edge for edge in package.rules[old.label].edges() if edge.attribute == attribute)
    spans = {edge.origin.span for edge in edges if edge.origin}
    own = (x for x in package.globs if x.span in spans or not x.matches)
    is_near = package_of(file) == package_of(stages.moves(old.label))
    return is_near and any(takes(glob, name_of(file)) for glob in own)
