"""Resolving the `select()`s that a setting decides."""
