"""Bazel's flags, and the one reader of .bazelrc files."""
