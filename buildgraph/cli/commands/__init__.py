"""One module for each command. Each has a function `command`, and is imported only to run it."""
