"""Which release of Bazel a workspace is for, and what that changes."""
