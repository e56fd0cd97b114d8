"""Configurations: flags and .bazelrc, resolving `select()`, and reasoning on conditions."""
