"""The parts of `Workspace`, each built on the one before: setup, paths, packages, summaries."""
