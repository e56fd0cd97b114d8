"""Times buildgraph beside Bazel and buildozer: `python -m benchmarks --help`."""
