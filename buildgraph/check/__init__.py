"""The checks, their findings and their reports."""
