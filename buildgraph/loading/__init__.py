"""From files to packages: labels, repositories, Bazel's globals and the cache."""
