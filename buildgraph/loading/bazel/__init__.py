"""What Bazel adds to Starlark: its values, and the functions that declare targets."""
