"""Running BUILD and .bzl files, with a record of what each one read."""
