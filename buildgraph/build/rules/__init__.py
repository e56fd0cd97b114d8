"""One module for each kind of rule that can be built."""
