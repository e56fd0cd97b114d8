"""Finding the packages of one state of a workspace, and keeping those that are loaded."""
