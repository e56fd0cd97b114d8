"""The Starlark language. It knows nothing of Bazel: the host supplies globals and loading."""
