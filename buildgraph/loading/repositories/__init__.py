"""Which repositories a workspace has, what each calls the others, and where they are on disk."""

from buildgraph.loading.repositories.index import Repositories, Repository
from buildgraph.loading.repositories.root import ROOT_MARKERS, find_root

__all__ = ["ROOT_MARKERS", "Repositories", "Repository", "find_root"]
