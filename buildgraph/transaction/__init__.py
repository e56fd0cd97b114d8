"""Writes changes to a workspace so that all of them happen or none does, and takes them back."""
