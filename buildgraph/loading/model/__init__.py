"""Loaded packages, as plain data."""
