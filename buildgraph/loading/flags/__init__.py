"""The flags of .bazelrc files."""
