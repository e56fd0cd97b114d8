"""Bazel's query language and its output formats."""
