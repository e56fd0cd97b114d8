"""Migration files and their steps."""
