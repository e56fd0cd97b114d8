load(":new_sets.bzl", _sets = "sets")

sets = _sets
