"""One module for each kind of step, named after its `op`."""
