"""Change and understand Bazel workspaces without Bazel."""
